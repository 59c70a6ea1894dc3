"""How an execution begins, waits and ends. Web processes call this too, so it stays light.

Everything here runs in the caller's transaction and, but for a new tree, under the tree's lock.
"""

from typing import Any

from django.conf import settings
from django.db.models import Max
from django.utils import timezone

from console.statements import insert, update
from executions.engine.events import announce, announce_status
from executions.engine.failures import Failure, Stop
from executions.engine.steps import settle_step
from executions.jobs import abort, enqueue, lane_of
from executions.models import Confirmation, Content, Execution, Session, Status, Step
from executions.tools.browser.state import forget_browser_of

ADVANCE = "engine.advance"


def accept(execution: Execution, input: Any, *, dispatch: bool = True) -> Execution:
    """Save a new execution with its input and, unless it is to wait, its job."""
    execution.tree = execution.tree or execution.id
    execution.waiting = not dispatch
    execution.save(force_insert=True)
    Content.objects.create(execution=execution, kind=Content.Kind.INPUT, value=input)
    if dispatch:
        give_job(execution)
    return execution


def give_job(execution: Execution, delay: float = 0) -> None:
    """Each service has a lane for its sessions and one for the rest, subagents included."""
    kind = "sessions" if execution.tree.startswith("sess_") else "executions"
    lane = lane_of(execution.project_id, f"{execution.source_service} {kind}")
    enqueue(ADVANCE, delay=delay, lane=lane, execution_id=execution.id)


def add_turn(session: Session, text: str, **facts: Any) -> Execution:
    """A turn starts at once in an idle session; otherwise the end of the one before wakes it."""
    latest = session.turns.aggregate(turn=Max("turn"))["turn"] or 0
    idle = not session.turns.filter(finished_at=None).exists()
    defaults = {"tree": session.tree, "source_service": session.source_service}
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
    accept(execution, text, dispatch=idle)
    if idle:
        announce(session.id, "running", execution)
    return execution


def wake(execution_id: str) -> None:
    """Give it a job, unless it has one, which will see the news before it next waits."""
    asleep = Execution.objects.filter(id=execution_id, waiting=True, finished_at=None)
    if asleep.update(waiting=False):
        give_job(Execution.objects.only("project", "source_service", "tree").get(id=execution_id))


def complete(execution: Execution, output: Any) -> None:
    insert(Content(execution=execution, kind=Content.Kind.OUTPUT, value=output))
    _finish(execution, Status.COMPLETED, Step.Type.FINAL_OUTPUT)


def stop(execution: Execution, reason: Stop) -> None:
    """End it without an output, and with it all that it was waiting for."""
    execution.error_code, execution.error_message = reason.code, reason.message
    if reason.detail:
        Content.objects.create(execution=execution, kind=Content.Kind.DETAIL, value=reason.detail)
    Confirmation.objects.filter(
        step__execution=execution, result=Confirmation.Result.PENDING
    ).update(result=Confirmation.Result.WITHDRAWN)
    for step in execution.steps.filter(status=Step.Status.STARTED).order_by("number"):
        outcome = "may have had its effect" if step.stage == Step.Stage.RUNNING else "didn't finish"
        ended = Failure("execution.ended", f"The execution ended first, so this step {outcome}.")
        settle_step(execution, step, ended)
    _finish(execution, reason.status, Step.Type.ERROR, reason)
    for child in execution.children.filter(finished_at=None):
        cancel(child, "The coordinator that asked for this has ended.")


def cancel(execution: Execution, message: str) -> None:
    if execution.lease and not execution.waiting:
        abort(execution.lease)
    stop(execution, Stop("execution.cancelled", message, status=Status.CANCELLED))


def _finish(
    execution: Execution, status: Status, type: Step.Type, failure: Failure | None = None
) -> None:
    execution.status, execution.finished_at, execution.lease = status, timezone.now(), None
    update(execution, "status", "finished_at", "lease", "error_code", "error_message")
    settle_step(execution, Step(number=execution.steps.count() + 1, type=type), failure)
    if not execution.session_id:  # No later turn will go on with its browser.
        forget_browser_of(execution)
    if execution.parent_id:
        wake(execution.parent_id)
        announce_status(execution)
    elif execution.session_id:
        _go_on_with_session(execution.session_id, execution)
    of_the_tree = [] if execution.parent_id else settings.EXECUTION_LISTENERS
    for task in [*execution.listeners, *of_the_tree]:
        enqueue(task, lane=lane_of(execution.project_id, task), execution_id=execution.id)


def _go_on_with_session(session_id: str, finished: Execution) -> None:
    unfinished = Execution.objects.filter(session=session_id, finished_at=None).order_by("turn")
    if (following := unfinished.values_list("id", "status").first()) is None:
        announce(session_id, "idle", finished)
        return
    if following[1] == Status.QUEUED:
        wake(following[0])
    announce_status(finished)
