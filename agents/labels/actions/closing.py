from django.utils import timezone

from agents.labels.models import RequestStatus
from agents.models import Agent
from console.access.actor import Actor


def expire_requests(actor: Actor, agent: Agent, *, label: str | None = None, because: str) -> None:
    """Close what is pending on a locked agent, or on one label: its diff no longer holds."""
    pending = agent.label_requests.filter(status=RequestStatus.PENDING)
    (pending.filter(label=label) if label else pending).update(
        status=RequestStatus.STALE,
        closed_at=timezone.now(),
        closed_by=actor.name,
        closing_note=because,
    )
