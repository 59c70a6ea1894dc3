"""Telling webhooks of troubles, with a callback's signature, retries and patience."""

from asgiref.sync import async_to_sync
from django.conf import settings
from django.db import transaction
from pydantic import AnyHttpUrl

from agents.resources.actions import require_live
from console.db.ids import new_id
from console.queue.jobs import enqueue, lane_of
from executions.alerts.chat import as_plain_text
from executions.alerts.models import Alert, AlertState, AlertType, Message, Trouble
from executions.alerts.shapes import AlertAttachment, AlertPayload, AlertTestResponse
from executions.callbacks.actions import signing_secrets
from executions.callbacks.sending import Answer, Post, backoff, is_hopeless, send, signed_post
from executions.models.execution import DeliveryStatus

DELIVER = "alerts.deliver"
COLORS = {AlertState.STARTED: "#d1242f", AlertState.ENDED: "#1a7f37", AlertState.TEST: "#59636e"}


def tell_start(trouble: Trouble) -> None:
    for alert in Alert.live(trouble.project).filter(events__contains=[trouble.type]):
        _schedule(trouble.messages.create(alert=alert, state=AlertState.STARTED, text=trouble.text))


def tell_end(trouble: Trouble) -> None:
    """To those that hear of its start, and only after that."""
    starts = trouble.messages.select_for_update(no_key=True, of=["self"])
    for start in starts.filter(alert__archived_at=None).exclude(status=DeliveryStatus.FAILED):
        end = trouble.messages.create(
            alert=start.alert, state=AlertState.ENDED, text=trouble.ending
        )
        if start.status == DeliveryStatus.DELIVERED:
            _schedule(end)


def _schedule(message: Message, delay: float = 0) -> None:
    lane, number = lane_of(message.alert.project_id, message.alert_id), message.attempts + 1
    enqueue(
        DELIVER, queue="callbacks", delay=delay, lane=lane, message_id=message.id, number=number
    )


def _lock_if_due(message_id: str, number: int) -> Message | None:
    due = Message.objects.filter(id=message_id, status=DeliveryStatus.PENDING, attempts=number - 1)
    return due.select_for_update(no_key=True).first()


@transaction.atomic
def prepare(message_id: str, number: int) -> Post | None:
    if not (message := _lock_if_due(message_id, number)):
        return None
    trouble = message.trouble
    payload = _payload(
        message.alert, trouble.type, message.state, message.text, trouble.path, trouble.id
    )
    if not (post := _post(message.alert, message.id, payload)):
        message.problem = "Not sent: the alert is archived."
        _end(message, DeliveryStatus.FAILED)
    return post


@transaction.atomic
def conclude(message_id: str, number: int, post: Post, answer: Answer) -> None:
    if not (message := _lock_if_due(message_id, number)):
        return
    message.attempts, message.problem = number, _problem(post, answer)
    if not answer.problem:
        _end(message, DeliveryStatus.DELIVERED)
    elif is_hopeless(answer, since=message.created_at):
        _end(message, DeliveryStatus.FAILED)
    else:
        message.save()
        _schedule(message, backoff(number, answer.retry_after))


def _end(message: Message, status: DeliveryStatus) -> None:
    message.status = status
    message.save()
    for following in message.trouble.messages.filter(
        alert=message.alert, status=DeliveryStatus.PENDING
    ):
        _schedule(following)


def send_test(alert: Alert) -> AlertTestResponse:
    """One try, at once."""
    require_live(alert)
    text = f"This is a test of the alert “{alert}”. Nothing is wrong."
    payload = _payload(alert, alert.events[0], AlertState.TEST, text, alert.get_absolute_url())
    post = _post(alert, new_id("msg"), payload)
    answer = async_to_sync(send)(post) if post else Answer("The alert is archived.")
    return AlertTestResponse(
        delivered=not answer.problem,
        status_code=answer.status_code,
        problem=(_problem(post, answer) if post else answer.problem) or None,
    )


def _payload(
    alert: Alert, type: str, state: str, text: str, path: str, trouble_id: str | None = None
) -> AlertPayload:
    url, opening = settings.LINK_ORIGIN + path, "Resolved in" if state == "ended" else "In"
    # Mattermost refuses a `type` that it doesn't know, unless the message has an attachment.
    link = AlertAttachment(
        color=COLORS[AlertState(state)], title="Open in Greenroom", title_link=url
    )
    return AlertPayload(
        type=AlertType(type),
        state=AlertState(state),
        text=as_plain_text(f"{opening} {alert.project.name}: {text}"),
        url=url,
        project_id=alert.project_id,
        trouble_id=trouble_id,
        attachments=[link],
    )


def _post(alert: Alert, id: str, payload: AlertPayload) -> Post | None:
    url = alert.place.unseal().get("url")
    return signed_post(url, signing_secrets(alert.project), id, payload) if url else None


def _problem(post: Post, answer: Answer) -> str:
    """Without the host, in which some services keep a webhook's secret."""
    return answer.problem.replace((AnyHttpUrl(post.url).host or "").strip("[]"), "[host]")
