from console.db import sql
from executions.models import Execution
from executions.models.failures import LeaseLost

LOCK = """
    SELECT set_config('idle_in_transaction_session_timeout', '10s', true),
        pg_advisory_xact_lock(hashtextextended({}, 0))
"""
HAS_LEASE = "SELECT 1 FROM executions_execution WHERE id = $1 AND lease = $2"


def lock_tree(tree: str) -> None:
    """Take the one lock of a session or execution and all that it delegated, until the commit.

    Every write to any of them holds it, so there is no order of locks to get wrong. PostgreSQL
    takes it away from a process that freezes or is cut off while holding it.
    """
    sql.run(LOCK.format("$1"), tree)


def allow_slow_steps() -> None:
    """Until the next lock: for work that may import much, and that holds up no conversation."""
    sql.run("SELECT set_config('idle_in_transaction_session_timeout', '2min', true)")


def hold_lease(execution: Execution, lease: int | None) -> None:
    """Lock the tree, provided that this job is still the one that may write."""
    lock_tree(execution.tree)
    if not sql.run(HAS_LEASE, execution.id, lease):
        raise LeaseLost


def lock_execution(execution_id: str) -> Execution:
    """The execution as it stands once its tree is locked."""
    sql.run(f"{LOCK.format('tree')} FROM executions_execution WHERE id = $1", execution_id)
    return read_execution(execution_id)


def read_execution(execution_id: str) -> Execution:
    [execution] = sql.select(Execution, "WHERE id = $1", execution_id)
    return execution
