from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from agents.resources.pages.screens import common_urls, edit_page, edited, render_detail
from agents.resources.queries import get_resource
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.db.paging import ListQuery, paginate
from console.errors import Invalid
from console.pages.forms import posted
from console.pages.rendering import is_on_screen, render_page, stamp_of
from console.validation.shapes import parse
from console.validation.time_zones import time_zones
from executions.pages.composing.variables import VariablesField
from executions.triggers.automations import actions
from executions.triggers.automations.models import Automation
from executions.triggers.automations.queries import last_failure, ticks_of
from executions.triggers.automations.schedule import Schedule
from executions.triggers.automations.shapes import AutomationCreateRequest, ScheduleRequest
from executions.triggers.forms import ALIASES, TriggerForm

FORM = "resources/automations/form.html"


PLAIN = {"class": "mono", "autocomplete": "off", "spellcheck": "false"}


class AutomationForm(TriggerForm):
    message = forms.CharField(
        widget=forms.Textarea({"rows": 5}), help_text="Each session begins with this."
    )
    variables = VariablesField()
    cron = forms.CharField(
        label="Schedule",
        widget=forms.TextInput(PLAIN | {"placeholder": "0 9 * * MON-FRI"}),
        help_text="A cron line: minute, hour, day, month, weekday.",
    )
    time_zone = forms.CharField(
        widget=forms.TextInput(PLAIN | {"list": "time-zones"}),
        help_text="Its daylight-saving changes are followed.",
    )

    def body(self) -> dict[str, Any]:
        typed = self.cleaned_data
        return super().body() | {
            "message": typed["message"].replace("\r\n", "\n"),
            "variables": typed["variables"],
            "cron": typed["cron"],
            "timeZone": typed["time_zone"],
        }


@project_page(Permission.EDIT)
def edit(request: HttpRequest, actor: Actor, id: str = "") -> HttpResponse:
    automation = edited(Automation, actor, id)
    form = AutomationForm(posted(request), automation)
    context = _preview(form["cron"].value(), form["time_zone"].value())
    context |= {"zones": time_zones().values(), "problems": []}  # They are beside the fields.
    return edit_page(
        request,
        actor,
        automation,
        form,
        AutomationCreateRequest,
        actions,
        template=FORM,
        aliases=ALIASES,
        **context,
    )


@project_page(Permission.EDIT)
def preview(request: HttpRequest, actor: Actor) -> HttpResponse:
    context = _preview(request.GET.get("cron"), request.GET.get("time_zone"))
    return render_page(request, f"{FORM}#preview", context)


def _preview(cron: str | None, time_zone: str | None) -> dict[str, Any]:
    try:
        typed = parse(ScheduleRequest, {"cron": cron or "", "timeZone": time_zone or ""})
    except Invalid as error:
        return {"problems": error.problems if cron else []}
    return {"schedule": Schedule(typed.cron, typed.time_zone)}


@project_page(Permission.READ_RESOURCES)
def detail(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    automation = get_resource(Automation, actor.project, id)
    page = paginate(ticks_of(automation), ListQuery.from_page(request.GET), scope=id)
    stamp = stamp_of([automation.updated_at, [(tick.id, tick.result) for tick in page.data]])
    if is_on_screen(request, stamp):
        return HttpResponse(status=204)
    is_busy = any(tick.result in ("QUEUED", "RUNNING") for tick in page.data)
    failure = automation.is_failing and last_failure(automation)
    return render_detail(
        request,
        actor,
        automation,
        page=page,
        stamp=stamp,
        is_busy=is_busy,
        failure=failure,
        variables=automation.variables.items(),
    )


@require_POST
@project_page(Permission.EDIT)
def set_paused(request: HttpRequest, actor: Actor, id: str, paused: bool) -> HttpResponse:
    automation = actions.set_paused(actor=actor, id=id, paused=paused)
    messages.success(request, "Paused." if paused else "Resumed.")
    return redirect(automation)


@require_POST
@project_page(Permission.EDIT)
def run_now(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    tick = actions.run_now(actor=actor, id=id)
    if tick.execution:
        messages.success(request, "Started a session.")
    else:
        messages.error(request, f"It couldn't start. {tick.error_message}")
    return redirect(tick.automation)


app_name = "automations"
urlpatterns = [
    path("preview", preview, name="preview"),
    path("<str:id>/pause", set_paused, {"paused": True}, name="pause"),
    path("<str:id>/resume", set_paused, {"paused": False}, name="resume"),
    path("<str:id>/run", run_now, name="run"),
    *common_urls(Automation, new=edit, detail=detail, edit=edit),
]
