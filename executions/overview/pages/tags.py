"""Live figures on the agents' own pages: `{% load health %}`."""

from collections.abc import Sequence
from typing import Any

from django import template
from django.template import RequestContext

from agents.models import Agent
from executions.overview.figures import Sums, counts_of
from executions.overview.pages.health import health
from executions.overview.pages.parts import Links
from executions.overview.periods import Period

register = template.Library()


@register.inclusion_tag("overview/health.html#health", takes_context=True)
def agent_health(context: RequestContext, agent: Agent) -> dict[str, Any]:
    return health(agent, context.request.GET) | {"is_embedded": True}


@register.filter
def with_traffic(agents: Sequence[Agent]) -> list[tuple[Agent, Sums | None, str]]:
    """Each with its last 24 hours, and the address of those executions."""
    if not agents:
        return []
    project_id, period = agents[0].project_id, Period.last_days(1)
    found = counts_of(project_id, period, [agent.id for agent in agents]).subjects
    links = Links(project_id, {})
    return [(agent, found.get(agent.id), links.to(period, agentId=agent.id)) for agent in agents]
