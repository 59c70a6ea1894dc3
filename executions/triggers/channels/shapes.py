from datetime import datetime

from pydantic import Field

from console.validation.shapes import Id, Name, Output, Shape, UserId
from console.validation.urls import Url
from executions.actions.feedback import FeedbackRequest
from executions.sessions.shapes import SessionMessageRequest
from executions.triggers.shapes import TriggerRequest, TriggerResponse


class ChannelUpdateRequest(TriggerRequest):
    callback_url: Url | None = Field(
        default=None, description="Where replies are sent. null: they stay in the session."
    )


class ChannelCreateRequest(ChannelUpdateRequest):
    name: Name
    agent_id: Id


class ChannelResponse(TriggerResponse):
    callback_url: str | None


class ChannelRotationRequest(Shape):
    overlap: bool = Field(default=True, description="Keep the old secret valid for 24 hours.")


class ChannelSecretResponse(Output):
    secret: str = Field(description="Shown only here. It signs messages and replies alike.")


class ChannelCreateResponse(ChannelSecretResponse, ChannelResponse):
    pass


class ChannelMessageRequest(SessionMessageRequest):
    conversation_key: Name
    message_id: Name = Field(description="Unique in the channel. A repeat starts nothing.")
    user: UserId | None = Field(default=None, description="The `conversationKey` if left out.")


class ChannelFeedbackRequest(FeedbackRequest):
    message_id: Name = Field(description="The message whose reply is rated.")


class ChannelMessageResponse(Output):
    session_id: str
    execution_id: str
    duplicate: bool


class ChannelConversationResponse(Output):
    conversation_key: str
    session_id: str
    agent_version: int
    message_count: int
    created_at: datetime
    last_message_at: datetime
