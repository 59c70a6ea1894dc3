from datetime import datetime
from typing import Self

from pydantic import Field

from agents.labels.models import Rollout, RolloutStatus
from agents.labels.shapes import RolloutPlanResponse
from console.access.actor import Actor
from console.access.roles import Role
from executions.overview.api import AgentVersionStats
from executions.rollouts.models import watch_of
from executions.rollouts.reading import Reading


class RolloutResponse(RolloutPlanResponse):
    id: str
    agent_id: str
    label: str
    status: RolloutStatus
    version: int = Field(description="The candidate.")
    from_version: int = Field(description="The label's own version.")
    percent: int
    next_step_at: datetime | None = Field(description="At the earliest.")
    waiting: bool = Field(description="The next step is due, and the evidence holds it up.")
    summary: str | None = Field(description="Where the evidence stands. Null to a service key.")
    figures: list[AgentVersionStats] | None = Field(
        description="The label's version, then the candidate. Null to a service key."
    )
    request_id: str | None
    note: str
    started_at: datetime
    started_by: str
    ended_at: datetime | None
    ended_by: str

    @classmethod
    def of(cls, rollout: Rollout, actor: Actor) -> Self:
        """A service sees only its own work, and the figures count everybody's."""
        reading = Reading(rollout, watch_of(rollout))
        own = cls(
            **vars(rollout) | rollout.plan,
            version=rollout.to_version,
            percent=rollout.percent,
            next_step_at=rollout.next_step_at,
            waiting=reading.is_waiting,
            summary=None,
            figures=None,
        )
        if actor.role != Role.SERVICE:
            own.summary = reading.summary
            own.figures = [AgentVersionStats.of(*row) for row in reading.versions.items()]
        return own
