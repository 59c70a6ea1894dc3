from django.db import transaction
from django.db.models import QuerySet

from console.access.actor import Actor
from console.audit.log import record
from console.errors import Conflict
from executions.callbacks.models import Callback, DeliveryStatus
from executions.engine.tree import lock_execution
from executions.models import Execution
from executions.queries import get_execution
from executions.redaction import erase_content
from executions.runs.models import Node, Run


@transaction.atomic
def redact(*, actor: Actor, execution_id: str) -> Execution:
    execution = lock_execution(get_execution(actor, execution_id).id)
    if refusal := why_not_redactable(execution):
        raise refusal
    redact_now(actor, execution)
    execution.refresh_from_db()
    return execution


def redact_now(actor: Actor, execution: Execution) -> None:
    """Under the tree's lock."""
    if count := erase_content(_redacted_with(execution)):
        record(actor, "execution.redacted", execution, executions=count)


def why_not_redactable(execution: Execution) -> Conflict | None:
    if execution.finished_at is None:
        return Conflict("execution.not_finished", "Wait until it has finished, or cancel it.")
    if Run.objects.filter(id=execution.tree, finished_at=None).exists():
        return Conflict("execution.not_finished", "Wait until its run has finished.")
    owed = Callback.objects.filter(kept_with__in=_redacted_with(execution))
    if owed.filter(status=DeliveryStatus.PENDING).exists():
        return Conflict(
            "execution.delivery_pending",
            "Its callback is still to be delivered, and would arrive empty. Wait for that.",
        )
    return None


def _redacted_with(execution: Execution) -> QuerySet[Execution]:
    """A run's nodes quote one another, so they go together."""
    if node := Node.objects.filter(execution=execution).first():
        return Execution.objects.filter(node__run=node.run_id)
    return Execution.objects.filter(id=execution.id)
