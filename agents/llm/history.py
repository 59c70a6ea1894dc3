"""Stored messages to pydantic-ai's and back."""

import json
import secrets
from typing import Any

from pydantic_ai import messages as ai

from agents.llm.messages import (
    AssistantMessage,
    ReplyPart,
    ToolMessage,
    UserMessage,
    calls_of,
    text_of,
    text_part,
)
from agents.llm.repairs import claim_id, repaired
from agents.llm.types import Request
from console.validation.text import storable

_NATIVE = ["id", "signature", "provider_details"]


def to_request(asked: Request, *, system: str) -> list[ai.ModelMessage]:
    """`system` is pydantic-ai's name for the provider, which it looks for on what it replays."""
    endpoint, instructions = asked.endpoint, asked.instructions
    request: list[ai.ModelMessage] = []
    parts: list[ai.ModelRequestPart] = (
        [ai.SystemPromptPart(instructions)] if instructions.strip() else []
    )
    for message in repaired(
        asked.messages, author=endpoint.author, vendor=endpoint.vendor, afresh=asked.afresh
    ):
        if message["role"] == "user":
            parts.append(ai.UserPromptPart(_content(message)))
        elif message["role"] == "tool":
            parts.append(_return(message))
        else:
            if parts:
                request.append(ai.ModelRequest(parts))
            replayed = _parts(message, system if message.get("author") else None)
            request.append(
                ai.ModelResponse(replayed, provider_name=system, model_name=endpoint.model)
            )
            parts = []
    return [*request, ai.ModelRequest(parts)] if parts else request


def from_response(asked: Request, response: ai.ModelResponse) -> AssistantMessage:
    """The reply as it is stored. Its call ids are unique in the conversation."""
    used = {call["id"] for message in asked.messages for call in calls_of(message)}
    parts: list[ReplyPart] = []
    for part in response.parts:
        if isinstance(part, ai.TextPart):
            parts.append(text_part(part.content))
        elif isinstance(part, ai.ThinkingPart):
            parts.append({"type": "reasoning", "text": part.content})
        elif isinstance(part, ai.ToolCallPart):
            call_id = claim_id(part.tool_call_id, used, spare=f"call_{secrets.token_hex(12)}")
            written = json.dumps(part.args) if isinstance(part.args, dict) else part.args or ""
            arguments = written.strip() or "{}"
            parts.append(
                {"type": "call", "id": call_id, "name": part.tool_name, "arguments": arguments}
            )
        else:
            continue
        if native := {name: value for name in _NATIVE if (value := getattr(part, name, None))}:
            parts[-1]["native"] = native
    author = asked.endpoint.author
    message: AssistantMessage = {"role": "assistant", "parts": parts, "author": author}
    if asked.afresh:
        message["afresh"] = True
    stored: AssistantMessage = storable(message)
    return stored


def _content(message: UserMessage | ToolMessage) -> str | list[ai.UserContent]:
    if all(part["type"] == "text" for part in message["parts"]):
        return text_of(message)
    content: list[ai.UserContent] = []
    for part in message["parts"]:
        if part["type"] == "image":
            content.append(ai.BinaryImage(part["data"], media_type=part["mediaType"]))
        elif part["type"] == "text":
            content.append(part["text"])
    return content


def _parts(message: AssistantMessage, system: str | None) -> list[ai.ModelResponsePart]:
    parts: list[ai.ModelResponsePart] = []
    for part in message["parts"]:
        native: dict[str, Any] = {"provider_name": system, **part.get("native", {})}
        if part["type"] == "call":
            arguments = json.loads(part["arguments"])
            parts.append(ai.ToolCallPart(part["name"], arguments, part["id"], **native))
        elif part["type"] == "reasoning":
            parts.append(ai.ThinkingPart(part["text"], **native))
        else:
            parts.append(ai.TextPart(part["text"], **native))
    return parts


def _return(result: ToolMessage) -> ai.ToolReturnPart:
    return ai.ToolReturnPart(
        result["name"],
        _content(result),
        result["toolCallId"],
        outcome="failed" if result["isError"] else "success",
    )
