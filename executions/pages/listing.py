from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from django import forms
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import reverse

from console.access.actor import Actor
from console.access.guards import project_page
from console.access.models import Project
from console.access.roles import Permission
from console.db.paging import paginate
from console.pages.forms import refusals_on
from console.pages.rendering import is_on_screen, render_page, stamp_of
from console.pages.search import HITS_PER_FINDER, Hit
from console.validation.shapes import parse
from executions.callbacks.models import callback_of
from executions.models import Execution, Rating, Status, Traffic
from executions.models.execution import DeliveryStatus
from executions.models.queries import ExecutionQuery, find_executions, in_any_case, visible
from executions.pages.causes import explain
from executions.pages.tags import status_label


class SupportQuery(ExecutionQuery):
    """The API's filters, and one that the overview's links need."""

    inline: bool = False


def _matching(actor: Actor, query: SupportQuery) -> QuerySet[Execution]:
    executions = find_executions(actor, query, any_case=True).defer("metadata")
    if query.inline:
        executions = executions.filter(agent=None, profile_key="")
    return executions.annotate(
        agent_name=F("agent__name"),
        node_key=F("node__key"),
        case_result=F("result"),
        verdict_id=F("verdict"),
    )


@project_page(Permission.SEE_WORK)
def list_executions(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = FilterForm(request.GET, actor.project)
    if (query := form.query()) is None:
        return render_page(request, "executions/list.html", {"form": form})
    page = paginate(_matching(actor, query), query, scope=actor.project.id)
    rows = [(each, callback_of(each), explain(each.error_code)) for each in page.data]
    stamp = stamp_of(
        [
            (row.id, row.status, row.input_tokens, row.waiting_for, owed and owed.status)
            for row, owed, _ in rows
        ]
    )
    if is_on_screen(request, stamp):
        return HttpResponse(status=204)
    context = {"form": form, "page": page, "rows": rows, "stamp": stamp}
    return render_page(request, "executions/list.html", context)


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


class DayAndTime(forms.MultiWidget):
    """Two inputs, since a browser sends nothing of a single one whose time is left empty."""

    use_fieldset = False

    def __init__(self) -> None:
        time = forms.TimeInput({"type": "time", "step": 1, "aria-label": "Time of day"})
        super().__init__({"": forms.DateInput({"type": "date"}), "time": time})

    def id_for_label(self, id_: str) -> str:
        return f"{id_}_0"

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        day, time = super().value_from_datadict(data, files, name)
        return f"{day or ''}T{time}" if time else day

    def decompress(self, value: Any) -> list[str | None]:
        """An address may also hold a time as the API takes it."""
        with suppress(TypeError, ValueError, OverflowError):
            moment = datetime.fromisoformat(value)
            moment = moment.astimezone(UTC) if moment.tzinfo else moment
            time = f"{moment:%H:%M:%S}"
            return [moment.date().isoformat(), None if time == "00:00:00" else time]
        return [None, None]


def _one_of(label: str, anything: str, statuses: list[str]) -> forms.ChoiceField:
    choices = [("", anything), *((status, status_label(status)) for status in statuses)]
    return forms.ChoiceField(label=label, choices=choices, required=False)


class FilterForm(forms.Form):
    """Its fields are named as the API names its filters."""

    MAIN = ("sourceRef", "user", "resultStatus", "deliveryStatus", "agentId")

    def __init__(self, data: QueryDict, project: Project) -> None:
        super().__init__(data)
        agents = project.agents.order_by("folded_name").values_list("id", "name")
        self.fields = {
            "sourceRef": forms.CharField(label="Source reference", widget=forms.SearchInput),
            "user": forms.CharField(label="User", widget=forms.SearchInput),
            "resultStatus": _one_of("Result", "Any result", Status.values),
            "deliveryStatus": _one_of("Callback", "Any delivery", DeliveryStatus.values),
            "agentId": forms.ChoiceField(label="Agent", choices=[("", "Any agent"), *agents]),
            "agentVersion": forms.IntegerField(label="Version", min_value=1),
            "label": forms.CharField(label="Label"),
            "rating": forms.ChoiceField(label="Rating", choices=[("", "Any"), *Rating.choices]),
            "traffic": forms.ChoiceField(label="Traffic", choices=[("", "Any"), *Traffic.choices]),
            "profileKey": forms.CharField(label="Profile key"),
            "sourceService": forms.CharField(label="Source service"),
            "correlationId": forms.CharField(label="Correlation id"),
            "errorCode": forms.CharField(label="Error code"),
            "since": forms.DateTimeField(label="From (UTC)", widget=DayAndTime),
            "until": forms.DateTimeField(label="Before (UTC)", widget=DayAndTime),
            "inline": forms.BooleanField(label="Inline definitions only"),
        }
        for field in self.fields.values():
            field.required = False

    def query(self) -> SupportQuery | None:
        if self.is_valid():
            filters = {name: value for name, value in self.cleaned_data.items() if value}
            with refusals_on(self, {name: name for name in self.fields}):
                return parse(SupportQuery, filters | {"cursor": self.data.get("cursor", "")})
        return None

    def main(self) -> list[forms.BoundField]:
        return [self[name] for name in self.MAIN]

    def more(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self.MAIN]

    def uses_more(self) -> bool:
        return any(name not in self.MAIN for name in self.changed_data)
