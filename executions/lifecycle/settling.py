"""How steps and executions end. It runs in the caller's transaction, under the tree's lock."""

from typing import Any

from django.conf import settings
from django.utils import timezone

from console.db import sql
from console.queue.jobs import abort, enqueue, lane_of
from console.queue.lines import call_next
from executions.lifecycle.browser_state import forget_browser_of
from executions.lifecycle.events import (
    emit_outcome,
    emit_session_status,
    emit_status,
    emit_step,
    text_told,
)
from executions.lifecycle.indexing import add_words, said_in
from executions.lifecycle.starting import wake
from executions.models import Confirmation, Content, Execution, Status, Step
from executions.models.failures import Failure, Stop
from executions.policy.rules import budget_line


def save_step(execution: Execution, step: Step, **content: Any) -> Step:
    step.execution = execution
    sql.save(step)
    for kind, value in content.items():
        sql.save(Content(execution=execution, step=step, kind=kind, value=value))
    step.content.update(content)
    if said := said_in(step, content):
        add_words(execution, said)
    emit_step(execution, step)
    return step


def settle_step(
    execution: Execution, step: Step, failure: Failure | None = None, **content: Any
) -> Step:
    step.status = Step.Status.FAILED if failure else Step.Status.SUCCEEDED
    step.finished_at = step.finished_at or timezone.now()
    if failure or step.stage != Step.Stage.BACKGROUND:
        step.stage = ""
    if failure:
        step.error_code, step.error_message = failure.code, failure.message
        content |= {"detail": failure.detail} if failure.detail else {}
    return save_step(execution, step, **content)


def complete(execution: Execution, output: Any) -> None:
    sql.save(Content(execution=execution, kind=Content.Kind.OUTPUT, value=output))
    add_words(execution, output, is_final=True)
    _finish(execution, Status.COMPLETED, Step.Type.FINAL_OUTPUT)


def stop(execution: Execution, reason: Stop) -> None:
    """End it without an output, and with it all that it was waiting for."""
    execution.error_code, execution.error_message = reason.code, reason.message
    if reason.detail:
        sql.save(Content(execution=execution, kind=Content.Kind.DETAIL, value=reason.detail))
    Confirmation.objects.filter(
        step__execution=execution, result=Confirmation.Result.PENDING
    ).update(result=Confirmation.Result.WITHDRAWN)
    for step in execution.steps.filter(status=Step.Status.STARTED).order_by("number"):
        outcome = "may have had its effect" if step.stage == Step.Stage.RUNNING else "didn't finish"
        ended = Failure("execution.ended", f"The execution ended first, so this step {outcome}.")
        partial = text_told(step).strip() if step.type == Step.Type.MODEL_ACTION else ""
        settle_step(execution, step, ended, **({"partial": partial} if partial else {}))
    add_words(execution, None, is_final=True)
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
    sql.save(execution, "status", "finished_at", "lease", "error_code", "error_message")
    [(steps,)] = sql.run(
        "SELECT count(*) FROM executions_step WHERE execution_id = $1", execution.id
    )
    settle_step(execution, Step(number=steps + 1, type=type), failure)
    if execution.reserved_usd is not None:
        call_next(budget_line(execution.project_id))
    if not execution.session_id:  # No later turn will go on with its browser.
        forget_browser_of(execution)
    if execution.parent_id:
        wake(execution.parent_id)
        emit_status(execution)
    elif execution.session_id:
        _go_on_with_session(execution.session_id, execution)
    elif execution.is_followed:
        emit_outcome(execution)
    of_the_tree = [] if execution.parent_id else settings.EXECUTION_LISTENERS
    for task in [*execution.listeners, *of_the_tree]:
        enqueue(task, lane=lane_of(execution.project_id, task), execution_id=execution.id)


def _go_on_with_session(session_id: str, finished: Execution) -> None:
    unfinished = Execution.objects.filter(session=session_id, finished_at=None).order_by("turn")
    if (following := unfinished.values_list("id", "status").first()) is None:
        emit_session_status(session_id, "idle", finished)
        return
    if following[1] == Status.QUEUED:
        wake(following[0])
    emit_status(finished)
