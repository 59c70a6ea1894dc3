"""What support staff do about a run."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.audit.readings import log_reading
from console.pages.forms import posted, refusals_on
from console.pages.rendering import render_page
from console.validation.shapes import parse
from executions.callbacks.actions import redeliver
from executions.pages.composing.sending import RepeatForm
from executions.runs.actions import cancel_run, run_again
from executions.runs.queries import get_run, sent_to
from executions.runs.shapes import AgentRunRetryRequest


@project_page(Permission.HANDLE_WORK)
@require_POST
def cancel(request: HttpRequest, actor: Actor, run_id: str) -> HttpResponse:
    run = cancel_run(actor=actor, run_id=run_id)
    messages.success(request, "Cancelled." if run.cancelled else "It has finished already.")
    return redirect("runs:detail", actor.project.id, run_id)


@project_page(Permission.HANDLE_WORK)
def retry(request: HttpRequest, actor: Actor, run_id: str) -> HttpResponse:
    source = get_run(actor, run_id)
    earlier = sent_to(source)
    form = RepeatForm(posted(request), earlier, takes_values=True)
    if form.is_valid():
        with refusals_on(form):
            write = parse(AgentRunRetryRequest, form.request())
            run = run_again(actor=actor, run_id=run_id, write=write)
            return redirect("runs:detail", actor.project.id, run.id)
    if not form.is_bound:
        log_reading(actor, [source])
    context = {"form": form, "is_redacted": earlier.input is None}
    return render_page(request, "runs/retry.html", context)


@project_page(Permission.HANDLE_WORK)
@require_POST
def redeliver_callback(request: HttpRequest, actor: Actor, run_id: str) -> HttpResponse:
    redeliver(actor=actor, callback=get_run(actor, run_id).callback)
    messages.success(request, "The callback is being sent again.")
    return redirect("runs:detail", actor.project.id, run_id)
