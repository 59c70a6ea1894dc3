"""A message signed with a channel's secret becomes one turn in its conversation's session."""

import time

from django.db import transaction
from django.http import HttpRequest
from ninja.security import APIKeyHeader

from agents.resources.actions import require_live
from console.api.bodies import check_request
from console.errors import Conflict, NotFound, Unauthenticated
from console.sealing.signing import verify
from executions.actions.feedback import rate
from executions.callbacks.actions import ANNOUNCE, promise_callback
from executions.callbacks.models import Callback
from executions.models import Feedback
from executions.models.tree import lock_tree
from executions.sessions.actions import follow_label, lock_session, send_message
from executions.triggers.actions import acting_as, open_session
from executions.triggers.channels.models import Channel, Conversation, Receipt
from executions.triggers.channels.shapes import ChannelFeedbackRequest, ChannelMessageRequest


@transaction.atomic
def receive(
    channel: Channel, message: ChannelMessageRequest, *, call_back: bool = True
) -> tuple[Receipt, bool]:
    """Its receipt, and whether that is new."""
    require_live(channel)
    # By name, since the rows may not exist yet. Other conversations don't wait.
    lock_tree(f"{channel.id} message {message.message_id}")
    if earlier := _earlier_receipt(channel, message):
        return earlier, False
    key, user = message.conversation_key, message.user or message.conversation_key
    lock_tree(f"{channel.id} conversation {key}")
    conversation = channel.conversations.filter(key=key).first() or Conversation(
        channel=channel, key=key
    )
    if not _can_go_on(channel, conversation):
        conversation.session = open_session(
            channel, about=key, variables=message.variables, user=user
        )
    elif channel.label:
        follow_label(conversation.session, channel.label, user)
    url = channel.callback_url if call_back else None
    turn = send_message(
        actor=acting_as(channel),
        session_id=conversation.session_id,
        write=message,
        user=user,
        label=channel.label or "",
        source_ref=message.message_id,
        correlation_id=key,
        is_awaited=False,
        listeners=[ANNOUNCE] if url else [],
    )
    if url:
        promise_callback(turn, url, Callback.Kind.CHANNEL)
    conversation.latest = turn
    conversation.message_count += 1
    conversation.save()
    receipt = channel.receipts.create(
        message_id=message.message_id,
        conversation=conversation,
        number=conversation.message_count,
        execution=turn,
    )
    return receipt, True


def receive_feedback(channel: Channel, write: ChannelFeedbackRequest) -> Feedback:
    if not (receipt := channel.receipts.filter(message_id=write.message_id).first()):
        raise NotFound("channel.message_not_found", "This channel accepted no such messageId.")
    return rate(actor=acting_as(channel), execution_id=receipt.execution_id, write=write)


def _earlier_receipt(channel: Channel, message: ChannelMessageRequest) -> Receipt | None:
    receipt = channel.receipts.filter(message_id=message.message_id).first()
    if receipt and receipt.conversation.key != message.conversation_key:
        raise Conflict(
            "channel.message_id_reused",
            "Another conversation has used this messageId. Make it unique in the channel, for"
            " example by putting the conversationKey before it.",
        )
    return receipt


def _can_go_on(channel: Channel, conversation: Conversation) -> bool:
    if conversation.pk is None:
        return False
    session = lock_session(acting_as(channel), conversation.session_id)
    return session.archived_at is None and session.agent_id == channel.agent_id


HEADERS = ["webhook-id", "webhook-timestamp", "webhook-signature"]
TOLERANCE_SECONDS = 300


class SignedRequest(HttpRequest):
    auth: Channel


class ChannelSignature(APIKeyHeader):
    # The one way into the API without a key.
    param_name = "webhook-signature"
    openapi_description = "As Standard Webhooks specifies, with the channel's secret."

    def authenticate(self, request: HttpRequest, key: str | None) -> Channel:
        check_request(request)
        assert request.resolver_match
        address = request.resolver_match.kwargs
        channels = Channel.objects.select_related("project").filter(project=address["projectId"])
        if not (channel := channels.filter(id=address["id"]).first()):
            raise NotFound("channel.not_found")
        require_live(channel)
        if any(verify(each, request.headers, request.body) for each in channel.signing_secrets()):
            return channel
        raise _refusal(request)


def _refusal(request: HttpRequest) -> Unauthenticated:
    if missing := [name for name in HEADERS if not request.headers.get(name)]:
        advice = f"Sign the request as Standard Webhooks specifies. It lacks {', '.join(missing)}."
        return Unauthenticated("channel.invalid_signature", advice)
    stamp = request.headers["webhook-timestamp"]
    if not stamp.isdecimal() or abs(float(stamp) - time.time()) > TOLERANCE_SECONDS:
        return Unauthenticated(
            "channel.invalid_timestamp",
            "Set webhook-timestamp to the time of sending, in seconds since 1970. It must be"
            " within five minutes of this server's clock, so sign a retry anew.",
        )
    return Unauthenticated(
        "channel.invalid_signature",
        "The signature doesn't match. Sign the exact bytes that you send, with this channel's"
        " current secret.",
    )
