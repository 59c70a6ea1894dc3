"""Resources with revisions, of which an agent's version pins one each.

A kind joins by extending `Revised`, and with its config field in `PINS`.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar, cast

from django.db import models
from django.db.models import Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from agents.config.definition import PINS, AgentConfig
from agents.config.parts import Defaults
from agents.diff.fields import Change
from agents.resources.base import Resource
from agents.resources.catalog import kinds
from console.access.models import Project
from console.errors import NotFound, Unprocessable

# A save asks that agents take the revision. Publishing is a layer above, in `actions.pins`.
update_agents = Signal()


class Revision(models.Model):
    number = models.PositiveIntegerField()
    note = models.TextField(blank=True)
    author_id = models.CharField(max_length=40)
    author_name = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


Numbered = TypeVar("Numbered", bound=Revision)


class Revised(Resource):
    """Its revisions are numbered from 1 to `revision`, and never change."""

    revision: Any
    revisions: Any
    # Its text is part of the prompt: diffs show it come and go, and archiving leaves it there.
    is_in_prompt: ClassVar[bool] = False

    class Meta:
        abstract = True

    @classmethod
    def pin_field(cls) -> str:
        return next(field for field, kind in PINS.items() if kind == cls.kind)

    @property
    def warnings(self) -> list[str]:
        """About what was last saved."""
        return []

    def serves(self, config: AgentConfig, defaults: Defaults) -> bool:
        return self.id in config.pins(self.pin_field())

    def get_revision(self, number: int) -> Revision:
        raise NotImplementedError

    def _numbered(self, revisions: QuerySet[Numbered], number: int) -> Numbered:
        if revision := revisions.filter(number=number).first():
            return revision
        raise NotFound(
            f"{self.kind}.revision_not_found",
            f"This {self.noun()} has revisions 1 to {self.revision}.",
        )

    def require_revision(self, number: int) -> None:
        """For a config that pins it."""
        if number > self.revision:
            raise Unprocessable(
                f"agent.invalid_{self.kind}",
                f"The {self.noun()} “{self}” has no revision {number}. "
                f"Its newest is {self.revision}.",
                field=self.pin_field(),
                id=self.id,
            )

    def texts(self, number: int) -> Mapping[str, str]:
        """Those of a revision, by their names."""
        raise NotImplementedError

    def changed_texts(self, before: int, after: int) -> Mapping[str, tuple[str | None, str | None]]:
        """Each text that differs between two revisions, by its name."""
        raise NotImplementedError

    def lock_agents(self) -> list[str]:
        """The ids of those that use it. Call it before any audit entry, as publishing does."""
        agents = self.used_by().order_by("id").select_for_update(no_key=True)
        return list(agents.values_list("id", flat=True))


def revised(project: Project, field: str, ids: Iterable[str]) -> dict[str, Revised]:
    """By id, also if archived."""
    model = cast(type[Revised], kinds()[PINS[field]])
    return model.in_project(project).in_bulk(list(ids))


def pinned(
    project: Project, field: str, ids: list[str], asked: Mapping[str, int]
) -> dict[str, int]:
    """A revision for each of the ids, and for no other: the one asked for, else the newest."""
    resources = revised(project, field, ids)
    pins = {id: asked.get(id, resources[id].revision) for id in ids}
    for id, number in pins.items():
        resources[id].require_revision(number)
    return pins


def any_of(pins: Mapping[str, int], resource: str) -> Q:
    """Finds the pinned revisions, whose field `resource` has the id."""
    return Q(*(Q(**{resource: id}, number=n) for id, n in pins.items()), Q(pk=0), _connector=Q.OR)


@dataclass(frozen=True)
class Pin:
    resource: Revised
    revision: int

    @property
    def is_behind(self) -> bool:
        return self.revision < self.resource.revision and not self.resource.archived_at


def pins_in(project: Project, snapshot: Mapping[str, Any]) -> list[Pin]:
    found = []
    for field in PINS:
        resources = revised(project, field, snapshot[field])
        found += [Pin(resources[id], number) for id, number in snapshot[field].items()]
    return found


def text_changes(project: Project, changes: Iterable[Change]) -> Iterator[Change]:
    """What the pins that moved among these changes do to the texts, under each pin's path."""
    for change in changes:
        if change.segments[0] in PINS:
            field, id = change.segments
            resource = revised(project, field, [id]).get(id)
            if resource and (change.kind == "changed" or resource.is_in_prompt):
                changed = resource.changed_texts(change.before or 0, change.after or 0)
                yield from (Change((field, id, name), *texts) for name, texts in changed.items())
