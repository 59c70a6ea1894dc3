"""A conversation's messages, each made of typed parts in their order. Replies are stored so."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NotRequired, TypedDict, cast


class Part(TypedDict):
    native: NotRequired[dict[str, Any]]  # Ids and signatures that its author wants back.


class Text(Part):
    type: Literal["text"]
    text: str


class Reasoning(Part):
    type: Literal["reasoning"]
    text: str


class ToolCall(Part):
    type: Literal["call"]
    id: str
    name: str
    arguments: str  # As the model wrote them, so not always JSON.


class Image(Part):
    type: Literal["image"]
    id: NotRequired[str]  # Its file's.
    mediaType: str
    data: bytes


class FilePart(Part):
    """Stands for an image or a text that is stored apart. It is replaced before a request."""

    type: Literal["file"]
    id: str


InputPart = Text | Image | FilePart  # What users and tools send.
ReplyPart = Text | Reasoning | ToolCall


class UserMessage(TypedDict):
    role: Literal["user"]
    parts: list[InputPart]


class AssistantMessage(TypedDict):
    role: Literal["assistant"]
    parts: list[ReplyPart]
    author: NotRequired[str]  # The only model that gets its reasoning and native fields back.
    afresh: NotRequired[bool]  # Earlier reasoning was refused, so it is never sent again.


class ToolMessage(TypedDict):
    role: Literal["tool"]
    toolCallId: str
    name: str
    parts: list[InputPart]
    isError: bool


Message = UserMessage | AssistantMessage | ToolMessage


def text_part(text: str) -> Text:
    return {"type": "text", "text": text}


def file_part(id: str) -> FilePart:
    return {"type": "file", "id": id}


def from_user(text: str, file_ids: Iterable[str] = ()) -> UserMessage:
    return {"role": "user", "parts": [*map(file_part, file_ids), text_part(text)]}


def from_assistant(text: str) -> AssistantMessage:
    return {"role": "assistant", "parts": [text_part(text)]}


def from_tool(
    call: ToolCall, text: str, file_ids: Iterable[str] = (), *, failed: bool = False
) -> ToolMessage:
    return {
        "role": "tool",
        "toolCallId": call["id"],
        "name": call["name"],
        "parts": [text_part(text), *map(file_part, file_ids)],
        "isError": failed,
    }


def text_of(message: Message) -> str:
    return "".join([part["text"] for part in message["parts"] if part["type"] == "text"])


def calls_of(message: Message) -> list[ToolCall]:
    return [part for part in message["parts"] if part["type"] == "call"]


def files_of(messages: Iterable[Message]) -> list[str]:
    return [part["id"] for each in messages for part in each["parts"] if part["type"] == "file"]


def is_silent(reply: AssistantMessage) -> bool:
    return not (calls_of(reply) or text_of(reply).strip())


def read_reply(stored: Mapping[str, Any]) -> AssistantMessage:
    """The one reader of stored replies. Older rows hold reasoning, text and calls apart."""
    if "parts" in stored:
        return cast(AssistantMessage, stored)
    native = stored.get("native", {})
    parts: list[Any] = []
    for thought in native.get("thinking", []):
        fields = {name: value for name, value in thought.items() if name != "content"}
        parts.append({"type": "reasoning", "text": thought["content"], "native": fields})
    if stored["text"]:
        parts.append(text_part(stored["text"]))
    for call in stored["toolCalls"]:
        details = native.get("calls", {}).get(call["id"])
        parts.append({"type": "call", **call, "native": {"provider_details": details}})
    return {"role": "assistant", "parts": parts, "author": native.get("author", "")}
