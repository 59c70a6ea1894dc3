from datetime import datetime
from typing import Any, Self

from console.shapes import Output
from executions.api.responses import AgentExecutionError, AgentExecutionUsage
from executions.content import Exchange
from executions.models import Step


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
