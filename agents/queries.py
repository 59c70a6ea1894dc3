from typing import Literal

from django.db.models import QuerySet
from pydantic import Field

from agents.models import Agent, AgentVersion, Origin
from console.access.models import Project
from console.errors import NotFound
from console.paging import ListQuery
from console.text import fold


class AgentQuery(ListQuery):
    status: Literal["active", "archived", "all"] = "active"
    name: str = Field(default="", description="Part of the name, ignoring case and accents.")


def find_agents(project: Project, query: AgentQuery) -> QuerySet[Agent]:
    agents = project.agents.select_related("current")
    if query.status != "all":
        agents = agents.filter(archived_at__isnull=query.status == "active")
    if query.name:
        agents = agents.filter(folded_name__contains=fold(query.name))
    return agents


def copies_of(agent: Agent) -> QuerySet[Agent]:
    return Agent.objects.filter(versions__source_agent=agent, versions__origin=Origin.DUPLICATE)


def coordinators_of(agent: Agent) -> QuerySet[Agent]:
    """The agents whose current roster has this one."""
    return agent.project.agents.filter(uses__contains=[agent.id])


def get_agent(project: Project, agent_id: str) -> Agent:
    return _one(project.agents.select_related("current"), agent_id)


def lock_agent(project: Project, agent_id: str) -> Agent:
    # No join here: a writer that had to wait must read the version that the winner published.
    return _one(project.agents.select_for_update(no_key=True), agent_id)


def _one(agents: QuerySet[Agent], agent_id: str) -> Agent:
    try:
        return agents.get(id=agent_id)
    except Agent.DoesNotExist:
        raise NotFound("agent.not_found") from None


def version_of(agent_id: str | None, number: int | None) -> AgentVersion:
    """A version that a roster or an execution is pinned to, and that therefore exists."""
    assert agent_id
    assert number
    return AgentVersion.objects.get(agent=agent_id, number=number)
