"""Makes one request to a model."""

import asyncio
import importlib
import json
import logging
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

from agents.llm.amendments import amended, through_responses
from agents.llm.errors import Declined, failure, presentable, with_tool_count
from agents.llm.messages import Message, from_assistant
from agents.llm.protocols import PROTOCOLS
from agents.llm.types import Endpoint, ModelError, Reply, Request, ToolSpec

if TYPE_CHECKING:
    from pydantic_ai.models import Model

DEADLINE_SECONDS = 900.0
MAX_MODELS = 128

_ANSWER_IN_JSON = "Your final answer must be only JSON that matches this JSON Schema:"
_models: dict[Endpoint, "Model"] = {}
_loading = threading.Lock()

# Their debug logs hold whole requests.
for _library in ("openai", "anthropic"):
    logging.getLogger(f"{_library}._base_client").addFilter(lambda record: False)


def warm_up(kind: str) -> None:
    """Import now what the first request of this kind would wait for. Blocks for seconds."""
    _load(Endpoint("warm-up", kind, "http://unused.invalid", "", "none"))


async def complete(
    endpoint: Endpoint,
    *,
    instructions: str,
    messages: Sequence[Message],
    tools: Sequence[ToolSpec] = (),
    output_schema: dict[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    on_text: Callable[[str], None] | None = None,
) -> Reply:
    """The model's next message, or a ModelError. Arguments and output are not validated."""
    if not re.fullmatch(r"[!-~]*", endpoint.api_key):
        raise failure(
            "unauthorized",
            summary="The API key has a space or a stray character in it. Paste it again.",
        )
    instructions = with_schema(instructions, output_schema)
    chosen = {name: value for name, value in (settings or {}).items() if value is not None}
    request = Request(endpoint, instructions, messages, tools, chosen, output_schema)
    try:
        async with asyncio.timeout(DEADLINE_SECONDS):
            return await _ask_until_taken(request, on_text)
    except TimeoutError:
        raise failure("timeout") from None
    except ModelError as error:
        shown = presentable(with_tool_count(error, len(tools)), endpoint.api_key)
    if isinstance(shown, Declined):
        return Reply(from_assistant(shown.detail), "refused", None, None, None)
    raise shown


def with_schema(instructions: str, output_schema: dict[str, Any] | None) -> str:
    """Many servers enforce a response format without showing it to the model."""
    if output_schema is None:
        return instructions
    schema = json.dumps(output_schema, ensure_ascii=False)
    return f"{instructions}\n\n{_ANSWER_IN_JSON}\n{schema}".lstrip("\n")


async def _ask_until_taken(request: Request, on_text: Callable[[str], None] | None) -> Reply:
    if request.tools and _has_no_tools_in_chat(await _model(request.endpoint), request):
        request = through_responses(request)
    while True:
        try:
            return await _ask(request, on_text)
        except ModelError as error:
            if not (following := amended(request, error)):
                raise
            request = following


def _has_no_tools_in_chat(model: "Model", request: Request) -> bool:
    """While they reason, OpenAI's newer models take tools only through Responses."""
    profile, level = model.profile, request.settings.get("reasoning")
    if request.endpoint.kind != "openai":
        return False
    reasons = level != "off" if level else profile.get("thinking_enabled_by_default")
    is_limited = profile.get("openai_chat_function_tools_require_reasoning_off")
    return bool(is_limited and (reasons or profile.get("thinking_always_enabled")))


async def _ask(request: Request, on_text: Callable[[str], None] | None) -> Reply:
    model = await _model(request.endpoint)
    from agents.llm import exchange

    is_first = True
    async with aclosing(exchange.stream(model, request)) as items:
        while isinstance(item := await anext(items), str):
            if on_text:
                on_text(item)
            if is_first:  # So that it is on its way before the words behind it are parsed.
                is_first = False
                await asyncio.sleep(0.001)
    return item


async def _model(endpoint: Endpoint) -> "Model":
    return _models.get(endpoint) or await asyncio.to_thread(_load, endpoint)


def _load(endpoint: Endpoint) -> "Model":
    with _loading:
        importlib.import_module("agents.llm.exchange")
        if endpoint not in _models:
            if len(_models) >= MAX_MODELS:
                del _models[next(iter(_models))]
            _models[endpoint] = PROTOCOLS[endpoint.kind].build_model(endpoint)
        return _models[endpoint]
