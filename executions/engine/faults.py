import logging
import traceback

from console.logs import logging_with

logger = logging.getLogger(__name__)


def log_fault(execution_id: str, fault: BaseException) -> None:
    """Where a bug struck, without the exception's message, which may quote content."""
    while isinstance(fault, BaseExceptionGroup):
        fault = fault.exceptions[0]
    frames = "".join(traceback.format_tb(fault.__traceback__))
    with logging_with(executionId=execution_id):
        logger.error("%s in %s:\n%s", type(fault).__name__, execution_id, frames)
