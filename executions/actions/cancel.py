from django.db import transaction

from console.access.actor import Actor
from console.audit.log import record
from executions.engine import lifecycle
from executions.engine.tree import lock_execution
from executions.models import Execution
from executions.queries import get_execution


@transaction.atomic
def cancel(*, actor: Actor, execution_id: str) -> Execution:
    """Stop it and all that it delegated. One that has finished stays as it is."""
    execution = lock_execution(get_execution(actor, execution_id).id)
    if execution.finished_at is None:
        lifecycle.cancel(execution, f"Cancelled by {actor.name}.")
        record(actor, "execution.cancelled", execution)
    return execution
