from collections.abc import Iterator

from django.db.models import Q
from django.urls import reverse

from console.access.actor import Actor
from console.pages.search import HITS_PER_FINDER, Hit
from console.text import fold


def find_agents(actor: Actor, text: str) -> Iterator[Hit]:
    agents = actor.project.agents.filter(Q(id=text) | Q(folded_name__contains=fold(text)))
    # PostgreSQL puts nulls first here, so active agents come before archived ones.
    for agent in agents.order_by("-archived_at", "-id")[:HITS_PER_FINDER]:
        url = reverse("agents:detail", args=[actor.project.id, agent.id])
        detail = f"{agent.model} · archived" if agent.archived_at else agent.model
        yield Hit("Agent", agent.id, agent.name, url, detail)
