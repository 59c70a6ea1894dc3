from datetime import UTC, datetime, time, timedelta
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import path
from django.utils import timezone
from django.utils.http import content_disposition_header

from agents.labels.forms import AgentField
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.models import Project
from console.access.roles import Permission
from console.audit.pages import DateInput
from console.pages.forms import posted, refusals_on
from console.pages.rendering import render_page
from console.validation.shapes import parse
from executions.evidence.keys import signing_key
from executions.evidence.manifest import as_pem, fingerprint
from executions.evidence.packs import make_pack
from executions.evidence.period import EvidenceRequest

USUAL_PERIOD = timedelta(days=90)


class EvidenceForm(forms.Form):
    since = forms.DateField(label="From (UTC)", widget=DateInput)
    until = forms.DateField(label="To (UTC)", widget=DateInput)

    def __init__(self, project: Project, data: Any) -> None:
        today = timezone.now().date()
        super().__init__(data, initial={"since": today - USUAL_PERIOD, "until": today})
        self.fields["agent_ids"] = AgentField(project, "All agents", archived=True, required=False)

    def request(self) -> EvidenceRequest:
        """Both days are included."""
        asked = self.cleaned_data
        next_day = min(asked["until"], timezone.now().date()) + timedelta(days=1)
        body = {
            "since": datetime.combine(asked["since"], time.min, UTC).isoformat(),
            "until": datetime.combine(next_day, time.min, UTC).isoformat(),
            "agentIds": [asked["agent_ids"]] if asked["agent_ids"] else None,
        }
        return parse(EvidenceRequest, body)


@project_page(Permission.AUDIT)
def make(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = EvidenceForm(actor.project, posted(request))
    if form.is_valid():
        with refusals_on(form):
            return make_pack(actor=actor, write=form.request())
    key = signing_key(actor.project).public_key()
    context = {"form": form, "fingerprint": fingerprint(key)}
    return render_page(request, "evidence/make.html", context)


@project_page(Permission.AUDIT)
def download_key(request: HttpRequest, actor: Actor) -> HttpResponse:
    return HttpResponse(
        as_pem(signing_key(actor.project).public_key()),
        content_type="application/x-pem-file",
        headers={"Content-Disposition": content_disposition_header(True, "evidence-key.pem")},
    )


app_name = "evidence"
urlpatterns = [path("", make, name="make"), path("key.pem", download_key, name="key")]
