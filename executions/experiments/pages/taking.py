"""From real work to cases: keeping one execution, and replaying an agent's latest."""

from typing import cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import Truncator
from django.views.decorators.http import require_POST

from agents.drafts.queries import get_draft, require_open
from agents.queries import get_agent
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.forms import posted, refusals_on
from console.pages.rendering import is_htmx, render_page
from console.validation.shapes import parse
from executions.experiments.actions import cases, running, sets
from executions.experiments.estimate import Workload, estimate
from executions.experiments.models import Case, ExperimentStatus, Holder, TestSet, Variant
from executions.experiments.pages.forms import TakeCaseForm
from executions.experiments.queries import ExperimentQuery, find_experiments
from executions.experiments.shapes import (
    MAX_REPLAYED,
    ExperimentCaseFromExecutionRequest,
    ExperimentCreateRequest,
)
from executions.experiments.taking import replayable, require_reusable, take
from executions.models import Execution, Rating
from executions.models.queries import get_execution
from executions.models.readings import log_work

DRAFTS_OFFERED = 30
REPLAYED = 100


@project_page(Permission.EDIT)
def take_case(request: HttpRequest, actor: Actor, execution_id: str) -> HttpResponse:
    execution = get_execution(actor, execution_id)
    require_reusable(execution)
    holders, name = _holders(actor), _usual_set(actor, execution)
    names = {id: f"{each} ({each.kind.replace('_', ' ')})" for id, each in holders.items()}
    usual = TestSet.live(actor.project).filter(name=name).values_list("id", flat=True).first()
    choices = [*names.items()] if usual else [("", f"{name} (new test set)"), *names.items()]
    form = TakeCaseForm(choices, posted(request), initial={"holder": usual})
    if form.is_valid():
        fields = dict(form.cleaned_data, executionId=execution.id)
        holder = holders.get(fields.pop("holder"))
        with refusals_on(form):
            write = parse(ExperimentCaseFromExecutionRequest, fields)
            if holder:
                case = cases.take_case(actor=actor, holder=holder, write=write)
            else:
                case = sets.keep_in_named(actor=actor, name=name, write=write)
            messages.success(request, f"Added as case {case.number}.")
            return redirect(holder or cast(TestSet, case.test_set))
    if not form.is_bound:
        log_work(actor, [execution])
    context = {"form": form, "taken": take([execution])[0].fields}
    return render_page(request, "experiments/take_case.html", context)


@project_page(Permission.EDIT)
@require_POST
def keep_case(request: HttpRequest, actor: Actor, execution_id: str) -> HttpResponse:
    """In one click. Under htmx the page stays, and a link to the case takes the button's place."""
    execution = get_execution(actor, execution_id)
    kept = Case.objects.filter(test_set__in=TestSet.live(actor.project), source=execution)
    if not (case := kept.first()):
        fields = {"executionId": execution.id} | _named_after_complaint(execution)
        write = parse(ExperimentCaseFromExecutionRequest, fields)
        case = sets.keep_in_named(actor=actor, name=_usual_set(actor, execution), write=write)
    if is_htmx(request):
        return render_page(request, "experiments/parts.html#kept", {"case": case})
    return redirect("test_sets:case", actor.project.id, case.test_set_id, case.id)


def _named_after_complaint(execution: Execution) -> dict[str, str]:
    complaints = execution.feedback.filter(rating=Rating.DOWN).order_by("-created_at")
    said = (" ".join(each.comment.split()) for each in complaints)
    return {"name": Truncator(text).chars(120)} if (text := next(filter(None, said), "")) else {}


def _holders(actor: Actor) -> dict[str, Holder]:
    drafts = find_experiments(actor, ExperimentQuery(status=ExperimentStatus.DRAFT))
    found: list[Holder] = [
        *TestSet.live(actor.project).order_by("folded_name"),
        *drafts.prefetch_related(None).order_by("-id")[:DRAFTS_OFFERED],
    ]
    return {each.id: each for each in found}


def _usual_set(actor: Actor, execution: Execution) -> str:
    """The name of the one that last took a case from this agent, or last tested it."""
    if not (agent := execution.agent):
        return "Cases from real executions"
    live = TestSet.live(actor.project)
    took = Case.objects.filter(test_set__in=live, source__agent=agent).order_by("-id")
    tested = live.filter(experiments__variants__agent=agent).order_by("-experiments__id")
    return (
        took.values_list("test_set__name", flat=True).first()
        or tested.values_list("name", flat=True).first()
        or f"Cases for {agent.name}"[:256]
    )


class ReplayForm(forms.Form):
    last = forms.IntegerField(
        label="How many of the latest turns", min_value=1, max_value=MAX_REPLAYED, initial=REPLAYED
    )


@project_page(Permission.EDIT)
def replay(request: HttpRequest, actor: Actor, agent_id: str) -> HttpResponse:
    """On the current version, or on the draft that `?draft=` names."""
    agent = get_agent(actor.project, agent_id)
    draft_id = request.GET.get("draft") or None
    variant = Variant(
        agent=agent, draft=require_open(get_draft(agent, draft_id)) if draft_id else None
    )
    form = ReplayForm(posted(request))
    if form.is_valid():
        fields = {
            "name": f"Replay on {variant}"[:256],
            "variants": [{"agentId": agent.id, "draftId": draft_id}],
            "replay": {"agentId": agent.id, "last": form.cleaned_data["last"]},
            "start": True,
        }
        with refusals_on(form):
            write = parse(ExperimentCreateRequest, fields)
            return redirect(running.create(actor=actor, write=write))
    asked = ReplayForm(request.POST or request.GET)
    count = replayable(agent)[
        : asked.cleaned_data["last"] if asked.is_valid() else REPLAYED
    ].count()
    context = {"form": form, "variant": variant, "estimate": estimate([variant], Workload(count))}
    return render_page(request, "experiments/replay.html", context)
