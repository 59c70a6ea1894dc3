"""An agent's file: its config, with names for ids and variables for the values of headers."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from agents.config.definition import AgentConfig
from agents.config.parts import Budget, ModelId, OfferedTools, ServerName, distinct, matching
from agents.files import crlf
from agents.files.variables import PREFIX, REFERENCE
from console.validation.shapes import Id, Name, Number, Shape, omitted
from console.validation.url_secrets import SecretNames, UrlWithSecrets
from console.validation.urls import MAX_HEADERS, check_header_names

Names = Annotated[list[Name], Field(max_length=100), distinct("name")]


def _variable_in(value: Any) -> str:
    if isinstance(value, str) and (found := re.fullmatch(REFERENCE, value)):
        return found["variable"]
    raise ValueError(
        f"A file holds no secret's value. Write ${{{PREFIX}SOME_NAME}} here, "
        "and put the whole value in that environment variable."
    )


class FileServer(Shape):
    name: ServerName
    url: UrlWithSecrets
    url_secrets: Annotated[
        dict[str, Annotated[str, BeforeValidator(_variable_in)]],
        Field(max_length=MAX_HEADERS),
        SecretNames,
    ] = {}
    tools: OfferedTools | None = omitted()
    disabled_tools: OfferedTools | None = omitted()
    elicitation: Literal["defaults"] | None = omitted()
    headers: Annotated[
        dict[str, Annotated[str, BeforeValidator(_variable_in)]],
        Field(max_length=MAX_HEADERS),
        BeforeValidator(check_header_names),
    ] = {}


class FileMount(Shape):
    name: Name
    mode: Literal["read-only", "read-write"]
    shared: bool = False


class FileDefaults(Shape):
    environment: Name | None = None
    vaults: Names = []
    memory_stores: list[FileMount] = Field(default=[], max_length=20)


class FileRosterEntry(Shape):
    agent: Name
    version: Number | None = omitted()
    role: Name
    mode: Literal["foreground", "background"] = "foreground"
    readonly: bool = False
    model: ModelId | None = None


class FileMultiagent(Shape):
    type: Literal["coordinator"] = "coordinator"
    roster: list[FileRosterEntry] = Field(min_length=1, max_length=20)
    budget: Budget = Budget()


class AgentFile(AgentConfig):
    skills: Names = []
    snippets: Names = []  # Only to pin some. The prompt says which are included.
    serverless_tools: Names = []
    knowledge_bases: Names = []
    mcp_servers: list[FileServer] = Field(default=[], max_length=20)  # type: ignore[assignment]
    defaults: FileDefaults | None = None  # type: ignore[assignment]
    multiagent: FileMultiagent | None = None  # type: ignore[assignment]

    system_crlf: Annotated[
        str, matching(crlf.PATTERN, "Write “all” or such as “lines 1-3, 7”, or leave it out.")
    ] = ""
    id: Id | None = omitted()
    version: Number | None = omitted()

    @property
    def roster(self) -> list[FileRosterEntry]:  # type: ignore[override]
        return self.multiagent.roster if self.multiagent else []
