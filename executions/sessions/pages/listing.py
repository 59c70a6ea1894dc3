from collections.abc import Iterator
from typing import Any, get_args

from django import forms
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.rendering import render_page
from console.pages.search import HITS_PER_FINDER, Hit
from console.validation.shapes import Moment, Number
from executions.lifecycle.events import SessionStatus
from executions.models import Rating, Session, Traffic, search
from executions.pages import openings
from executions.pages.filters import Filters, one_of
from executions.pages.tags import status_label
from executions.sessions.queries import SessionQuery, add_shown_statuses, find_sessions, usage_of


class SessionSearch(SessionQuery):
    """The API's filters, and more. A cause or a rating is that of any turn."""

    error_code: str = ""
    rating: Rating | None = None
    agent_version: Number | None = None
    label: str = ""
    traffic: Traffic | None = None
    since: Moment | None = None
    until: Moment | None = None


class SessionFilters(Filters):
    MAIN = ["q", "status", "errorCode", "agentId"]
    MORE = [
        *["since", "until", "user", "agentVersion", "label", "rating", "traffic"],
        "parentSessionId",
    ]
    QUERY = SessionSearch
    REPAIRS = {"sessions.cancel": "Interrupt"}

    def known_fields(self, actor: Actor) -> dict[str, forms.Field]:
        fields = super().known_fields(actor)
        if not actor.may(Permission.HANDLE_WORK):
            fields["q"].widget.attrs["placeholder"] = "A title or an id"
        return fields | {
            "status": one_of("Status", "Any status", get_args(SessionStatus)),
            "parentSessionId": forms.CharField(label="Subagents of the session"),
        }

    def may_search(self) -> bool:
        return True

    def matching(self, query: SessionSearch) -> QuerySet[Session]:
        turns = self.actor.project.executions
        filters = {
            "agent_version": query.agent_version,
            "label": query.label,
            "traffic": query.traffic,
            "created_at__gte": query.since,
            "created_at__lt": query.until,
        }
        sessions = find_sessions(self.actor, query)
        for name in ("error_code", "rating"):
            if value := getattr(query, name):
                sessions = sessions.filter(id__in=turns.filter(**{name: value}).values("session"))
        return sessions.filter(**{name: value for name, value in filters.items() if value})


def for_rows(sessions: QuerySet[Session]) -> QuerySet[Session]:
    return sessions.defer("setup", "metadata").annotate(agent_name=F("agent__name"))


def rows_of(actor: Actor, sessions: list[Session]) -> list[tuple[Any, ...]]:
    """For `sessions/table.html`."""
    said, usage = openings.of_wholes(actor, sessions), usage_of(sessions)
    add_shown_statuses(sessions)
    return [(each, said.get(each.id), usage[each.id]) for each in sessions]


@project_page(Permission.SEE_WORK)
def list_sessions(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = SessionFilters(request.GET, actor)
    if (query := form.query()) is None:
        return render_page(request, "sessions/list.html", {"form": form})
    titles_only = not actor.may(Permission.HANDLE_WORK)
    found = form.matching(query)
    page = search.paginate(actor, found, query, dress=for_rows, titles_only=titles_only)
    context = {"form": form, "page": page, "rows": rows_of(actor, page.data)}
    return render_page(request, "sessions/list.html", context)


def find_by_id_or_title(actor: Actor, text: str) -> Iterator[Hit]:
    sessions = find_sessions(actor, SessionQuery())
    ids = search.newest_ids(actor, sessions, text, HITS_PER_FINDER, titles_only=True)
    found = list(for_rows(sessions).filter(id__in=ids).order_by("-id"))
    add_shown_statuses(found)
    for session in found:
        url = reverse("sessions:detail", args=[actor.project.id, session.id])
        title = session.title or "Untitled session"
        yield Hit("Session", session.id, title, url, status_label(session.shown_status))
