"""An agent's live traffic, version by version."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from pydantic import BaseModel, Field

from agents.models import Agent
from agents.queries import get_agent
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.charts import Chart, Column, Measure, Series, draw
from console.pages.rendering import render_page
from console.validation.shapes import Moment, Number, parse
from executions.models import Rating
from executions.overview.figures import Figures, Sums, health_of
from executions.overview.pages.parts import (
    FAILED,
    PERIODS,
    Links,
    PeriodForm,
    as_count,
    as_dollars,
    as_percent,
    as_time,
    columns_of,
    in_seconds,
    name_of,
)
from executions.overview.periods import Period

COLOURS = [2, 3, 4, 6, 1]  # Red is left out, since it would read as a verdict.
OTHERS = 0  # In place of a version's number, and as a colour.


@dataclass(frozen=True)
class Row:
    version: int
    sums: Sums
    url: str
    colour: int = OTHERS
    labels: Sequence[str] = ()
    when: str = ""


class HealthQuery(BaseModel):
    """With `since`, only the charts: for a page that compares versions, such as a rollout's."""

    since: Moment | None = None
    until: Moment | None = None
    label: str = ""
    versions: list[Number] = Field(default=[], max_length=len(COLOURS))


@project_page(Permission.SEE_WORK)
def show_health(request: HttpRequest, actor: Actor, agent_id: str) -> HttpResponse:
    agent = get_agent(actor.project, agent_id)
    query = parse(HealthQuery, request.GET.dict() | {"versions": request.GET.getlist("version")})
    if not query.since:
        return render_page(request, "overview/health.html", health(agent, request.GET))
    period = Period.between(query.since, query.until).charted()
    figures = health_of(agent, period, query.label)
    colours = _colours(query.versions or list(figures.by_version()))
    context = _plotted(agent, period, figures, colours, query.label)
    return render_page(request, "overview/health.html#charts", context)


def health(agent: Agent, query: QueryDict) -> dict[str, Any]:
    """The context of `overview/health.html`."""
    days, period, figures = PeriodForm(query).read(lambda period: health_of(agent, period))
    context: dict[str, Any] = {"agent": agent, "days": days, "periods": PERIODS}
    if not (versions := figures.by_version()):
        return context | {"is_asked_for": "days" in query}
    labels = defaultdict(list)
    for label in agent.labels.all():
        labels[label.version].append(label.name)
    by_interest = sorted(versions, key=lambda n: (n not in labels, n != agent.version, -n))
    colours, links = _colours(sorted(by_interest[: len(COLOURS)], reverse=True)), _links(agent)
    rows = [
        Row(n, sums, links.to(period, agentVersion=n), colours.get(n, OTHERS), labels[n])
        for n, sums in versions.items()
    ]
    return (
        context
        | _plotted(agent, period, figures, colours)
        | {
            "rows": [row for row in rows if row.colour],
            "other_rows": [row for row in rows if not row.colour],
            "causes": links.causes(period, Sums.of(versions.values())),
            "cells": lambda: _cells(period, figures, links, colours),
        }
    )


def _colours(versions: list[int]) -> dict[int, int]:
    return dict(zip(versions, COLOURS, strict=False))


def _links(agent: Agent, label: str = "") -> Links:
    return Links(agent.project_id, {"agentId": agent.id} | ({"label": label} if label else {}))


def _cells(period: Period, figures: Figures, links: Links, colours: dict[int, int]) -> list[Row]:
    parts = period.parts()
    return [
        Row(
            n,
            sums,
            links.to(parts[at], agentVersion=n),
            colours.get(n, OTHERS),
            when=name_of(at, period),
        )
        for (at, n), sums in sorted(figures.cells.items(), reverse=True)
    ]


def _plotted(
    agent: Agent, period: Period, figures: Figures, colours: dict[int, int], label: str = ""
) -> dict[str, Any]:
    cells = figures.by(lambda start, n: (start, n if n in colours else OTHERS))
    if any(n == OTHERS for _, n in cells):
        colours = colours | {OTHERS: OTHERS}

    def sums_at(start: datetime) -> dict[int, Sums]:
        return {n: cells[start, n] for n in colours if (start, n) in cells}

    columns = columns_of(period, agent.id, _links(agent, label), sums_at) if cells else []
    return {"period": period, "charts": _charts(columns, colours) if columns else []}


def _charts(columns: list[Column], colours: dict[int, int]) -> list[Chart]:
    def each(value: Callable[[Sums], float | None]) -> list[Series]:
        def series(n: int) -> Series:
            name = f"v{n}" if n else "Others"
            return Series(name, colours[n], lambda sums: value(sums[n]) if n in sums else None)

        return [series(n) for n in sorted(colours)]

    down = f"&rating={Rating.DOWN}"
    measures = [
        Measure("Traffic", each(lambda sums: sums.executions), as_count, 2),
        Measure(
            "Failure rate", each(lambda sums: sums.failure_percent), as_percent, 2, True, FAILED
        ),
        Measure("Rated down", each(lambda sums: sums.down_percent), as_percent, 2, True, down),
        Measure("Median latency", each(lambda sums: in_seconds(sums.median)), as_time, 0.01, True),
        Measure("Cost per execution", each(lambda sums: sums.mean_cost), as_dollars, 0.001, True),
    ]
    return [draw(measure, columns) for measure in measures]
