from datetime import timedelta
from typing import NamedTuple

from django.db import models
from django.utils import timezone

from agents.labels.models import Rollout
from executions.rollouts.guard import SUSPICIOUS

OVERDUE_AFTER = timedelta(minutes=3)  # Well above the longest pause between looks.


class Point(NamedTuple):
    """The mishaps so far, and the evidence that they make against the candidate."""

    on_candidate: int = 0
    on_label: int = 0
    strength: float = 0


class Standing(NamedTuple):
    """How one guarded measure stands."""

    measure: str
    deed: str  # What a version did in each mishap, as in "v3 failed".
    trail: list[Point]  # At even intervals, from the rollout's start to the look.

    @property
    def now(self) -> Point:
        return self.trail[-1]


class Watch(models.Model):
    """What a worker saw at its last look at a rollout, so that no page has to weigh it anew."""

    rollout = models.OneToOneField(Rollout, models.PROTECT, primary_key=True, related_name="watch")
    looks = models.PositiveIntegerField(default=0)
    looked_at = models.DateTimeField(default=timezone.now)
    strongest = models.JSONField(null=True, help_text="A `Standing`, unless the guard is off.")
    shortfall = models.TextField(blank=True, help_text="What the step's traffic lacks.")

    def __str__(self) -> str:
        return f"Watch of {self.rollout_id}"

    @property
    def standing(self) -> Standing | None:
        if not self.strongest:
            return None
        measure, deed, trail = self.strongest
        return Standing(measure, deed, [Point(*point) for point in trail])

    @property
    def is_overdue(self) -> bool:
        return timezone.now() - self.looked_at > OVERDUE_AFTER

    @property
    def is_suspect(self) -> bool:
        return self.standing is not None and self.standing.now.strength >= SUSPICIOUS

    @property
    def holds_step(self) -> bool:
        """Without a guard nothing is judged, and steps go by time alone."""
        return bool(self.strongest and self.shortfall) or self.is_suspect


def watch_of(rollout: Rollout) -> Watch:
    return Watch.objects.filter(rollout=rollout).first() or Watch(rollout_id=rollout.id)
