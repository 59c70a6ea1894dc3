"""Which records belong in a pack."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from pydantic import Field

from agents.labels.live import existing_between
from agents.labels.models import LabelMove, LabelRequest, Rollout
from agents.labels.queries import moves_in_force, running_between
from agents.models import Agent, AgentVersion
from console.access.models import Project
from console.audit.models import Entry
from console.audit.queries import AuditQuery, find_entries
from console.errors import Invalid
from console.validation.shapes import Id, Moment, Shape
from executions.experiments.models import Experiment, Variant
from executions.profiles.models import ProfileVersion


class EvidenceRequest(Shape):
    since: Moment = Field(strict=False)
    until: Moment = Field(
        strict=False, description="Excluded. If it is still to come, the pack ends now."
    )
    agent_ids: list[Id] | None = Field(
        default=None, min_length=1, max_length=1000, description="Absent, the whole project."
    )


@dataclass(frozen=True)
class Period:
    project: Project
    since: datetime
    until: datetime
    agent_ids: list[str] | None

    @classmethod
    def asked(cls, project: Project, write: EvidenceRequest) -> Self:
        now = timezone.now()
        if write.since >= now:
            raise Invalid({"since": "The period must have begun."})
        if write.until <= write.since:
            raise Invalid({"until": "The period must end after it begins."})
        ids = sorted(set(write.agent_ids)) if write.agent_ids else None
        period = cls(project, write.since, min(write.until, now), ids)
        if ids and (unknown := {*ids} - {*period.agents.values_list("id", flat=True)}):
            raise Invalid({"agentIds": f"This project has no agent {min(unknown)}."})
        return period

    @property
    def last_moment(self) -> datetime:
        return self.until - datetime.resolution

    @property
    def agents(self) -> QuerySet[Agent]:
        agents = self.project.agents.all()
        return agents.filter(id__in=self.agent_ids) if self.agent_ids else agents

    @property
    def moves(self) -> QuerySet[LabelMove]:
        return LabelMove.objects.filter(self._during("moved_at"), agent__in=self.agents)

    @property
    def rollouts(self) -> QuerySet[Rollout]:
        rollouts = Rollout.objects.filter(agent__in=self.agents)
        return running_between(rollouts, self.since, self.last_moment)

    @property
    def requests(self) -> QuerySet[LabelRequest]:
        """Those that were open at some time in it, or that allowed what was live."""
        was_open = Q(created_at__lt=self.until) & ~Q(closed_at__lt=self.since)
        return LabelRequest.objects.filter(
            was_open
            | Q(id__in=self._first_moves.values("request"))
            | Q(id__in=self.rollouts.values("request")),
            agent__in=self.agents,
        )

    @property
    def experiments(self) -> QuerySet[Experiment]:
        """Those that ran in it, or for one of its requests."""
        ran = ~Q(finished_at__lt=self.since) | Q(label_request__in=self.requests)
        variants = Variant.objects.filter(experiment=OuterRef("id"), agent__in=self.agents)
        return self.project.experiments.filter(ran, Exists(variants), started_at__lt=self.until)

    @property
    def versions(self) -> QuerySet[AgentVersion]:
        """Those that were published in it, and the earlier ones that its other records name."""
        versions = AgentVersion.objects.filter(agent__in=self.agents)
        earlier = versions.filter(agent__in=self._first_agents, created_at__lte=self.since)
        wanted = self._during("created_at") | Q(
            id__in=earlier.order_by("agent", "-number").distinct("agent").values("id")
        )
        variants = Variant.objects.filter(experiment__in=self.experiments)
        for rows, field in [
            (self._first_moves, "to_version"),
            (self.moves, "to_version"),
            (self.rollouts, "to_version"),
            (self.requests, "from_version"),
            (self.requests, "to_version"),
            (variants, "pinned_version"),
        ]:
            naming = rows.filter(agent=OuterRef("agent"), **{field: OuterRef("number")})
            wanted |= Q(id__in=versions.filter(Exists(naming)).values("id"))
        return versions.filter(wanted)

    @property
    def profile_versions(self) -> QuerySet[ProfileVersion]:
        """A caller may name any version of a profile, so all until then."""
        versions = ProfileVersion.objects.filter(
            profile__project=self.project, created_at__lt=self.until
        )
        return versions.none() if self.agent_ids else versions

    @property
    def all_entries(self) -> QuerySet[Entry]:
        return find_entries(self.project.id, AuditQuery(since=self.since, until=self.until))

    @property
    def entries(self) -> QuerySet[Entry]:
        """For chosen agents: about them, their experiments, and resources that reached them."""
        if not self.agent_ids:
            return self.all_entries
        return self.all_entries.filter(
            Q(target_id__in=self.agent_ids)
            | Q(target_id__in=self.experiments.values("id"))
            | Q(details__agentIds__has_any_keys=self.agent_ids)
        )

    @property
    def _first_agents(self) -> QuerySet[Agent]:
        return existing_between(self.agents, self.since, self.since)

    @property
    def _first_moves(self) -> QuerySet[LabelMove]:
        return moves_in_force(LabelMove.objects.filter(agent__in=self._first_agents), self.since)

    def _during(self, field: str) -> Q:
        return Q(**{f"{field}__gte": self.since, f"{field}__lt": self.until})
