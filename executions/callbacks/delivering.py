"""What one try sends, and what follows from its answer."""

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string

from console.access.actor import Actor
from executions.callbacks.actions import end, lock_callback, schedule, signing_secrets
from executions.callbacks.models import Callback, Delivery
from executions.callbacks.sending import Answer, Post, backoff, is_hopeless, signed_post
from executions.lifecycle.redaction import redact_now
from executions.models import Content, Retention
from executions.models.execution import DeliveryStatus

UNSIGNABLE = "Not sent: its channel is archived, so there is no secret to sign it with."
UNWANTED = "Not sent: its channel no longer has a callback URL."


def _is_due(callback: Callback, number: int) -> bool:
    """Not if a redelivery, or another worker, has made this try already."""
    return callback.is_under_way and callback.attempts == number - 1


def secrets_for(callback: Callback) -> list[str]:
    """A reply in a channel is signed with the channel's secret, and all else with the project's."""
    if callback.kind == Callback.Kind.CHANNEL:
        return callback.kept_with.channel_receipt.channel.signing_secrets()
    return signing_secrets(callback.kept_with.project)


def _is_unwanted(callback: Callback) -> bool:
    is_reply = callback.kind == Callback.Kind.CHANNEL
    return is_reply and not callback.kept_with.channel_receipt.channel.callback_url


@transaction.atomic
def prepare(callback_id: str, number: int) -> Post | None:
    callback = lock_callback(callback_id)
    if not _is_due(callback, number):
        return None
    if callback.kept_with.redacted_at:
        end(callback, DeliveryStatus.FAILED)
        return None
    if not (secrets := secrets_for(callback)) or _is_unwanted(callback):
        callback.deliveries.create(number=number, problem=UNWANTED if secrets else UNSIGNABLE)
        callback.attempts = number
        end(callback, DeliveryStatus.FAILED)
        return None
    payload = import_string(settings.CALLBACK_PAYLOADS[callback.kind])(callback)
    return signed_post(callback.url, secrets, callback.id, payload)


@transaction.atomic
def conclude(delivery: Delivery, answer: Answer) -> None:
    callback = lock_callback(delivery.callback_id)
    if not _is_due(callback, delivery.number):
        return
    execution = callback.kept_with
    if answer.response and not execution.redacted_at:
        kind = Content.Kind.RESPONSE
        delivery.response = execution.contents.create(kind=kind, value=answer.response)
    delivery.status_code, delivery.problem = answer.status_code, answer.problem
    delivery.duration_ms = answer.duration_ms
    delivery.save()
    callback.attempts = delivery.number
    assert callback.round_started_at
    if not delivery.problem:
        end(callback, DeliveryStatus.DELIVERED)
        if execution.retention == Retention.REDACT_AFTER_CALLBACK:
            redact_now(Actor.system(execution.project, "Retention policy"), execution)
    elif callback.status == DeliveryStatus.DELIVERED:  # A redelivery is tried once.
        end(callback, DeliveryStatus.DELIVERED)
    elif is_hopeless(answer, since=callback.round_started_at):
        end(callback, DeliveryStatus.FAILED)
    else:
        failures = callback.attempts - callback.attempts_before_round
        schedule(callback, delay=backoff(failures, answer.retry_after))
