"""The filters of the lists of work. They are named as the API names them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, ClassVar

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict
from django.urls import reverse
from django.utils.choices import CallableChoiceIterator

from agents.labels.forms import AgentField
from console.access.actor import Actor
from console.access.roles import Permission
from console.db import sql
from console.pages.forms import refusals_on
from console.validation.shapes import parse
from executions.models import Rating, Status, Traffic
from executions.models.execution import DeliveryStatus
from executions.models.search import SearchQuery
from executions.pages.causes import CAUSES, explain
from executions.pages.tags import status_label

ICONS = {"Retry": "refresh", "Redeliver": "send", "Cancel": "stop", "Interrupt": "stop"}
# From each code to the next in their index, however many executions have it.
CODES_IN_USE = """
    WITH RECURSIVE codes (code) AS (
        SELECT ''::text COLLATE "default" UNION ALL
        SELECT (
            SELECT min(error_code) FROM executions_execution
            WHERE project_id = $1 AND error_code <> '' AND error_code > code
        )
        FROM codes WHERE code IS NOT NULL
    )
    SELECT code FROM codes WHERE code <> ''
"""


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


def one_of(label: str, anything: str, statuses: Iterable[str]) -> forms.ChoiceField:
    choices = [("", anything), *((status, status_label(status)) for status in statuses)]
    return forms.ChoiceField(label=label, choices=choices)


class Filters(forms.Form):
    """`MAIN` are always shown. Those of `MORE` join them when they are in use."""

    MAIN: ClassVar[list[str]]
    MORE: ClassVar[list[str]]
    QUERY: ClassVar[type[SearchQuery]]
    REPAIRS: ClassVar[dict[str, str]]  # What can be done with many rows: labels, by URL name.

    def __init__(self, data: QueryDict, actor: Actor) -> None:
        super().__init__(data)
        self.actor, known = actor, self.known_fields(actor)
        self.fields = {name: known[name] for name in [*self.MAIN, *self.MORE]}
        for field in self.fields.values():
            field.required = False

    def known_fields(self, actor: Actor) -> dict[str, forms.Field]:
        words = forms.SearchInput({"placeholder": "Words or a customer"})
        causes = forms.Select(choices=CallableChoiceIterator(self._causes))
        return {
            "q": forms.CharField(label="Search", max_length=500, widget=words),
            "sourceRef": forms.CharField(label="Source reference", widget=forms.SearchInput),
            "user": forms.CharField(label="User", widget=forms.SearchInput),
            "resultStatus": one_of("Result", "Any result", Status.values),
            "errorCode": forms.CharField(label="Cause", widget=causes),
            "deliveryStatus": one_of("Callback", "Any", DeliveryStatus.values),
            "agentId": AgentField(actor.project, "Any agent", archived=True),
            "agentVersion": forms.IntegerField(label="Version", min_value=1),
            "label": forms.CharField(label="Label"),
            "rating": forms.ChoiceField(label="Rating", choices=[("", "Any"), *Rating.choices]),
            "traffic": forms.ChoiceField(label="Traffic", choices=[("", "All"), *Traffic.choices]),
            "profileKey": forms.CharField(label="Profile key"),
            "sourceService": forms.CharField(label="Source service"),
            "correlationId": forms.CharField(label="Correlation id"),
            "since": forms.DateTimeField(label="From (UTC)", widget=DayAndTime),
            "until": forms.DateTimeField(label="Before (UTC)", widget=DayAndTime),
            "inline": forms.BooleanField(label="Inline definitions only"),
        }

    def _causes(self) -> Iterator[tuple[str, str]]:
        yield "", "Any cause"
        codes = {code for (code,) in sql.run(CODES_IN_USE, self.actor.project.id)}
        for code in sorted({*codes, self.data.get("errorCode", "")} - {""}):
            yield code, explain(code).title if code in CAUSES else code

    def query(self) -> Any:
        """A `QUERY`, or None if the form has errors."""
        if self.is_valid():
            filters = {name: value for name, value in self.cleaned_data.items() if value}
            with refusals_on(self, {name: name for name in self.fields}):
                return parse(self.QUERY, filters | {"cursor": self.data.get("cursor", "")})
        return None

    def matching(self, query: Any) -> QuerySet[Any]:
        """By all but `q`, which is for `search`."""
        raise NotImplementedError

    def may_search(self) -> bool:
        return self.actor.may(Permission.HANDLE_WORK)

    def repairs(self) -> list[tuple[str, str, str]]:
        """Each with its label, icon and address."""
        return [
            (label, ICONS[label], reverse(f"support:{name}", args=[self.actor.project.id]))
            for name, label in self.REPAIRS.items()
        ]

    def main(self) -> list[forms.BoundField]:
        shown = [name for name in self.fields if name in [*self.MAIN, *self.changed_data]]
        return [self[name] for name in shown if name != "q" or self.may_search()]

    def more(self) -> list[forms.BoundField]:
        return [self[name] for name in self.MORE if name not in self.changed_data]
