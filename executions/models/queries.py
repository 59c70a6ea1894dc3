from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet, Sum

from console.access.actor import Actor
from console.access.roles import Role
from console.db.paging import Filter, Row
from console.errors import NotFound
from console.validation.shapes import Moment, Number
from executions.models import Execution, Rating, Status, Step, Traffic
from executions.models.execution import DeliveryStatus
from executions.models.search import SearchQuery, SearchText
from executions.models.usage import USAGE_FIELDS


def visible(rows: QuerySet[Row], actor: Actor) -> QuerySet[Row]:
    """The project's work; to a service key, only that of its own source service."""
    rows = rows.filter(project=actor.project)
    return rows.filter(source_service=actor.service) if actor.role == Role.SERVICE else rows


class ExecutionFilter(Filter):
    q: SearchText = ""
    result_status: Status | None = None
    delivery_status: DeliveryStatus | None = None
    traffic: Traffic | None = None
    agent_id: str = ""
    agent_version: Number | None = None
    label: str = ""
    rating: Rating | None = None
    error_code: str = ""
    profile_key: str = ""
    user: str = ""
    source_service: str = ""
    source_ref: str = ""
    correlation_id: str = ""
    since: Moment | None = None
    until: Moment | None = None


class ExecutionQuery(ExecutionFilter, SearchQuery):
    pass


def in_any_case(field: str, text: str) -> Q:
    """For a source reference or a correlation id, in the very words of its index."""
    return Q(**{f"{field}__iexact": text}) & ~Q(**{field: ""})


def find_executions(
    actor: Actor, query: ExecutionFilter, *, any_case: bool = False
) -> QuerySet[Execution]:
    """By all but `q`, which is for `search`.

    A program means the very reference that it sent. A person may not recall its case.
    """
    filters = {
        "status": query.result_status,
        "callback__status": query.delivery_status,
        "traffic": query.traffic,
        "agent": query.agent_id,
        "agent_version": query.agent_version,
        "label": query.label,
        "rating": query.rating,
        "error_code": query.error_code,
        "profile_key": query.profile_key,
        "user": query.user,
        "source_service": query.source_service,
        "created_at__gte": query.since,
        "created_at__lt": query.until,
    }
    executions = visible(
        Execution.objects.select_related("callback").defer("setup", "definition"), actor
    )
    for field in ("source_ref", "correlation_id"):
        if text := getattr(query, field):
            executions = executions.filter(in_any_case(field, text))
            filters[field] = None if any_case else text
    if query.until:
        executions = executions.filter(id__lte=_last_id_before(actor, query.until))
    return executions.filter(**{name: value for name, value in filters.items() if value})


def _last_id_before(actor: Actor, moment: datetime) -> str:
    """Lists go by id, and would walk past every later row. Ids follow time, but for near ties."""
    earlier = actor.project.executions.filter(created_at__lt=moment).order_by("-created_at")
    return max(earlier.values_list("id", flat=True)[:500], default="")


def get_execution(actor: Actor, execution_id: str) -> Execution:
    try:
        return visible(Execution.objects.select_related("callback"), actor).get(id=execution_id)
    except Execution.DoesNotExist:
        raise NotFound("execution.not_found") from None


def attempts_of(executions: Iterable[Execution]) -> dict[str, list[Execution]]:
    """The whole chain of each, oldest first, by `chain_id`."""
    ids = {execution.chain_id for execution in executions}
    found = Execution.objects.filter(Q(id__in=ids) | Q(first_attempt__in=ids))
    chains = defaultdict(list)
    for attempt in found.defer("setup", "definition").order_by("attempt"):
        chains[attempt.chain_id].append(attempt)
    return chains


def writing_calls(ids: Iterable[Any]) -> QuerySet[Step]:
    """Where these executions or their subagents began a tool that may write.

    An idempotent one counts, since a model that starts over may call it with other arguments.
    """
    trees = Execution.objects.filter(Q(id__in=ids) | Q(root__in=ids))
    calls = Step.objects.filter(execution__in=trees, type=Step.Type.TOOL_CALL, child=None)
    never_begun = ["tool.not_available", "tool.invalid_arguments", "tool.confirmation_unavailable"]
    writes = Q(repeatable=False) | Q(idempotent=True)
    return calls.filter(writes, for_caller=False).exclude(error_code__in=never_begun)


def summed_usage(executions: QuerySet[Execution], *, by: str) -> dict[str, dict[str, Any]]:
    """For each value of a field. A value that has no execution reads as unknown usage."""
    found: dict[str, dict[str, Any]] = defaultdict(lambda: dict.fromkeys(USAGE_FIELDS))
    for key, *sums in executions.values_list(by).annotate(*[Sum(name) for name in USAGE_FIELDS]):
        found[key] = dict(zip(USAGE_FIELDS, sums, strict=True))
    return found
