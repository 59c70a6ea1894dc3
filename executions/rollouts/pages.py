"""A rollout's page, and the buttons that end it."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from agents.labels.actions import rollouts
from agents.labels.models import LabelRequest, Rollout
from agents.labels.plans import length_of
from agents.labels.queries import get_rollout
from agents.labels.shapes import LabelChangeRequest
from agents.queries import get_agent
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.charts import Chart, Column, Measure, Series, draw
from console.pages.rendering import is_on_screen, render_page, stamp_of
from executions.overview.pages.health import COLOURS, Row
from executions.overview.pages.parts import Links, as_count
from executions.rollouts.guard import CONVINCING
from executions.rollouts.models import watch_of
from executions.rollouts.reading import Reading
from executions.rollouts.weighing import moments_of

RED = 5


@project_page(Permission.SEE_WORK)
def show_rollout(request: HttpRequest, actor: Actor, agent_id: str, id: str) -> HttpResponse:
    agent = get_agent(actor.project, agent_id)
    rollout = get_rollout(agent, id)
    reading = Reading(rollout, watch_of(rollout))
    stamp = stamp_of((rollout.step_started_at, rollout.status, reading.summary, reading.versions))
    if is_on_screen(request, stamp):
        return HttpResponse(status=204)
    if request.headers.get("X-Stamp") and rollout.ended_at:  # Its buttons and badges are outdated.
        return redirect(rollout)
    links, label = (
        Links(agent.project_id, {"agentId": agent.id, "label": rollout.label}),
        rollout.label,
    )
    roles = zip(reading.versions.items(), COLOURS, [label, "candidate"], strict=False)
    context = {
        "agent": agent,
        "rollout": rollout,
        "reading": reading,
        "stamp": stamp,
        "steps": [(step["percent"], step["minutes"] and length_of(step)) for step in rollout.steps],
        "rows": [
            Row(n, sums, links.to(reading.period, agentVersion=n), colour, [role])
            for (n, sums), colour, role in roles
        ],
        "charts": _charts(reading, links),
        "must_ask": any(
            rollouts.needs_approval(actor, each, rollout.to_version)
            for each in agent.labels.filter(rollout=rollout)
        ),
    }
    return render_page(request, "rollouts/detail.html", context)


def _charts(reading: Reading, links: Links) -> list[Chart]:
    """What the guard has seen, minute by minute or finer, where the other charts go by hour."""
    rollout, standing = reading.rollout, reading.watch.standing
    if not (standing and standing.now.on_candidate + standing.now.on_label):
        return []
    moments = moments_of(rollout, reading.watch.looked_at)
    lasted = (moments[-1] - rollout.started_at).total_seconds()
    clock = "%H:%M:%S" if lasted < 1800 else "%H:%M" if lasted < 86_400 else "%d %b"
    columns = [
        Column(f"By {at:%d %b, %H:%M:%S} UTC", f"{at:{clock}}", point, links.to(reading.period), {})
        for at, point in zip(moments, standing.trail, strict=True)
    ]
    mishaps = [
        Series(f"v{rollout.from_version}", COLOURS[0], lambda point: point.on_label),
        Series(f"v{rollout.to_version}", COLOURS[1], lambda point: point.on_candidate),
    ]
    strength = Series("Evidence", RED, lambda point: min(point.strength, CONVINCING))
    measures = [
        Measure(f"Times that each {standing.deed}, so far", mishaps, as_count, 2, True),
        Measure(f"Evidence; {CONVINCING} rolls it back", [strength], as_count, CONVINCING, True),
    ]
    return [draw(measure, columns) for measure in measures]


@project_page(Permission.EDIT)
@require_POST
def end(
    request: HttpRequest,
    actor: Actor,
    agent_id: str,
    id: str,
    action: Callable[..., Rollout | LabelRequest],
) -> HttpResponse:
    """By its id, so that an old page can't end the label's next rollout."""
    rollout = get_rollout(get_agent(actor.project, agent_id), id)
    rollouts.require_running(rollout)
    asked: dict[str, Any] = {"name": rollout.label, "write": LabelChangeRequest()}
    outcome = action(actor=actor, agent_id=agent_id, **asked)
    if isinstance(outcome, LabelRequest):
        messages.success(request, f"Asked to move {rollout.label}. It waits for an owner.")
        return redirect("labels:request", actor.project.id, outcome.id)
    return redirect(outcome)


ROLLOUT = "agents/<str:agent_id>/labels/rollouts/<str:id>"

app_name = "rollouts"
urlpatterns = [
    path(ROLLOUT, show_rollout, name="detail"),
    path(f"{ROLLOUT}/complete", end, {"action": rollouts.complete}, name="complete"),
    path(f"{ROLLOUT}/abort", end, {"action": rollouts.abort}, name="abort"),
]
