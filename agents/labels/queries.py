from datetime import datetime
from typing import Literal

from django.db.models import QuerySet

from agents.labels.models import LabelMove, LabelRequest
from agents.models import Agent
from console.access.models import Project
from console.errors import NotFound
from console.paging import ListQuery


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


def move_in_force(agent: Agent, name: str, at: datetime) -> LabelMove | None:
    """The move that had put the label where it was at that moment, if it existed then."""
    move = moves_of(agent, name).filter(moved_at__lte=at).first()
    return move if move and move.to_version else None
