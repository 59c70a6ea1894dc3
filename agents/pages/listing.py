from collections.abc import Iterator

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse

from agents.models import Agent
from agents.queries import agent_choices, copies_of, get_agent
from agents.search import AgentSearch, models_in_use, search_agents
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.db.paging import ListQuery, paginate
from console.pages.rendering import render_page
from console.pages.search import HITS_PER_FINDER, Hit
from console.validation.text import fold


@project_page(Permission.READ)
def list_agents(request: HttpRequest, actor: Actor) -> HttpResponse:
    query = AgentSearch.from_page(request.GET)
    page = paginate(as_rows(search_agents(actor.project, query)), query, scope=actor.project.id)
    context = {
        "query": query,
        "page": page,
        "has_agents": actor.project.agents.exists,
        "models": models_in_use(actor.project),
    }
    return render_page(request, "agents/list.html", context)


@project_page(Permission.READ)
def offer_agents(request: HttpRequest, actor: Actor) -> HttpResponse:
    """What a picker's search box finds."""
    name, archived = request.GET.get("name", "")[:256], request.GET.get("archived") == "1"
    return JsonResponse(dict(agent_choices(actor.project, name=name, archived=archived)))


@project_page(Permission.READ)
def list_copies(request: HttpRequest, actor: Actor, agent_id: str) -> HttpResponse:
    agent = get_agent(actor.project, agent_id)
    page = paginate(as_rows(copies_of(agent)), ListQuery.from_page(request.GET), scope=agent.id)
    return render_page(request, "agents/copies.html", {"agent": agent, "page": page})


def as_rows(agents: QuerySet[Agent]) -> QuerySet[Agent]:
    return agents.select_related("current").defer("current__snapshot").prefetch_related("labels")


def find_by_id_or_name(actor: Actor, text: str) -> Iterator[Hit]:
    agents = actor.project.agents.filter(Q(id=text) | Q(folded_name__contains=fold(text)))
    # PostgreSQL puts nulls first here, so active agents come before archived ones.
    for agent in agents.order_by("-archived_at", "-id")[:HITS_PER_FINDER]:
        url = reverse("agents:detail", args=[actor.project.id, agent.id])
        detail = f"{agent.model} · archived" if agent.archived_at else agent.model
        yield Hit("Agent", agent.id, agent.name, url, detail)
