from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_POST

from agents.resources.pages.screens import common_urls, edit_page, edited, render_detail
from agents.resources.queries import get_resource
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.db.paging import paginate
from console.pages.fields import secret_input
from console.pages.forms import posted
from console.pages.rendering import render_page
from executions.alerts import actions
from executions.alerts.messages import send_test
from executions.alerts.models import Alert, AlertType
from executions.alerts.queries import find_troubles, wrong_now
from executions.alerts.shapes import AlertCreateRequest, AlertUpdateRequest, TroubleQuery

MESSAGES_SHOWN = 20
TROUBLES_SHOWN = 5


class AlertForm(forms.Form):
    name = forms.CharField(widget=forms.TextInput({"placeholder": "On-call channel"}))
    url = forms.CharField(
        label="Webhook URL",
        widget=secret_input("https://hooks.slack.com/services/…"),
        help_text="An incoming webhook of Slack or Mattermost, or your own. It is sealed.",
    )
    events = forms.MultipleChoiceField(
        label="Send a message when",
        choices=AlertType.choices,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )

    def body(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value}


@project_page(Permission.EDIT)
def edit(request: HttpRequest, actor: Actor, id: str = "") -> HttpResponse:
    alert = edited(Alert, actor, id)
    initial = {"name": alert.name, "events": alert.events or AlertType.values}
    form = AlertForm(posted(request), initial=initial)
    if id:
        form.fields["url"].required = False
        form.fields["url"].widget = secret_input("Sealed. Type another to replace it.")
    shape = AlertUpdateRequest if id else AlertCreateRequest
    return edit_page(request, actor, alert, form, shape, actions)


@project_page(Permission.READ_RESOURCES)
def detail(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    alert = get_resource(Alert, actor.project, id)
    sent = alert.messages.select_related("trouble").order_by("-id")[:MESSAGES_SHOWN]
    return render_detail(request, actor, alert, sent=sent)


@require_POST
@project_page(Permission.EDIT)
def try_out(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    alert = get_resource(Alert, actor.project, id)
    return render_detail(request, actor, alert, tried=send_test(alert))


@project_page(Permission.READ_RESOURCES)
def list_troubles(request: HttpRequest, actor: Actor) -> HttpResponse:
    query = TroubleQuery.from_page(request.GET).model_copy(update={"status": "all"})
    page = paginate(find_troubles(actor.project, query), query, scope=actor.project.id)
    context = {"page": page, "has_alerts": Alert.live(actor.project).exists()}
    return render_page(request, "resources/alerts/troubles.html", context)


@project_page(Permission.READ_RESOURCES)
def show_wrong_now(request: HttpRequest, actor: Actor) -> HttpResponse:
    """A fragment for the top of the overview."""
    troubles = wrong_now(actor.project)
    context = {"troubles": troubles[:TROUBLES_SHOWN], "more": len(troubles[TROUBLES_SHOWN:])}
    return render_page(request, "resources/alerts/now.html", context)


app_name = "alerts"
urlpatterns = [
    path("troubles", list_troubles, name="troubles"),
    path("now", show_wrong_now, name="now"),
    path("<str:id>/test", try_out, name="test"),
    *common_urls(Alert, new=edit, detail=detail, edit=edit),
]
