"""Updates that touch nothing but an agent's MCP servers."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db import transaction

from agents.actions.headers import rotate_headers
from agents.actions.publish import update
from agents.config.shapes import AgentUpdateRequest, McpHeadersRequest
from agents.mcp import mcp_json
from agents.mcp.headers import header_place, live_snapshot
from agents.mcp.mcp_json import LeftOut, Server
from agents.mcp.tool_changes import accept_changes
from agents.mcp.url_secrets import require_filled, sealed_in
from agents.models import Agent
from agents.queries import lock_agent, require_active
from console.access.actor import Actor
from console.audit.log import record
from console.errors import Invalid, Unprocessable
from console.validation.shapes import parse
from console.validation.url_secrets import take_keys

IMPORT_NOTE = "Imported from an mcp.json"
MAX_TOOLS_NAMED = 50


@dataclass
class ImportReport:
    left_out: list[LeftOut]
    added: list[Server] = field(default_factory=list)
    rotated: list[Server] = field(default_factory=list)


@transaction.atomic
def remove_header(
    *, actor: Actor, agent_id: str, server_name: str, header: str, expected: int
) -> Agent:
    servers = live_snapshot(lock_agent(actor.project, agent_id))["mcpServers"]
    removal = {"removeHeaderKeys": [header]}
    servers = [each | removal if each["name"] == server_name else each for each in servers]
    write = _write(expected, servers, note=f"Removed the header {header} from {server_name}")
    return update(actor=actor, agent_id=agent_id, write=write)


@transaction.atomic
def review_tool_changes(*, actor: Actor, agent_id: str, until: datetime | None) -> Agent:
    """What a server changed after `until` hasn't been read, and stays."""
    agent = lock_agent(actor.project, agent_id)
    if tools := accept_changes(agent, until):
        record(actor, "agent.tools_reviewed", agent, tools=tools[:MAX_TOOLS_NAMED])
    return agent


@transaction.atomic
def import_servers(*, actor: Actor, agent_id: str, found: mcp_json.Import) -> ImportReport:
    """Add a file's remote servers as one version. One that is there already gets its secrets."""
    agent = lock_agent(actor.project, agent_id)
    require_active(agent)
    report = ImportReport(list(found.left_out))
    servers = list(live_snapshot(agent)["mcpServers"])
    known = {server["name"]: server for server in servers}
    for server in found.servers:
        try:
            if present := known.get(server.name):
                if any(present.get(key) != names for key, names in server.filters.items()):
                    reason = "The agent has this server already. Tick its tools in the editor."
                    report.left_out.append(LeftOut(server.name_in_file, reason, "tool filter"))
                _refresh(actor, agent, server, url=present["url"])
                report.rotated.append(server)
            else:
                _write(agent.version, [*servers, _entry(server)], note=IMPORT_NOTE)
                require_filled(server.url, server.url_secrets)
                servers.append(_entry(server))
                report.added.append(server)
        except Unprocessable as refusal:
            report.left_out.append(LeftOut(server.name_in_file, refusal.problems[0]["message"]))
    if report.added:
        write = _write(agent.version, servers, note=IMPORT_NOTE)
        update(actor=actor, agent_id=agent.id, write=write)
    return report


def _refresh(actor: Actor, agent: Agent, server: Server, *, url: str) -> None:
    sealed = sealed_in(url, header_place(agent.id, server.name, url))
    if url not in (server.url, take_keys(server.url, sealed)[0]):
        raise Invalid({"url": "The agent has a server of this name at another URL."})
    if not (server.headers or server.url_secrets):
        raise Invalid({"name": "The agent has this server already."})
    values = {"headers": server.headers, "urlSecrets": server.url_secrets}
    write = parse(McpHeadersRequest, values | {"note": IMPORT_NOTE})
    rotate_headers(actor=actor, agent_id=agent.id, server_name=server.name, write=write)


def _entry(server: Server) -> dict[str, Any]:
    # An empty set of headers would wipe the dormant values that pinned versions still use.
    headers = {"headers": server.headers} if server.headers else {}
    where = {"name": server.name, "url": server.url, "urlSecrets": server.url_secrets}
    return {**where, **headers, **server.filters}


def _write(version: int, servers: list[dict[str, Any]], *, note: str) -> AgentUpdateRequest:
    return parse(AgentUpdateRequest, {"version": version, "mcpServers": servers, "note": note})
