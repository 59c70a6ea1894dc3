"""With files and words, the only tables that hold what was said. Redacting deletes their rows."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

import pgtrigger
from django.db import models

from console.db import sql
from console.db.fields import OrderedJSONField
from console.db.notifications import CHANNEL
from executions.models.execution import Execution
from executions.models.file import Attachment
from executions.models.session import Session
from executions.models.step import Step

CONTENT = """
    SELECT step_id, kind, value FROM executions_content
    WHERE execution_id = $1 AND kind <> 'screenshot'
"""


class Content(models.Model):
    class Kind(models.TextChoices):
        INPUT = "input", "The execution's input"
        CONVERSATION = "conversation", "The messages, instructions and tools that came with it"
        VARIABLES = "variables", "The values that the call gave"
        ATTACHMENTS = "attachments", "The files of an input or a result, without their bytes"
        OUTPUT = "output", "The execution's output"
        PROMPT = "prompt", "What we told the model before a call"
        BRIEFING = "briefing", "A briefing that has a caller's instructions, tools or settings"
        REPLY = "reply", "The model's message"
        PARTIAL = "partial", "The text of a reply that was cut off or stopped"
        ARGUMENTS = "arguments", "A tool's arguments"
        RESULT = "result", "A tool's result"
        MEMORY = "memory", "The revision of a memory file that a call saw or wrote"
        SCREENSHOT = "screenshot", "The browser after a call, as a JPEG in Base64"
        DETAIL = "detail", "An error in the words of a provider, tool or person"
        RESPONSE = "response", "What a callback's receiver answered"
        REASON = "reason", "Why a call was allowed or denied"

    execution = models.ForeignKey(Execution, models.PROTECT, related_name="contents")
    step = models.ForeignKey(Step, models.PROTECT, null=True, related_name="contents")
    kind = models.CharField(max_length=12, choices=Kind)
    value = OrderedJSONField(null=True)

    def __str__(self) -> str:
        return f"{self.kind} of {self.execution_id}"


class Event(models.Model):
    """One message of a stream. Written under the tree's lock, so ids commit in order."""

    class Type(models.TextChoices):
        STATUS = "status"
        STEP = "step"
        TEXT = "text"

    session = models.ForeignKey(
        Session, models.PROTECT, null=True, related_name="events", db_index=False
    )
    execution = models.ForeignKey(Execution, models.PROTECT, null=True, related_name="events")
    type = models.CharField(max_length=6, choices=Type)
    data = OrderedJSONField()

    class Meta:
        indexes = [models.Index(fields=["session", "id"], name="event_by_session")]
        triggers = [
            pgtrigger.Trigger(
                name="wake_followers",
                when=pgtrigger.After,
                operation=pgtrigger.Insert,
                func=f"""
                    PERFORM pg_notify('{CHANNEL}', coalesce(NEW.session_id, NEW.execution_id));
                    RETURN NULL;
                """,
            )
        ]

    def __str__(self) -> str:
        return f"{self.type} event of {self.session_id}"


def attach(steps: Iterable[Step]) -> list[Step]:
    """Fill each step's `content`, in one query. Screenshots are large, and served on their own."""
    by_id = {step.pk: step for step in steps}
    rows = Content.objects.filter(step__in=by_id).exclude(kind=Content.Kind.SCREENSHOT)
    for step_id, kind, value in rows.values_list("step", "kind", "value"):
        by_id[step_id].content[kind] = value
    return list(by_id.values())


@dataclass
class Extras:
    """What goes with an input. Each field is a kind of content, which has no row if it is empty."""

    variables: dict[str, str] = field(default_factory=dict)
    attachments: list[Attachment] = field(default_factory=list)


@dataclass
class Exchange(Extras):
    """What went into an execution and what came out. All empty once it is redacted."""

    input: Any = None
    output: Any = None
    detail: str | None = None

    @property
    def extras(self) -> Extras:
        return Extras(self.variables, self.attachments)


def exchanges(executions: Iterable[Execution]) -> dict[str, Exchange]:
    found = {execution.id: Exchange() for execution in executions}
    rows = Content.objects.filter(execution__in=found, step=None, kind__in=asdict(Exchange()))
    for execution_id, kind, value in rows.values_list("execution", "kind", "value"):
        setattr(found[execution_id], kind, value)
    return found


def exchange_of(execution: Execution) -> Exchange:
    return exchanges([execution])[execution.id]


def read_all(execution: Execution) -> tuple[list[Step], dict[str, Any]]:
    """Its steps with their content, and its own content by kind."""
    ordered = "WHERE execution_id = $1 ORDER BY number"
    steps = sql.select(Step, ordered, execution.id) if execution.started_at else []
    own: dict[str, Any] = {}
    holders = {None: own} | {step.pk: step.content for step in steps}
    for step_id, kind, value in sql.run(CONTENT, execution.id):
        holders.get(step_id, {})[kind] = value and json.loads(value)
    return steps, own


def as_text(value: Any) -> str:
    """An input or output, as a model or a person reads it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def explained(message: str, detail: str | None) -> str:
    """Our own words, followed by the outside ones for as long as they are kept."""
    return f"{message} {detail}" if detail else message
