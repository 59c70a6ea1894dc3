"""The SDK's tools and results, reduced to what a model is given."""

import json
from base64 import b64decode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from mcp import types

from console.outbound.types import McpResult, McpTool


async def with_object_schemas(
    message: Any, send: Callable[[Any], Awaitable[dict[str, Any]]]
) -> dict[str, Any]:
    """Arguments are always an object. For one schema that omits this, the SDK refuses the list.

    So it does for an output schema that is no object, and those are never read.
    """
    result = await send(message)
    if message.method == "tools/list" and isinstance(result.get("tools"), list):
        for tool in result["tools"]:
            if isinstance(tool, dict) and isinstance(schema := tool.get("inputSchema") or {}, dict):
                tool["inputSchema"] = schema | {"type": "object"}
                tool.pop("outputSchema", None)
    elif not isinstance(result.get("structuredContent"), dict | None):
        as_json = json.dumps(data := result.pop("structuredContent"), ensure_ascii=False)
        blocks = [each for each in result.get("content") or [] if isinstance(each, dict)]
        if not any(_says(each.get("text"), data) for each in blocks):
            result["content"] = [*blocks, {"type": "text", "text": as_json}]
    return result


async def answer_with_defaults(context: Any, params: Any) -> types.ElicitResult:
    """Nobody is asked, so a form that needs an answer, or is a bare "Sure?", is declined."""
    fields = params.requested_schema.get("properties") or {}
    answers = {name: field["default"] for name, field in fields.items() if "default" in field}
    if not answers or set(params.requested_schema.get("required") or ()) - answers.keys():
        return types.ElicitResult(action="decline")
    return types.ElicitResult(action="accept", content=answers)


def tool_from(tool: types.Tool) -> McpTool:
    hints = tool.annotations or types.ToolAnnotations()
    return McpTool(
        name=tool.name,
        description=tool.description or "",
        # Some providers refuse an object schema that has no properties.
        input_schema=tool.input_schema | {"properties": tool.input_schema.get("properties") or {}},
        read_only=bool(hints.read_only_hint),
        idempotent=bool(hints.idempotent_hint),
    )


def result_from(result: types.CallToolResult) -> McpResult:
    parts, images = [], []
    for block in result.content:
        if not result.is_error and (image := _image_in(block)):
            images.append(image)
            parts.append(f"[Image {len(images)}]")
        elif text := _as_text(block):
            parts.append(text)
    data = result.structured_content
    if data is not None and not any(_says(part, data) for part in parts):
        parts.append(json.dumps(data, ensure_ascii=False))
    text = "\n".join(parts) or "[The tool returned no content]"
    return McpResult(text, result.is_error, tuple(images))


def _image_in(block: types.ContentBlock) -> bytes | None:
    with suppress(ValueError):
        match block:
            case types.ImageContent():
                return b64decode(block.data)
            case types.EmbeddedResource(resource=types.BlobResourceContents() as resource):
                is_image = (resource.mime_type or "").startswith("image/")
                return b64decode(resource.blob) if is_image else None
    return None


def _says(text: Any, data: Any) -> bool:
    """Whether the text already is this JSON. Python servers wrap a bare value in `result`."""
    if data == {"result": text}:
        return True
    try:
        parsed = json.loads(text)
    except (TypeError, ValueError, RecursionError):
        return False
    return data in (parsed, {"result": parsed})


def _as_text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent():
            return block.text
        case types.ImageContent() | types.AudioContent():
            return f"[{block.type.capitalize()} ({block.mime_type}), not shown]"
        case types.ResourceLink():
            return f"[Link to {block.name}: {block.uri}]"
        case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
            return f"[Resource {resource.uri}]\n{resource.text}"
    return f"[Binary resource {block.resource.uri}, not shown]"
