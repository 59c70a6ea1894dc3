from datetime import datetime
from typing import Any, Self

from pydantic import ConfigDict

from agents.config.definition import AgentConfig, Snapshot
from agents.headers import live_snapshot
from agents.models import Agent, AgentVersion, Origin
from console.shapes import Output


class AgentResponse(AgentConfig):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    id: str
    version: int
    created_at: datetime
    updated_at: datetime
    archived_at: datetime | None

    @classmethod
    def of(cls, agent: Agent, snapshot: Snapshot | None = None, **facts: Any) -> Self:
        return cls.model_validate(
            {
                **(snapshot or live_snapshot(agent)),
                "id": agent.id,
                "version": agent.version,
                "createdAt": agent.created_at,
                "updatedAt": agent.updated_at,
                "archivedAt": agent.archived_at,
                **facts,
            }
        )

    @classmethod
    def at(cls, agent: Agent, version: AgentVersion, **facts: Any) -> Self:
        facts |= {"version": version.number, "updatedAt": version.created_at}
        return cls.of(agent, version.snapshot, **facts)


class VersionAuthor(Output):
    id: str
    name: str


class VersionOrigin(Output):
    type: Origin
    agent_id: str | None
    version: int | None


class AgentVersionResponse(AgentResponse):
    """The config as it was published, at `createdAt`."""

    note: str
    author: VersionAuthor
    origin: VersionOrigin
    changed_fields: list[str]

    @classmethod
    def in_history(cls, version: AgentVersion) -> Self:
        return cls.at(
            version.agent,
            version,
            createdAt=version.created_at,
            note=version.note,
            author=VersionAuthor(id=version.author_id, name=version.author_name),
            origin=VersionOrigin(
                type=Origin(version.origin),
                agent_id=version.source_agent_id,
                version=version.source_number,
            ),
            changedFields=version.changed_fields,
        )


class AgentChange(Output):
    path: str
    before: Any
    after: Any


class AgentDiffResponse(Output):
    changes: list[AgentChange]


class McpHeadersResponse(Output):
    agent_id: str
    server_name: str
    version: int
    header_keys: list[str]

    @classmethod
    def of(cls, agent: Agent, server_name: str) -> Self:
        names = {each["name"]: each["headerKeys"] for each in live_snapshot(agent)["mcpServers"]}
        return cls(
            agent_id=agent.id,
            server_name=server_name,
            version=agent.version,
            header_keys=names.get(server_name, []),
        )
