"""Every call of the project that waits for a person."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRefresh, trigger_client_event

from agents.pages.wording import names_in
from agents.queries import version_of
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.db.paging import ListQuery
from console.pages.rendering import render_page
from console.validation.shapes import Number
from executions.models import Session
from executions.plans.setup import Setup
from executions.sessions.pages.conversation import conversation, news
from executions.sessions.pages.variables import asked_for
from executions.sessions.queries import (
    SessionQuery,
    add_shown_statuses,
    find_sessions,
    get_session,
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
