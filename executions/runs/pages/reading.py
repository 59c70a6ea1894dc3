"""The list of runs, and each drawn as stages of nodes that run side by side."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from agents.models import Agent
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.audit.readings import log_reading
from console.errors import NotFound
from console.pages.rendering import is_on_screen, render_page, stamp_of
from console.pages.search import HITS_PER_FINDER, Hit
from executions.callbacks.actions import why_not_redeliverable
from executions.models import Content, search
from executions.models.queries import in_any_case
from executions.pages import openings
from executions.pages.causes import explain
from executions.pages.detail import deliveries_of
from executions.pages.excerpts import Excerpt, excerpt, excerpt_of
from executions.pages.tags import status_label
from executions.runs.actions import dependencies
from executions.runs.models import Node, NodeState, Run
from executions.runs.pages.filters import RunFilters
from executions.runs.queries import find_runs, get_run, usage_of


def _state_of(run: Run) -> object:
    callback = run.callback and (run.callback.is_under_way, run.callback.attempts)
    return run.id, run.finished_at, [node.state for node in run.nodes.all()], callback


@project_page(Permission.SEE_WORK)
def list_runs(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = RunFilters(request.GET, actor)
    if (query := form.query()) is None:
        return render_page(request, "runs/list.html", {"form": form})
    page = search.paginate(actor, form.matching(query), query)
    stamp = stamp_of([_state_of(run) for run in page.data])
    if is_on_screen(request, stamp):
        return HttpResponse(status=204)
    said = openings.of_wholes(actor, page.data)
    rows = [(run, said.get(run.id)) for run in page.data]
    context = {"form": form, "page": page, "rows": rows, "stamp": stamp}
    return render_page(request, "runs/list.html", context)


@project_page(Permission.SEE_WORK)
def show_run(request: HttpRequest, actor: Actor, run_id: str) -> HttpResponse:
    run = get_run(actor, run_id)
    stamp = stamp_of(_state_of(run))
    if is_on_screen(request, stamp):
        return HttpResponse(status=204)
    nodes = list(run.nodes.all())
    redacted_at = nodes[0].execution and nodes[0].execution.redacted_at
    may_handle = actor.may(Permission.HANDLE_WORK)
    is_open = may_handle and not redacted_at
    is_owed = run.callback and run.callback.is_under_way
    failed = None if run.cancelled else run.first_failure
    usage = usage_of([run])[run.id]
    context: dict[str, Any] = {
        "run": run,
        "stamp": stamp,
        "is_live": is_owed or not run.finished_at,
        "stages": stages_of(run),
        "failed": failed,
        "cause": failed and failed.execution and explain(failed.execution.error_code),
        "usage": usage,
        "redacted_at": redacted_at,
        "metadata": run.metadata and excerpt("Metadata", run.metadata),
        "may": {"redeliver": may_handle and not why_not_redeliverable(run.callback)},
    }
    if is_open:
        log_reading(actor, [run])
        context["sides"] = _side(nodes[0], Content.Kind.INPUT) + _side(
            nodes[-1], Content.Kind.OUTPUT
        )
    if run.callback:
        context |= deliveries_of(run.callback, with_responses=is_open)
    return render_page(request, "runs/detail.html", context)


def _side(node: Node, kind: Content.Kind) -> list[tuple[Node, Excerpt]]:
    rows = Content.objects.filter(execution=node.execution, step=None, kind=kind)
    return [(node, excerpt_of(kind.capitalize(), row)) for row in rows]


@project_page(Permission.SEE_WORK)
def show_run_of(request: HttpRequest, actor: Actor, execution_id: str) -> HttpResponse:
    """The drawing, for the page of one of its nodes."""
    if (run := find_runs(actor).filter(nodes__execution=execution_id).first()) is None:
        raise NotFound("run.not_found", "This execution is no node of a run.")
    stamp = stamp_of(_state_of(run))
    if is_on_screen(request, stamp):
        return HttpResponse(status=204)
    context = {"run": run, "stamp": stamp, "stages": stages_of(run), "current": execution_id}
    return render_page(request, "runs/of_execution.html", context)


def find_by_id_or_reference(actor: Actor, text: str) -> Iterator[Hit]:
    """Its nodes carry a run's source reference, and theirs is indexed."""
    referring = actor.project.executions.filter(in_any_case("source_ref", text))
    nodes = referring.order_by("-id")[:HITS_PER_FINDER]
    ids = [text, *nodes.values_list("tree", flat=True)]
    for run in find_runs(actor).filter(id__in=ids).order_by("-id"):
        url = reverse("runs:detail", args=[actor.project.id, run.id])
        title = f"{run.get_strategy_display()} run · {status_label(run.status)}"
        yield Hit("Run", run.id, title, url, run.source_ref)


WITHOUT_EXECUTION = {
    NodeState.PENDING: "Waits for the nodes before it",
    NodeState.SKIPPED_DEPENDENCY: "A node before it didn't complete",
}


class Box(NamedTuple):
    node: Node
    runs: str
    remark: str


def stages_of(run: Run) -> list[list[Box]]:
    nodes = list(run.nodes.all())
    work = dict(run.nodes.values_list("pk", "work"))
    agents = Agent.objects.filter(id__in=[each.get("agent_id") for each in work.values()])
    names = dict(agents.values_list("id", "name"))

    def box(node: Node) -> Box:
        its = work[node.pk]
        agent = names.get(its.get("agent_id"))
        return Box(
            node, f"{agent} v{its['agent_version']}" if agent else its["model"], _remark(node)
        )

    stages = groupby(nodes, lambda node: len(dependencies(run, node, nodes)))
    return [[box(node) for node in stage] for _, stage in stages]


def _remark(node: Node) -> str:
    if node.execution is None:
        return WITHOUT_EXECUTION[node.state]
    return node.execution.error_code and explain(node.execution.error_code).title
