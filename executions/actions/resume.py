from django.db import transaction

from console.access.actor import Actor
from executions.engine import lifecycle
from executions.engine.tree import lock_execution
from executions.models import Execution, Status
from executions.queries import get_execution


@transaction.atomic
def resume(*, actor: Actor, execution_id: str) -> Execution:
    execution = lock_execution(get_execution(actor, execution_id).id)
    if is_held(execution):
        lifecycle.wake(execution.id)
    return execution


def is_held(execution: Execution) -> bool:
    """Accepted with `dispatch: false`. A queued turn is not: it waits for the one before it."""
    return execution.status == Status.QUEUED and execution.waiting and not execution.session_id
