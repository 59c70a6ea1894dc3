"""The one way in which a rollout ends, whatever ends it."""

from django.utils import timezone

from agents.labels.models import Label, RolloutStatus
from console.access.actor import Actor
from console.audit.log import Detail


def end_rollout(actor: Actor, label: Label, status: RolloutStatus, why: str) -> dict[str, Detail]:
    """For a label of a locked agent, which may have none. Returns details for the audit entry."""
    if not (rollout := label.rollout):
        return {}
    rollout.status, rollout.ending_note = status, why
    rollout.ended_at, rollout.ended_by = timezone.now(), actor.name
    rollout.save()
    label.rollout = label.candidate_version = label.candidate_percent = None
    label.save()
    return {"rolloutId": rollout.id, "rolloutStatus": status.value}
