"""Executions and steps as the API shows them. Content is null unless it was loaded."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Self

from pydantic import computed_field

from console.shapes import Output
from executions.content import Exchange, attach, exchanges, explained
from executions.models import Execution, Retention, Status, Step


class AgentExecutionUsage(Output):
    input_tokens: int | None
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
        if reply := content.get("reply"):
            output = {"text": reply["text"], "toolCalls": reply["toolCalls"]}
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


class AgentExecutionDetailResponse(Output):
    execution_id: str
    status: Status
    result_status: Status
    input: Any
    output: Any
    error: AgentExecutionError | None
    usage: AgentExecutionUsage
    tool_trace: list[AgentToolTraceItem]
    model: str
    agent_id: str | None
    agent_version: int | None
    session_id: str | None
    parent_execution_id: str | None
    retention: AgentExecutionRetention
    source_service: str
    source_ref: str | None
    correlation_id: str | None
    metadata: dict[str, Any]
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @classmethod
    def of(cls, execution: Execution, exchange: Exchange, tool_steps: Sequence[Step]) -> Self:
        return cls(
            execution_id=execution.id,
            status=Status(execution.status),
            result_status=Status(execution.status),
            input=exchange.input,
            output=exchange.output,
            error=AgentExecutionError.of(execution, exchange.detail),
            usage=AgentExecutionUsage.model_validate(execution),
            tool_trace=[AgentToolTraceItem.of(step) for step in tool_steps],
            model=execution.model,
            agent_id=execution.agent_id,
            agent_version=execution.agent_version,
            session_id=execution.session_id,
            parent_execution_id=execution.parent_id,
            retention=AgentExecutionRetention(
                policy=Retention(execution.retention), redacted_at=execution.redacted_at
            ),
            source_service=execution.source_service,
            source_ref=execution.source_ref or None,
            correlation_id=execution.correlation_id or None,
            metadata=execution.metadata,
            created_at=execution.created_at,
            started_at=execution.started_at,
            finished_at=execution.finished_at,
        )


def describe(
    executions: Sequence[Execution], *, with_content: bool
) -> list[AgentExecutionDetailResponse]:
    """In a number of queries that doesn't grow with the executions."""
    steps = Step.objects.filter(execution__in=executions, type=Step.Type.TOOL_CALL).order_by("pk")
    traces = defaultdict(list)
    for step in attach(steps) if with_content else steps:
        traces[step.execution_id].append(step)
    said = exchanges(executions) if with_content else {}
    return [
        AgentExecutionDetailResponse.of(each, said.get(each.id, Exchange()), traces[each.id])
        for each in executions
    ]
