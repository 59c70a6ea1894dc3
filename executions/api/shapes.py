"""Executions as the API shows them. Content is null unless it was loaded."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any, Self

from pydantic import Field, computed_field

from agents.llm.messages import calls_of, text_of
from console.validation.shapes import Output
from executions.callbacks.models import Callback, callback_of
from executions.files.shapes import FileResponse
from executions.models import Execution, Rating, Retention, Status, Step, Traffic
from executions.models.content import Exchange, attach, exchanges, explained
from executions.models.execution import DeliveryStatus
from executions.models.queries import attempts_of
from executions.models.wait import AgentExecutionWait

# The result's status, but for older consumers CALLBACK_FAILED while delivery has been given up.
AgentExecutionStatus = StrEnum(  # type: ignore[misc]
    "AgentExecutionStatus", {value: value for value in [*Status.values, "CALLBACK_FAILED"]}
)


class AgentExecutionUsage(Output):
    input_tokens: int | None
    cached_input_tokens: int | None = Field(description="Those of them read from a cache.")
    output_tokens: int | None
    cost_usd: float | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def total_tokens(self) -> int | None:
        if self.input_tokens is None or self.output_tokens is None:
            return None
        return self.input_tokens + self.output_tokens


class AgentExecutionError(Output):
    code: str
    message: str

    @classmethod
    def of(cls, failed: Execution | Step, detail: str | None) -> Self | None:
        if not failed.error_code:
            return None
        return cls(code=failed.error_code, message=explained(failed.error_message, detail))


class AgentExecutionWarning(Output):
    """What a result lacks, or had to do without."""

    code: str
    message: str


class AgentToolTraceItem(Output):
    step: int
    tool: str
    status: Step.Status
    arguments: Any
    result: str | None
    error: AgentExecutionError | None
    duration_ms: int | None

    @classmethod
    def of(cls, step: Step) -> Self:
        duration = step.duration
        return cls(
            step=step.number,
            tool=step.name,
            status=Step.Status(step.status),
            arguments=step.content.get("arguments"),
            result=step.content.get("result"),
            error=AgentExecutionError.of(step, step.content.get("detail")),
            duration_ms=None if duration is None else round(duration.total_seconds() * 1000),
        )


class AgentExecutionRetention(Output):
    policy: Retention
    redacted_at: datetime | None

    @classmethod
    def of(cls, execution: Execution) -> Self:
        return cls(policy=Retention(execution.retention), redacted_at=execution.redacted_at)


class AgentExecutionProfile(Output):
    key: str
    version: int
    hash: str


class AgentExecutionAttempt(Output):
    attempt: int
    execution_id: str = Field(validation_alias="id")
    result_status: Status = Field(validation_alias="status")
    created_at: datetime


class AgentExecutionCallbackDelivery(Output):
    status: DeliveryStatus
    attempts: int


class AgentExecutionCreateResponse(Output):
    execution_id: str
    status: AgentExecutionStatus


class AgentExecutionCallbackRetryResponse(Output):
    execution_id: str
    callback_delivery: AgentExecutionCallbackDelivery


class AgentExecutionRetried(Output):
    retry_of: str
    execution_id: str | None = Field(description="The new attempt. Null in a dry run.")


class AgentExecutionSkipped(AgentExecutionError):
    execution_id: str


class AgentExecutionBulkRetryResponse(Output):
    retried: list[AgentExecutionRetried]
    skipped: list[AgentExecutionSkipped]


class AgentExecutionRedactionResponse(Output):
    execution_id: str
    retention: AgentExecutionRetention


class AgentExecutionCallbackPayload(AgentExecutionCreateResponse):
    result_status: Status
    output: Any
    error: AgentExecutionError | None
    warnings: list[AgentExecutionWarning]
    usage: AgentExecutionUsage
    tool_trace: list[AgentToolTraceItem]
    profile: AgentExecutionProfile | None
    attempt: int
    duplicate_of: str | None
    user: str | None
    source_service: str
    source_ref: str | None
    correlation_id: str | None
    metadata: dict[str, Any]


class AgentExecutionDetailResponse(AgentExecutionCallbackPayload):
    input: Any
    variables: dict[str, str] | None = Field(description="Those that the call set.")
    attachments: list[FileResponse] | None
    waiting_for: AgentExecutionWait | None
    model: str
    agent_id: str | None
    agent_version: int | None
    label: str | None = Field(description="The label by which it was started.")
    draft_id: str | None
    traffic: Traffic
    rating: Rating | None = Field(description="`down` if any of its feedback is.")
    session_id: str | None
    parent_execution_id: str | None
    attempts: list[AgentExecutionAttempt]
    callback_delivery: AgentExecutionCallbackDelivery | None
    retention: AgentExecutionRetention
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


def receipt(execution: Execution) -> AgentExecutionCreateResponse:
    return AgentExecutionCreateResponse(execution_id=execution.id, status=_status(execution))


def _status(execution: Execution) -> AgentExecutionStatus:
    callback = callback_of(execution)
    given_up = callback and callback.status == DeliveryStatus.FAILED
    return AgentExecutionStatus("CALLBACK_FAILED" if given_up else execution.status)


def describe(
    executions: Sequence[Execution], *, with_content: bool
) -> list[AgentExecutionDetailResponse]:
    """In a number of queries that doesn't grow with the executions."""
    steps = Step.objects.filter(execution__in=executions, type=Step.Type.TOOL_CALL).order_by("pk")
    traces = defaultdict(list)
    for step in attach(steps) if with_content else steps:
        traces[step.execution_id].append(step)
    said, chains = exchanges(executions) if with_content else {}, attempts_of(executions)
    return [
        _detail(each, said.get(each.id, Exchange()), traces[each.id], chains[each.chain_id])
        for each in executions
    ]


def _detail(
    execution: Execution, exchange: Exchange, tool_steps: list[Step], attempts: list[Execution]
) -> AgentExecutionDetailResponse:
    profile = {
        "key": execution.profile_key,
        "version": execution.profile_version,
        "hash": execution.profile_hash,
    }
    derived = {
        "execution_id": execution.id,
        "status": _status(execution),
        "result_status": execution.status,
        "input": exchange.input,
        "variables": None if exchange.input is None else exchange.variables,
        "attachments": None if exchange.input is None else exchange.attachments,
        "output": exchange.output,
        "error": AgentExecutionError.of(execution, exchange.detail),
        "usage": execution,
        "waiting_for": execution.waiting_for,
        "tool_trace": [AgentToolTraceItem.of(step) for step in tool_steps],
        "profile": profile if execution.profile_key else None,
        "parent_execution_id": execution.parent_id,
        "duplicate_of": execution.duplicate_of_id,
        "attempts": attempts,
        "callback_delivery": callback_of(execution),
        "retention": AgentExecutionRetention.of(execution),
        "label": execution.label or None,
        "rating": execution.rating or None,
        "user": execution.user or None,
        "source_ref": execution.source_ref or None,
        "correlation_id": execution.correlation_id or None,
    }
    return AgentExecutionDetailResponse.model_validate(vars(execution) | derived)


def callback_payload(callback: Callback) -> AgentExecutionCallbackPayload:
    [detail] = describe([callback.kept_with], with_content=True)
    return AgentExecutionCallbackPayload.model_validate(vars(detail))


class AgentContextCut(Output):
    """How many of the oldest tool results and turns were left out to fit the model's context."""

    tool_results: int
    turns: int


class AgentExecutionStepResponse(Output):
    number: int
    type: Step.Type
    status: Step.Status
    model: str | None
    tool: str | None
    input: Any
    output: Any
    attachments: list[FileResponse] = Field(description="The images of a tool's result.")
    error: AgentExecutionError | None
    usage: AgentExecutionUsage
    dropped: AgentContextCut | None
    child_execution_id: str | None
    started_at: datetime
    finished_at: datetime | None

    @classmethod
    def of(cls, step: Step, exchange: Exchange) -> Self:
        content = step.content
        input, output = content.get("arguments", content.get("prompt")), content.get("result")
        if reply := step.reply:
            calls = [
                {"id": call["id"], "name": call["name"], "arguments": call["arguments"]}
                for call in calls_of(reply)
            ]
            output = {"text": text_of(reply), "toolCalls": calls}
        elif "partial" in content:
            output = {"text": content["partial"], "toolCalls": []}
        elif step.type == Step.Type.FINAL_OUTPUT:
            output = exchange.output
        cut = AgentContextCut(tool_results=step.dropped_results, turns=step.dropped_turns)
        return cls(
            number=step.number,
            type=Step.Type(step.type),
            status=Step.Status(step.status),
            model=step.name if step.type == Step.Type.MODEL_ACTION else None,
            tool=step.name if step.type == Step.Type.TOOL_CALL else None,
            input=input,
            output=output,
            attachments=content.get("attachments", []),
            error=AgentExecutionError.of(step, content.get("detail")),
            usage=AgentExecutionUsage.model_validate(step),
            dropped=cut if cut.tool_results or cut.turns else None,
            child_execution_id=step.child_id,
            started_at=step.started_at,
            finished_at=step.finished_at,
        )


class AgentExecutionStepsResponse(Output):
    data: list[AgentExecutionStepResponse]
    next_cursor: str | None
