"""One job's hold on an execution: what has been saved so far, and the only way to save more."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from django.db import OperationalError, transaction
from django.utils import timezone

from console.db import sql
from console.db.threads import in_thread
from console.sealing.masking import Masker
from executions.engine.cuts import Cut, Turn, Turns
from executions.engine.transcript import earlier_turns, opening_of, turn_of
from executions.lifecycle import settling
from executions.lifecycle.settling import save_step, settle_step
from executions.models import Content, Execution, Status, Step
from executions.models.content import read_all
from executions.models.failures import Failure, Stop
from executions.models.tree import hold_lease, lock_execution
from executions.plans.conversation import Conversation
from executions.plans.plan import Plan

RECONNECT_SECONDS = 0.5

T = TypeVar("T")


@dataclass
class Journal:
    execution: Execution
    lease: int
    plan: Plan
    conversation: Conversation
    opening: Turn  # What the model is to answer.
    steps: list[Step]
    history: Turns
    inherited_cut: Cut
    masker: Masker = field(default_factory=Masker)
    _writing: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def write(self, change: Callable[[], T]) -> T | None:
        """One transaction, refused unless this job still holds the lease.

        A `Stop` raised by the change ends the execution, and keeps what was written before it.
        It waits for a database that is away, so that an answer in hand isn't lost.
        """
        begun = False

        def noted() -> T:
            nonlocal begun
            begun = True
            return change()

        async with self._writing:
            while True:
                try:
                    return await in_thread(self._fenced, noted)
                except OperationalError:
                    if begun:  # What is in memory may now differ from what was saved.
                        raise
                await asyncio.sleep(RECONNECT_SECONDS)

    @transaction.atomic
    def _fenced(self, change: Callable[[], T]) -> T | None:
        hold_lease(self.execution, self.lease)
        try:
            return change()
        except Stop as reason:
            settling.stop(self.execution, reason)
            return None

    def new_step(self, type: Step.Type, **facts: Any) -> Step:
        """The next step, not saved yet."""
        self.steps.append(Step(number=len(self.steps) + 1, type=type, **facts))
        return self.steps[-1]

    def save(self, step: Step, **content: Any) -> Step:
        return save_step(self.execution, step, **content)

    def settle(self, step: Step, failure: Failure | None = None, **content: Any) -> Step:
        return settle_step(self.execution, step, failure, **content)

    def park(self) -> None:
        """End the job. Whatever the execution waits for will enqueue the next."""
        Execution.objects.filter(id=self.execution.id).update(waiting=True)

    def of_type(self, type: Step.Type) -> list[Step]:
        return [step for step in self.steps if step.type == type]

    def at_stage(self, *stages: Step.Stage) -> list[Step]:
        return [step for step in self.steps if step.stage in stages]

    @property
    def turns(self) -> Turns:
        number = max(self.execution.turn or 0, len(self.history) + 1)
        return self.history | {number: turn_of(self.opening, self.steps)}

    @property
    def this_round(self) -> list[Step]:
        """The steps since a caller last sent results. Limits count these."""
        answered = [step.number for step in self.steps if step.for_caller and not step.stage]
        return self.steps[max(answered, default=0) :]

    @property
    def model_settings(self) -> dict[str, Any]:
        """The plan's win over the caller's."""
        forced = {"mustCall": True} if self.conversation.must_call else {}
        return self.conversation.settings | self.plan.settings.model_dump() | forced


@transaction.atomic
def claim(execution_id: str, job_id: int) -> Journal | None:
    """Take the lease, which passes only to later jobs, and read where the work stands."""
    execution = lock_execution(execution_id)
    if execution.finished_at or execution.waiting or (execution.lease or 0) > job_id:
        return None
    steps, given = read_all(execution)
    execution.lease = job_id
    if execution.started_at is None:
        execution.status, execution.started_at = Status.RUNNING, timezone.now()
    sql.save(execution, "lease", "status", "started_at")
    journal = journal_of(execution, steps, given)
    _settle_abandoned_steps(journal)
    return journal


def journal_of(execution: Execution, steps: list[Step], given: dict[str, Any]) -> Journal:
    """As it stands after these steps. `given` is the execution's own content, by kind."""
    history, cut = earlier_turns(execution)
    conversation = Conversation(**given.get(Content.Kind.CONVERSATION, {}))
    *earlier, opening = conversation.turns or [opening_of(given)]
    history |= dict(enumerate(earlier, start=1))
    plan = Plan.of(execution, given.get(Content.Kind.VARIABLES, {}))
    return Journal(
        execution, execution.lease or 0, plan, conversation, opening, steps, history, cut
    )


def _settle_abandoned_steps(journal: Journal) -> None:
    """What the last worker was doing when it stopped."""
    for step in journal.of_type(Step.Type.MODEL_ACTION):
        if step.status == Step.Status.STARTED:
            lost = "The worker stopped during this model call, so it is made again."
            journal.settle(step, Failure("execution.worker_lost", lost))
    for step in journal.at_stage(Step.Stage.RUNNING):
        if step.repeatable:
            step.stage = Step.Stage.READY
        else:
            unknown = (
                "The worker stopped during this call, so it may or may not have had its effect. "
                "It was not repeated."
            )
            journal.settle(step, Failure("tool.outcome_unknown", unknown))
