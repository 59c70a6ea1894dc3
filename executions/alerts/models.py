from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone

from agents.resources.base import Resource
from console.access.models import Project
from console.db.ids import id_field
from console.sealing.values import Place
from executions.models.execution import DeliveryStatus


class AlertType(models.TextChoices):
    FAILURES = "failures", "An agent fails far more than usual"
    BUDGET = "budget", "The budget is at 80%, or spent"
    ROLLOUT = "rollout", "A rollout was rolled back"
    APPROVAL = "approval", "A label’s move waits for approval"
    WAITING = "waiting", "A tool call waits for a confirmation"
    CALLBACKS = "callbacks", "Callbacks were given up"
    AUTOMATION = "automation", "An automation keeps failing"
    TOOLS = "tools", "A tool server needs attention"


class AlertState(models.TextChoices):
    STARTED = "started"
    ENDED = "ended"
    TEST = "test"


class Alert(Resource):
    """A webhook that is told of troubles. Its URL is sealed, since whoever has it may post."""

    kind = "alert"
    icon = "bell"

    id = id_field("alert")
    events = ArrayField(models.CharField(max_length=16, choices=AlertType))

    @property
    def place(self) -> Place:
        return Place(self.id)

    @property
    def hears_all(self) -> bool:
        return set(self.events) == set(AlertType)

    @property
    def event_labels(self) -> list[str]:
        return [each.label for each in AlertType if each in self.events]

    @property
    def last_message(self) -> "Message | None":
        return self.messages.exclude(attempts=0).order_by("-id").first()


class Trouble(models.Model):
    """Something that is wrong, or was. It is in our own words, and holds no content."""

    id = id_field("trbl")
    project = models.ForeignKey(Project, models.PROTECT, related_name="troubles", db_index=False)
    type = models.CharField(max_length=16, choices=AlertType)
    key = models.TextField()
    text = models.TextField()
    ending = models.TextField()
    path = models.TextField()
    memo = models.JSONField(default=dict)
    started_at = models.DateTimeField(default=timezone.now)
    calm_since = models.DateTimeField(null=True, help_text="It hasn't been found since.")
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "type", "key"],
                condition=Q(ended_at=None),
                name="trouble_is_open_once",
            )
        ]
        indexes = [models.Index(fields=["project", "id"], name="trouble_by_project")]

    def __str__(self) -> str:
        return self.text

    @property
    def tone(self) -> str:
        return "warning" if self.type in (AlertType.APPROVAL, AlertType.WAITING) else "danger"


class Message(models.Model):
    """What one alert is owed of one trouble. Its id is the `webhook-id` of every try."""

    id = id_field("msg")
    alert = models.ForeignKey(Alert, models.PROTECT, related_name="messages")
    trouble = models.ForeignKey(Trouble, models.PROTECT, related_name="messages", db_index=False)
    state = models.CharField(max_length=7, choices=AlertState)
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    status = models.CharField(max_length=9, choices=DeliveryStatus, default=DeliveryStatus.PENDING)
    attempts = models.PositiveIntegerField(default=0)
    problem = models.TextField(blank=True, help_text="Why the last try failed, in our own words.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["trouble", "alert", "state"], name="alert_message_is_unique"
            )
        ]

    def __str__(self) -> str:
        return self.id
