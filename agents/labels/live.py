"""What was live at a moment, for many agents at once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import cast

from django.db.models import Max, QuerySet
from pydantic import Field

from agents.labels.models import LabelMove, Rollout, Share
from agents.labels.queries import moves_in_force, running_between, shares_in_force
from agents.models import Agent, AgentVersion
from console.access.models import Project
from console.db.paging import ListQuery, Page, paginate
from console.validation.shapes import Moment
from console.validation.text import fold


class LiveQuery(ListQuery):
    name: str = Field(default="", description="Part of the agent's name, as it is today.")
    label: str = Field(default="", description="Only this label, and the agents that had it.")


class LiveAtQuery(LiveQuery):
    at: Moment


@dataclass(frozen=True)
class LiveLabel:
    move: LabelMove
    share: Share | None


@dataclass(frozen=True)
class LiveAgent:
    agent: Agent
    latest_version: int
    labels: list[LiveLabel]


def existing_between(agents: QuerySet[Agent], start: datetime, end: datetime) -> QuerySet[Agent]:
    """An archived agent starts no work."""
    return agents.filter(created_at__lte=end).exclude(archived_at__lte=start)


def find_live(
    project: Project, query: LiveQuery, start: datetime, end: datetime
) -> Page[LiveAgent]:
    """The agents of a period, as they stood at its end."""
    agents = existing_between(project.agents.all(), start, end)
    if name := query.name.strip():
        agents = agents.filter(folded_name__contains=fold(name))
    if query.label:
        moves = LabelMove.objects.filter(agent__project=project, label=query.label)
        moved = moves.filter(moved_at__gt=start, moved_at__lte=end).values("agent")
        agents = agents.filter(id__in=moves_in_force(moves, end).values("agent").union(moved))
    page = paginate(agents, query, scope=project.id)
    return Page(live_at(page.data, end, query.label), page.next_cursor)


def live_at(agents: Sequence[Agent], at: datetime, label: str = "") -> list[LiveAgent]:
    published = AgentVersion.objects.filter(agent__in=agents, created_at__lte=at)
    latest = dict(published.values_list("agent").annotate(Max("number")))
    labels = labels_at(agents, at, label)
    return [
        LiveAgent(each, latest[each.id], labels[each.id]) for each in agents if each.id in latest
    ]


def labels_at(agents: Sequence[Agent], at: datetime, label: str = "") -> dict[str, list[LiveLabel]]:
    """By the agent's id."""
    moves, rollouts = _history_of(agents, label)
    shares = {(s.rollout.agent_id, s.rollout.label): s for s in shares_in_force(rollouts, at)}
    labels = defaultdict(list)
    for move in moves_in_force(moves, at).select_related("request").order_by("label"):
        labels[move.agent_id].append(LiveLabel(move, shares.get((move.agent_id, move.label))))
    return labels


def left_between(
    agents: Sequence[Agent], start: datetime, end: datetime, label: str = ""
) -> dict[str, dict[str, set[int]]]:
    """By agent and label, the versions that it moved away from, or whose rollout ended."""
    moves, rollouts = _history_of(agents, label)
    moved = moves.filter(moved_at__gt=start, moved_at__lte=end, from_version__isnull=False)
    ended = running_between(rollouts, start, end).filter(ended_at__lte=end)
    left: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for agent_id, name, version in moved.values_list("agent", "label", "from_version").union(
        ended.values_list("agent", "label", "to_version")
    ):
        left[agent_id][name].add(cast(int, version))
    return left


def _history_of(
    agents: Sequence[Agent], label: str
) -> tuple[QuerySet[LabelMove], QuerySet[Rollout]]:
    whose = {"agent__in": agents} | ({"label": label} if label else {})
    return LabelMove.objects.filter(**whose), Rollout.objects.filter(**whose)
