"""One signed POST, and when to try it again. Callbacks and alerts are both sent this way."""

import random
import time
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone
from pydantic import BaseModel

from console.outbound import OutboundError
from console.outbound.fetch import fetch
from console.outbound.retry_after import seconds_to_wait
from console.sealing.masking import Masker
from console.sealing.signing import signed_headers
from console.validation.text import storable

TIMEOUT_SECONDS = 15
MAX_RESPONSE_BYTES = 4096
MAX_BACKOFF_SECONDS = 3600
GIVE_UP_AFTER = timedelta(days=3)
GONE = 410


@dataclass(frozen=True)
class Post:
    url: str = field(repr=False)
    body: bytes = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    masker: Masker


@dataclass
class Answer:
    problem: str  # In our own words. Empty if it was delivered.
    status_code: int | None = None
    response: str = ""
    retry_after: float = 0
    duration_ms: int = 0


def signed_post(url: str, secrets: list[str], id: str, payload: BaseModel) -> Post:
    body = payload.model_dump_json().encode()
    masker = Masker()
    masker.learn(secrets)
    headers = {"content-type": "application/json"} | signed_headers(secrets, id, body)
    return Post(url, body, headers, masker)


async def send(post: Post) -> Answer:
    started = time.monotonic()
    try:
        fetched = await fetch(
            "POST",
            post.url,
            headers=post.headers,
            content=post.body,
            timeout=TIMEOUT_SECONDS,
            max_bytes=MAX_RESPONSE_BYTES,
        )
    except OutboundError as error:
        answer = Answer(error.message)
    else:
        response = post.masker.mask(storable(fetched.text))
        retry_after = seconds_to_wait(fetched.headers.get("retry-after", ""))
        answer = Answer(_problem(fetched.status), fetched.status, response, retry_after or 0)
    answer.duration_ms = round((time.monotonic() - started) * 1000)
    return answer


def _problem(status: int) -> str:
    if 200 <= status < 300:
        return ""
    if 300 <= status < 400:
        return f"The receiver answered {status}, and redirects aren't followed."
    if status == GONE:
        return "The receiver answered 410, which means that it wants no more tries."
    return f"The receiver answered {status}."


def is_hopeless(answer: Answer, *, since: datetime) -> bool:
    return answer.status_code == GONE or timezone.now() > since + GIVE_UP_AFTER


def backoff(failures: int, retry_after: float = 0) -> float:
    seconds: float = settings.CALLBACK_RETRY_SECONDS * 2 ** min(failures - 1, 20)
    return min(max(seconds, retry_after), MAX_BACKOFF_SECONDS) * random.uniform(1, 1.2)
