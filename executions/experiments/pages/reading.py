from collections.abc import Iterator
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, F, Q
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.db.paging import paginate
from console.pages.rendering import render_page
from console.pages.search import HITS_PER_FINDER, Hit
from executions.experiments.actions.running import what_is_missing
from executions.experiments.estimate import estimate_of
from executions.experiments.export import csv_response
from executions.experiments.grid import rows_of
from executions.experiments.models import Experiment, ExperimentOutcome, Result
from executions.experiments.outcomes import DECIDED
from executions.experiments.pages.cases import CASES_A_PAGE, table_of
from executions.experiments.pages.plot import plot_of
from executions.experiments.queries import (
    ExperimentQuery,
    find_experiments,
    get_case,
    get_experiment,
    log_cases,
)
from executions.experiments.scores import judging_of, scores_of, total_cost


@project_page(Permission.SEE_WORK)
def list_experiments(request: HttpRequest, actor: Actor) -> HttpResponse:
    query = ExperimentQuery.from_page(request.GET)
    page = paginate(find_experiments(actor, query), query, scope=actor.project.id)
    decided = Result.objects.filter(experiment__in=page.data, outcome__in=DECIDED)
    counts = decided.values("variant").annotate(
        all=Count("id"), passed=Count("id", filter=Q(outcome=ExperimentOutcome.PASSED))
    )
    rates = {row["variant"]: row["passed"] / row["all"] for row in counts}
    rows = page.map(lambda each: (each, [(one, rates.get(one.id)) for one in each.variants.all()]))
    return render_page(request, "experiments/list.html", {"page": rows})


def find_by_id_or_name(actor: Actor, text: str) -> Iterator[Hit]:
    found = find_experiments(actor).prefetch_related(None)
    for each in found.filter(Q(id=text) | Q(name__icontains=text)).order_by("-id")[
        :HITS_PER_FINDER
    ]:
        url = reverse("experiments:detail", args=[actor.project.id, each.id])
        detail = f"{each.get_status_display()} · {each.created_at:%Y-%m-%d %H:%M} UTC"
        yield Hit("Experiment", each.id, each.name, url, detail)


MOST_CHANGED: list[Any] = ["-got_worse", "-calls_changed", F("answer_change").desc(nulls_last=True)]


@project_page(Permission.SEE_WORK)
def show_experiment(request: HttpRequest, actor: Actor, experiment_id: str) -> HttpResponse:
    experiment = get_experiment(actor, experiment_id)
    if experiment.finished_at and request.headers.get("HX-Target") == "results":
        return HttpResponseClientRefresh()
    if experiment.started_at is None:
        notes = {
            "experiment": experiment,
            "missing": what_is_missing(experiment).values(),
            "estimate": estimate_of(experiment),
            "unchecked": 0 if experiment.checks else experiment.cases.filter(checks=[]).count(),
        }
        return render_page(
            request, "experiments/draft.html", notes | table_of(request, actor, experiment)
        )
    # Until it has finished, rows stay where the reader found them.
    cases = experiment.cases.order_by(*(MOST_CHANGED if experiment.finished_at else []), "number")
    page = Paginator(cases, CASES_A_PAGE).get_page(request.GET.get("page"))
    log_cases(actor, experiment, page)
    rows = rows_of(page, with_content=actor.may(Permission.HANDLE_WORK))
    context = figures_of(experiment)
    scores = context["scores"]
    context |= {
        "page": page,
        "rows": rows,
        "has_originals": any(row.original for row in rows),
        "plot": plot_of(scores),
        "uncompared": [score for score in scores[1:] if score.compared < page.paginator.count],
        "spent": total_cost([score.cost_usd for score in scores]),
    }
    return render_page(request, "experiments/detail.html", context)


def figures_of(experiment: Experiment) -> dict[str, Any]:
    scores = scores_of(experiment)
    return {
        "experiment": experiment,
        "scores": scores,
        "is_graded": any(score.decided or score.errors for score in scores),
        "judging": judging_of(experiment),
        "done": sum(score.done for score in scores),
        "total": sum(score.total for score in scores),
        "changes": experiment.cases.aggregate(
            cases=Count("answer_change"),
            worse=Count("id", filter=Q(got_worse=True)),
            calls=Count("id", filter=Q(calls_changed=True)),
            answers=Count("id", filter=Q(answer_change__gt=0)),
        ),
    }


@project_page(Permission.SEE_WORK)
def show_case(request: HttpRequest, actor: Actor, experiment_id: str, case_id: str) -> HttpResponse:
    experiment = get_experiment(actor, experiment_id)
    case = get_case(experiment, case_id)
    log_cases(actor, experiment, [case])
    [row] = rows_of([case], with_content=actor.may(Permission.HANDLE_WORK))
    return render_page(request, "experiments/case.html", {"experiment": experiment, "row": row})


@project_page(Permission.SEE_WORK)
def export_results(request: HttpRequest, actor: Actor, experiment_id: str) -> HttpResponseBase:
    experiment = get_experiment(actor, experiment_id)
    log_cases(actor, experiment)
    return csv_response(experiment, with_content=actor.may(Permission.HANDLE_WORK))
