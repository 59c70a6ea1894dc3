"""What the overview and an agent's health share: periods, columns, and links to executions."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.urls import reverse

from console.pages.charts import Column
from executions.models import Status, Traffic
from executions.overview.events import events_in
from executions.overview.figures import Figures, Sums
from executions.overview.models import Span
from executions.overview.periods import MAX_DAYS, Period
from executions.pages.causes import Cause, explain
from executions.pages.tags import cost, duration

PERIODS = {1: "24 hours", 7: "7 days", 30: "30 days", MAX_DAYS: f"{MAX_DAYS} days"}
QUIET_PERIOD = 30
TOP_CAUSES = 6
FAILED = f"&resultStatus={Status.FAILED}"


class PeriodForm(forms.Form):
    days = forms.IntegerField(min_value=1, max_value=MAX_DAYS, required=False)

    def read(self, figures_of: Callable[[Period], Figures]) -> tuple[int, Period, Figures]:
        """Unless a valid period was asked for: the last 24 hours, or longer if nothing ran."""
        self.is_valid()
        for days in [asked] if (asked := self.cleaned_data.get("days")) else [1, QUIET_PERIOD]:
            period = Period.last_days(days)
            if (figures := figures_of(period)).cells:
                break
        return days, period, figures


@dataclass(frozen=True)
class Links:
    """To the very executions that a figure counts."""

    project_id: str
    filters: dict[str, str]

    @cached_property
    def _list(self) -> str:
        query = self.filters | {"traffic": Traffic.LIVE.value}
        return reverse("executions:list", args=[self.project_id], query=query)

    def to(self, period: Period, **more: object) -> str:
        ends = {"since": _written(period.since), "until": _written(period.until)}
        return f"{self._list}&{urlencode(ends | more)}"

    def causes(self, period: Period, sums: Sums) -> list[tuple[Cause, int, str]]:
        return [
            (explain(code), count, self.to(period, resultStatus=Status.FAILED, errorCode=code))
            for code, count in sums.causes.most_common(TOP_CAUSES)
        ]


def _written(moment: datetime) -> str:
    return (
        f"{moment:%Y-%m-%d}"
        if moment.time() == time.min
        else moment.replace(tzinfo=None).isoformat()
    )


def columns_of(
    period: Period, subject: str, links: Links, sums_at: Callable[[datetime], Any]
) -> list[Column]:
    events, columns = events_in(links.project_id, period, subject), []
    for start, part in period.parts().items():
        name = name_of(start, period)
        label = name.rpartition(", ")[2]
        columns.append(Column(name, label, sums_at(start), links.to(part), events.get(start, {})))
    return columns


def name_of(start: datetime, period: Period) -> str:
    day = f"{start.day} {start:%b}"
    return f"{day}, {start:%H:%M}" if period.span == Span.HOUR else day


def as_count(value: float) -> str:
    return f"{value:,.0f}"


def as_percent(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0") + "%"


def as_dollars(value: float) -> str:
    return cost(value).removesuffix("00") if 0 < value < 1 else cost(value)


def as_time(seconds: float) -> str:
    return duration(timedelta(seconds=seconds))


def in_seconds(value: timedelta | None) -> float | None:
    return value.total_seconds() if value else None
