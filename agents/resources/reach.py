"""What a change will reach, and the rule that only an owner's may reach a protected label."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, TextField
from django.db.models.functions import Cast
from django.utils.text import get_text_list

from agents.config.parts import Defaults, layered
from agents.labels.models import Label, LabelRequest, RequestStatus
from agents.models import AgentVersion
from agents.queries import version_of
from agents.resources.base import Resource
from agents.resources.catalog import kinds
from agents.resources.defaults.models import account_defaults
from agents.resources.references import references_in_defaults
from console.access.actor import Actor
from console.access.models import Project
from console.access.roles import Permission
from console.audit.log import Detail
from console.errors import Forbidden

MAX_NAMED = 5
ROSTER = '"multiagent":{'  # As a coordinator's snapshot is stored.


class Use(NamedTuple):
    """A label, trigger or agent, and the version that it runs which the change touches."""

    user: Any
    version: AgentVersion
    when: str = ""  # What would put a protected label on it, if it isn't there now.

    @property
    def is_delegated(self) -> bool:
        return bool(self.version.agent_id != getattr(self.user, "agent_id", self.user.pk))


@dataclass
class Reach:
    """Whatever runs a version that the change `touches`, itself or through its rosters.

    Versions are loaded only as they are asked for, and only if they have the `clue` or a roster.
    """

    project: Project
    touches: Callable[[AgentVersion], bool]
    clue: str = ""  # Text in every touched snapshot, or the id of the agent whose versions are.
    is_id: bool = False  # Then agents list the clue in `uses`.

    def __post_init__(self) -> None:
        self._touched_in = cache(self._find_touched)

    def protected(self) -> Iterator[Use]:
        """Also where one click of an owner would put them, having seen only the version."""
        yield from self._of_labels("version", protected=True)
        yield from self._of_labels("candidate_version", "in a rollout", protected=True)
        yield from self._of_labels("previous_version", "after a rollback", protected=True)
        pending = LabelRequest.objects.filter(
            agent__project=self.project, status=RequestStatus.PENDING
        )
        for request in pending.filter(self._is_suspect("to_version")).order_by("id"):
            for version in self._touched_in(request.agent_id, request.to_version):
                for label in request.agent.labels.filter(name=request.label):
                    yield Use(label, version, "once approved")

    def labels(self) -> Iterator[Use]:
        yield from self.protected()
        yield from self._of_labels("version", protected=False)
        yield from self._of_labels("candidate_version", "in a rollout", protected=False)

    def agents(self) -> Iterator[Use]:
        """By their current version."""
        agents = self.project.agents.filter(archived_at=None).order_by("folded_name")
        if self.is_id:
            agents = agents.alias(ids=Cast("uses", TextField()))
            agents = agents.filter(Q(uses__contains=[self.clue]) | Q(ids__contains="agent_"))
        elif self.clue:
            agents = agents.filter(self._has_clue("current__snapshot"))
        for agent in agents.select_related("current").iterator(chunk_size=100):
            yield from (Use(agent, version) for version in self._touched_by(agent.current))

    def triggers(self) -> Iterator[Use]:
        for trigger in triggers_of(self.project):
            if number := trigger.version_now():
                yield from (Use(trigger, v) for v in self._touched_in(trigger.agent_id, number))

    def _of_labels(self, number: str, when: str = "", *, protected: bool) -> Iterator[Use]:
        labels = Label.objects.filter(
            self._is_suspect(number),
            agent__project=self.project,
            agent__archived_at=None,
            protected=protected,
        )
        labels = labels.select_related("agent").order_by("agent__folded_name", "name")
        for label in labels.iterator(chunk_size=100):
            for version in self._touched_in(label.agent_id, getattr(label, number)):
                yield Use(label, version, when)

    def _is_suspect(self, number: str) -> Exists:
        """For rows that have an agent, and a version's number in this field."""
        version = AgentVersion.objects.filter(agent=OuterRef("agent"), number=OuterRef(number))
        if self.clue:
            version = version.filter(Q(agent=self.clue) | self._has_clue("snapshot"))
        return Exists(version)

    def _has_clue(self, snapshot: str) -> Q:
        return Q((f"{snapshot}__contains", self.clue)) | Q((f"{snapshot}__contains", ROSTER))

    def _find_touched(self, agent_id: str, number: int | None) -> list[AgentVersion]:
        return self._touched_by(version_of(agent_id, number))

    def _touched_by(self, version: AgentVersion) -> list[AgentVersion]:
        # This ends, since a roster can pin only versions that are older than its own.
        found = [version] if self.touches(version) else []
        for entry in version.config.roster:
            found += self._touched_in(entry.agent_id, entry.version)
        return list(dict.fromkeys(found))

    def details(self) -> dict[str, Detail]:
        """For the audit entry, which the agents' History then shows."""
        labels = list(self.labels())
        ids = {use.user.id for use in self.agents()} | {
            id
            for use in [*labels, *self.triggers()]
            for id in (use.user.agent_id, use.version.agent_id)
        }
        details = {"labels": _named(use.user for use in labels), "agentIds": sorted(ids)}
        return {name: value for name, value in details.items() if value}


def reach_of(resource: Resource) -> Reach:
    """Also where a version gets it from the account's defaults. A caller's choice is its own."""
    account = account_defaults(resource.project_id)
    is_default = any(each.id == resource.id for each in references_in_defaults(account))

    def touches(version: AgentVersion) -> bool:
        return resource.serves(version.config, layered(account, version.config.defaults))

    clue = "" if is_default else resource.clue()
    return Reach(resource.project, touches, clue, is_id=clue == resource.id)


def reach_of_defaults(project: Project, fields: Iterable[str] = Defaults.model_fields) -> Reach:
    """The versions that leave one of these fields to the account."""
    wanted = set(fields)
    return Reach(
        project, lambda version: bool(wanted - layered(version.config.defaults).model_fields_set)
    )


def triggers_of(project: Project, **filters: Any) -> Iterator[Any]:
    for model in kinds().values():
        if model.is_trigger:
            yield from model.live(project).filter(**filters).order_by("folded_name")


def require_owner(actor: Actor, labels: Iterable[Label], deed: str) -> None:
    """Refuse anybody else a deed that would change what these protected labels do."""
    if actor.may(Permission.ADMINISTER) or not (names := _named(labels)):
        return
    shown = names[:MAX_NAMED] + [f"{len(names) - MAX_NAMED} more"] * (len(names) > MAX_NAMED)
    raise Forbidden(
        f"Only an owner may {deed}, since that reaches the protected "
        f"{'label' if len(names) == 1 else 'labels'} {get_text_list([*shown], 'and')}."
    )


def before_and_after(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, Detail]:
    """The facts that differ, for an audit entry."""
    return {
        side: [f"{name}: {value}" for name, value in facts.items() if other.get(name) != value]
        for side, facts, other in [("before", before, after), ("after", after, before)]
    }


def _named(labels: Iterable[Label]) -> list[str]:
    return [f"{label} of “{label.agent}”" for label in dict.fromkeys(labels)]
