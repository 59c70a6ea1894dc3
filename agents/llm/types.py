"""What goes to a model and what comes back. Light enough for web processes to import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, NamedTuple

from agents.llm.messages import AssistantMessage, Message
from agents.llm.vendors import vendor_of

IDLE_SECONDS = 300.0  # A reasoning model may think for minutes before its first byte.


@dataclass(frozen=True)
class Endpoint:
    """One model at one provider. Prices are in dollars per million tokens."""

    provider: str
    kind: str  # A key of `PROTOCOLS`.
    base_url: str
    api_key: str = field(repr=False)
    model: str
    trusted: bool = field(default=False, kw_only=True)  # Its address may be a private one.
    input_price: Decimal | None = None
    output_price: Decimal | None = None
    cached_input_price: Decimal | None = None
    base_model: str | None = None  # What a deployment's name stands for.
    vision: bool = True

    @cached_property
    def vendor(self) -> str:
        return vendor_of(self.provider, self.base_url)

    @property
    def author(self) -> str:
        """As its replies are marked, so that it alone gets their reasoning back."""
        return f"{self.kind}:{self.provider}/{self.model}"

    @property
    def known_as(self) -> str:
        """The model's name in price lists and profiles. Gemini lists its own as `models/…`."""
        return self.base_model or self.model.removeprefix("models/")


Finish = Literal["stop", "length", "refused"]


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Request:
    endpoint: Endpoint
    instructions: str
    messages: Sequence[Message]
    tools: Sequence[ToolSpec]
    settings: Mapping[str, Any]  # Those of `modelSettings` that are set.
    enforced_schema: dict[str, Any] | None
    afresh: bool = False  # Without the reasoning of earlier replies.


@dataclass(frozen=True)
class Reply:
    message: AssistantMessage
    finish: Finish
    input_tokens: int | None
    output_tokens: int | None
    cost: Decimal | None
    cached_input_tokens: int | None = None  # Those of the input that came from a cache.


class Usage(NamedTuple):
    """The last fields of a `Reply`."""

    input_tokens: int | None
    output_tokens: int | None
    cost: Decimal | None
    cached_input_tokens: int | None = None


@dataclass(eq=False)
class ModelError(Exception):
    """A failed request.

    ``summary`` is in our own words and survives redaction. ``detail`` is in the provider's, may
    quote content, and so is no part of ``str(error)``.
    """

    code: str
    summary: str
    detail: str = field(default="", repr=False)
    retryable: bool = False  # It may pass by itself.
    retry_after: float | None = None  # In seconds, where the provider said.
    quota_spent: bool = False  # Unlike a rate limit, it lasts until somebody pays.
    usage: Usage | None = None  # Of a reply that came, and is paid for, but can't be used.

    def __str__(self) -> str:
        return self.summary
