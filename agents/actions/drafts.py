"""Turns the editor's draft into the smallest write that makes the agent match it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from agents.actions.headers import rotate_headers
from agents.actions.publish import create, duplicate, lock_for_edit, plan, update
from agents.config.definition import Snapshot
from agents.config.shapes import (
    AgentCreateRequest,
    AgentDuplicateRequest,
    AgentUpdateRequest,
    McpHeadersRequest,
)
from agents.diff.fields import changed_fields
from agents.mcp.headers import header_place, live_snapshot
from agents.models import Agent
from console.access.actor import Actor
from console.validation.shapes import parse
from console.validation.url_secrets import used_by
from console.validation.urls import origin_of


@dataclass(frozen=True)
class HeaderEdit:
    """What the draft does to one server's sealed headers."""

    server: str
    url: str
    values: dict[str, str] = field(repr=False)
    removed: list[str]
    url_secrets: dict[str, str] = field(repr=False, default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.values or self.removed or self.url_secrets)

    def applies_to(self, config: Snapshot) -> bool:
        """Whether the config has this server at this origin; a value goes nowhere else."""
        return any(
            server["name"] == self.server and origin_of(server["url"]) == origin_of(self.url)
            for server in config["mcpServers"]
        )


def without_headers(config: Snapshot) -> Snapshot:
    servers = [
        {key: value for key, value in server.items() if key != "headerKeys"}
        for server in config["mcpServers"]
    ]
    return config | {"mcpServers": servers}


def preview(agent: Agent, config: Snapshot, edits: Sequence[HeaderEdit]) -> Snapshot:
    """What would be published, or the refusal."""
    current = live_snapshot(agent) if agent.current_id else {}
    write = _update(agent, config, edits, "") if current else _creation(agent, config, edits, "")
    return plan(agent, current, write).model_dump()


@transaction.atomic
def save(
    *, actor: Actor, agent: Agent, config: Snapshot, edits: Sequence[HeaderEdit], note: str
) -> Agent:
    """Publish over the version that `agent` holds. An archived agent comes back as a copy."""
    if agent.current_id is None:
        return create(actor=actor, write=_creation(agent, config, edits, note))
    if agent.archived_at:
        same_name = parse(AgentDuplicateRequest, {"name": agent.name})
        agent = duplicate(actor=actor, agent_id=agent.id, write=same_name)
    lock_for_edit(actor, agent.id, agent.version)
    for edit in edits:
        if edit.values and _is_rotation(agent, edit):
            rotation = parse(McpHeadersRequest, {"headers": edit.values, "note": note})
            rotate_headers(actor=actor, agent_id=agent.id, server_name=edit.server, write=rotation)
    return update(actor=actor, agent_id=agent.id, write=_update(agent, config, edits, note))


def _is_rotation(agent: Agent, edit: HeaderEdit) -> bool:
    """A live server's new values are merged into its sealed ones, so the others stay untouched."""
    return agent.current_id is not None and edit.applies_to(agent.current.snapshot)


def _creation(
    agent: Agent, config: Snapshot, edits: Sequence[HeaderEdit], note: str
) -> AgentCreateRequest:
    servers = _servers(agent, config, edits)
    return parse(AgentCreateRequest, config | {"mcpServers": servers, "note": note})


def _update(
    agent: Agent, config: Snapshot, edits: Sequence[HeaderEdit], note: str
) -> AgentUpdateRequest:
    current = without_headers(agent.current.snapshot)
    patch = {name: config[name] for name in changed_fields(current, config)}
    if "metadata" in patch:
        patch["metadata"] = dict.fromkeys(current["metadata"], "") | config["metadata"]
    if edits:
        patch["mcpServers"] = _servers(agent, config, edits)
    return parse(AgentUpdateRequest, patch | {"version": agent.version, "note": note})


def _servers(agent: Agent, config: Snapshot, edits: Sequence[HeaderEdit]) -> list[dict[str, Any]]:
    servers = {server["name"]: dict(server) for server in config["mcpServers"]}
    for edit in edits:
        server = servers[edit.server]
        server["removeHeaderKeys"] = edit.removed
        server["urlSecrets"] = used_by(server["url"], edit.url_secrets)
        if edit.values and not _is_rotation(agent, edit):
            server["headers"] = headers_after(agent, edit)
    return list(servers.values())


def headers_after(agent: Agent, edit: HeaderEdit) -> dict[str, str]:
    """The values sealed for this server and origin, as the edit leaves them."""
    gone = {name.lower() for name in [*edit.values, *edit.removed]}
    sealed = header_place(agent.id, edit.server, edit.url).unseal()
    return {name: value for name, value in sealed.items() if name.lower() not in gone} | edit.values
