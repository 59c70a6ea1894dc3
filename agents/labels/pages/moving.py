"""The dialog that creates a label, or moves one at once or gradually."""

import re
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from agents.labels.actions import moves, rollouts
from agents.labels.forms import VersionField, chosen_version
from agents.labels.models import Label, LabelRequest, Rollout
from agents.labels.shapes import MAX_STEP_MINUTES, LabelMoveRequest, RolloutRequest
from agents.models import Agent
from agents.queries import get_agent
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.errors import Invalid, NotFound
from console.pages.forms import posted, refusals_on
from console.pages.rendering import render_page
from console.validation.shapes import parse

ALIASES = {
    "steps": "shares",
    "percent": "shares",
    "guard.slowerThanMs": "slower",
    "guard.costlierThanUsd": "costlier",
}


class MoveForm(forms.Form):
    label = forms.CharField(
        widget=forms.TextInput(
            {"placeholder": "production", "list": "label-names", "autocomplete": "off"}
        )
    )
    version = VersionField(required=True)
    # The template writes this field itself, so that the lock is always that of the diff shown.
    expected = forms.IntegerField(required=False)
    note = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "Optional"}))

    pace = forms.ChoiceField(
        label="Move it",
        choices=[("at_once", "At once"), ("gradually", "Gradually")],
        initial="at_once",
        required=False,
        widget=forms.RadioSelect,
        template_name="components/switch.html",  # type: ignore[call-arg]
    )
    shares = forms.CharField(
        label="Shares of users, in percent",
        initial="5, 25, 100",
        required=False,
        help_text="At 100 the label moves. A smaller last share stays until you complete it.",
    )
    minutes = forms.IntegerField(
        label="Minutes for each step",
        initial=60,
        min_value=1,
        max_value=MAX_STEP_MINUTES,
        required=False,
        help_text="A step with too little traffic to judge lasts longer.",
    )
    guarded = forms.BooleanField(
        label="Roll back if it fails or is rated down more", initial=True, required=False
    )
    slower = forms.IntegerField(
        label="Or more often takes over, in ms",
        min_value=1,
        required=False,
        widget=forms.NumberInput({"placeholder": "Optional"}),
    )
    costlier = forms.FloatField(
        label="Or more often costs over, in dollars",
        required=False,
        widget=forms.NumberInput({"placeholder": "Optional"}),
    )

    def plan(self) -> dict[str, Any]:
        sent = self.cleaned_data
        shares = re.findall(r"[^\s,;%]+", sent["shares"])
        if not shares or not all(re.fullmatch("[0-9]{1,3}", share) for share in shares):
            raise Invalid({"steps": "Enter whole numbers from 1 to 100, as in 5, 25, 100."})
        guard = dict.fromkeys(["failures", "ratings"], sent["guarded"])
        guard |= {"slowerThanMs": sent["slower"], "costlierThanUsd": sent["costlier"]}
        if len(shares) == 1:
            return {"percent": int(shares[0]), "guard": guard}
        steps = [{"percent": int(share), "minutes": sent["minutes"]} for share in shares]
        return {"steps": steps, "guard": guard}


def _as_running(rollout: Rollout) -> dict[str, Any]:
    """The form for the steps that are left."""
    steps, guard = rollout.steps[rollout.step :], rollout.plan["guard"]
    return {
        "version": rollout.to_version,
        "pace": "gradually",
        "shares": ", ".join(str(step["percent"]) for step in steps),
        "minutes": steps[0]["minutes"] or 60,
        "guarded": guard["failures"] or guard["ratings"],
        "slower": guard["slowerThanMs"],
        "costlier": guard["costlierThanUsd"],
    }


@project_page(Permission.EDIT)
def move_label(request: HttpRequest, actor: Actor, agent_id: str) -> HttpResponse:
    """Creates a label, moves one or asks to. `?label=` and `?version=` fill the form."""
    agent = get_agent(actor.project, agent_id)
    labels = {label.name: label for label in agent.labels.all()}
    named = labels.get(request.GET.get("label", ""))
    running = _as_running(named.rollout) if named and named.rollout else {}
    initial = {"version": agent.version} | running | request.GET.dict()
    form = MoveForm(posted(request), initial=initial)
    cast(VersionField, form.fields["version"]).offer(agent, form["version"].value())
    if form.is_valid():
        with refusals_on(form, ALIASES):
            return _done(request, agent, _move(actor, agent, form, labels))
    context = {"agent": agent, "form": form} | _preview(actor, agent, form, labels)
    return render_page(request, "labels/move.html", context)


def _move(
    actor: Actor, agent: Agent, form: MoveForm, labels: dict[str, Label]
) -> Label | LabelRequest | Rollout:
    sent = form.cleaned_data
    number = chosen_version(agent, sent["version"]).number
    body = {"expectedVersion": sent["expected"], "version": number, "note": sent["note"]}
    address = {"actor": actor, "agent_id": agent.id, "name": sent["label"]}
    if sent["pace"] == "gradually" and sent["label"] in labels:
        return rollouts.roll_out(**address, write=parse(RolloutRequest, body | form.plan()))
    outcome = moves.set_label(**address, write=parse(LabelMoveRequest, body))
    return outcome.request or outcome.label


def _done(request: HttpRequest, agent: Agent, made: Label | LabelRequest | Rollout) -> HttpResponse:
    if isinstance(made, Rollout):
        return redirect(made)
    if isinstance(made, LabelRequest):
        messages.success(request, f"Asked to move {made.label}. It waits for an owner.")
        return redirect("labels:request", agent.project_id, made.id)
    messages.success(request, f"{made} points at v{made.version}.")
    return redirect("labels:list", agent.project_id, agent.id)


def _preview(
    actor: Actor, agent: Agent, form: MoveForm, labels: dict[str, Label]
) -> dict[str, Any]:
    try:
        after = chosen_version(agent, str(form["version"].value() or "0"))
    except (Invalid, NotFound):
        after = None
    label = labels.get((form["label"].value() or "").strip())
    is_gradual = bool(label) and form["pace"].value() == "gradually"
    must_ask = label and label.protected
    if label and after and is_gradual:
        must_ask = rollouts.needs_approval(actor, label, after.number)
    return {
        "names": list(labels),
        "label": label,
        "before": label and agent.get_version(label.version),
        "after": after,
        "is_gradual": is_gradual,
        "must_ask": must_ask,
    }
