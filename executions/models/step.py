from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, TypeAlias

from django.db import models
from django.db.models import Q
from django.utils import timezone

from agents.llm.messages import AssistantMessage, read_reply
from agents.llm.types import IDLE_SECONDS
from console.access.models import Project
from executions.models.execution import Execution
from executions.models.session import Session
from executions.models.usage import Usage

SLOW_AFTER = timedelta(seconds=8)


class AgentExecutionStepType(models.TextChoices):
    MODEL_ACTION = "MODEL_ACTION"
    TOOL_CALL = "TOOL_CALL"
    FINAL_OUTPUT = "FINAL_OUTPUT"
    ERROR = "ERROR"


class AgentExecutionStepStatus(models.TextChoices):
    STARTED = "STARTED"
    SUCCEEDED = "SUCCEEDED"
    FAILED = "FAILED"


class Step(Usage):
    """Saved before its work and settled after it, so that any worker can go on from here."""

    Type: TypeAlias = AgentExecutionStepType
    Status: TypeAlias = AgentExecutionStepStatus

    class Stage(models.TextChoices):
        """What a tool call still needs."""

        ASKING = "asking", "Waiting for a confirmation"
        READY = "ready", "About to run"
        RUNNING = "running", "Running"
        DELEGATED = "delegated", "Waiting for the subagent"
        CALLER = "caller", "Waiting for the caller's result"
        BACKGROUND = "background", "The subagent's answer is still to come"

    execution = models.ForeignKey(Execution, models.PROTECT, related_name="steps", db_index=False)
    number = models.PositiveIntegerField()
    type = models.CharField(max_length=12, choices=Type)
    status = models.CharField(max_length=9, choices=Status, default=Status.STARTED)
    stage = models.CharField(max_length=10, choices=Stage, blank=True)
    name = models.TextField(blank=True, help_text="The model, or the tool by its real name.")
    provider = models.TextField(
        blank=True, default="", db_default="", help_text="The one that was called."
    )
    briefing = models.CharField(
        max_length=32, blank=True, default="", db_default="", help_text="A `Briefing`'s digest."
    )
    repeatable = models.BooleanField(
        default=False, help_text="The tool may run twice, or the model's failure may pass."
    )
    idempotent = models.BooleanField(
        db_default=False,
        default=False,
        help_text="The tool writes, though this very call is repeatable.",
    )
    for_caller = models.BooleanField(
        db_default=False, default=False, help_text="The caller runs this tool."
    )
    child = models.OneToOneField(Execution, models.PROTECT, null=True, related_name="spawned_by")
    dropped_results = models.PositiveIntegerField(default=0)
    dropped_turns = models.PositiveIntegerField(default=0)
    shortened_results = models.PositiveIntegerField(default=0, db_default=0)
    result_length = models.PositiveIntegerField(default=0, db_default=0)
    error_code = models.CharField(max_length=64, blank=True)
    error_message = models.TextField(
        blank=True, help_text="In our own words: it is never redacted."
    )
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["execution", "number"], name="step_number_is_unique")
        ]

    def __str__(self) -> str:
        return f"Step {self.number} of {self.execution_id}"

    @cached_property
    def content(self) -> dict[str, Any]:
        """By kind. Empty until `content.attach` has filled it, and once redacted."""
        return {}

    @property
    def reply(self) -> AssistantMessage | None:
        return read_reply(self.content["reply"]) if "reply" in self.content else None

    @property
    def is_background(self) -> bool:
        """A delegation that returned at once. In the foreground, it ends when its subagent does."""
        if self.status != Step.Status.SUCCEEDED or not self.child:
            return False
        return self.finished_at != self.child.finished_at

    @property
    def silent_until(self) -> datetime:
        """When a model call that has sent nothing is ended."""
        return self.started_at + timedelta(seconds=IDLE_SECONDS)

    @property
    def is_slow(self) -> bool:
        """A model call that may be silent. One that outlasts `silent_until` is answering."""
        is_open = self.type == Step.Type.MODEL_ACTION and self.status == Step.Status.STARTED
        return is_open and self.started_at + SLOW_AFTER < timezone.now() < self.silent_until

    @property
    def duration(self) -> timedelta | None:
        return self.finished_at - self.started_at if self.finished_at else None


class Confirmation(models.Model):
    """A tool call that waits, or waited, for a person."""

    class Result(models.TextChoices):
        PENDING = "pending"
        ALLOW = "allow"
        DENY = "deny"
        WITHDRAWN = "withdrawn"

    step = models.OneToOneField(Step, models.PROTECT, related_name="confirmation")
    project = models.ForeignKey(Project, models.PROTECT, related_name="+", db_index=False)
    session = models.ForeignKey(Session, models.PROTECT, related_name="confirmations")
    tree = models.CharField(max_length=40, help_text="The root session, which shows it too.")
    tool_call_id = models.TextField()
    result = models.CharField(max_length=9, choices=Result, default=Result.PENDING)
    created_at = models.DateTimeField(default=timezone.now)
    answered_at = models.DateTimeField(null=True)
    answered_by = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tree", "tool_call_id"], name="confirmation_is_unique")
        ]
        indexes = [
            models.Index(
                fields=["project", "id"], condition=Q(result="pending"), name="confirmation_pending"
            )
        ]

    def __str__(self) -> str:
        return self.tool_call_id
