"""What callers send, and the rule by which it changes a config."""

from typing import Annotated, Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from agents.config.definition import PINS, AgentConfig, Servers, Snapshot
from agents.config.parts import McpServer, ModelId
from console.validation.shapes import IGNORED, Name, Number, Shape, omitted, parse
from console.validation.url_secrets import UrlSecrets
from console.validation.urls import HeaderName, Headers

MAX_NOTE_LENGTH = 2048

Note = Annotated[
    str, Field(max_length=MAX_NOTE_LENGTH, description="Why. Kept in the agent's history.")
]
ReadOnly = Annotated[Any, Field(description=IGNORED)]


UrlSecretsInput = Annotated[
    UrlSecrets,
    Field(repr=False, description="Write-only. Values of the URL's `{{NAME}}`s; others are kept."),
]


class McpServerInput(McpServer):
    headers: Headers | None = omitted(
        repr=False, description="Write-only. The whole set; without it, sealed values are kept."
    )
    remove_header_keys: list[HeaderName] = Field(default=[], max_length=100)
    url_secrets: UrlSecretsInput = {}

    @model_validator(mode="after")
    def _not_set_and_removed(self) -> Self:
        removed = {name.lower() for name in self.remove_header_keys}
        if any(name.lower() in removed for name in self.headers or {}):
            raise ValueError("A header can't be in both headers and removeHeaderKeys.")
        return self


class AgentPatch(AgentConfig):
    metadata: dict[Name, Annotated[str, Field(max_length=2048)]] = Field(
        default={}, description='Merged by key; "" removes a key. At most 64 remain.'
    )

    id: ReadOnly = None
    version: ReadOnly = None
    created_at: ReadOnly = None
    updated_at: ReadOnly = None
    archived_at: ReadOnly = None


class AgentCreateRequest(AgentPatch):
    mcp_servers: Servers[McpServerInput] = []  # type: ignore[assignment]
    note: Note = ""


class AgentUpdateRequest(AgentCreateRequest):
    version: Number = Field(description="The current version, as a lock.")
    name: Name | None = omitted()  # type: ignore[assignment]
    model: ModelId | None = omitted()  # type: ignore[assignment]


class AgentDuplicateRequest(Shape):
    name: Name | None = omitted()
    model: ModelId | None = omitted()
    note: Note = ""


class AgentRestoreRequest(Shape):
    version: Number = Field(description="The current version, as a lock.")
    note: Note = ""


class NoteRequest(Shape):
    note: Note = ""


class SecretsRotation(Shape):
    url_secrets: UrlSecretsInput = {}
    headers: Headers = Field(default={}, repr=False, validate_default=True)

    @field_validator("headers")
    @classmethod
    def _has_a_value(cls, headers: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        if not headers and info.data.get("url_secrets") == {}:
            raise ValueError("Give at least one header or URL secret.")
        return headers


class McpHeadersRequest(SecretsRotation):
    note: Note = ""


def patched(current: Snapshot, write: AgentPatch) -> AgentConfig:
    """A field that is sent replaces the old one whole; metadata and pins merge. No secrets."""
    sent = write.model_dump(
        include=write.model_fields_set & AgentConfig.model_fields.keys(),
        exclude={"mcp_servers": {"__all__": {"headers", "remove_header_keys", "url_secrets"}}},
    )
    metadata = current.get("metadata", {}) | write.metadata
    sent["metadata"] = {key: value for key, value in metadata.items() if value}
    sent |= {field: current.get(field, {}) | write.pins(field) for field in PINS}
    return parse(AgentConfig, current | sent)
