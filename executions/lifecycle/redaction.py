from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from console.access.actor import Actor
from console.audit.log import record
from console.once.receipts import erase_replies
from executions.files.actions import delete_unused
from executions.lifecycle.browser_state import forget_browsers
from executions.models import Content, Event, Execution, Feedback, File, Session, Words
from executions.models.execution import DeliveryStatus
from executions.models.tree import lock_tree

# Sent with the executions' `ids`, in the same transaction, for whoever keeps a copy to erase it.
content_erased = Signal()


def erase_content(executions: QuerySet[Execution]) -> int:
    """Delete all that was said in these finished executions and their descendants.

    The caller holds the tree's lock. Returns how many weren't redacted before.
    """
    ids = with_descendants(executions)
    forget_browsers(ids)
    Content.objects.filter(execution__in=ids).delete()
    Words.objects.filter(execution__in=ids).delete()
    Event.objects.filter(execution__in=ids).delete()
    Feedback.objects.filter(execution__in=ids).exclude(comment="").update(comment="")
    uses = File.executions.through.objects.filter(execution__in=ids)
    if file_ids := list(uses.values_list("file", flat=True)):
        uses.delete()
    count = Execution.objects.filter(id__in=ids, redacted_at=None).update(
        redacted_at=timezone.now()
    )
    sessions = Execution.objects.filter(id__in=ids).exclude(session=None)
    later = Execution.objects.filter(session=OuterRef("session"), turn__gt=OuterRef("turn"))
    last_turns = sessions.filter(~Exists(later))
    Session.objects.filter(id__in=last_turns.values("session")).update(variables={})
    erase_replies({*ids, *sessions.values_list("session", flat=True)})
    content_erased.send(Execution, ids=ids)
    delete_unused(file_ids)
    return count


def with_descendants(executions: QuerySet[Execution]) -> list[str]:
    ids: list[str] = []
    while generation := list(executions.values_list("id", flat=True)):
        ids += generation
        executions = Execution.objects.filter(parent__in=generation)
    return ids


def redact_now(actor: Actor, execution: Execution) -> None:
    """For retention, under the tree's lock. Later attempts, and any still owed, have their day."""
    earlier = redacted_with(execution).filter(attempt__lte=execution.attempt)
    lock_attempts(earlier)
    owed = Q(callback__status=DeliveryStatus.PENDING, attempt__lt=execution.attempt)
    erase_and_record(actor, execution, earlier.exclude(owed))


def lock_attempts(attempts: QuerySet[Execution]) -> None:
    """Each is a tree of its own. Always the latest first, so that no two callers deadlock."""
    for tree in attempts.order_by("-attempt").values_list("tree", flat=True):
        lock_tree(tree)
    lock_rows(attempts)


def lock_rows(attempts: QuerySet[Execution]) -> None:
    """After their trees. A bulk retry holds no tree, only the rows that it repeats."""
    list(attempts.select_for_update(no_key=True, of=["self"]).values_list("id"))


def erase_and_record(actor: Actor, execution: Execution, together: QuerySet[Execution]) -> None:
    if count := erase_content(together):
        record(actor, "execution.redacted", execution, executions=count)


def redacted_with(execution: Execution) -> QuerySet[Execution]:
    """A run's nodes quote one another, and attempts repeat one input, so they go together."""
    nodes = Execution.objects.filter(node__run=execution.tree)
    chain = Execution.objects.filter(Q(id=execution.chain_id) | Q(first_attempt=execution.chain_id))
    return nodes if nodes.contains(execution) else chain
