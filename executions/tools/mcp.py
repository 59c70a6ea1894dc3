"""Tools of remote MCP servers: an agent's own, or the project's that a tool policy lists."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from agents.config.parts import McpServer
from agents.config.tools import mcp_tool_name
from agents.mcp.headers import header_place, headers_sent
from agents.mcp.models import SignIn
from agents.mcp.sign_ins import bearer_of, mark_as_working, sign_in_for
from agents.mcp.tool_changes import note_listing
from agents.mcp.url_secrets import sealed_in
from agents.resources.tool_servers.models import ToolServer
from console.db.threads import in_thread
from console.errors import Unprocessable
from console.outbound import McpTool, OutboundError
from console.outbound.mcp.discovery import masked
from console.outbound.mcp.types import masked_by
from console.sealing.values import Place
from console.validation.url_secrets import fill, names_in
from executions.models.failures import Failure
from executions.plans.definition import NEVER_OFFERED
from executions.tools.base import Call, Tool, ToolContext

if TYPE_CHECKING:
    from console.outbound.mcp.client import McpConnection

CLIENT_MODULE = "console.outbound.mcp.client"  # Large, and slow to import.


@dataclass(frozen=True)
class Server:
    config: McpServer  # Its `header_keys` are those that the version was published with.
    place: Place
    sealed: Callable[[], dict[str, str]]

    def headers(self, origin: str, from_vaults: dict[str, str]) -> dict[str, str]:
        if origin != self.place.origin:
            return from_vaults
        headers = from_vaults | {name.lower(): value for name, value in self.sealed().items()}
        self._require([name for name in self.config.header_keys if name.lower() not in headers])
        return headers

    def open(self, context: ToolContext) -> tuple[str, SignIn | None]:
        """The URL to call, and its sign-in. Raises if a credential is gone."""
        url, vault_ids = self.config.url, context.vault_ids
        context.headers_for(self.place.origin, self.headers)
        values = sealed_in(url, self.place)
        self._require([name for name in names_in(url) if name not in values])
        context.masker.learn(values.values())
        own = self.sealed() if vault_ids else {}
        where = self.place.holder, self.place.scope, url
        return fill(url, values), sign_in_for(*where, own_headers=own, vault_ids=vault_ids)

    def _require(self, gone: list[str]) -> None:
        if gone:
            raise Unprocessable(
                "agent.mcp_header_missing",
                f"This version sends {', '.join(gone)} to the MCP server “{self.config.name}”, "
                "and the value was wiped. Seal it again, or run another version.",
            )


async def offer(context: ToolContext) -> list[Tool]:
    if config := context.plan.config:
        agent_id = context.execution.agent_id or ""
        servers = [
            Server(
                each,
                header_place(agent_id, each.name, each.url),
                partial(headers_sent, agent_id, each),
            )
            for each in config.mcp_servers
        ]
        return await _tools_of(context, servers)
    if context.plan.policy.mode == "NONE":
        return []
    allowed = [name for name in context.plan.policy.allowed_tools if _bare(name) != NEVER_OFFERED]
    servers = await in_thread(_tool_servers, context.execution.project_id, allowed)
    found = await _tools_of(context, servers)
    return [tool for name in dict.fromkeys(allowed) for tool in _listed(context, name, found)]


def _bare(name: str) -> str:
    return name.split("__", 1)[-1]


def _tool_servers(project_id: str, allowed: list[str]) -> list[Server]:
    """Those that the list names; or all, when a bare name has to be looked for."""
    live = ToolServer.objects.filter(project=project_id, archived_at=None).order_by("name")
    servers = [
        Server(
            McpServer.model_construct(name=each.name, url=each.url), each.place, each.place.unseal
        )
        for each in live
    ]
    prefixes = {name.partition("__")[0] if "__" in name else None for name in allowed}
    named = [server for server in servers if server.config.name in prefixes]
    return named if len(named) == len(prefixes) else servers


def _listed(context: ToolContext, name: str, found: list[Tool]) -> list[Tool]:
    """The one tool that this entry of `allowedTools` means."""
    matches = [tool for tool in found if tool.name == name]
    matches = matches or [tool for tool in found if _bare(tool.name) == name]
    if len(matches) == 1:
        return [replace(matches[0], listed_as=name)]
    if matches:
        choices = " or ".join(tool.name for tool in matches)
        problem = Failure("tool.ambiguous", f"Several servers have {name}. List it as {choices}.")
    else:
        problem = Failure("tool.not_found", f"No tool server offers the allowed tool {name}.")
    context.missing.append(problem)
    return []


async def _tools_of(context: ToolContext, servers: list[Server]) -> list[Tool]:
    # A credential that is gone fails the work, and not just this server.
    opened = [(server, *await in_thread(server.open, context)) for server in servers]
    listings = await asyncio.gather(*(_list(context, *each) for each in opened))
    return [tool for listing in listings for tool in listing]


async def _list(
    context: ToolContext, server: Server, url: str, sign_in: SignIn | None
) -> list[Tool]:
    client, config = await asyncio.to_thread(import_module, CLIENT_MODULE), server.config
    connection: McpConnection = client.McpConnection(
        url,
        context.credentials(server.headers),
        masked_by(context.masker, bearer_of(sign_in, url)),
        takes_defaults=config.elicitation == "defaults",
    )
    await context.stack.enter_async_context(connection)
    try:
        tools = await connection.list_tools()
    except OutboundError as error:
        message = f"The tools of the MCP server “{config.name}” are missing. {error.message}"
        context.missing.append(Failure(error.code, message))
        return []
    if gone := sorted(set(config.tools or ()) - {tool.name for tool in tools}):
        message = f"The MCP server “{config.name}” doesn't have {', '.join(gone)}."
        context.missing.append(Failure("tool.not_found", message))
    tools = [tool for tool in tools if config.offers(tool.name) and tool.name != NEVER_OFFERED]
    await in_thread(_note, context, config, tools, sign_in)
    return [_tool(config, connection, tool) for tool in tools]


def _note(
    context: ToolContext, server: McpServer, tools: list[McpTool], sign_in: SignIn | None
) -> None:
    mark_as_working(sign_in)
    if agent_id := context.plan.config and context.execution.agent_id:
        shown = [masked(context.masker, tool) for tool in tools]
        where = context.execution.project_id, agent_id, server.name, server.url
        note_listing(*where, shown, has_vaults=bool(context.vault_ids))


def _tool(server: McpServer, connection: "McpConnection", remote: McpTool) -> Tool:
    async def run(call: Call) -> str:
        result = await connection.call_tool(remote.name, call.arguments, call.timeout)
        if result.is_error:
            raise Failure("tool.error", "The tool reported an error.", result.text)
        call.images.extend(result.images)
        return result.text

    return Tool(
        name=mcp_tool_name(server.name, remote.name),
        origin="mcp",
        description=remote.description,
        schema=remote.input_schema,
        run=run,
        read_only=remote.read_only,
        idempotent=remote.idempotent,
    )
