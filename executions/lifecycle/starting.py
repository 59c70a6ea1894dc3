"""How an execution begins, and gets its next job.

Everything here runs in the caller's transaction and, but for a new tree, under the tree's lock.
"""

from typing import Any

from django.db.models import Max

from console.db import sql
from console.queue.jobs import enqueue, lane_of
from console.queue.lines import Place
from executions.files.actions import use
from executions.lifecycle.events import emit_session_status
from executions.models import Content, Execution, Session, Traffic, Words
from executions.models.content import Extras
from executions.plans.conversation import Conversation

ADVANCE = "engine.advance"


def accept(
    execution: Execution, input: Any, extras: Extras | None = None, *, dispatch: bool = True
) -> Execution:
    """Save a new execution with its input and, unless it is to wait, its job."""
    execution.tree = execution.tree or execution.id
    execution.waiting = not dispatch
    if draft_id := (execution.setup or {}).get("draftId"):
        execution.draft_id, execution.traffic = draft_id, Traffic.TRIAL
    said = Content(execution=execution, kind=Content.Kind.INPUT, value=input)
    sql.insert(execution, said, Words.of(execution, input))
    extras = extras or Extras()
    for kind, value in vars(extras).items():
        if value:
            sql.save(Content(execution=execution, kind=kind, value=value))
    use(execution, extras.attachments)
    if dispatch:
        give_job(execution)
    return execution


def keep_conversation(execution: Execution, conversation: Conversation) -> None:
    if value := {name: part for name, part in vars(conversation).items() if part}:
        Content.objects.create(execution=execution, kind=Content.Kind.CONVERSATION, value=value)


def give_job(execution: Execution, delay: float = 0, place: Place | None = None) -> int:
    """Each service has a lane for its conversations and one for the rest, subagents included."""
    is_conversation = execution.is_awaited or execution.tree.startswith("sess_")
    kind = "sessions" if is_conversation else "executions"
    lane = lane_of(execution.project_id, f"{execution.source_service} {kind}")
    return enqueue(ADVANCE, delay=delay, lane=lane, place=place, execution_id=execution.id)


def add_turn(session: Session, text: str, extras: Extras, **facts: Any) -> Execution:
    """A turn starts at once in an idle session; otherwise the end of the one before wakes it."""
    latest = session.turns.aggregate(turn=Max("turn"))["turn"] or 0
    idle = not session.turns.filter(finished_at=None).exists()
    defaults = {
        "tree": session.tree,
        "source_service": session.source_service,
        "is_awaited": True,
        "label": session.label,
        "traffic": session.traffic,
        "user": session.user,
    }
    execution = Execution(
        project_id=session.project_id,
        session=session,
        turn=latest + 1,
        agent_id=session.agent_id,
        agent_version=session.agent_version,
        setup=session.setup,
        model=session.setup["model"],
        **defaults | facts,
    )
    accept(execution, text, extras, dispatch=idle)
    if idle:
        emit_session_status(session.id, "running", execution)
    return execution


def wake(execution_id: str) -> None:
    """Give it a job, unless it has one, which will see the news before it next waits."""
    asleep = Execution.objects.filter(id=execution_id, waiting=True, finished_at=None)
    if asleep.update(waiting=False):
        facts = Execution.objects.only("project", "source_service", "tree", "is_awaited")
        give_job(facts.get(id=execution_id))


def take_over(execution: Execution) -> None:
    """For news in its own steps, which a job that has read them already would never see."""
    execution.lease, execution.waiting = give_job(execution), False
    sql.save(execution, "lease", "waiting")
