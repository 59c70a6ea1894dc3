"""A scripted embedding model: texts are near if they share words, or a few listed synonyms."""

import re
from random import Random
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

SYNONYMS = {
    "refund": "money reimbursed repay",
    "return": "back exchange",
    "clean": "wash mud dirty stain",
    "delivery": "postage shipping courier",
    "warranty": "guarantee broken garantia",
}
MEANINGS = {word: meaning for meaning, words in SYNONYMS.items() for word in words.split()}
SHORTEST_WORD = 4


async def embed(request: Request) -> Response:
    return JSONResponse(embeddings((await request.json())["input"]))


def embeddings(texts: list[str], size: int = 256) -> dict[str, Any]:
    data = [{"index": at, "embedding": _vector(text, size)} for at, text in enumerate(texts)]
    return {"data": data, "usage": {"prompt_tokens": len(" ".join(texts).split())}}


def _vector(text: str, size: int) -> list[float]:
    words = {
        word.removesuffix("s") for word in re.findall(rf"\w{{{SHORTEST_WORD},}}", text.lower())
    }
    directions = [Random(MEANINGS.get(word, word)) for word in sorted(words) or [text]]
    return [sum(direction.gauss() for direction in directions) for _ in range(size)]
