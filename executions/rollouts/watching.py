"""A worker's look at a running rollout: roll it back, take the next step, or look again soon."""

from django.db import transaction
from django.utils import timezone

from agents.labels.actions import rollouts
from agents.labels.models import Rollout
from console.access.actor import Actor
from console.queue.jobs import enqueue
from executions.rollouts.guard import CONVINCING
from executions.rollouts.models import Standing, Watch
from executions.rollouts.reading import Reading
from executions.rollouts.weighing import shortfall_of, weigh

LEAST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 1, 60
PAUSE_PER_SECOND = 20  # So that a very large rollout takes only a small share of a worker.


@transaction.atomic
def look_at(rollout_id: str, look: int) -> None:
    """Each look queues the next. Its number keeps a job that ran twice from doubling them."""
    watch, _ = Watch.objects.select_for_update().get_or_create(rollout_id=rollout_id)
    rollout = Rollout.objects.select_related("agent__project").get(id=rollout_id)
    if watch.looks != look or rollout.ended_at:
        return
    watch.looks, watch.looked_at = look + 1, timezone.now()
    watch.shortfall = shortfall_of(rollout)
    watch.strongest = standing = weigh(rollout, watch.looked_at)
    watch.save()
    pause = PAUSE_PER_SECOND * (timezone.now() - watch.looked_at).total_seconds()
    delay = min(max(pause, LEAST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS)
    enqueue(rollouts.WATCH, delay=delay, rollout_id=rollout_id, look=watch.looks)

    actor = Actor.system(rollout.agent.project, "Rollout guard")
    if standing and standing.now.strength >= CONVINCING:
        enqueue("alerts.look", project_id=actor.project.id)
        _roll_back(actor, Reading(rollout, watch), standing)
    elif rollout.is_due and not watch.holds_step:
        rollouts.advance(actor=actor, seen=rollout)


def _roll_back(actor: Actor, reading: Reading, standing: Standing) -> None:
    of_label, of_candidate = reading.versions.values()
    rollouts.roll_back(
        actor=actor,
        seen=reading.rollout,
        why=reading.verdict(standing),
        evidence={
            "measure": standing.measure,
            "candidateExecutions": of_candidate.executions,
            "candidateMishaps": standing.now.on_candidate,
            "labelExecutions": of_label.executions,
            "labelMishaps": standing.now.on_label,
            "strength": int(standing.now.strength),
            "threshold": CONVINCING,
        },
    )
