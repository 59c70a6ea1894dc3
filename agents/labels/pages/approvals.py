"""Requests to move protected labels, and the page on which an owner decides one."""

from collections.abc import Iterator

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from agents.config.shapes import NoteRequest
from agents.labels.actions import decisions
from agents.labels.queries import LabelRequestQuery, find_requests, get_request
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission, Role
from console.db.paging import paginate
from console.errors import Conflict, Invalid
from console.pages.forms import posted, show_errors
from console.pages.rendering import render_page
from console.pages.search import Hit
from console.validation.shapes import parse

DECISIONS = {
    "approve": decisions.approve,
    "reject": decisions.reject,
    "withdraw": decisions.withdraw,
}


class DecisionForm(forms.Form):
    decision = forms.ChoiceField(
        choices=[(name, name) for name in DECISIONS],
        error_messages={"required": "Choose one of these buttons."},
    )
    # Not a text input, in which Enter would press the first button.
    note = forms.CharField(
        required=False, widget=forms.Textarea({"rows": "2", "placeholder": "Optional"})
    )


@project_page(Permission.READ)
def list_requests(request: HttpRequest, actor: Actor) -> HttpResponse:
    query = LabelRequestQuery.from_page(request.GET)
    page = paginate(find_requests(actor.project, query), query, scope=actor.project.id)
    return render_page(request, "labels/requests.html", {"query": query, "page": page})


@project_page(Permission.READ)
def review_request(request: HttpRequest, actor: Actor, request_id: str) -> HttpResponse:
    form = DecisionForm(posted(request))
    if form.is_bound:
        actor.require(Permission.EDIT)
    if form.is_valid():
        try:
            note = parse(NoteRequest, {"note": form.cleaned_data["note"]}).note
            decide = DECISIONS[form.cleaned_data["decision"]]
            closed = decide(actor=actor, request_id=request_id, note=note)
        except (Conflict, Invalid) as refusal:
            show_errors(form, refusal)
        else:
            messages.success(request, f"The request is {closed.status}.")
            return redirect("labels:request", actor.project.id, request_id)
    asked = get_request(actor.project, request_id)
    deciders = actor.project.members.filter(role=Role.OWNER).exclude(user__in=asked.asker_ids)
    context = {
        "asked": asked,
        "agent": asked.agent,
        "before": asked.agent.get_version(asked.from_version),
        "after": asked.agent.get_version(asked.to_version),
        "may_decide": decisions.may_decide(actor, asked),
        "may_withdraw": actor.id == asked.asker_id and actor.may(Permission.EDIT),
        "deciders": deciders.values_list("user__email", flat=True).order_by("user__email"),
        "form": form,
    }
    return render_page(request, "labels/request.html", context)


def find_by_id(actor: Actor, text: str) -> Iterator[Hit]:
    for asked in find_requests(actor.project, LabelRequestQuery(status="all")).filter(id=text):
        url = reverse("labels:request", args=[actor.project.id, asked.id])
        yield Hit("Approval", asked.id, str(asked), url, asked.agent.name)
