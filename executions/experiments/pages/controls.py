"""Buttons: each calls one action, and goes to the experiment that it leaves."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.errors import Conflict, Invalid
from executions.experiments.actions import cases, drafts
from executions.experiments.models import Experiment
from executions.experiments.pages.drafting import to_experiment


@project_page(Permission.EDIT)
@require_POST
def press(
    request: HttpRequest, actor: Actor, experiment_id: str, action: Callable[..., Experiment]
) -> HttpResponse:
    try:
        experiment_id = action(actor=actor, experiment_id=experiment_id).id
    except Invalid as error:
        messages.error(request, " ".join(problem["message"] for problem in error.problems))
    except Conflict as error:
        messages.error(request, error.message)
    return to_experiment(actor, experiment_id)


@project_page(Permission.EDIT)
@require_POST
def delete_experiment(request: HttpRequest, actor: Actor, experiment_id: str) -> HttpResponse:
    draft = drafts.delete(actor=actor, experiment_id=experiment_id)
    messages.success(request, f"Deleted “{draft}”.")
    return redirect("experiments:list", actor.project.id)


@project_page(Permission.EDIT)
@require_POST
def remove_case(
    request: HttpRequest, actor: Actor, experiment_id: str, case_id: str
) -> HttpResponse:
    cases.remove_case(actor=actor, experiment_id=experiment_id, case_id=case_id)
    return to_experiment(actor, experiment_id)
