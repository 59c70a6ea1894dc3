from collections.abc import Iterator

from django.urls import reverse

from console.access.actor import Actor
from console.pages.search import HITS_PER_FINDER, Hit
from executions.models import Execution
from executions.pages.causes import explain
from executions.queries import visible
from executions.templatetags.work import status_label


def find_executions(actor: Actor, text: str) -> Iterator[Hit]:
    """One query a field: each reads its own index in order, however many executions match."""
    executions = visible(Execution.objects.defer("setup", "definition", "metadata"), actor)
    found = {
        execution
        for field in ("id", "source_ref", "correlation_id")
        for execution in executions.filter(**{field: text}).order_by("-id")[:HITS_PER_FINDER]
    }
    for execution in sorted(found, key=str, reverse=True):
        title = status_label(execution.status)
        if execution.error_code:
            title += f" · {explain(execution.error_code).title}"
        facts = [
            execution.source_ref,
            execution.source_service,
            f"attempt {execution.attempt}",
            f"{execution.created_at:%Y-%m-%d %H:%M} UTC",
        ]
        url = reverse("executions:detail", args=[actor.project.id, execution.id])
        yield Hit("Execution", execution.id, title, url, " · ".join(filter(None, facts)))
