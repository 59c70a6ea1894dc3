"""A model step's request, as the API shows it."""

from typing import Any, Literal, Self

from pydantic import Field

from agents.llm.messages import Message, calls_of
from console.access.actor import Actor
from console.validation.shapes import Output
from executions.api.shapes import AgentExecutionWarning
from executions.engine.requests import SentRequest, request_of
from executions.models.queries import get_execution
from executions.models.readings import log_sessions, log_work


class ModelRequestToolCall(Output):
    id: str
    name: str
    arguments: str


class ModelRequestMessage(Output):
    role: Literal["user", "assistant", "tool"]
    text: str = Field(description="With the text of any attached documents.")
    images: list[str] = Field(description="The ids of their files.")
    reasoning: str = Field(description="What the model got back of its own.")
    tool_calls: list[ModelRequestToolCall]
    tool_call_id: str | None = Field(description="The call that a tool's result answers.")
    is_error: bool

    @classmethod
    def of(cls, message: Message) -> Self:
        parts, result = message["parts"], message if message["role"] == "tool" else None
        between = "" if message["role"] == "assistant" else "\n\n"
        return cls(
            role=message["role"],
            text=between.join(part["text"] for part in parts if part["type"] == "text"),
            images=[part["id"] for part in parts if part["type"] == "image"],
            reasoning="\n\n".join(part["text"] for part in parts if part["type"] == "reasoning"),
            tool_calls=[ModelRequestToolCall.model_validate(call) for call in calls_of(message)],
            tool_call_id=result["toolCallId"] if result else None,
            is_error=result["isError"] if result else False,
        )


class ModelRequestTool(Output):
    name: str
    description: str
    input_schema: dict[str, Any] = Field(validation_alias="schema")


class ModelRequestResponse(Output):
    model: str
    system: str
    messages: list[ModelRequestMessage]
    tools: list[ModelRequestTool]
    settings: dict[str, Any] = Field(description="As asked for. A provider may not take them all.")
    output_schema: dict[str, Any] | None
    warnings: list[AgentExecutionWarning] = Field(description="What can no longer be shown.")

    @classmethod
    def of(cls, sent: SentRequest) -> Self:
        return cls(
            model=sent.step.name,
            system=sent.system,
            messages=[ModelRequestMessage.of(message) for message in sent.messages],
            tools=[ModelRequestTool.model_validate(tool) for tool in sent.tools],
            settings=sent.settings,
            output_schema=sent.output_schema,
            warnings=[AgentExecutionWarning(code=code, message=text) for code, text in sent.gaps],
        )


def read_request(actor: Actor, execution_id: str, number: int) -> SentRequest:
    """A turn's request shows the turns before it too, which in a group are other customers'."""
    execution = get_execution(actor, execution_id)
    sent = request_of(execution, number)
    log_work(actor, [execution])
    if session := execution.session:
        earlier = session.turns.filter(turn__gt=sent.step.dropped_turns, turn__lt=execution.turn)
        log_sessions(actor, [session], earlier)
    return sent
