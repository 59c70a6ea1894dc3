"""What support staff do about an execution."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.forms import posted, refusals_on
from console.pages.rendering import render_page
from console.validation.shapes import parse
from executions.actions.repair import cancel, redact, resume, retry
from executions.actions.shapes import AgentExecutionRetryRequest
from executions.callbacks.actions import redeliver
from executions.callbacks.models import callback_of
from executions.models import Execution, Status
from executions.models.content import exchange_of
from executions.models.queries import get_execution
from executions.models.readings import log_work
from executions.pages.composing.sending import RepeatForm
from executions.plans.repeating import on_withdrawn_candidates


def _done(request: HttpRequest, execution: Execution, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("executions:detail", execution.project_id, execution.id)


@project_page(Permission.HANDLE_WORK)
def retry_execution(request: HttpRequest, actor: Actor, execution_id: str) -> HttpResponse:
    execution = get_execution(actor, execution_id)
    is_withdrawn = bool(on_withdrawn_candidates([execution]))
    takes_values = is_withdrawn or bool(execution.setup and execution.setup.get("declared"))
    form = RepeatForm(posted(request), exchange_of(execution), takes_values=takes_values)
    if form.is_valid():
        with refusals_on(form):
            write = parse(AgentExecutionRetryRequest, form.request())
            attempt = retry(actor=actor, execution_id=execution_id, write=write)
            return _done(request, attempt, f"Attempt {attempt.attempt} is on its way.")
    if not form.is_bound:
        log_work(actor, [execution])
    context = {"form": form, "execution": execution, "is_withdrawn": is_withdrawn}
    return render_page(request, "executions/retry.html", context)


@project_page(Permission.HANDLE_WORK)
@require_POST
def resume_execution(request: HttpRequest, actor: Actor, execution_id: str) -> HttpResponse:
    execution = resume(actor=actor, execution_id=execution_id)
    outcome = "It has finished already." if execution.finished_at else "Resumed."
    return _done(request, execution, outcome)


@project_page(Permission.HANDLE_WORK)
@require_POST
def cancel_execution(request: HttpRequest, actor: Actor, execution_id: str) -> HttpResponse:
    execution = cancel(actor=actor, execution_id=execution_id)
    outcome = "Cancelled." if execution.status == Status.CANCELLED else "It has finished already."
    return _done(request, execution, outcome)


@project_page(Permission.HANDLE_WORK)
@require_POST
def redeliver_callback(request: HttpRequest, actor: Actor, execution_id: str) -> HttpResponse:
    execution = get_execution(actor, execution_id)
    redeliver(actor=actor, callback=callback_of(execution))
    return _done(request, execution, "The callback is being sent again.")


@project_page(Permission.HANDLE_WORK)
@require_POST
def redact_execution(request: HttpRequest, actor: Actor, execution_id: str) -> HttpResponse:
    give_up = "give_up" in request.POST
    execution = redact(actor=actor, execution_id=execution_id, give_up_delivery=give_up)
    return _done(request, execution, "Redacted.")
