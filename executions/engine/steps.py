"""Writing steps, with their content and their events. The caller holds the tree's lock."""

from typing import Any

from django.utils import timezone

from console import statements
from executions.engine.events import announce_step
from executions.engine.failures import Failure
from executions.models import Content, Execution, Step


def save_step(execution: Execution, step: Step, **content: Any) -> Step:
    step.execution = execution
    statements.save(step)
    for kind, value in content.items():
        statements.insert(Content(execution=execution, step=step, kind=kind, value=value))
    step.content.update(content)
    announce_step(execution, step)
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
