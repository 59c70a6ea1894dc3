from typing import Literal

from django.db.models import Q, QuerySet
from pydantic import Field

from agents.models import Agent, AgentVersion, Origin
from console.access.models import Project
from console.db import sql
from console.db.paging import ListQuery
from console.errors import Conflict, NotFound
from console.validation.text import fold, storable, told_apart

MAX_CHOICES = 50
WITH_VERSION = f"""
    SELECT {sql.columns(Agent, AgentVersion)}
    FROM agents_agent JOIN agents_agentversion ON agent_id = agents_agent.id
    WHERE project_id = $1 AND agents_agent.id = $2
"""
LOCK = "SELECT FROM agents_agent WHERE project_id = $1 AND id = $2 FOR NO KEY UPDATE"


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


def agent_choices(
    project: Project, *, name: str = "", archived: bool = False, chosen: str = ""
) -> list[tuple[str, str]]:
    """The first few by name. What is `chosen` is among them, even if it is archived."""
    agents = project.agents.order_by("folded_name", "id").values_list("id", "name")
    found = agents if archived else agents.filter(archived_at=None)
    if name := name.strip():
        found = found.filter(Q(folded_name__contains=fold(name)) | Q(id=name))
    names = dict(found[:MAX_CHOICES])
    if chosen and chosen not in names:
        names = dict(agents.filter(id=storable(chosen))) | names
    return told_apart(names.items())


def get_agent(project: Project, agent_id: str) -> Agent:
    if not (
        rows := sql.run(
            f"{WITH_VERSION} AND agents_agentversion.id = current_id", project.id, agent_id
        )
    ):
        raise NotFound("agent.not_found")
    agent = sql.load(Agent, rows[0])
    agent.project, agent.current = project, sql.load(AgentVersion, rows[0], last=True)
    return agent


def get_version(project: Project, agent_id: str, number: int) -> AgentVersion:
    """Without reading the current one, unless to say why there is none."""
    if not (rows := sql.run(f"{WITH_VERSION} AND number = $3", project.id, agent_id, number)):
        return get_agent(project, agent_id).get_version(number)
    version = sql.load(AgentVersion, rows[0], last=True)
    version.agent = sql.load(Agent, rows[0])
    return version


def lock_agent(project: Project, agent_id: str) -> Agent:
    # In two steps: a writer that had to wait must read the version that the winner published.
    sql.run(LOCK, project.id, agent_id)
    return get_agent(project, agent_id)


def version_of(agent_id: str | None, number: int | None) -> AgentVersion:
    """A version that a roster or an execution is pinned to, and that therefore exists."""
    [version] = sql.select(AgentVersion, "WHERE agent_id = $1 AND number = $2", agent_id, number)
    return version


def require_active(agent: Agent) -> None:
    if agent.archived_at:
        raise Conflict("agent.archived", "This agent is archived. Duplicate it to go on with it.")
