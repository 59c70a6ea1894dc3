"""Names the cause of a failed model request."""

import json
import re
from dataclasses import replace

from agents.llm.types import ModelError
from console.outbound.retry_after import seconds_to_wait
from console.sealing.masking import Masker
from console.validation.text import storable

MAX_DETAIL = 1000

_SUMMARIES = {
    "unreachable": "The provider could not be reached. Check its base URL and that it is running.",
    "timeout": "The provider took too long to answer. Try again, or use a faster model.",
    "unauthorized": "The provider refused the API key. Check the key and what it may use.",
    "rate_limited": "The provider is limiting requests. Its limits may need raising.",
    "unavailable": "The provider is overloaded or failing.",
    "context_exceeded": "The request doesn't fit the model's context. Send less, or use a model "
    "with a larger context.",
    "rejected": "The provider rejected the request. Check the model's name, settings and tools.",
    "bad_reply": "The provider's reply was incomplete or unreadable. Try again, and check the "
    "provider's kind and base URL.",
}
_PASSING = {"unreachable", "timeout", "rate_limited", "unavailable", "bad_reply"}

_CONTEXT_EXCEEDED = re.compile(
    r"context_length_exceeded|maximum context length"  # OpenAI, DeepSeek, OpenRouter, vLLM
    r"|prompt is too long|request_too_large"  # Anthropic
    r"|exceeds the maximum number of tokens"  # Gemini
    r"|longer than the maximum model length"  # vLLM
    r"|exceeded max context length"  # Ollama
    r"|exceeds? (the )?(available |model's )?context|context size has been exceeded"  # llama.cpp
    r"|is too large to process",  # Its embeddings, with status 500
    re.IGNORECASE,
)
# Under a limit per minute, a request that is larger than the limit never passes.
_OVER_ANY_MINUTE = re.compile(r"Request too large.{0,300}tokens per min")
_QUOTA_SPENT = re.compile(
    r"insufficient_quota|credit balance is too low|spend_limit_reached|billing_hard_limit"
    r"|reached your specified (workspace )?API usage limits"
)
_DECLINED = re.compile(
    r"content_filter|content_policy_violation|flagged (for|as)|requires moderation"
    r"|Content Exists Risk"  # DeepSeek
)
_TOO_MANY_TOOLS = re.compile(
    r"(tools|functions).{0,80}(too long|maximum|at most|more than)|too many (tools|functions)"
    r"|(maximum|at most) .{0,30}(tools|functions)",
    re.IGNORECASE,
)
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"([0-9.]+)s"')  # Gemini
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key not valid|pass a valid API key")  # Gemini's 400


class Declined(ModelError):
    """By a filter in front of the model, which comes to the same as the model declining."""


def failure(cause: str, detail: str = "", summary: str = "") -> ModelError:
    return ModelError(f"provider.{cause}", summary or _SUMMARIES[cause], detail, cause in _PASSING)


def refusal(status: int, body: str, retry_after: str | None = None) -> ModelError:
    """The error for an HTTP status, or for one that was sent inside a stream."""
    detail = _own_words(body) or f"HTTP {status}"
    if status == 402 or _QUOTA_SPENT.search(body):
        summary = "The account at the provider is out of credit, or at its spending limit."
        return replace(failure("rejected", detail, summary), quota_spent=True)
    if "tool_use_failed" in body:  # Groq, when the model wrote a malformed call.
        return failure("bad_reply", detail, "The model wrote a malformed tool call. Try again.")
    if status != 429 and _DECLINED.search(body):
        return Declined("execution.model_refused", "The provider declined.", detail)
    if status in (401, 403) or _BAD_KEY.search(body):
        return failure("unauthorized", detail)
    if status == 413 or (_OVER_ANY_MINUTE if status == 429 else _CONTEXT_EXCEEDED).search(body):
        return failure("context_exceeded", detail)
    if 300 <= status < 400:
        summary = "The provider answered with a redirect. Set its base URL to the final address."
        return failure("rejected", detail, summary)
    if status == 404:
        summary = "The provider has no such model or address. Check the model and the base URL."
        return failure("rejected", detail, summary)
    other = "unavailable" if status >= 500 else "rejected"
    error = failure({408: "timeout", 429: "rate_limited"}.get(status, other), detail)
    if delay := _RETRY_DELAY.search(body):
        retry_after = retry_after or delay[1]
    error.retry_after = seconds_to_wait(retry_after) if retry_after else None
    return error


def with_tool_count(error: ModelError, count: int) -> ModelError:
    if count and error.code == "provider.rejected" and _TOO_MANY_TOOLS.search(error.detail):
        summary = (
            f"The provider doesn't take {count} tools at once. Remove some, or name in an MCP "
            "server's `tools` those to offer."
        )
        return replace(error, summary=summary)
    return error


def presentable(error: ModelError, api_key: str) -> ModelError:
    """A copy that is safe to store: masked before it is cut, so no half of a key remains."""
    masker = Masker()
    masker.learn([api_key])
    detail = masker.mask(error.detail)
    if len(detail) > MAX_DETAIL:
        detail = f"{detail[:MAX_DETAIL]}…"
    return replace(error, detail=storable(detail))


def _own_words(body: str) -> str:
    try:
        parsed = json.loads(body)
    except (ValueError, RecursionError):
        return body.strip()
    match parsed:
        case {"error": {"metadata": {"raw": str(words)}}}:  # OpenRouter, quoting its upstream.
            return words
        case {"error": {"message": str(words)}} | [{"error": {"message": str(words)}}]:
            return words
        case {"error": str(words)} | {"message": str(words)}:
            return words
    return body
