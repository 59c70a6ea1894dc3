from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.rendering import is_on_screen, render_page, stamp_of
from console.pages.search import HITS_PER_FINDER, Hit
from executions.callbacks.models import callback_of
from executions.models import Execution, search
from executions.models.queries import ExecutionQuery, find_executions, in_any_case, visible
from executions.pages import openings
from executions.pages.causes import explain
from executions.pages.filters import Filters
from executions.pages.tags import status_label


class SupportQuery(ExecutionQuery):
    """The API's filters, and one that the overview's links need."""

    inline: bool = False


class ExecutionFilters(Filters):
    MAIN = ["q", "sourceRef", "resultStatus", "errorCode", "deliveryStatus", "agentId", "traffic"]
    MORE = [
        *["since", "until", "user", "agentVersion", "label", "rating"],
        *["profileKey", "sourceService", "correlationId", "inline"],
    ]
    QUERY = SupportQuery
    REPAIRS = {
        "executions.retry": "Retry",
        "executions.redeliver": "Redeliver",
        "executions.cancel": "Cancel",
    }

    def matching(self, query: SupportQuery) -> QuerySet[Execution]:
        executions = find_executions(self.actor, query, any_case=True)
        return executions.filter(agent=None, profile_key="") if query.inline else executions


def for_rows(executions: QuerySet[Execution]) -> QuerySet[Execution]:
    later = Execution.objects.filter(
        first_attempt=Coalesce(OuterRef("first_attempt"), OuterRef("id")),
        attempt__gt=OuterRef("attempt"),
    )
    return executions.defer("metadata").annotate(
        is_retried=Exists(later),
        agent_name=F("agent__name"),
        node_key=F("node__key"),
        case_result=F("result"),
        verdict_id=F("verdict"),
    )


def rows_of(actor: Actor, executions: list[Execution]) -> list[tuple[Any, ...]]:
    """For `executions/table.html`."""
    said = openings.of_executions(actor, executions)
    return [
        (each, said.get(each.id), callback_of(each), explain(each.error_code))
        for each in executions
    ]


@project_page(Permission.SEE_WORK)
def list_executions(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = ExecutionFilters(request.GET, actor)
    if (query := form.query()) is None:
        return render_page(request, "executions/list.html", {"form": form})
    page = search.paginate(actor, form.matching(query), query, dress=for_rows)
    stamp = stamp_of([_state_of(execution) for execution in page.data])
    if is_on_screen(request, stamp):
        return HttpResponse(status=204)
    context = {"form": form, "page": page, "rows": rows_of(actor, page.data), "stamp": stamp}
    return render_page(request, "executions/list.html", context)


def _state_of(row: Any) -> object:
    owed = callback_of(row)
    facts = row.status, row.input_tokens, row.waiting_for, row.redacted_at, row.user
    return row.id, facts, owed and owed.status, row.is_retried


def find_by_id_or_reference(actor: Actor, text: str) -> Iterator[Hit]:
    """One query a field: each reads its own index in order, however many executions match."""
    executions = visible(Execution.objects.defer("setup", "definition", "metadata"), actor)
    found = {
        execution
        for match in (
            Q(id=text),
            in_any_case("source_ref", text),
            in_any_case("correlation_id", text),
        )
        for execution in executions.filter(match).order_by("-id")[:HITS_PER_FINDER]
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
