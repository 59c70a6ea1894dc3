from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from agents.config.parts import Defaults
from agents.labels.names import LabelName
from console.shapes import Id, Metadata, Number, Shape, not_blank

MessageText = Annotated[str, Field(min_length=1, max_length=1_000_000), AfterValidator(not_blank)]


class SessionCreateRequest(Defaults):
    """An absent environment, vault list or store list is the agent's, else the account's."""

    agent_id: Id
    version: Number | None = None
    label: LabelName | None = None
    title: str = Field(default="", max_length=256)
    metadata: Metadata = {}
    message: MessageText | None = None


class SessionMessageRequest(Shape):
    text: MessageText


class SessionConfirmationRequest(Shape):
    tool_call_id: Id
    result: Literal["allow", "deny"]
    reason: str = Field(default="", max_length=4096)
