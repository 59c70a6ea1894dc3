"""What a session's stream says, and the status that it reports."""

from typing import Literal

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Value, When

from executions.models import Confirmation, Event, Execution, Session, Step

SessionStatus = Literal["idle", "running", "requires_action", "archived"]


def pending_confirmations(session: str | OuterRef) -> QuerySet[Confirmation]:
    """A session's own, and for a root those of all its descendants."""
    shown = Q(session=session) | Q(tree=session)
    return Confirmation.objects.filter(shown, result=Confirmation.Result.PENDING)


SESSION_STATUS = Case(
    When(archived_at__isnull=False, then=Value("archived")),
    When(Exists(pending_confirmations(OuterRef("pk"))), then=Value("requires_action")),
    When(
        Exists(Execution.objects.filter(session=OuterRef("pk"), finished_at=None)),
        then=Value("running"),
    ),
    default=Value("idle"),
)


def announce(session_id: str, status: SessionStatus, execution: Execution | None = None) -> None:
    data = {
        "status": status,
        "executionId": execution and execution.id,
        "resultStatus": execution and execution.status,
    }
    Event.objects.create(session_id=session_id, type=Event.Type.STATUS, data=data)


def announce_status(execution: Execution) -> None:
    """After a confirmation came or went: tell the turn's session, and its root."""
    sessions = Session.objects.filter(id__in=[execution.session_id, execution.tree])
    for session_id, status in sessions.values_list("id", SESSION_STATUS):
        announce(session_id, status, execution if session_id == execution.session_id else None)


def announce_step(execution: Execution, step: Step) -> None:
    facts = {"number": step.number, "type": step.type, "status": step.status, "name": step.name}
    _emit(execution, Event.Type.STEP, facts)


def announce_text(execution: Execution, step: Step, text: str) -> None:
    if text:
        _emit(execution, Event.Type.TEXT, {"number": step.number, "text": text})


def _emit(execution: Execution, type: Event.Type, data: dict[str, object]) -> None:
    if execution.session_id:
        Event.objects.create(
            session_id=execution.session_id,
            execution=execution,
            type=type,
            data={"executionId": execution.id} | data,
        )
