from django.db.models import QuerySet
from django.utils import timezone

from executions.models import Content, Event, Execution


def erase_content(executions: QuerySet[Execution]) -> int:
    """Delete all that was said in these finished executions and their descendants.

    The caller holds the tree's lock. Returns how many weren't redacted before.
    """
    ids: list[str] = []
    while generation := list(executions.values_list("id", flat=True)):
        ids += generation
        executions = Execution.objects.filter(parent__in=generation)
    Content.objects.filter(execution__in=ids).delete()
    Event.objects.filter(execution__in=ids).delete()
    return Execution.objects.filter(id__in=ids, redacted_at=None).update(redacted_at=timezone.now())
