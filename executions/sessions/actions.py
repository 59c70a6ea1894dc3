from typing import Any

from django.db import transaction
from django.utils import timezone

from agents.drafts.actions import choose_to_run
from agents.queries import get_agent
from console.access.actor import Actor
from console.access.roles import Permission
from console.audit.log import record
from console.errors import Conflict, NotFound
from executions.files.actions import take
from executions.lifecycle import settling, starting
from executions.lifecycle.browser_state import forget_browsers
from executions.lifecycle.events import emit_session_status, emit_status
from executions.lifecycle.redaction import erase_content, with_descendants
from executions.models import Confirmation, Content, Execution, Session, Status, Traffic
from executions.models.content import Extras
from executions.models.tree import lock_tree
from executions.plans.setup import Setup, choose_setup
from executions.sessions.queries import get_session
from executions.sessions.shapes import (
    SessionConfirmationRequest,
    SessionCreateRequest,
    SessionMessageRequest,
)


@transaction.atomic
def start_session(
    *, actor: Actor, write: SessionCreateRequest, attended: bool = True, is_trial: bool = False
) -> Session:
    agent = get_agent(actor.project, write.agent_id)
    version = choose_to_run(
        actor,
        agent,
        version=write.version,
        label=write.label,
        draft_id=write.draft_id,
        user=write.user,
        is_trial=is_trial,
    )
    setup = choose_setup(actor.project, version, write)
    setup.attended = attended
    session = Session(
        project=actor.project,
        agent=agent,
        agent_version=version.number,
        label=write.label or "",
        draft_id=setup.draft_id,
        setup=setup.model_dump(),
        traffic=Traffic.TRIAL if is_trial or setup.draft_id else Traffic.LIVE,
        user=write.user or "",
        variables=setup.take(write.variables),
        title=write.title,
        metadata=write.metadata,
        source_service=actor.service,
        created_by=actor.name,
    )
    begins = write.message or write.attachments
    session.tree, session.status = session.id, "running" if begins else "idle"
    session.save(force_insert=True)
    if begins:
        attachments = take(actor, write.attachments, models=[setup.model])
        starting.add_turn(session, write.message or "", Extras(session.variables, attachments))
    return session


@transaction.atomic
def send_message(
    *, actor: Actor, session_id: str, write: SessionMessageRequest, **facts: Any
) -> Execution:
    """`facts` are further fields of the turn's execution, such as its listeners."""
    session = lock_session(actor, session_id)
    if session.draft_id:
        actor.require(Permission.RUN_DRAFTS)
    if session.archived_at:
        raise Conflict("session.archived", "This session is archived. Start a new one.")
    if session.is_delegated:
        raise Conflict(
            "session.delegated", "A subagent takes messages only from its coordinator. Write there."
        )
    values = Setup(**session.setup).take(session.variables | write.variables)
    if values != session.variables:
        session.variables = values
        session.save(update_fields=["variables"])
    attachments = take(actor, write.attachments, models=[session.setup["model"]])
    return starting.add_turn(session, write.text, Extras(values, attachments), **facts)


@transaction.atomic
def interrupt(*, actor: Actor, session_id: str, execution_id: str | None = None) -> Session:
    """Stop the turn under way, and its tree. Messages that wait behind it go on."""
    session = lock_session(actor, session_id)
    turn = session.turns.filter(finished_at=None).order_by("turn").first()
    if turn and execution_id in (None, turn.id):
        settling.cancel(turn, f"Interrupted by {actor.name}.")
        record(actor, "session.interrupted", session, executionId=turn.id)
    return get_session(actor, session_id)


@transaction.atomic
def archive(*, actor: Actor, session_id: str) -> Session:
    session = lock_session(actor, session_id)
    if session.archived_at is None:
        _close(actor, session)
        record(actor, "session.archived", session)
    return get_session(actor, session_id)


@transaction.atomic
def redact(*, actor: Actor, session_id: str) -> Session:
    """With its subagents' sessions, which hold nothing but what it delegated."""
    session = lock_session(actor, session_id)
    if session.redacted_at is None:
        below = Session.objects.filter(turns__parent__in=with_descendants(session.turns.all()))
        family = [session, *below.filter(redacted_at=None)]
        for each in family:
            if each.archived_at is None:
                _close(actor, each)
        count = erase_content(session.turns.all())
        Session.objects.filter(id__in=[each.id for each in family]).update(
            redacted_at=timezone.now(), variables={}
        )
        record(actor, "session.redacted", session, executions=count)
    return get_session(actor, session_id)


def follow_label(session: Session, name: str, user: str) -> None:
    """A locked session's next turns run where the label sends this user now. Its history stays."""
    label = session.agent.labels.filter(name=name).first()
    if label and (number := label.version_for(user), name) != (
        session.agent_version,
        session.label,
    ):
        version, call = session.agent.get_version(number), Setup(**session.setup).call
        setup = choose_setup(session.project, version, call)
        session.agent_version, session.label = version.number, name
        session.setup |= setup.model_dump(include=setup.model_fields_set)
        session.save(update_fields=["agent_version", "label", "setup"])


def lock_session(actor: Actor, session_id: str) -> Session:
    session = get_session(actor, session_id)
    lock_tree(session.tree)
    session.refresh_from_db(fields=["archived_at", "redacted_at", "user", "variables"])
    return session


def _close(actor: Actor, session: Session) -> None:
    # Newest first, so that ending one turn doesn't start the next.
    for turn in session.turns.filter(finished_at=None).order_by("-turn"):
        settling.cancel(turn, f"{actor.name} archived the session.")
    forget_browsers(with_descendants(session.turns.all()))
    session.archived_at = timezone.now()
    session.save(update_fields=["archived_at"])
    emit_session_status(session.id, "archived")


AUDIT_ACTIONS = {"allow": "confirmation.allowed", "deny": "confirmation.denied"}


@transaction.atomic
def confirm(*, actor: Actor, session_id: str, write: SessionConfirmationRequest) -> Session:
    """Answer a call of this session or, on a root, of any of its subagents."""
    session = lock_session(actor, session_id)
    confirmation = _pending(session, write.tool_call_id)
    confirmation.result = write.result
    confirmation.answered_at, confirmation.answered_by = timezone.now(), actor.name
    confirmation.save()
    step = confirmation.step
    execution = step.execution
    if write.reason:
        step.contents.create(execution=execution, kind=Content.Kind.REASON, value=write.reason)
    if not execution.steps.filter(confirmation__result=Confirmation.Result.PENDING).exists():
        execution.status = Status.RUNNING
        execution.save(update_fields=["status"])
    starting.wake(execution.id)
    emit_status(execution)
    record(actor, AUDIT_ACTIONS[write.result], execution, tool=step.name, step=step.number)
    return get_session(actor, session_id)


def _pending(session: Session, tool_call_id: str) -> Confirmation:
    calls = Confirmation.objects.filter(tree=session.tree, tool_call_id=tool_call_id)
    if session.is_delegated:
        calls = calls.filter(session=session)
    if not (confirmation := calls.select_related("step__execution").first()):
        raise NotFound("session.tool_call_not_found", "No call of this session has that id.")
    if confirmation.result == Confirmation.Result.WITHDRAWN:
        raise Conflict("session.confirmation_withdrawn", "The turn ended before this was answered.")
    if confirmation.result != Confirmation.Result.PENDING:
        raise Conflict(
            "session.already_confirmed",
            f"{confirmation.answered_by} has already answered: {confirmation.result}.",
            result=confirmation.result,
        )
    return confirmation
