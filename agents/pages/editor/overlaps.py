"""The places where my draft and a newer version disagree, as questions for the form to ask."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from django.http import QueryDict
from pydantic.alias_generators import to_snake

from agents.merge import Conflict

# Starts the names of the inputs that hold the answers.
PREFIX = "merge-"


@dataclass(frozen=True)
class Overlap:
    conflict: Conflict
    data: QueryDict

    @property
    def is_text(self) -> bool:
        return self.conflict.line is not None

    @property
    def title(self) -> str:
        if self.is_text:
            return f"System prompt, line {self.conflict.line}"
        field, *rest = self.conflict.segments
        label = to_snake(field).replace("_", " ").capitalize().replace("Mcp", "MCP")
        return " / ".join([label, *rest]) + (", order" if self.conflict.is_order else "")

    @property
    def text_name(self) -> str:
        """Rests on my side alone, so that my wording outlasts a further version of theirs."""
        mine = json.dumps([self.conflict.segments, self.conflict.line, self.conflict.mine])
        return PREFIX + hashlib.sha256(mine.encode()).hexdigest()[:16]

    @property
    def choice_name(self) -> str:
        """Rests on both sides, so that it is asked again when either has changed."""
        return f"{self.text_name}-{self.conflict.id}"

    @property
    def options(self) -> dict[str, str]:
        sides = {"mine": "Keep mine", "theirs": "Take theirs"}
        return sides | {"both": "Keep both", "edit": "Edit"} if self.is_text else sides

    @property
    def choice(self) -> str:
        choice = self.data.get(self.choice_name, "")
        return choice if choice in self.options else ""

    @property
    def text(self) -> str:
        return str(self.data.get(self.text_name, self.conflict.mine))

    @property
    def answer(self) -> str:
        return self.text if self.choice == "edit" else self.choice

    @property
    def sides(self) -> list[tuple[str, str, str]]:
        conflict = self.conflict
        return [
            ("mine", "Mine", in_words(conflict.mine)),
            ("theirs", "Theirs", in_words(conflict.theirs)),
        ]

    @property
    def before(self) -> str:
        return in_words(self.conflict.base)


def in_words(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case list():
            return "\n".join(map(in_words, value))
        case dict():
            return "\n".join(f"{key}: {in_words(item)}" for key, item in value.items())
    return str(value)
