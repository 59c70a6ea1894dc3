"""What one try sends, and what follows from its answer."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from console.access.actor import Actor
from console.masking import Masker
from console.outbound.signing import signed_headers
from console.shapes import Output
from executions.actions.redact import redact_now
from executions.api.responses import callback_payload
from executions.callbacks.actions import lock_callback, schedule
from executions.callbacks.models import Callback, Delivery, DeliveryStatus
from executions.callbacks.secrets import signing_secrets
from executions.channels.replies import reply_payload
from executions.models import Content, Retention
from executions.runs.responses import run_callback_payload

PAYLOADS: dict[Callback.Kind, Callable[[Any], Output]] = {
    Callback.Kind.EXECUTION: lambda callback: callback_payload(callback.execution),
    Callback.Kind.RUN: lambda callback: run_callback_payload(callback.run),
    Callback.Kind.CHANNEL: lambda callback: reply_payload(callback.execution),
}
MAX_BACKOFF_SECONDS = 3600
GIVE_UP_AFTER = timedelta(days=3)
GONE = 410
UNSIGNABLE = "Not sent: its channel is archived, so there is no secret to sign it with."


@dataclass(frozen=True)
class Post:
    url: str = field(repr=False)
    body: bytes = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    masker: Masker


def _is_due(callback: Callback, number: int) -> bool:
    """Not if a redelivery, or another worker, has made this try already."""
    return callback.status == DeliveryStatus.PENDING and callback.attempts == number - 1


def secrets_for(callback: Callback) -> list[str]:
    """A reply in a channel is signed with the channel's secret, and all else with the project's."""
    if callback.kind == Callback.Kind.CHANNEL:
        return callback.kept_with.channel_receipt.channel.signing_secrets()
    return signing_secrets(callback.kept_with.project)


@transaction.atomic
def prepare(callback_id: str, number: int) -> Post | None:
    callback = lock_callback(callback_id)
    if not _is_due(callback, number):
        return None
    if callback.kept_with.redacted_at:
        _end(callback, DeliveryStatus.FAILED)
        return None
    if not (secrets := secrets_for(callback)):
        callback.deliveries.create(number=number, problem=UNSIGNABLE)
        callback.attempts = number
        _end(callback, DeliveryStatus.FAILED)
        return None
    body = PAYLOADS[Callback.Kind(callback.kind)](callback).model_dump_json().encode()
    masker = Masker()
    masker.learn(secrets)
    headers = {"content-type": "application/json"} | signed_headers(secrets, callback.id, body)
    return Post(callback.url, body, headers, masker)


@transaction.atomic
def conclude(delivery: Delivery, response: str) -> None:
    callback = lock_callback(delivery.callback_id)
    if not _is_due(callback, delivery.number):
        return
    execution = callback.kept_with
    if response and not execution.redacted_at:
        delivery.response = execution.contents.create(kind=Content.Kind.RESPONSE, value=response)
    delivery.save()
    callback.attempts = delivery.number
    assert callback.round_started_at
    if not delivery.problem:
        _end(callback, DeliveryStatus.DELIVERED)
        if execution.retention == Retention.REDACT_AFTER_CALLBACK:
            redact_now(Actor.system(execution.project, "Retention policy"), execution)
    elif delivery.status_code == GONE or timezone.now() > callback.round_started_at + GIVE_UP_AFTER:
        _end(callback, DeliveryStatus.FAILED)
    else:
        schedule(callback, delay=backoff(callback.attempts - callback.attempts_before_round))


def backoff(failures: int) -> float:
    seconds: float = settings.CALLBACK_RETRY_SECONDS * 2 ** min(failures - 1, 20)
    return min(seconds, MAX_BACKOFF_SECONDS) * random.uniform(1, 1.2)


def _end(callback: Callback, status: DeliveryStatus) -> None:
    callback.status, callback.next_attempt_at = status, None
    callback.save()
