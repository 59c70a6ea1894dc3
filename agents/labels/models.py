import secrets
from datetime import datetime, timedelta
from hashlib import blake2s

from django.db import models
from django.urls import reverse
from django.utils import timezone

from agents.labels.names import MAX_LABEL_LENGTH
from agents.labels.plans import Step, guard_in_words, in_words
from agents.models import Agent
from console.db.fields import append_only
from console.db.ids import id_field


class Label(models.Model):
    """Versions are held by number, so that showing a label never loads a snapshot."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="labels", db_index=False)
    name = models.CharField(max_length=MAX_LABEL_LENGTH, db_collation="C")
    version = models.PositiveIntegerField()
    previous_version = models.PositiveIntegerField(null=True)
    protected = models.BooleanField(default=False)
    test_set_id = models.CharField(max_length=40, blank=True, db_default="")
    moved_at = models.DateTimeField(default=timezone.now)
    moved_by = models.TextField()
    # The running rollout. Its split is repeated here, so that starting work reads no other row.
    rollout = models.OneToOneField("Rollout", models.PROTECT, null=True, related_name="+")
    candidate_version = models.PositiveIntegerField(null=True)
    candidate_percent = models.PositiveSmallIntegerField(null=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["agent", "name"], name="label_is_unique")]

    def __str__(self) -> str:
        return self.name

    @property
    def versions(self) -> list[int]:
        return [self.version, *filter(None, [self.candidate_version])]

    def version_for(self, user: str | None) -> int:
        """Where new work goes: the one place that splits a rollout's traffic.

        A user keeps one lot for a whole rollout, so a larger share moves nobody back. Without a
        user, each session, run or execution draws its own.
        """
        if not (self.candidate_version and self.candidate_percent):
            return self.version
        digest = blake2s(f"{self.rollout_id} {user or secrets.token_hex()}".encode()).digest()
        is_drawn = int.from_bytes(digest) % 100 < self.candidate_percent
        return self.candidate_version if is_drawn else self.version


class RequestStatus(models.TextChoices):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    STALE = "stale"


class LabelRequest(models.Model):
    """A move of a protected label that waits for a second person. It outlives the label."""

    id = id_field("lreq")
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="label_requests")
    label = models.CharField(max_length=MAX_LABEL_LENGTH)
    from_version = models.PositiveIntegerField()
    to_version = models.PositiveIntegerField()
    test_set_id = models.CharField(max_length=40, blank=True, db_default="")
    plan = models.JSONField(default=dict, db_default={}, help_text="Empty for a move at once.")
    note = models.TextField(blank=True)
    asker_id = models.CharField(max_length=40)
    asker_name = models.TextField()
    # The id, name and note of each who asked for the same move while it was pending.
    also_asked = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)
    status = models.CharField(max_length=10, choices=RequestStatus, default=RequestStatus.PENDING)
    closed_at = models.DateTimeField(null=True)
    closed_by = models.TextField(blank=True)
    closing_note = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["agent", "label", "to_version", "plan"],
                condition=models.Q(status=RequestStatus.PENDING.value),
                name="label_request_is_pending_once",
            )
        ]

    def __str__(self) -> str:
        return f"{self.label}: v{self.from_version} to v{self.to_version}"

    @property
    def asker_ids(self) -> list[str]:
        return [self.asker_id, *(asker["id"] for asker in self.also_asked)]

    @property
    def is_pending(self) -> bool:
        return self.status == RequestStatus.PENDING

    @property
    def plan_in_words(self) -> str:
        return in_words(self.plan) if self.plan else ""


class LabelMove(models.Model):
    """Where a label pointed from a moment on. Without `to_version`, it was deleted then."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="label_moves", db_index=False)
    label = models.CharField(max_length=MAX_LABEL_LENGTH)
    from_version = models.PositiveIntegerField(null=True)
    to_version = models.PositiveIntegerField(null=True)
    is_rollback = models.BooleanField(default=False)
    request = models.OneToOneField(LabelRequest, models.PROTECT, null=True, related_name="move")
    note = models.TextField(blank=True)
    moved_at = models.DateTimeField(default=timezone.now)
    moved_by = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["agent", "label", "id"], name="move_by_label")]
        triggers = [append_only()]

    def __str__(self) -> str:
        return f"{self.label} at {self.moved_at}"

    @property
    def approved_by(self) -> str | None:
        return self.request.closed_by if self.request else None


class RolloutStatus(models.TextChoices):
    RUNNING = "RUNNING", "Running"
    COMPLETED = "COMPLETED", "Completed"
    ROLLED_BACK = "ROLLED_BACK", "Rolled back"
    ABORTED = "ABORTED", "Aborted"


class Rollout(models.Model):
    """A share of a label's work goes to a candidate, `to_version`. It outlives the label."""

    id = id_field("roll")
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="rollouts")
    label = models.CharField(max_length=MAX_LABEL_LENGTH)
    from_version = models.PositiveIntegerField()
    to_version = models.PositiveIntegerField()
    plan = models.JSONField(help_text="A `RolloutPlan`.")
    step = models.PositiveSmallIntegerField(default=0)
    step_started_at = models.DateTimeField(default=timezone.now)
    request = models.OneToOneField(LabelRequest, models.PROTECT, null=True, related_name="rollout")
    note = models.TextField(blank=True)
    started_at = models.DateTimeField(default=timezone.now)
    started_by = models.TextField()
    status = models.CharField(max_length=11, choices=RolloutStatus, default=RolloutStatus.RUNNING)
    ended_at = models.DateTimeField(null=True)
    ended_by = models.TextField(blank=True)
    ending_note = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Rollout of v{self.to_version} on {self.label}"

    def get_absolute_url(self) -> str:
        return reverse("rollouts:detail", args=[self.agent.project_id, self.agent_id, self.id])

    @property
    def steps(self) -> list[Step]:
        return list(self.plan["steps"])

    @property
    def percent(self) -> int:
        return self.steps[self.step]["percent"]

    @property
    def plan_in_words(self) -> str:
        return in_words(self.plan)

    @property
    def guard_in_words(self) -> str:
        return guard_in_words(self.plan)

    @property
    def is_due(self) -> bool:
        return self.next_step_at is not None and self.next_step_at <= timezone.now()

    @property
    def next_step_at(self) -> datetime | None:
        """The earliest moment for it, if one is to come."""
        if self.ended_at or self.step + 1 == len(self.steps):
            return None
        return self.step_started_at + timedelta(minutes=self.steps[self.step]["minutes"] or 0)


class Share(models.Model):
    """How much of the work went to a rollout's candidate from a moment on."""

    rollout = models.ForeignKey(Rollout, models.PROTECT, related_name="shares")
    percent = models.PositiveSmallIntegerField()
    since = models.DateTimeField()

    class Meta:
        ordering = ["id"]
        triggers = [append_only()]

    def __str__(self) -> str:
        return f"{self.percent}% from {self.since}"
