import asyncio

from django.db import InterfaceError, InternalError, OperationalError, transaction
from procrastinate import JobContext
from procrastinate.job_context import AbortReason

from console.errors import GreenroomError
from executions.background import UNTIL_DONE, app, in_thread
from executions.engine import lifecycle
from executions.engine.failures import LeaseLost, Stop
from executions.engine.faults import log_fault
from executions.engine.journal import claim
from executions.engine.loop import advance
from executions.engine.tree import lock_execution


@app.task(name=lifecycle.ADVANCE, pass_context=True, retry=UNTIL_DONE)
async def advance_execution(context: JobContext, execution_id: str) -> None:
    assert context.job.id
    try:
        if journal := await in_thread(claim, execution_id, context.job.id):
            await advance(journal)
    except LeaseLost:
        pass
    except asyncio.CancelledError:
        if context.abort_reason() != AbortReason.USER_REQUEST:
            raise
    except (OperationalError, InterfaceError, InternalError):
        raise
    except GreenroomError as error:
        await in_thread(_fail, execution_id, context.job.id, Stop(error.code, error.message))
    except Exception as fault:
        log_fault(execution_id, fault)
        bug = Stop("execution.internal_error", "Greenroom failed; the worker's log says where.")
        await in_thread(_fail, execution_id, context.job.id, bug)


@transaction.atomic
def _fail(execution_id: str, job_id: int, reason: Stop) -> None:
    execution = lock_execution(execution_id)
    if execution.finished_at is None and (execution.lease or 0) <= job_id:
        lifecycle.stop(execution, reason)
