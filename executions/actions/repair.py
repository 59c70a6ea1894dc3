"""Cancelling, resuming, retrying and redacting."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from console.access.actor import Actor
from console.access.roles import Permission
from console.audit.log import record
from console.errors import Conflict
from executions.actions.shapes import AgentExecutionRetryRequest
from executions.callbacks.actions import ANNOUNCE, give_up, promise_callback
from executions.callbacks.models import Callback, callback_of
from executions.files.actions import take_again
from executions.lifecycle import settling, starting
from executions.lifecycle.redaction import erase_and_record, lock_attempts, lock_rows, redacted_with
from executions.models import Execution, Status
from executions.models.content import Extras, exchange_of
from executions.models.execution import DeliveryStatus
from executions.models.queries import attempts_of, get_execution
from executions.models.tree import lock_execution, lock_tree
from executions.plans.plan import Plan
from executions.plans.repeating import by_its_label, on_withdrawn_candidates


@transaction.atomic
def cancel(*, actor: Actor, execution_id: str) -> Execution:
    """Stop it and all that it delegated. One that has finished stays as it is."""
    execution = lock_execution(get_execution(actor, execution_id).id)
    if execution.finished_at is None:
        settling.cancel(execution, f"Cancelled by {actor.name}.")
        record(actor, "execution.cancelled", execution)
    return execution


@transaction.atomic
def resume(*, actor: Actor, execution_id: str) -> Execution:
    execution = lock_execution(get_execution(actor, execution_id).id)
    if is_held(execution):
        starting.wake(execution.id)
    return execution


def is_held(execution: Execution) -> bool:
    """Accepted with `dispatch: false`. A queued turn is not: it waits for the one before it."""
    return execution.status == Status.QUEUED and execution.waiting and not execution.session_id


KEPT_THROUGH_ATTEMPTS = [
    *Plan.model_fields,
    "project_id",
    "traffic",
    "user",
    "source_service",
    "source_ref",
    "correlation_id",
    "metadata",
    "retention",
    "dedupe_key",
    "listeners",
]


@transaction.atomic
def retry(*, actor: Actor, execution_id: str, write: AgentExecutionRetryRequest) -> Execution:
    """The next attempt: the same snapshot, callback and correlation, on the given input."""
    lock_tree(get_execution(actor, execution_id).chain_id)
    lock_rows(Execution.objects.filter(id=execution_id))
    previous = get_execution(actor, execution_id)
    if refusal := why_not_retryable(previous):
        raise refusal
    if previous.draft_id:
        actor.require(Permission.RUN_DRAFTS)
    said = exchange_of(previous)
    instead = by_its_label(previous) if on_withdrawn_candidates([previous]) else None
    plan = instead or Plan.of(previous)
    extras = Extras(
        plan.take(said.variables | write.variables),
        take_again(actor, write.attachments, said.attachments, models=[plan.model]),
    )
    return next_attempt(previous, write.input, extras, instead, dispatch=write.dispatch)


def next_attempt(
    previous: Execution, input: Any, extras: Extras, instead: Plan | None, *, dispatch: bool = True
) -> Execution:
    kept = {name: getattr(previous, name) for name in KEPT_THROUGH_ATTEMPTS}
    attempt = Execution(
        first_attempt_id=previous.chain_id,
        attempt=previous.attempt + 1,
        **kept | (instead.model_dump() if instead else {}),
    )
    starting.accept(attempt, input, extras, dispatch=dispatch)
    if callback := callback_of(previous):
        promise_callback(attempt, callback.url)
    return attempt


def why_not_retryable(execution: Execution, latest: Execution | None = None) -> Conflict | None:
    latest = latest or attempts_of([execution])[execution.chain_id][-1]
    if execution.is_erased:
        reason = "Its user was erased, with all that its caller sent."
    elif execution.session_id:
        reason = "A turn isn't retried. Send its message to the session again."
    elif execution.is_followed:
        reason = "A chat completion isn't retried. Its caller sends the request again."
    elif set(execution.listeners) - {ANNOUNCE}:
        reason = "This is a part of a larger piece of work. Start that again."
    elif latest.id != execution.id:
        reason = f"Only the latest attempt can be retried, which is attempt {latest.attempt}."
    elif latest.finished_at is None:
        reason = f"The latest attempt, {latest.id}, hasn't finished. Wait for it, or cancel it."
    else:
        return None
    return Conflict("execution.not_retryable", reason, latestExecutionId=latest.id)


@transaction.atomic
def redact(*, actor: Actor, execution_id: str, give_up_delivery: bool = False) -> Execution:
    execution = get_execution(actor, execution_id)
    lock_attempts(redacted_with(execution))
    if give_up_delivery:
        for callback in _owed(execution):
            give_up(actor, callback)
    if refusal := why_not_redactable(execution):
        raise refusal
    erase_and_record(actor, execution, redacted_with(execution))
    execution.refresh_from_db()
    return execution


def why_not_redactable(execution: Execution) -> Conflict | None:
    if Execution.objects.filter(node__run=execution.tree, node__run__finished_at=None).exists():
        return Conflict("execution.not_finished", "Wait until its run has finished.")
    if unfinished := redacted_with(execution).filter(finished_at=None).first():
        which = "it" if unfinished == execution else f"attempt {unfinished.attempt}"
        return Conflict("execution.not_finished", f"Wait until {which} has finished, or cancel it.")
    if _owed(execution).exists():
        return Conflict(
            "execution.delivery_pending",
            "A callback is still to be delivered, and would arrive empty. Wait, or give it up.",
        )
    return None


def _owed(execution: Execution) -> QuerySet[Callback]:
    callbacks = Callback.objects.filter(kept_with__in=redacted_with(execution))
    return callbacks.filter(status=DeliveryStatus.PENDING)
