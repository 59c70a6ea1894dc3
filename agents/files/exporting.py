"""From an agent to its file."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.text import slugify
from pydantic.alias_generators import to_snake

from agents.config.definition import PINS, RESOURCE_LISTS, Snapshot
from agents.config.parts import Defaults, McpServer, RosterEntry
from agents.config.stored import config_of
from agents.files import crlf, yaml_text
from agents.files.directory import Directory
from agents.files.variables import reference_to
from agents.mcp.headers import live_snapshot
from agents.models import Agent
from agents.resources.pins import pins_in
from console.validation.text import fold
from console.validation.url_secrets import names_in

HEADING = "# A Greenroom agent. To make another, change its name and remove id and version.\n"
MAX_STEM = 60


@dataclass(frozen=True)
class Export:
    name: str
    text: str


def export(agent: Agent) -> Export:
    # These come last, so that what an editor does to a file's end never reaches the prompt.
    source = {"id": agent.id, "version": agent.version}
    fields = as_fields(agent, live_snapshot(agent)) | source
    stem = slugify(fold(agent.name).replace("/", " "), allow_unicode=True)[:MAX_STEM]
    return Export(f"{stem or 'agent'}.yaml", HEADING + yaml_text.dump(fields))


def as_fields(
    agent: Agent, snapshot: Snapshot, *, every_pin: bool = False, planned: Sequence[Agent] = ()
) -> dict[str, Any]:
    """Without defaults. The newest version or revision is one, unless `every_pin` is set."""
    config = config_of(snapshot)
    directory = Directory(agent, planned)
    fields = config.model_dump(exclude_defaults=True, exclude={"system", *map(to_snake, PINS)})
    marks = {
        pin.resource.id: f"@{pin.revision}"
        for pin in pins_in(agent.project, snapshot)
        if every_pin or pin.revision != pin.resource.revision
    }
    for field, kind in RESOURCE_LISTS.items():
        if field in fields:
            fields[field] = [
                directory.name_of(kind, id) + marks.get(id, "") for id in fields[field]
            ]
    if held := [id for id in config.snippet_revisions if id in marks]:
        fields["snippets"] = [directory.name_of("snippet", id) + marks[id] for id in held]
    if config.mcp_servers:
        fields["mcpServers"] = [_server(config.name, server) for server in config.mcp_servers]
    if config.defaults:
        fields["defaults"] = _defaults(directory, config.defaults)
    if config.multiagent:
        roster = config.multiagent.roster
        members = agent.project.agents.filter(pk__in=[entry.agent_id for entry in roster])
        current = {} if every_pin else dict(members.values_list("id", "current__number"))
        del fields["multiagent"]["type"]
        fields["multiagent"]["roster"] = [_member(directory, each, current) for each in roster]
    if config.system:
        text, lines_with_crlf = crlf.split(config.system)
        if lines_with_crlf:
            fields["systemCrlf"] = lines_with_crlf
        fields["system"] = yaml_text.Block(text)
    return fields


def _server(agent_name: str, server: McpServer) -> dict[str, Any]:
    fields = server.model_dump(exclude={"header_keys"})
    owner = fold(agent_name)
    if not owner.isascii():  # Or two agents would share a variable, and get each other's token.
        owner += f" {hashlib.sha256(owner.encode()).hexdigest()[:6]}"
    if names := names_in(server.url):
        fields["urlSecrets"] = {
            name: reference_to(owner, server.name, "url", name) for name in names
        }
    if server.header_keys:
        fields["headers"] = {
            name: reference_to(owner, server.name, name) for name in server.header_keys
        }
    return fields


def _defaults(directory: Directory, defaults: Defaults) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if defaults.sent("environment_id"):
        id = defaults.environment_id
        fields["environment"] = id and directory.name_of("environment", id)
    if defaults.sent("vault_ids"):
        fields["vaults"] = [directory.name_of("vault", id) for id in defaults.vault_ids]
    if defaults.sent("resources"):
        fields["memoryStores"] = [
            {"name": directory.name_of("memory_store", mount.memory_store_id)}
            | mount.model_dump(include={"mode", "shared"})
            for mount in defaults.resources
        ]
    return fields


def _member(directory: Directory, entry: RosterEntry, current: dict[str, int]) -> dict[str, Any]:
    fields = entry.model_dump(exclude_defaults=True, exclude={"agent_id"})
    if entry.version == current.get(entry.agent_id):
        del fields["version"]
    return {"agent": directory.name_of("agent", entry.agent_id), **fields}
