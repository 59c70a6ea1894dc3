"""Erasing a customer. Their work stays as figures that belong to nobody."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from agents.resources.memory.files import remove_all_of
from agents.resources.memory.models import MemoryStore
from console.access.actor import Actor
from console.access.models import Project
from console.audit.log import record
from console.audit.models import Reading
from console.audit.readings import forget_user
from console.db.ids import new_id
from console.once.receipts import erase_replies
from console.queue.jobs import enqueue, lane_of
from executions.callbacks.actions import end
from executions.callbacks.models import Callback, Delivery
from executions.lifecycle import settling
from executions.lifecycle.events import emit_session_status
from executions.lifecycle.redaction import erase_content
from executions.models import Execution, Feedback, Session, Step, Traffic
from executions.models.execution import DeliveryStatus
from executions.models.tree import lock_tree
from executions.runs.actions import stop_run
from executions.runs.models import Node, Run
from executions.runs.queries import runs_with_nodes
from executions.support.queries import Customer
from executions.triggers.channels.models import Conversation, Receipt

ERASE_REST, FORGET_LATE = "support.erase_rest", "support.forget_late_readings"
LATE_SECONDS = 60
TREES_AT_ONCE = 1000  # PostgreSQL has room for a few thousand locks in all.
STOPPED = "Its user was erased."
UNANSWERED = "There was no answer."  # In place of words that name the receiver's host.
CORRELATION = {"user": "", "source_ref": "", "correlation_id": "", "metadata": {}}
UNNAMED = {"title": "", "words": ""}


@dataclass(frozen=True)
class Erasure:
    counts: dict[str, int]
    is_finished: bool
    shared_memory: list[tuple[str, str]]  # Each file that stays, as its store's id and its path.


@transaction.atomic
def erase(*, actor: Actor, user: str) -> Erasure:
    customer = Customer(actor.project, user)
    counts = customer.counts()
    shared = list(customer.shared_memory.order_by("store", "path").values_list("store", "path"))
    if not (is_finished := _erase_some(customer)):
        _leave_to_a_worker(customer)
    _erase_memory(customer)
    forget_user(actor.project, user)
    since = timezone.now() - timedelta(seconds=LATE_SECONDS)
    enqueue(FORGET_LATE, delay=LATE_SECONDS, project_id=actor.project.id, since=since.isoformat())
    record(actor, "user.erased", actor.project, **counts)
    return Erasure(counts, is_finished, shared)


@transaction.atomic
def erase_rest(project_id: str, alias: str) -> None:
    customer = Customer(Project.objects.get(id=project_id), alias)
    if not _erase_some(customer):
        _queue_rest(customer)
    _erase_memory(customer)
    forget_user(customer.project, alias)


def forget_late_readings(project_id: str, since: str) -> None:
    """A request that read a customer's work during their erasure logs their id after it."""
    project = Project.objects.get(id=project_id)
    late = Reading.objects.filter(project_id=project_id, at__gte=datetime.fromisoformat(since))
    for user in late.exclude(user="").values_list("user", flat=True).distinct():
        if not Customer(project, user).exists():
            forget_user(project, user)


def _erase_some(customer: Customer) -> bool:
    """Whether that was all. It looks again, for work that began while it waited for a lock."""
    room = TREES_AT_ONCE
    while trees := _trees_of(customer):
        if not room:
            return False
        room -= len(trees := trees[:room])
        for tree in sorted(trees, reverse=True):  # Later attempts first, as a redaction does.
            lock_tree(tree)
        _erase_trees(customer, trees)
    return True


def _trees_of(customer: Customer) -> list[str]:
    """Enough for one go. Those with work under way come first."""
    under_way = Count("id", filter=Q(finished_at=None))
    of_work = customer.executions.values_list("tree").annotate(under_way=under_way)
    trees = [tree for tree, _ in of_work.order_by("-under_way")[:TREES_AT_ONCE]]
    trees += customer.sessions.values_list("tree", flat=True)[:TREES_AT_ONCE]
    return list(dict.fromkeys(trees))


def _leave_to_a_worker(customer: Customer) -> None:
    """Under an alias, since no job may hold the id. Without its lease, nothing of it can write."""
    alias = Customer(customer.project, new_id("erasing"))
    _forget_in_channels(customer, customer.executions)
    customer.executions.update(user=alias.user, lease=None)
    customer.sessions.update(user=alias.user)
    customer.runs.update(user=alias.user)
    _queue_rest(alias)


def _queue_rest(alias: Customer) -> None:
    project_id = alias.project.id
    lane = lane_of(project_id, ERASE_REST)
    enqueue(ERASE_REST, lane=lane, project_id=project_id, alias=alias.user)


def _erase_trees(customer: Customer, trees: list[str]) -> None:
    def fixed(rows: QuerySet[Any]) -> QuerySet[Any]:
        """By id, since they are about to lose their user."""
        return rows.model.objects.filter(id__in=list(rows.values_list("id", flat=True)))  # type: ignore[no-any-return]

    executions = fixed(customer.executions.filter(tree__in=trees))
    sessions = fixed(customer.sessions.filter(tree__in=trees))
    runs = fixed(customer.runs.filter(id__in=trees))
    _stop(executions, runs)
    _close(customer, sessions)
    _forget_in_channels(customer, executions)
    erase_content(executions.filter(parent=None))
    erase_replies([*sessions.values_list("id", flat=True), *runs.values_list("id", flat=True)])
    Feedback.objects.filter(execution__in=executions).delete()
    Step.objects.filter(execution__in=executions, error_code="tool.not_available").update(name="")
    Callback.objects.filter(kept_with__in=executions).update(url="")
    tries = Delivery.objects.filter(callback__kept_with__in=executions)
    tries.filter(status_code=None).exclude(problem="").update(problem=UNANSWERED)
    _forget_callers_plans(executions, sessions, Node.objects.filter(run__in=runs))
    # In a group's conversation, a value that they set would go on into every later turn.
    Session.objects.filter(id__in=executions.values("session")).update(variables={})
    sessions.update(user="", metadata={}, variables={}, **UNNAMED)
    runs.update(**CORRELATION)
    keys = {"dedupe_key": "", "idempotency_key": "", "request_hmac": ""}
    executions.update(**CORRELATION, **keys, rating="", is_erased=True)


def _stop(executions: QuerySet[Execution], runs: QuerySet[Run]) -> None:
    for run in runs_with_nodes().filter(id__in=runs, finished_at=None):
        stop_run(run, STOPPED)
    # Newest first, so that ending one turn doesn't start the next.
    while unfinished := executions.filter(finished_at=None).order_by("-id").first():
        settling.cancel(unfinished, STOPPED)
    owed = Q(status=DeliveryStatus.PENDING) | Q(next_attempt_at__isnull=False)
    for callback in Callback.objects.filter(owed, kept_with__in=executions):
        end(callback, DeliveryStatus.FAILED)


def _close(customer: Customer, sessions: QuerySet[Session]) -> None:
    """A channel's conversation in which others spoke too goes on for them."""
    others = Execution.objects.filter(session=OuterRef("pk")).exclude(user__in=["", customer.user])
    own, now = sessions.filter(~Exists(others)), timezone.now()
    for session_id in own.filter(archived_at=None).values_list("id", flat=True):
        emit_session_status(session_id, "archived")
    own.filter(archived_at=None).update(archived_at=now)
    own.filter(redacted_at=None).update(redacted_at=now)


def _forget_in_channels(customer: Customer, executions: QuerySet[Execution]) -> None:
    """A conversation's key goes if it is the customer's id, or if nobody else spoke under it."""
    receipts = Receipt.objects.filter(execution__in=executions)
    receipts.update(message_id=F("execution"))
    others = Receipt.objects.filter(conversation=OuterRef("pk"))
    others = others.exclude(execution__user__in=["", customer.user])
    joined = Conversation.objects.filter(pk__in=receipts.values("conversation"))
    ids = list(joined.filter(Q(key=customer.user) | ~Exists(others)).values_list("pk", flat=True))
    turns = Execution.objects.filter(channel_receipt__conversation__in=ids)
    turns.update(correlation_id="")
    Session.objects.filter(id__in=turns.values("session")).update(**UNNAMED)
    Conversation.objects.filter(pk__in=ids).update(key=F("session"))


def _forget_callers_plans(
    executions: QuerySet[Execution], sessions: QuerySet[Session], nodes: QuerySet[Node]
) -> None:
    """Inline instructions and schemas are written for one call, and may well be about its user.

    A session has one only as a run in the editor, which repeats such a call.
    """
    repeats = list(sessions.filter(traffic=Traffic.TRIAL).only("setup"))
    for session in repeats:
        vars(session).update(_bare(vars(session)))
    Session.objects.bulk_update(repeats, ["setup"], batch_size=100)
    plans = executions.filter(Q(session=None) | Q(session__in=repeats), profile_key="")
    plans = plans.only("model", "setup", "definition")
    for execution in plans:
        vars(execution).update(_bare(vars(execution)))
    Execution.objects.bulk_update(plans, ["setup", "definition"], batch_size=100)
    for node in nodes:
        node.work |= _bare(node.work)
    Node.objects.bulk_update(nodes, ["work"], batch_size=100)


def _bare(plan: dict[str, Any]) -> dict[str, Any]:
    if plan["setup"]:
        return {"setup": plan["setup"] | {"outputSchema": None}}
    provider, _, model = plan["model"].partition("/")
    return {"definition": {"provider": provider, "model": model, "instructions": ""}}


def _erase_memory(customer: Customer) -> None:
    stores = MemoryStore.objects.filter(id__in=customer.memory.values("store")).order_by("id")
    for store in stores.select_for_update(no_key=True):
        remove_all_of(store, customer.user)
