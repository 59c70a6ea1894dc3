from datetime import timedelta

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Upper
from django.utils import timezone

from agents.drafts.models import AgentDraft
from agents.models import Agent
from console.access.models import Project
from console.db.fields import OrderedJSONField, user_field
from console.db.ids import id_field
from executions.models.session import Session
from executions.models.traffic import Traffic, label_field, traffic_field
from executions.models.usage import Usage
from executions.models.wait import AgentExecutionWait


class Status(models.TextChoices):
    QUEUED = "QUEUED"
    RUNNING = "RUNNING"
    REQUIRES_ACTION = "REQUIRES_ACTION"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"
    CANCELLED = "CANCELLED"
    SKIPPED_POLICY = "SKIPPED_POLICY"
    SKIPPED_DUPLICATE = "SKIPPED_DUPLICATE"
    SKIPPED_MODEL = "SKIPPED_MODEL"


class Retention(models.TextChoices):
    RETAIN = "RETAIN"
    REDACT_AFTER_CALLBACK = "REDACT_AFTER_CALLBACK"


class Rating(models.TextChoices):
    UP = "up"
    DOWN = "down"


class Execution(Usage):
    """The facts of one piece of work. What was said in it is `Content`."""

    id = id_field("exec")
    project = models.ForeignKey(Project, models.PROTECT, related_name="executions", db_index=False)
    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    error_code = models.CharField(max_length=64, blank=True)
    error_message = models.TextField(
        blank=True, help_text="In our own words: it is never redacted."
    )
    warnings = models.JSONField(
        default=list, db_default=[], help_text="Codes and messages, in our own words too."
    )
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    rating = models.CharField(
        max_length=4,
        choices=Rating,
        blank=True,
        default="",
        db_default="",
        help_text="Of all its feedback: down, if anybody rated it so.",
    )

    # What runs: an agent with its setup, or a definition, which may be a profile's.
    model = models.TextField()
    agent = models.ForeignKey(
        Agent, models.PROTECT, null=True, related_name="executions", db_index=False
    )
    agent_version = models.PositiveIntegerField(null=True)
    label = label_field()
    draft = models.ForeignKey(
        AgentDraft, models.PROTECT, null=True, related_name="executions", db_index=False
    )
    setup = OrderedJSONField(null=True)
    definition = OrderedJSONField(null=True)
    profile_key = models.CharField(max_length=128, blank=True)
    profile_version = models.PositiveIntegerField(null=True)
    profile_hash = models.CharField(max_length=64, blank=True)

    # Where it stands among others.
    session = models.ForeignKey(
        Session, models.PROTECT, null=True, related_name="turns", db_index=False
    )
    turn = models.PositiveIntegerField(null=True)
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="children")
    root = models.ForeignKey("self", models.PROTECT, null=True, related_name="descendants")
    tree = models.CharField(max_length=40, help_text="Its topmost session, execution or run.")
    attempt = models.PositiveIntegerField(default=1)
    first_attempt = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="+", db_index=False
    )
    duplicate_of = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="+", db_index=False
    )

    # What the caller sent along.
    source_service = models.CharField(max_length=100)
    traffic = traffic_field()
    user = user_field()
    source_ref = models.CharField(max_length=256, blank=True)
    correlation_id = models.CharField(max_length=256, blank=True)
    metadata = OrderedJSONField(default=dict)
    dedupe_key = models.CharField(max_length=256, blank=True)
    idempotency_key = models.CharField(max_length=256, blank=True)
    request_hmac = models.CharField(max_length=64, blank=True)
    retention = models.CharField(max_length=24, choices=Retention, default=Retention.RETAIN)
    redacted_at = models.DateTimeField(null=True)
    is_erased = models.BooleanField(
        default=False, db_default=False, help_text="Its user was, with all that the caller sent."
    )

    # How workers share it.
    waiting = models.BooleanField(default=True, help_text="It has no job until it is woken.")
    lease = models.BigIntegerField(null=True, help_text="The id of the only job that may write.")
    listeners = ArrayField(models.TextField(), default=list, help_text="Tasks to run at its end.")

    # What holds it up.
    is_awaited = models.BooleanField(
        default=False, db_default=False, help_text="Somebody waits for its answer, as in a chat."
    )
    wait = models.JSONField(null=True, help_text="See `waiting_for`.")
    waiting_since = models.DateTimeField(null=True, help_text="Until a model next answers.")

    # Under a budget.
    reserved_usd = models.DecimalField(
        max_digits=24, decimal_places=10, null=True, help_text="What one model call may cost."
    )
    reserved_for = models.TextField(
        blank=True, default="", db_default="", help_text="The same for work of the same kind."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["session", "turn"], name="execution_turn_is_unique"),
            models.UniqueConstraint(
                fields=["first_attempt", "attempt"],
                condition=Q(first_attempt__isnull=False),
                name="execution_attempt_is_unique",
            ),
            models.UniqueConstraint(
                fields=["project", "source_service", "idempotency_key"],
                condition=~Q(idempotency_key=""),
                name="execution_idempotency_key_is_unique",
            ),
            models.CheckConstraint(
                condition=Q(setup__isnull=True) ^ Q(definition__isnull=True),
                name="execution_has_setup_or_definition",
            ),
        ]
        indexes = [
            # With `created_at` last, a list of an old day skips newer rows inside the index.
            models.Index(fields=["project", "id", "created_at"], name="execution_by_project"),
            models.Index(
                fields=["project", "status", "id", "created_at"], name="execution_by_status"
            ),
            models.Index(
                fields=["project", "source_service", "id", "created_at"],
                name="execution_by_service",
            ),
            models.Index(
                fields=["project", "id"],
                condition=Q(agent=None, profile_key=""),
                name="execution_inline",
            ),
            models.Index(fields=["project", "created_at"], name="execution_by_time"),
            models.Index(fields=["agent", "id"], name="execution_by_agent"),
            models.Index(
                fields=["agent", "agent_version", "id", "created_at"], name="execution_by_version"
            ),
            models.Index(
                fields=["project", "id", "created_at"],
                condition=Q(traffic=Traffic.TRIAL.value),
                name="execution_trial",
            ),
            # Ratings change after an execution is summed up, so they are counted from here alone.
            models.Index(
                fields=["project", "rating", "id", "created_at"],
                include=["agent", "agent_version", "traffic"],
                condition=~Q(rating=""),
                name="execution_by_rating",
            ),
            models.Index(
                fields=["agent", "created_at"],
                include=["agent_version", "label", "rating"],
                condition=Q(traffic="live") & ~Q(rating=""),
                name="execution_rated_by_agent",
            ),
            models.Index(
                fields=["project"],
                condition=Q(finished_at=None, reserved_usd__isnull=False),
                name="execution_with_reservation",
            ),
            models.Index(
                fields=["project", "reserved_for", "id"],
                condition=Q(reserved_usd__isnull=False),
                name="execution_by_kind_of_cost",
            ),
            models.Index(
                fields=["session", "turn"],
                condition=Q(finished_at=None, session__isnull=False),
                name="execution_unfinished_turn",
            ),
            models.Index(
                fields=["project", "finished_at"],
                condition=Q(redacted_at=None),
                name="execution_with_content",
            ),
            models.Index(
                fields=["finished_at"],
                condition=Q(redacted_at=None, retention=Retention.REDACT_AFTER_CALLBACK.value),
                name="execution_to_be_redacted",
            ),
            *(
                models.Index(
                    fields=["project", field, "id", "created_at"],
                    condition=~Q(**{field: ""}),
                    name=name,
                )
                for field, name in [
                    ("user", "execution_by_user"),
                    ("label", "execution_by_label"),
                    ("profile_key", "execution_by_profile"),
                    ("error_code", "execution_by_error"),
                    ("dedupe_key", "execution_by_dedupe_key"),
                ]
            ),
            *(
                models.Index(
                    "project",
                    Upper(field),
                    "id",
                    "created_at",
                    condition=~Q(**{field: ""}),
                    name=name,
                )
                for field, name in [
                    ("source_ref", "execution_by_any_case_ref"),
                    ("correlation_id", "execution_by_any_case_corr"),
                ]
            ),
        ]

    def __str__(self) -> str:
        return self.id

    @property
    def chain_id(self) -> str:
        """The id of the first attempt, which all attempts share."""
        return self.first_attempt_id or self.id

    @property
    def is_followed(self) -> bool:
        """Whether somebody hears of it through events: in its session, or as its caller."""
        return bool(self.session_id or (self.setup and self.setup.get("caller")))

    @property
    def is_narrated(self) -> bool:
        """Whether its text is passed on while it is being written."""
        return bool(self.session_id or (self.setup and self.setup.get("caller") == "streams"))

    @property
    def waiting_for(self) -> AgentExecutionWait | None:
        if self.wait is None or self.finished_at:
            return None
        wait = AgentExecutionWait.model_validate(self.wait)
        if wait.next_try_at and wait.next_try_at < timezone.now():
            wait.next_try_at = None
        return wait

    @property
    def duration(self) -> timedelta | None:
        return self.finished_at - self.started_at if self.finished_at and self.started_at else None


class DeliveryStatus(models.TextChoices):
    PENDING = "PENDING"
    DELIVERED = "DELIVERED"
    FAILED = "FAILED"
