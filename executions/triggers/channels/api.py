from typing import Any

from ninja import Query, Status

from agents.resources.api import EDIT, READ, add_common_routes
from agents.resources.queries import get_resource
from console.api.routing import ApiRequest, ProjectRouter
from console.db.paging import Listing, Page
from executions.api.feedback import FeedbackResponse
from executions.triggers.channels import actions
from executions.triggers.channels.models import Channel, Conversation
from executions.triggers.channels.queries import ConversationQuery, list_conversations
from executions.triggers.channels.receiving import (
    ChannelSignature,
    SignedRequest,
    receive,
    receive_feedback,
)
from executions.triggers.channels.shapes import (
    ChannelConversationResponse,
    ChannelCreateRequest,
    ChannelCreateResponse,
    ChannelFeedbackRequest,
    ChannelMessageRequest,
    ChannelMessageResponse,
    ChannelResponse,
    ChannelRotationRequest,
    ChannelSecretResponse,
    ChannelUpdateRequest,
)

router = ProjectRouter(tags=["Channels"])
SIGNED_HEADERS: dict[str, Any] = {
    "parameters": [
        {"in": "header", "name": name, "required": True, "schema": {"type": "string"}}
        for name in ("webhook-id", "webhook-timestamp")
    ]
}


@router.post("/channels", auth=EDIT, response={201: ChannelCreateResponse})
def create_channel(request: ApiRequest, body: ChannelCreateRequest) -> ChannelCreateResponse:
    channel, secret = actions.create(actor=request.auth, write=body)
    return ChannelCreateResponse.model_validate(vars(channel) | {"secret": secret})


@router.patch("/channels/{id}", auth=EDIT, response=ChannelResponse)
def update_channel(request: ApiRequest, id: str, body: ChannelUpdateRequest) -> Channel:
    """Omitted fields are kept."""
    return actions.update(actor=request.auth, id=id, write=body)


@router.post("/channels/{id}/secret/rotate", auth=EDIT, response=ChannelSecretResponse)
def rotate_channel_secret(
    request: ApiRequest, id: str, body: ChannelRotationRequest | None = None
) -> ChannelSecretResponse:
    overlap = body.overlap if body else True
    secret = actions.rotate_secret(actor=request.auth, id=id, overlap=overlap)
    return ChannelSecretResponse(secret=secret)


@router.post(
    "/channels/{id}/messages",
    auth=ChannelSignature(),
    response={202: ChannelMessageResponse, 200: ChannelMessageResponse},
    openapi_extra=SIGNED_HEADERS,
)
def send_channel_message(
    request: SignedRequest, id: str, body: ChannelMessageRequest
) -> Status[ChannelMessageResponse]:
    """Takes a signature and no API key. A repeated `messageId` gets 200 and the first one's ids."""
    receipt, is_new = receive(request.auth, body)
    turn = receipt.execution
    assert turn.session_id
    answer = ChannelMessageResponse(
        session_id=turn.session_id, execution_id=turn.id, duplicate=not is_new
    )
    return Status(202 if is_new else 200, answer)


@router.post(
    "/channels/{id}/feedback",
    auth=ChannelSignature(),
    response=FeedbackResponse,
    openapi_extra=SIGNED_HEADERS,
)
def send_channel_feedback(
    request: SignedRequest, id: str, body: ChannelFeedbackRequest
) -> FeedbackResponse:
    """Signed like a message. It replaces the channel's earlier feedback on that reply."""
    return FeedbackResponse.of(receive_feedback(request.auth, body))


@router.get(
    "/channels/{id}/conversations", auth=READ, response=Listing[ChannelConversationResponse]
)
def list_channel_conversations(
    request: ApiRequest, id: str, query: Query[ConversationQuery]
) -> Page[Conversation]:
    return list_conversations(get_resource(Channel, request.auth.project, id), query, "-pk")


add_common_routes(router, "/channels", Channel, ChannelResponse, used_by_agents=False)
