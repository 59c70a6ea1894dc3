from datetime import timedelta
from typing import Self

from ninja import Query
from pydantic import BaseModel, Field

from agents.queries import get_agent
from console.access.roles import Permission
from console.api.routing import ApiRequest, Key, ProjectRouter
from console.validation.shapes import Moment, Output
from executions.overview.figures import Sums, health_of
from executions.overview.periods import Period

router = ProjectRouter(tags=["Agents"])


class StatsQuery(BaseModel):
    since: Moment | None = None
    until: Moment | None = None
    label: str = Field(default="", description="Only the work that this label started.")


class AgentVersionStats(Output):
    version: int
    executions: int
    failed: int
    up: int
    down: int
    cost_usd: float | None
    p50_ms: int | None = Field(alias="p50Ms", description="Within 5%, as `p95Ms` is.")
    p95_ms: int | None = Field(alias="p95Ms")

    @classmethod
    def of(cls, version: int, sums: Sums) -> Self:
        own = {"version": version, "failed": sums.failures, "cost_usd": sums.cost}
        return cls.model_validate(
            vars(sums) | own | {"p50_ms": _in_ms(sums.median), "p95_ms": _in_ms(sums.p95)}
        )


class AgentStatsResponse(Output):
    data: list[AgentVersionStats]


def _in_ms(duration: timedelta | None) -> int | None:
    return None if duration is None else round(duration.total_seconds() * 1000)


@router.get(
    "/agents/{agent_id}/stats", auth=Key(Permission.READ_RESOURCES), response=AgentStatsResponse
)
def get_agent_stats(
    request: ApiRequest, agent_id: str, query: Query[StatsQuery]
) -> AgentStatsResponse:
    """A row for each version that had live traffic, the newest first. `until` is excluded."""
    agent = get_agent(request.auth.project, agent_id)
    figures = health_of(agent, Period.between(query.since, query.until), query.label)
    return AgentStatsResponse(
        data=[AgentVersionStats.of(*row) for row in figures.by_version().items()]
    )
