"""A conversation as it is sent, repaired so that every provider accepts it."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import cast

from agents.llm.messages import (
    AssistantMessage,
    InputPart,
    Message,
    ReplyPart,
    ToolCall,
    ToolMessage,
    UserMessage,
    calls_of,
    from_assistant,
    from_tool,
    is_silent,
    text_part,
)
from console.validation.schemas import parse_json_reply
from console.validation.text import storable

TOOLS_IMAGES = "[These images are from the tools' results, not from the user.]"
NO_REPLY = "[No reply was given here.]"

_CALL_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")
_TOOL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


def repaired(
    messages: Sequence[Message], *, author: str, vendor: str, afresh: bool = False
) -> list[Message]:
    """Only replies of this `author` keep it, with their reasoning and native fields."""
    if vendor == "mistral":
        messages = list(_with_images_apart(messages))
    results = _results(messages)
    fresh_starts = [position for position, each in enumerate(messages) if each.get("afresh")]
    replayed_from = len(messages) if afresh else max(fresh_starts, default=0)
    sent: list[Message] = []
    used: set[str] = set()
    for position, message in enumerate(messages):
        if message["role"] == "user":
            if sent and sent[-1]["role"] != "assistant":
                # Mistral, and many open models' templates, take a user only after an assistant.
                sent.append(from_assistant(NO_REPLY))
            sent.append({"role": "user", "parts": _content(message)})
        elif message["role"] == "assistant" and not is_silent(message):
            calls = calls_of(message)
            ids = [
                claim_id(call["id"], used, spare=f"call_{position}_{index}")
                for index, call in enumerate(calls)
            ]
            is_own = position >= replayed_from and message.get("author") == author
            sent.append(reply := _reply(message, ids, author if is_own else None))
            for call, given in zip(calls_of(reply), calls, strict=True):
                sent.append(_result(call, results[position, given["id"]]))
    return sent


def _content(message: UserMessage | ToolMessage) -> list[InputPart]:
    parts = [part for part in message["parts"] if part["type"] != "text" or part["text"].strip()]
    texts = [part["text"] for part in parts if part["type"] == "text"]
    return parts if len(texts) < len(parts) else [text_part("\n\n".join(texts) or "(empty)")]


def _with_images_apart(messages: Sequence[Message]) -> Iterator[Message]:
    """pydantic-ai sends a tool's images as a user's message, which can't follow a result here."""
    images: list[InputPart] = []
    following = [*(each["role"] for each in messages[1:]), ""]
    for message, next_role in zip(messages, following, strict=False):
        if message["role"] != "tool":
            yield message
            continue
        images += [part for part in message["parts"] if part["type"] == "image"]
        yield {**message, "parts": [part for part in message["parts"] if part["type"] != "image"]}
        if images and next_role != "tool":
            yield {"role": "user", "parts": [text_part(TOOLS_IMAGES), *images]}
            images = []


def claim_id(call_id: str, used: set[str], *, spare: str) -> str:
    if not _CALL_ID.fullmatch(call_id):
        call_id = spare
    while call_id in used:
        call_id, spare = spare, f"{spare}_"
    used.add(call_id)
    return call_id


def _results(messages: Sequence[Message]) -> dict[tuple[int, str], deque[ToolMessage]]:
    """Tool results, by the position of the reply that they follow and by call id."""
    results: dict[tuple[int, str], deque[ToolMessage]] = defaultdict(deque)
    reply = -1
    for position, message in enumerate(messages):
        if message["role"] == "assistant":
            reply = position
        elif message["role"] == "tool":
            results[reply, message["toolCallId"]].append(message)
    return results


def _reply(message: AssistantMessage, ids: list[str], author: str | None) -> AssistantMessage:
    """Without an `author`, only what any model takes."""
    call_ids = iter(ids)
    parts: list[ReplyPart] = []
    for part in message["parts"]:
        if not author:
            part = cast(ReplyPart, {name: each for name, each in part.items() if name != "native"})
        if part["type"] == "call":
            name, arguments = _name(part), _arguments(part)
            parts.append({**part, "id": next(call_ids), "name": name, "arguments": arguments})
        elif part["type"] == "reasoning":
            # What stood between tags in an answer's text would only fill the context.
            if author and (ids or part.get("native", {}).get("id") != "content"):
                parts.append(part)
        elif part["text"].strip():
            parts.append(part)
    return {"role": "assistant", "parts": parts, "author": author or ""}


def _result(call: ToolCall, results: deque[ToolMessage]) -> ToolMessage:
    if not results:
        return from_tool(call, "The call has no result.", failed=True)
    result = results.popleft()
    return {**result, "toolCallId": call["id"], "name": call["name"], "parts": _content(result)}


def _name(call: ToolCall) -> str:
    return call["name"] if _TOOL_NAME.fullmatch(call["name"]) else "unknown_tool"


def _arguments(call: ToolCall) -> str:
    try:
        arguments = storable(parse_json_reply(call["arguments"].strip() or "{}"))
    except ValueError:
        arguments = None
    valid = arguments if isinstance(arguments, dict) else {"INVALID_JSON": call["arguments"]}
    return json.dumps(valid, ensure_ascii=False)
