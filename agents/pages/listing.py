from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from agents.models import Agent
from agents.queries import AgentQuery, copies_of, find_agents, get_agent
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.rendering import render_page
from console.paging import ListQuery, paginate


@project_page(Permission.READ)
def list_agents(request: HttpRequest, actor: Actor) -> HttpResponse:
    query = AgentQuery.from_page(request.GET)
    page = paginate(as_rows(find_agents(actor.project, query)), query, scope=actor.project.id)
    context = {"query": query, "page": page, "has_agents": actor.project.agents.exists}
    return render_page(request, "agents/list.html", context)


@project_page(Permission.READ)
def list_copies(request: HttpRequest, actor: Actor, agent_id: str) -> HttpResponse:
    agent = get_agent(actor.project, agent_id)
    page = paginate(as_rows(copies_of(agent)), ListQuery.from_page(request.GET), scope=agent.id)
    return render_page(request, "agents/copies.html", {"agent": agent, "page": page})


def as_rows(agents: QuerySet[Agent]) -> QuerySet[Agent]:
    return agents.select_related("current").defer("current__snapshot").prefetch_related("labels")
