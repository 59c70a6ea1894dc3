"""Every call of the project that waits for a person."""

from collections.abc import Iterator
from typing import Any, get_args

from django.db.models import F, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh, trigger_client_event

from agents.pages.wording import names_in
from agents.queries import version_of
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.db.paging import ListQuery, paginate
from console.pages.rendering import render_page
from console.pages.search import HITS_PER_FINDER, Hit
from console.validation.shapes import Number
from executions.lifecycle.events import SessionStatus
from executions.models import Session
from executions.pages.tags import status_label
from executions.plans.setup import Setup
from executions.sessions.pages.conversation import conversation, news
from executions.sessions.pages.variables import asked_for
from executions.sessions.queries import (
    SessionQuery,
    add_shown_statuses,
    find_sessions,
    get_session,
    usage_of,
)
from executions.sessions.stream import news_stream

MAX_CHILDREN = 10


class TurnQuery(ListQuery):
    before: Number | None = None


@project_page(Permission.SEE_WORK)
def show_session(request: HttpRequest, actor: Actor, session_id: str) -> HttpResponse:
    session = get_session(actor, session_id)
    children = find_sessions(actor, SessionQuery(parent_session_id=session.id))
    shown = list(children.defer("setup").order_by("-id")[:MAX_CHILDREN])
    add_shown_statuses(shown)
    context = {"session": session, "children": shown, "metadata": session.metadata.items()}
    if request.headers.get("HX-Target") != "subagents":
        context |= session_context(request, actor, session)
    return render_page(request, "sessions/detail.html", context)


def session_context(request: HttpRequest, actor: Actor, session: Session) -> dict[str, Any]:
    """The conversation, and what the session began with."""
    setup = Setup.model_validate(session.setup)
    chosen = {"defaults": setup.model_dump(include={"environment_id", "vault_ids"})}
    names = names_in(actor.project, chosen)
    asked = []
    if setup.declared and actor.may(Permission.START_WORK):
        declared = version_of(session.agent_id, session.agent_version).config.variables
        asked = asked_for(declared, setup.variables, session.variables)
    return {
        "asked": asked,
        **conversation(actor, session, before=TurnQuery.from_page(request.GET).before),
        "setup": setup,
        "environment": names.get(setup.environment_id or "", setup.environment_id),
        "vaults": [names.get(id, id) for id in setup.vault_ids],
    }


@project_page(Permission.SEE_WORK)
def show_news(request: HttpRequest, actor: Actor, session_id: str) -> HttpResponse:
    session = get_session(actor, session_id)
    if (context := news(actor, session, request.GET.get("seen", ""))) is None:
        return HttpResponse(status=204)
    if session.archived_at:  # It may have been redacted too, which changes every turn.
        return HttpResponseClientRefresh()
    response = render(request, "sessions/news.html", context)
    if context["subagents_changed"]:
        trigger_client_event(response, "subagents-changed")
    return response


@project_page(Permission.SEE_WORK)
def stream_news(request: HttpRequest, actor: Actor, session_id: str) -> HttpResponseBase:
    return news_stream(actor, get_session(actor, session_id))


class SessionSearch(SessionQuery):
    q: str = ""


@project_page(Permission.SEE_WORK)
def list_sessions(request: HttpRequest, actor: Actor) -> HttpResponse:
    query = SessionSearch.from_page(request.GET)
    page = paginate(_matching(actor, query), query, scope=actor.project.id)
    usage = usage_of(page.data)
    add_shown_statuses(page.data)
    context = {
        "query": query,
        "page": page.map(lambda session: (session, usage[session.id])),
        "statuses": get_args(SessionStatus),
        "agents": actor.project.agents.order_by("folded_name").values_list("id", "name"),
        "is_filtered": query != SessionSearch(),
    }
    return render_page(request, "sessions/list.html", context)


def find_by_id_or_title(actor: Actor, text: str) -> Iterator[Hit]:
    found = list(_matching(actor, SessionSearch(q=text)).order_by("-id")[:HITS_PER_FINDER])
    add_shown_statuses(found)
    for session in found:
        url = reverse("sessions:detail", args=[actor.project.id, session.id])
        title = session.title or "Untitled session"
        yield Hit("Session", session.id, title, url, status_label(session.shown_status))


def _matching(actor: Actor, query: SessionSearch) -> QuerySet[Session]:
    sessions = find_sessions(actor, query).defer("setup", "metadata")
    if text := query.q.strip():
        sessions = sessions.filter(Q(id=text) | Q(title__icontains=text))
    return sessions.annotate(agent_name=F("agent__name"))
