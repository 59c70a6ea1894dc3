from functools import cached_property
from typing import Any

from django.db import models

from agents.resources.pins import Revised, Revision
from agents.resources.skills.format import MAIN_FILE
from console.db.fields import OrderedJSONField, append_only
from console.db.ids import id_field
from console.errors import NotFound


class Skill(Revised):
    """Repeats of its newest revision only what lists show."""

    kind = "skill"
    icon = "zap"

    id = id_field("skill")
    description = models.TextField()
    revision = models.PositiveIntegerField(default=0)

    @cached_property
    def current(self) -> "SkillRevision":
        return self.get_revision(self.revision)

    @property
    def warnings(self) -> list[str]:
        return list(self.current.warnings)

    def get_revision(self, number: int) -> "SkillRevision":
        return self._numbered(self.revisions.all(), number)

    def texts(self, number: int) -> dict[str, str]:
        return self.get_revision(number).files()

    def changed_texts(self, before: int, after: int) -> dict[str, tuple[str | None, str | None]]:
        old, new = self.get_revision(before), self.get_revision(after)
        paths = new.paths_unlike(old.digests)
        old_texts, new_texts = old.files(paths), new.files(paths)
        return {path: (old_texts.get(path), new_texts.get(path)) for path in paths}


class SkillText(models.Model):
    """A file's text, stored once however many revisions have it."""

    digest = models.CharField(primary_key=True, max_length=64)
    text = models.TextField()

    class Meta:
        triggers = [append_only()]

    def __str__(self) -> str:
        return self.digest


class SkillRevision(Revision):
    skill = models.ForeignKey(Skill, models.PROTECT, related_name="revisions", db_index=False)
    name = models.CharField(max_length=64)
    description = models.TextField()
    is_offered = models.BooleanField(default=True, help_text="To the model.")
    digests: "models.Field[Any, dict[str, str]]" = OrderedJSONField(
        help_text="Of each file's text, by path."
    )
    changed_paths = OrderedJSONField()
    warnings = OrderedJSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["skill", "number"], name="skill_revision_is_unique")
        ]
        triggers = [append_only()]

    def __str__(self) -> str:
        return f"Revision {self.number} of {self.name}"

    @property
    def paths(self) -> list[str]:
        return list(self.digests)

    @property
    def text(self) -> str:
        return self.read(MAIN_FILE)

    def read(self, path: str) -> str:
        if path not in self.digests:
            raise NotFound("skill.file_not_found", "The skill has no file at this path.")
        return self.files([path])[path]

    def files(self, paths: list[str] | None = None) -> dict[str, str]:
        """The text of all its files, or of those of `paths` that it has."""
        wanted = [path for path in self.digests if paths is None or path in paths]
        stored = SkillText.objects.in_bulk([self.digests[path] for path in wanted])
        return {path: stored[self.digests[path]].text for path in wanted}

    def paths_unlike(self, digests: dict[str, str]) -> list[str]:
        """Those that were added, changed or removed between this revision and another."""
        paths = self.digests | digests
        return [path for path in paths if self.digests.get(path) != digests.get(path)]
