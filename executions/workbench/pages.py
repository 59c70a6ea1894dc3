"""The fragments that the agent editor loads."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from agents.config.stored import config_of
from agents.diff.lines import with_lf
from agents.drafts.queries import get_draft
from agents.labels.forms import version_choices
from agents.llm.messages import calls_of, text_of
from agents.models import Agent
from agents.queries import get_agent
from agents.resources.providers.queries import model_suggestions
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.validation.shapes import parse
from executions.models import Execution, Retention, Traffic
from executions.models.content import as_text, exchanges
from executions.models.queries import get_execution
from executions.models.readings import log_work
from executions.plans.setup import Setup, environment_values
from executions.sessions.pages.turns import load_content, turns_of
from executions.sessions.pages.variables import asked_for, typed_values
from executions.sessions.queries import pending_in
from executions.workbench.actions import get_source, run_pair
from executions.workbench.audience import audience_of
from executions.workbench.scenes import Scene, scene_at
from executions.workbench.shapes import RunRequest

PANE = "workbench/pane.html"
MAX_RECENT = 6


@project_page(Permission.RUN_DRAFTS)
def show_pane(request: HttpRequest, actor: Actor, agent_id: str) -> HttpResponse:
    agent, source_id = get_agent(actor.project, agent_id), request.GET.get("from")
    scene = scene_at(get_source(actor, agent, source_id)) if source_id else Scene()
    draft_id = request.GET.get("draft")
    config = config_of((get_draft(agent, draft_id) if draft_id else agent.current).snapshot)
    call = Setup(**scene.source.setup).call if scene.source else None
    # The published side may need a value that the draft no longer does.
    declared = agent.current.config.variables | config.variables
    asked = asked_for(declared, environment_values(actor.project, config, call), scene.variables)
    if request.headers.get("HX-Target") == "variables":
        log_work(actor, [scene.source] if scene.source else [])
        return render(request, "sessions/_variables.html", {"asked": asked})
    context = {
        "asked": asked,
        "against": scene.pair.against if scene.pair else str(agent.version),
        "versions": version_choices(agent, blank=False),
        "models": model_suggestions(actor.project),
    }
    return render(request, PANE, context | _thread(actor, agent, scene))


@project_page(Permission.RUN_DRAFTS)
@require_POST
def run(request: HttpRequest, actor: Actor, agent_id: str) -> HttpResponse:
    data = request.POST
    against, text = data.get("against", ""), with_lf(data.get("text", ""))
    body = {
        "draftId": data.get("draft") or None,
        "source": data.get("from") or None,
        "text": text if text.strip() else None,
        "variables": typed_values(data),
        "model" if "/" in against else "version": against,
    }
    pair = run_pair(actor=actor, agent_id=agent_id, write=parse(RunRequest, body))
    context = _thread(actor, get_agent(actor.project, agent_id), scene_at(pair.execution))
    response = render(request, f"{PANE}#thread", context)
    return trigger_client_event(response, "ran", {"from": pair.execution_id})


@project_page(Permission.RUN_DRAFTS)
def show_answer(request: HttpRequest, actor: Actor, execution_id: str) -> HttpResponse:
    answer = _answer(get_execution(actor, execution_id))
    log_work(actor, [answer["execution"]])
    return render(request, f"{PANE}#answer", {"answer": answer})


@project_page(Permission.EDIT)
def show_audience(request: HttpRequest, actor: Actor, agent_id: str) -> HttpResponse:
    agent = get_agent(actor.project, agent_id)
    return render(request, "workbench/audience.html", {"agent": agent, **audience_of(agent)})


def _thread(actor: Actor, agent: Agent, scene: Scene) -> dict[str, Any]:
    if not scene.source:
        recent = _recent(agent)
        log_work(actor, [turn for turn, _ in recent])
        return {"agent": agent, "recent": recent}
    log_work(actor, [scene.source, *Execution.objects.filter(id__in=scene.quoted)])
    earlier = [
        (message["role"], text_of(message), [call["name"] for call in calls_of(message)])
        for message in scene.earlier
        if message["role"] != "tool"
    ]
    context = {
        "agent": agent,
        "scene": scene,
        "earlier": earlier,
        "answers": [_answer(side) for side in scene.pair.sides] if scene.pair else [],
    }
    if original := scene.original:
        turns = original.session.turns.only("id") if original.session else Execution.objects.none()
        number = original.turn or 0
        context |= {
            "original": _answer(original),
            "previous": turns.filter(turn=number - 1).first(),
            "next": turns.filter(turn=number + 1).first(),
        }
    return context


def _answer(execution: Execution) -> dict[str, Any]:
    [turn] = turns_of(Execution.objects.filter(id=execution.id), with_content=True)
    load_content([turn], turn.lines)
    session = execution.session
    pending = pending_in([session], with_content=True) if session and turn.is_open else []
    return {"turn": turn, "execution": turn.execution, "pending": pending}


def _recent(agent: Agent) -> list[tuple[Execution, str]]:
    kept = agent.executions.filter(
        traffic=Traffic.LIVE, parent=None, retention=Retention.RETAIN, redacted_at=None
    )
    turns = list(kept.defer("setup").order_by("-id")[:MAX_RECENT])
    said = exchanges(turns)
    return [(turn, as_text(said[turn.id].input)) for turn in turns]


app_name = "workbench"
urlpatterns = [
    path("agents/<str:agent_id>/workbench", show_pane, name="pane"),
    path("agents/<str:agent_id>/workbench/run", run, name="run"),
    path("agents/<str:agent_id>/audience", show_audience, name="audience"),
    path("executions/<str:execution_id>/answer", show_answer, name="answer"),
]
