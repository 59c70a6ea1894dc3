"""Makes one request to an embedding model. With no SDK, so that a web process stays small."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import httpx2
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from agents.llm.errors import failure, presentable
from agents.llm.prices import MILLION, cost_of
from agents.llm.protocols.openai import credentials
from agents.llm.transport import http_client
from agents.llm.types import Endpoint, ModelError

KINDS = ("openai", "openai-responses")  # Anthropic's API has no embeddings.
MAX_DIMENSIONS = 16_000  # What pgvector stores.
BYTES_A_TOKEN = 4  # For a server that reports no tokens, such as Gemini.

Vector = list[float]


class Embeddings(NamedTuple):
    vectors: list[Vector]  # One for each text, of length 1.
    cost: Decimal | None


class _Item(BaseModel):
    index: int | None = None
    embedding: list[FiniteFloat] = Field(min_length=1, max_length=MAX_DIMENSIONS)


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(default=None, ge=0, lt=10**9)
    total_tokens: int | None = Field(default=None, ge=0, lt=10**9)


class _Answer(BaseModel):
    data: list[_Item]
    usage: _Usage | None = None


def cost_of_reading(endpoint: Endpoint, tokens: int = MILLION) -> Decimal | None:
    """It writes nothing, so an input price is a whole price."""
    return cost_of(replace(endpoint, output_price=Decimal(0)), input=tokens)


async def embed(endpoint: Endpoint, texts: Sequence[str], *, seconds: float) -> Embeddings:
    """Raises `ModelError`."""
    url = f"{endpoint.base_url.rstrip('/')}/embeddings"
    client = http_client(endpoint, credentials(endpoint.api_key), streams=False)
    try:
        async with asyncio.timeout(seconds), client:
            response = await client.post(url, json={"model": endpoint.model, "input": texts})
    except TimeoutError:
        raise failure("timeout") from None
    except ModelError as error:
        raise presentable(error, endpoint.api_key) from None
    return await asyncio.to_thread(_read, response, endpoint, texts)


def _read(response: httpx2.Response, endpoint: Endpoint, texts: Sequence[str]) -> Embeddings:
    unusable = failure("bad_reply", summary="The answer wasn't one embedding for each text.")
    try:
        answer = _Answer.model_validate_json(response.content)
    except ValidationError:
        raise unusable from None
    given = [item.embedding for item in sorted(answer.data, key=lambda item: item.index or 0)]
    lengths = [math.hypot(*vector) for vector in given]
    is_whole = len(given) == len(texts) and len(set(map(len, given))) == 1
    if not (is_whole and all(0 < length < math.inf for length in lengths)):
        raise unusable
    usage = answer.usage or _Usage()
    estimate = math.ceil(len("".join(texts).encode()) / BYTES_A_TOKEN)
    return Embeddings(
        [[part / length for part in each] for each, length in zip(given, lengths, strict=True)],
        cost_of_reading(endpoint, usage.prompt_tokens or usage.total_tokens or estimate),
    )
