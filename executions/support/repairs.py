"""Repairing many at once. Each gets a job of its own, which calls the action for one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from console.access.actor import Actor
from console.access.models import Member
from console.access.roles import Permission
from console.audit.models import Entry
from console.errors import GreenroomError
from console.queue.jobs import enqueue, lane_of
from executions.actions.repair import cancel
from executions.callbacks.actions import redeliver
from executions.callbacks.models import callback_of
from executions.lifecycle.events import unfinished_turns
from executions.models import Status
from executions.models.queries import get_execution, writing_calls
from executions.models.tree import lock_tree
from executions.runs.actions import cancel_run, run_again
from executions.runs.models import Node, Run
from executions.runs.queries import get_run
from executions.runs.shapes import AgentRunRetryRequest
from executions.sessions.actions import interrupt

REPAIR = "support.repair"


@dataclass(frozen=True)
class Repair:
    verb: str
    effect: str
    takes: str  # Which of the chosen, in words that follow "This takes only".
    fit: Callable[[QuerySet[Any]], QuerySet[Any]]
    do: Callable[[Actor, str], object]


def _redeliver_execution(actor: Actor, id: str) -> None:
    redeliver(actor=actor, callback=callback_of(get_execution(actor, id)))


def _runs_to_repeat(runs: QuerySet[Run]) -> QuerySet[Run]:
    nodes = Node.objects.filter(run=OuterRef("pk"))
    kept = nodes.filter(position=0, execution__redacted_at=None)
    lost = nodes.exclude(execution__status=Status.COMPLETED)
    its_executions = Node.objects.filter(run=OuterRef(OuterRef(OuterRef("pk")))).values("execution")
    repeated = Entry.objects.filter(
        chain=OuterRef("project"), target_id=OuterRef("pk"), action="run.repeated"
    )
    return runs.filter(
        Exists(kept),
        Exists(lost),
        ~Exists(repeated),
        ~Exists(writing_calls(its_executions)),
        finished_at__isnull=False,
    )


@transaction.atomic
def _repeat_once(actor: Actor, id: str) -> None:
    lock_tree(id)
    if _runs_to_repeat(Run.objects.filter(id=id)).exists():
        run_again(actor=actor, run_id=id, write=AgentRunRetryRequest())


STOPS = "Each stops with all that it delegated. What its tools have done stays done."
SENDS = "Each callback is sent again, under the same webhook-id."
DELIVERABLE = "those that have finished, have a callback and aren't redacted"
HAS_CALLBACK = Q(finished_at__isnull=False, callback__kept_with__isnull=False)

REPAIRS = {
    "executions.cancel": Repair(
        "Cancel",
        STOPS,
        "those that haven't finished",
        lambda rows: rows.filter(finished_at=None),
        lambda actor, id: cancel(actor=actor, execution_id=id),
    ),
    "executions.redeliver": Repair(
        "Redeliver",
        SENDS,
        DELIVERABLE,
        lambda rows: rows.filter(HAS_CALLBACK, redacted_at=None),
        _redeliver_execution,
    ),
    "runs.retry": Repair(
        "Retry",
        "Each starts again as a new run, with its stored input.",
        "those that didn't complete, ran no writing tool, and haven't been retried or redacted",
        _runs_to_repeat,
        _repeat_once,
    ),
    "runs.cancel": Repair(
        "Cancel",
        STOPS,
        "those that haven't finished",
        lambda rows: rows.filter(finished_at=None),
        lambda actor, id: cancel_run(actor=actor, run_id=id),
    ),
    "runs.redeliver": Repair(
        "Redeliver",
        SENDS,
        DELIVERABLE,
        lambda rows: rows.filter(HAS_CALLBACK, callback__kept_with__redacted_at=None),
        lambda actor, id: redeliver(actor=actor, callback=get_run(actor, id).callback),
    ),
    "sessions.cancel": Repair(
        "Interrupt",
        "The turn under way in each stops. Messages that wait behind it go on.",
        "those with a turn under way",
        lambda rows: rows.filter(id__in=unfinished_turns().values("session")),
        lambda actor, id: interrupt(actor=actor, session_id=id),
    ),
}


@transaction.atomic
def queue_repairs(*, actor: Actor, name: str, ids: list[str]) -> None:
    """For a member. One transaction couldn't hold the locks of thousands."""
    who = {"project_id": actor.project.id, "user_id": actor.id, "address": actor.address or ""}
    for id in ids:
        enqueue(REPAIR, lane=lane_of(actor.project.id, REPAIR), name=name, id=id, **who)  # type: ignore[arg-type]


def repair(name: str, id: str, project_id: str, user_id: str, address: str) -> None:
    """A refusal means that it has been seen to meanwhile, or that the member may no longer."""
    if member := Member.objects.filter(project=project_id, user=user_id).first():
        actor = Actor.for_member(member, address)
        with suppress(GreenroomError):
            actor.require(Permission.HANDLE_WORK)
            REPAIRS[name].do(actor, id)
