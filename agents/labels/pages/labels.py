"""An agent's Labels tab, the changes that start there, and where its labels have pointed."""

from datetime import UTC, date, datetime, time

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from agents.labels.actions import moves
from agents.labels.forms import version_choices
from agents.labels.queries import (
    LabelRequestQuery,
    find_requests,
    get_label,
    move_in_force,
    moves_of,
    rollouts_of,
    running_between,
    shares_in_force,
)
from agents.labels.shapes import LabelChangeRequest, LabelProtectionRequest
from agents.queries import get_agent
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.db.paging import ListQuery, paginate
from console.errors import Invalid
from console.pages.rendering import render_page
from console.validation.shapes import parse

RECENT_MOVES = 5


@project_page(Permission.READ)
def list_labels(request: HttpRequest, actor: Actor, agent_id: str) -> HttpResponse:
    agent = get_agent(actor.project, agent_id)
    pending = find_requests(actor.project, LabelRequestQuery(agent_id=agent.id))
    context = {
        "agent": agent,
        "labels": agent.labels.all(),
        "pending": pending.order_by("id"),
        "moves": agent.label_moves.select_related("request").order_by("-pk")[:RECENT_MOVES],
        "rollouts": agent.rollouts.prefetch_related("shares").order_by("-started_at")[
            :RECENT_MOVES
        ],
    }
    return render_page(request, "labels/list.html", context)


@project_page(Permission.EDIT)
def offer_versions(request: HttpRequest, actor: Actor) -> HttpResponse:
    """For the agent that a field has just chosen, whatever that field is called."""
    agent = actor.project.agents.filter(id__in=request.GET.dict().values()).first()
    return render_page(request, "labels/version_options.html", {"choices": version_choices(agent)})


@project_page(Permission.EDIT)
@require_POST
def roll_back(request: HttpRequest, actor: Actor, agent_id: str, label: str) -> HttpResponse:
    moved = moves.roll_back(actor=actor, agent_id=agent_id, name=label, write=_as_shown(request))
    messages.success(request, f"Rolled {moved} back to v{moved.version}.")
    return redirect("labels:list", actor.project.id, agent_id)


@project_page(Permission.EDIT)
def delete(request: HttpRequest, actor: Actor, agent_id: str, label: str) -> HttpResponse:
    if request.method != "POST":
        shown = get_label(get_agent(actor.project, agent_id), label)
        return render_page(request, "labels/delete.html", {"label": shown})
    moves.delete_label(actor=actor, agent_id=agent_id, name=label, write=_as_shown(request))
    messages.success(request, f"Deleted {label}.")
    return redirect("labels:list", actor.project.id, agent_id)


@project_page(Permission.ADMINISTER)
@require_POST
def set_protection(
    request: HttpRequest, actor: Actor, agent_id: str, label: str, protected: bool
) -> HttpResponse:
    if protected:
        moves.protect(actor=actor, agent_id=agent_id, name=label, write=LabelProtectionRequest())
    else:
        moves.unprotect(actor=actor, agent_id=agent_id, name=label)
    how = "only with an owner’s approval" if protected else "without approval"
    messages.success(request, f"{label} now moves {how}.")
    return redirect("labels:list", actor.project.id, agent_id)


def _as_shown(request: HttpRequest) -> LabelChangeRequest:
    """The version that the page showed is the lock, so a second click can't undo the first."""
    try:
        return parse(LabelChangeRequest, {"expectedVersion": int(request.POST["expected"])})
    except (KeyError, ValueError):
        raise Invalid({"": "Reload the page, and try again."}) from None


class LabelHistoryQuery(ListQuery):
    label: str = ""
    day: date | None = None


@project_page(Permission.READ)
def label_history(request: HttpRequest, actor: Actor, agent_id: str) -> HttpResponse:
    agent = get_agent(actor.project, agent_id)
    query = LabelHistoryQuery.from_page(request.GET)
    names = sorted(agent.label_moves.values_list("label", flat=True).distinct())
    name = query.label or next(iter(names), "")
    moves = moves_of(agent, name)
    context = {"agent": agent, "query": query, "names": names, "name": name}
    rollouts = rollouts_of(agent, name).prefetch_related("shares")
    if query.day:
        start, end = (datetime.combine(query.day, edge, UTC) for edge in (time.min, time.max))
        moves = moves.filter(moved_at__lte=end)
        context |= {
            "in_force": move_in_force(agent, name, end),
            "share": shares_in_force(rollouts, end).first(),
            "rollouts": running_between(rollouts, start, end),
            "moves_that_day": moves.filter(moved_at__gte=start).count(),
        }
    else:
        context["rollouts"] = rollouts[: query.limit]
    context["page"] = paginate(moves, query, scope=agent.id)
    return render_page(request, "labels/history.html", context)
