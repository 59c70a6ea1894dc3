"""The overview: what is wrong now, and then the project's figures."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from agents.labels.forms import AgentSelect
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.models import Project
from console.access.roles import Permission
from console.errors import NotFound
from console.pages.charts import Measure, Series, draw
from console.pages.rendering import render_page
from executions.overview.figures import Sums, figures_of
from executions.overview.models import Span
from executions.overview.pages.parts import (
    FAILED,
    PERIODS,
    Links,
    PeriodForm,
    as_count,
    as_dollars,
    as_time,
    columns_of,
    in_seconds,
)
from executions.overview.periods import Period
from executions.overview.subjects import Subject, subjects_of
from executions.policy.rules import policy_of, why_nothing_runs

TOP_SUBJECTS = 12
TOP_FAILING = 5
RECENT_HOURS = 2  # With the one under way, so always a whole hour.

MEASURES = [
    Measure("Executions", [Series("Executions", 1, lambda sums: sums.executions)], as_count, 2),
    Measure(
        "Failures", [Series("Failed", 5, lambda sums: sums.failures)], as_count, 2, query=FAILED
    ),
    Measure(
        "Latency",
        [
            Series("Median", 2, lambda sums: in_seconds(sums.median)),
            Series("95th percentile", 4, lambda sums: in_seconds(sums.p95)),
        ],
        as_time,
        0.01,
        as_lines=True,
    ),
    Measure(
        "Cost",
        [Series("Cost", 3, lambda sums: None if sums.cost is None else float(sums.cost))],
        as_dollars,
        0.001,
    ),
]


@project_page(Permission.SEE_WORK)
def show_overview(request: HttpRequest, actor: Actor) -> HttpResponse:
    project_id, key = actor.project.id, request.GET.get("subject", "").strip()
    form = PeriodForm(request.GET)
    days, period, figures = form.read(lambda period: figures_of(project_id, period, key))
    busiest = sorted(figures.subjects.items(), key=lambda item: -item[1].executions)
    shown = busiest if "all" in request.GET else busiest[:TOP_SUBJECTS]
    subjects = subjects_of(actor.project, [key, *dict(shown)])
    if key and key not in subjects:
        raise NotFound("subject.not_found", "This project has no such agent or profile.")
    links = Links(project_id, subjects[key].filters if key else {})
    total, by_start = figures.total(), figures.by(lambda start, _: start)
    columns = columns_of(period, key, links, lambda start: by_start.get(start) or Sums())
    context = {
        "form": form,
        "standstill": why_nothing_runs(policy_of(project_id)),
        "now": lambda: _failing_now(actor.project),
        "days": days,
        "periods": PERIODS,
        "period": period,
        "subject": subjects.get(key),
        "picker": lambda: _picker(actor.project, subjects, key),
        "total": total,
        "list_url": links.to(period),
        "columns": columns,
        "charts": [draw(measure, columns) for measure in MEASURES],
        "causes": links.causes(period, total),
        "busiest": [(subjects[name], sums) for name, sums in shown],
        "subject_count": len(busiest),
    }
    return render_page(request, "overview/overview.html", context)


def _picker(project: Project, subjects: dict[str, Subject], chosen: str) -> str:
    others = [
        (each.key, f"{each.name} (profile)" if each.kind == "Profile" else each.name)
        for each in subjects.values()
        if each.kind != "Agent"
    ]
    select = AgentSelect(project, "All agents and profiles", archived=True, others=others)
    return select.render("subject", chosen, {"aria-label": "Agent or profile"})


def _failing_now(project: Project) -> dict[str, Any]:
    period, links = Period.last(RECENT_HOURS, Span.HOUR), Links(project.id, {})
    figures = figures_of(project.id, period)
    failing = sorted(figures.subjects.items(), key=lambda item: -item[1].failures)[:TOP_FAILING]
    subjects = subjects_of(project, dict(failing))
    return {
        "since": period.since,
        "total": (total := figures.total()),
        "url": links.to(period) + FAILED,
        "causes": links.causes(period, total),
        "failing": [
            (subjects[key], sums, links.to(period, **subjects[key].filters) + FAILED)
            for key, sums in failing
            if sums.failures and key in subjects
        ],
    }
