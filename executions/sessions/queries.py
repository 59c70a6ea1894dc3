"""Finding sessions, and reading their conversations."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, Literal

from django.db.models import Case, F, Q, QuerySet, Value, When
from pydantic import Field

from console.access.actor import Actor
from console.db.paging import ListQuery, Page, paginate
from console.errors import NotFound
from console.validation.shapes import Output
from executions.files.shapes import FileResponse
from executions.lifecycle.events import SESSION_STATUS, SessionStatus, unfinished_turns
from executions.models import Confirmation, Content, Execution, Session, Status
from executions.models.content import as_text, attach
from executions.models.queries import summed_usage, visible
from executions.models.search import SearchQuery


class SessionQuery(SearchQuery):
    status: SessionStatus | None = None
    agent_id: str = ""
    user: str = ""
    parent_session_id: str = ""


def _with_status(actor: Actor) -> QuerySet[Session]:
    sessions = visible(Session.objects.defer("variables", "words"), actor)
    return sessions.annotate(status=SESSION_STATUS)  # type: ignore[no-redef]


def find_sessions(actor: Actor, query: SessionQuery) -> QuerySet[Session]:
    filters = {
        "status": query.status,
        "agent": query.agent_id,
        "parent": query.parent_session_id,
        "user": query.user,
    }
    sessions = _with_status(actor).filter(_candidates(query.status))
    return sessions.filter(**{name: value for name, value in filters.items() if value})


def _candidates(status: SessionStatus | None) -> Q:
    """For a rare status, so that it needn't be worked out for every session."""
    if status in ("running", "requires_action"):
        return Q(id__in=unfinished_turns().values("session"))
    return Q(archived_at__isnull=False) if status == "archived" else Q()


def get_session(actor: Actor, session_id: str) -> Session:
    try:
        return _with_status(actor).get(id=session_id)
    except Session.DoesNotExist:
        raise NotFound("session.not_found") from None


def pending_in(sessions: Iterable[Session], *, with_content: bool) -> list[Confirmation]:
    """Oldest first: the sessions' own, and those of a root's descendants."""
    ids = [session.id for session in sessions]
    shown = Confirmation.objects.filter(Q(session__in=ids) | Q(tree__in=ids))
    pending = shown.filter(result=Confirmation.Result.PENDING).select_related("step").order_by("pk")
    if with_content:
        attach(confirmation.step for confirmation in pending)
    return list(pending)


def usage_of(sessions: Iterable[Session]) -> dict[str, dict[str, Any]]:
    """Summed over each session's own turns; a subagent's are on its own session."""
    return summed_usage(Execution.objects.filter(session__in=sessions), by="session")


def failed_last_turns(sessions: Iterable[Session]) -> list[Execution]:
    """Each session's latest finished turn, where that went wrong."""
    finished = Execution.objects.filter(session__in=sessions, finished_at__isnull=False)
    latest = finished.order_by("session", "-turn").distinct("session").defer("setup")
    return [turn for turn in latest if turn.status not in (Status.COMPLETED, Status.CANCELLED)]


def add_shown_statuses(sessions: Sequence[Session]) -> None:
    """ "Idle" would hide a last turn that failed, and how a subagent's one turn ended."""
    for session in sessions:
        session.shown_status = session.status
    idle = {session.id: session for session in sessions if session.status == "idle"}
    latest = Execution.objects.filter(session__in=idle).order_by("session", "-turn")
    for id, status in latest.distinct("session").values_list("session", "status"):
        if idle[id].is_delegated:
            idle[id].shown_status = status
        elif status in (Status.FAILED, Status.SKIPPED_POLICY, Status.SKIPPED_MODEL):
            idle[id].shown_status = "last_turn_failed"


class SessionMessage(Output):
    role: Literal["user", "assistant"]
    text: str | None
    attachments: list[FileResponse] | None
    cut: bool = Field(description="The answer was stopped, or reached the token limit.")
    execution_id: str
    created_at: datetime | None


def messages_in(session: Session, query: ListQuery, *, with_content: bool) -> Page[SessionMessage]:
    """Oldest first. An answer follows its message, even if later ones were sent before it came."""
    kinds = [Content.Kind.INPUT, Content.Kind.OUTPUT, Content.Kind.PARTIAL]
    said = Content.objects.filter(execution__session=session, kind__in=kinds)
    is_answer = Case(When(kind=Content.Kind.INPUT, then=Value(0)), default=Value(1))
    placed = said.annotate(place=F("execution__turn") * 2 + is_answer).select_related("execution")
    page = paginate(placed.defer("execution__setup"), query, scope=session.id, order="place")
    files = Content.objects.filter(kind=Content.Kind.ATTACHMENTS, step=None)
    turns = [content.execution_id for content in page.data] if with_content else []
    attached = dict(files.filter(execution__in=turns).values_list("execution", "value"))

    def message(content: Content) -> SessionMessage:
        turn, from_user = content.execution, content.kind == Content.Kind.INPUT
        attachments = attached.get(turn.id, []) if from_user else []
        return SessionMessage(
            role="user" if from_user else "assistant",
            text=as_text(content.value) if with_content else None,
            attachments=attachments if with_content else None,
            cut=content.kind == Content.Kind.PARTIAL,
            execution_id=turn.id,
            created_at=turn.created_at if from_user else turn.finished_at,
        )

    return page.map(message)
