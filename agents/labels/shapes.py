"""Labels and their requests, as the API takes and shows them."""

from datetime import datetime
from itertools import pairwise
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from agents.config.shapes import Note
from agents.labels.live import LiveAgent, LiveLabel
from agents.labels.models import RequestStatus
from agents.labels.names import LabelName
from agents.labels.plans import RolloutPlan, Step
from console.validation.shapes import Id, Number, Output, Shape, omitted


class LabelAddress(Shape):
    label: LabelName


class LabelChangeRequest(Shape):
    expected_version: Number | None = Field(
        default=None,
        description="Where the label points now, as a lock; null if it must not exist yet.",
    )
    note: Note = ""


class LabelMoveRequest(LabelChangeRequest):
    version: Number


class LabelDeleteRequest(LabelChangeRequest):
    version: Number | None = Field(default=None, description="A lock, like `expectedVersion`.")


class LabelProtectionRequest(Shape):
    test_set_id: Id | None = Field(
        default=None,
        description="Run for each request to move it. Absent, it stays as it is; null removes it.",
    )


Percent = Annotated[int, Field(ge=1, le=100)]
MAX_STEP_MINUTES = 90 * 24 * 60


class RolloutStep(Shape):
    percent: Percent
    minutes: int | None = Field(
        default=None, ge=1, le=MAX_STEP_MINUTES, description="The least that it lasts, unless last."
    )


def _check_steps(steps: list[RolloutStep]) -> list[RolloutStep]:
    if any(step.percent >= following.percent for step, following in pairwise(steps)):
        raise ValueError("Give each step a larger share than the one before it.")
    if not all(step.minutes for step in steps[:-1]):
        raise ValueError("Say how long each step before the last one lasts.")
    if steps[0].percent == 100:
        raise ValueError("Begin with a share under 100%, or move the label at once.")
    steps[-1].minutes = None
    return steps


RolloutSteps = Annotated[
    list[RolloutStep], Field(min_length=1, max_length=20), AfterValidator(_check_steps)
]


class RolloutGuard(Shape):
    """Each rolls the candidate back if it does this more often than the label's version."""

    failures: bool = True
    ratings: bool = True
    slower_than_ms: int | None = Field(default=None, ge=1, le=86_400_000)
    costlier_than_usd: float | None = Field(default=None, gt=0, le=1_000_000)


def _spell_out(guard: object) -> object:
    """Before it is checked, so that an error names a field and not each half of a union."""
    return {"failures": guard, "ratings": guard} if isinstance(guard, bool) else guard


GuardOrSwitch = Annotated[
    RolloutGuard, BeforeValidator(_spell_out, json_schema_input_type=RolloutGuard | bool)
]


class RolloutRequest(LabelMoveRequest):
    percent: Percent | None = omitted()
    steps: RolloutSteps | None = omitted(description="A last step of 100 moves the label.")
    guard: GuardOrSwitch | None = omitted(
        description="On unless it is false. Absent, a running rollout keeps its own."
    )

    @model_validator(mode="after")
    def _has_one_pace(self) -> Self:
        if (self.percent is None) == (self.steps is None):
            raise ValueError("Give either percent or steps.")
        return self

    def plan(self, guard: dict[str, Any]) -> RolloutPlan:
        """With that guard, unless it names another."""
        steps = self.steps or [RolloutStep(percent=self.percent or 0)]
        return {
            "steps": [Step(percent=s.percent, minutes=s.minutes) for s in steps],
            "guard": self.guard.model_dump() if self.guard else guard,
        }


class RolloutStepResponse(Output):
    percent: int
    minutes: int | None


class RolloutGuardResponse(Output):
    failures: bool
    ratings: bool
    slower_than_ms: int | None
    costlier_than_usd: float | None


class RolloutPlanResponse(Output):
    steps: list[RolloutStepResponse]
    guard: RolloutGuardResponse


OptionalId = Annotated[str | None, BeforeValidator(lambda id: id or None)]


class LabelResponse(Output):
    agent_id: str
    name: str = Field(serialization_alias="label")
    version: int
    previous_version: int | None
    protected: bool
    test_set_id: OptionalId
    moved_at: datetime
    moved_by: str
    candidate_version: int | None = Field(description="Null unless a rollout is running.")
    candidate_percent: int | None


class LabelMoveResponse(Output):
    agent_id: str
    label: str
    to_version: int | None = Field(serialization_alias="version", description="Null if deleted.")
    from_version: int | None = Field(serialization_alias="previousVersion")
    is_rollback: bool
    request_id: str | None
    approved_by: str | None
    note: str
    moved_at: datetime
    moved_by: str


class LabelAsOfResponse(LabelMoveResponse):
    candidate_version: int | None = Field(default=None, description="Of a rollout that ran then.")
    candidate_percent: int | None = None

    @classmethod
    def of(cls, label: LiveLabel) -> Self:
        then = cls.model_validate(label.move)
        if share := label.share:
            then.candidate_version, then.candidate_percent = share.rollout.to_version, share.percent
        return then


class LiveAgentResponse(Output):
    agent_id: str
    name: str = Field(description="As it is today.")
    latest_version: int = Field(description="What a call without a label or a version got.")
    labels: list[LabelAsOfResponse]

    @classmethod
    def of(cls, live: LiveAgent) -> Self:
        return cls(
            agent_id=live.agent.id,
            name=live.agent.name,
            latest_version=live.latest_version,
            labels=[LabelAsOfResponse.of(label) for label in live.labels],
        )


class LabelRequestAsker(Output):
    name: str
    note: str


class LabelRequestResponse(Output):
    id: str
    status: RequestStatus
    agent_id: str
    label: str
    from_version: int
    to_version: int
    test_set_id: OptionalId
    plan: Annotated[RolloutPlanResponse | None, BeforeValidator(lambda plan: plan or None)] = Field(
        serialization_alias="rollout", description="Null for a move at once."
    )
    note: str
    asker_name: str = Field(serialization_alias="askedBy")
    also_asked: list[LabelRequestAsker]
    created_at: datetime
    closed_at: datetime | None
    closed_by: str
    closing_note: str
