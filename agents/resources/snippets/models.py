from functools import cached_property

from django.contrib.postgres.fields import ArrayField
from django.db import models

from agents.config.includes import include
from agents.resources.base import unique_live_name
from agents.resources.pins import Revised, Revision
from console.db.fields import append_only
from console.db.ids import id_field


class Snippet(Revised):
    """Repeats its newest revision's text, which lists show."""

    kind = "snippet"
    icon = "copy"
    is_in_prompt = True

    id = id_field("snip")
    text = models.TextField()
    revision = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [unique_live_name("snippet")]

    @property
    def include(self) -> str:
        return include(self.name)

    @cached_property
    def current(self) -> "SnippetRevision":
        return self.get_revision(self.revision)

    def get_revision(self, number: int) -> "SnippetRevision":
        return self._numbered(self.revisions.all(), number)

    def texts(self, number: int) -> dict[str, str]:
        return {"text": self.get_revision(number).text}

    def changed_texts(self, before: int, after: int) -> dict[str, tuple[str | None, str | None]]:
        old, new = (self.get_revision(number) if number else None for number in (before, after))
        texts = {"text": (old.text if old else None, new.text if new else None)}
        if old and new:
            texts["name"] = old.name, new.name
        return {field: pair for field, pair in texts.items() if pair[0] != pair[1]}


class SnippetRevision(Revision):
    snippet = models.ForeignKey(Snippet, models.PROTECT, related_name="revisions", db_index=False)
    names = ArrayField(
        models.TextField(),
        help_text="Its earlier names, which prompts may say, then its own.",
    )
    text = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["snippet", "number"], name="snippet_revision_is_unique")
        ]
        triggers = [append_only()]

    def __str__(self) -> str:
        return f"Revision {self.number} of {self.name}"

    @property
    def name(self) -> str:
        return self.names[-1]
