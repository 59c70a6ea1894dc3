"""Which version a caller means."""

from datetime import datetime
from typing import Literal

from django.db.models import Max, QuerySet

from agents.labels.models import Label, LabelMove, LabelRequest, Rollout, Share
from agents.models import Agent, AgentVersion
from console.access.models import Project
from console.db.paging import ListQuery
from console.errors import Invalid, NotFound


class LabelRequestQuery(ListQuery):
    status: Literal["pending", "approved", "rejected", "withdrawn", "stale", "all"] = "pending"
    agent_id: str = ""


def find_requests(project: Project, query: LabelRequestQuery) -> QuerySet[LabelRequest]:
    requests = LabelRequest.objects.filter(agent__project=project).select_related("agent")
    if query.status != "all":
        requests = requests.filter(status=query.status)
    if query.agent_id:
        requests = requests.filter(agent=query.agent_id)
    return requests


def get_request(project: Project, request_id: str) -> LabelRequest:
    try:
        return find_requests(project, LabelRequestQuery(status="all")).get(id=request_id)
    except LabelRequest.DoesNotExist:
        raise NotFound("label_request.not_found") from None


def moves_of(agent: Agent, name: str) -> QuerySet[LabelMove]:
    return agent.label_moves.filter(label=name).select_related("request").order_by("-pk")


def moves_in_force(moves: QuerySet[LabelMove], at: datetime) -> QuerySet[LabelMove]:
    """For each label that existed at that moment, the move that had put it where it was."""
    made = moves.filter(moved_at__lte=at).order_by()
    last = made.values("agent", "label").annotate(last=Max("pk")).values("last")
    return LabelMove.objects.filter(pk__in=last, to_version__isnull=False)


def move_in_force(agent: Agent, name: str, at: datetime) -> LabelMove | None:
    return moves_in_force(moves_of(agent, name), at).first()


def rollouts_of(agent: Agent, name: str) -> QuerySet[Rollout]:
    return agent.rollouts.filter(label=name).order_by("-started_at")


def running_between(
    rollouts: QuerySet[Rollout], start: datetime, end: datetime
) -> QuerySet[Rollout]:
    return rollouts.filter(started_at__lte=end).exclude(ended_at__lte=start)


def shares_in_force(rollouts: QuerySet[Rollout], at: datetime) -> QuerySet[Share]:
    """How each of those that ran at that moment split its label's work."""
    shares = Share.objects.filter(rollout__in=running_between(rollouts, at, at), since__lte=at)
    return shares.select_related("rollout").order_by("rollout_id", "-id").distinct("rollout_id")


def latest_rollout(agent: Agent, name: str) -> Rollout:
    if rollout := rollouts_of(agent, name).first():
        return rollout
    raise NotFound("rollout.not_found", "No version has been rolled out on this label.")


def get_rollout(agent: Agent, id: str) -> Rollout:
    try:
        return agent.rollouts.get(id=id)
    except Rollout.DoesNotExist:
        raise NotFound("rollout.not_found") from None


def get_label(agent: Agent, name: str) -> Label:
    try:
        return agent.labels.get(name=name)
    except Label.DoesNotExist:
        raise NotFound("agent.label_not_found", "This agent has no label of this name.") from None


def choose_version(agent: Agent, *, version: int | None, label: str | None) -> AgentVersion:
    """The version of that number or label, or else the current one. It ignores rollouts."""
    if version is not None and label is not None:
        raise Invalid({"label": "Give a version or a label, not both."})
    if label is not None:
        version = get_label(agent, label).version
    return agent.current if version is None else agent.get_version(version)


def version_to_start(
    agent: Agent, *, version: int | None, label: str | None, user: str | None
) -> AgentVersion:
    """Like `choose_version`, for live work, which a rollout may send to its candidate."""
    if label is not None and version is None:
        return agent.get_version(get_label(agent, label).version_for(user))
    return choose_version(agent, version=version, label=label)
