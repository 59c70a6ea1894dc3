from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from agents.config.definition import AgentConfig, Servers, Snapshot
from agents.config.parts import McpServer, ModelId
from agents.config.shapes import AgentPatch, NoteRequest, ReadOnly
from agents.drafts.models import AgentDraft, Comment
from agents.mcp.headers import with_live_headers
from console.validation.shapes import Name, Number, Output, Shape, not_blank, omitted

MAX_COMMENT_LENGTH = 10_000


class DraftMcpServer(McpServer):
    """It gets the headers that are sealed for its name and origin, whatever `headerKeys` says."""

    @model_validator(mode="before")
    @classmethod
    def _holds_no_secret(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.keys() & {"headers", "removeHeaderKeys", "urlSecrets"}:
            raise ValueError("A draft holds no headers or URL secrets. Seal them on the agent.")
        return data


class DraftPatch(AgentPatch):
    name: Name | None = omitted()  # type: ignore[assignment]
    model: ModelId | None = omitted()  # type: ignore[assignment]
    mcp_servers: Servers[DraftMcpServer] = []  # type: ignore[assignment]


class DraftCreateRequest(DraftPatch):
    version: Number | None = Field(default=None, description="Its base; absent, the current one.")


class DraftUpdateRequest(DraftPatch):
    revision: Number = Field(description="The draft's current revision, as a lock.")

    agent_id: ReadOnly = None
    base_version: ReadOnly = None
    author: ReadOnly = None


class DraftPublishRequest(NoteRequest):
    revision: Number | None = Field(default=None, description="Publish only this revision.")


class Author(Output):
    id: str
    name: str


class DraftResponse(AgentConfig):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    id: str
    agent_id: str
    revision: int
    base_version: int
    author: Author
    created_at: datetime
    updated_at: datetime


def describe(draft: AgentDraft) -> Snapshot:
    """A `DraftResponse`, unvalidated like an agent's."""
    return with_live_headers(draft.agent, draft.snapshot) | {
        "id": draft.id,
        "agentId": draft.agent_id,
        "revision": draft.revision,
        "baseVersion": draft.base_version,
        "author": {"id": draft.author_id, "name": draft.author_name},
        "createdAt": draft.created_at,
        "updatedAt": draft.updated_at,
    }


class CommentRequest(Shape):
    text: Annotated[
        str, Field(min_length=1, max_length=MAX_COMMENT_LENGTH), AfterValidator(not_blank)
    ]


class CommentResponse(Output):
    id: str
    text: str
    author: Author
    created_at: datetime

    @classmethod
    def of(cls, comment: Comment) -> "CommentResponse":
        author = Author(id=comment.author_id, name=comment.author_name)
        return cls(id=comment.id, text=comment.text, author=author, created_at=comment.created_at)
