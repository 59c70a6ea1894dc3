"""The places where my draft and a newer version disagree, as questions for the form to ask."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass

from django.http import QueryDict
from django.utils.html import format_html, format_html_join

from agents.diff.words import Marker, Spans
from agents.merge import Conflict
from agents.pages.wording import label_of, readable

# Starts the names of the inputs that hold the answers.
PREFIX = "merge-"


@dataclass(frozen=True)
class Overlap:
    conflict: Conflict
    data: QueryDict
    names: Mapping[str, str]

    @property
    def is_text(self) -> bool:
        return self.conflict.line is not None

    @property
    def title(self) -> str:
        if self.is_text:
            return f"System prompt, line {self.conflict.line}"
        path = self.conflict.segments
        labels = [self.names.get(key) or label_of(path[:end]) for end, key in enumerate(path, 1)]
        return " / ".join(labels) + (", order" if self.conflict.is_order else "")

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
    def sides(self) -> dict[str, str]:
        """Both as HTML. In a text, the words in which they differ are marked."""
        mine, theirs = self.conflict.mine, self.conflict.theirs
        if not self.is_text:
            return {"mine": self._readable(mine), "theirs": self._readable(theirs)}
        my_spans, their_spans = Marker().mark(mine, theirs)
        return {"mine": _marked(my_spans), "theirs": _marked(their_spans)}

    @property
    def before(self) -> str:
        return self._readable(self.conflict.base)

    def _readable(self, value: object) -> str:
        return readable(value, self.conflict.segments, self.names)


def _marked(spans: Spans) -> str:
    pieces = (format_html("<mark>{}</mark>", text) if changed else text for text, changed in spans)
    return format_html_join("", "{}", ((piece,) for piece in pieces))
