"""Asks the MCP servers of a draft which tools they have."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field

from agents.config.parts import McpServer
from agents.pages.editor.draft import Draft
from agents.pages.editor.publishing import HeaderEdit, headers_after
from agents.resources.catalog import choices
from agents.resources.vaults.credentials import vault_headers
from agents.toolset import mcp_tool_name
from console.errors import Invalid
from console.outbound import OutboundError
from console.shapes import parse
from console.urls_text import Headers, origin_of

DEADLINE_SECONDS = 8
MAX_SERVERS = 20
# A shorter value would be found in a tool's name by chance.
MIN_MASKED_LENGTH = 8


@dataclass(frozen=True)
class Finding:
    server: str
    tools: list[str] = field(default_factory=list)
    failure: str = ""


class Target(McpServer):
    headers: Headers


def discover(draft: Draft) -> list[Finding]:
    """Every server is asked at once, and one's failure leaves the others' answers standing."""
    chosen = (draft.defaults.config()["defaults"] or {}).get("vaultIds", [])
    live = dict(choices(draft.agent.project, "vault"))
    vault_ids = [id for id in chosen if id in live]
    targets, unusable = [], []
    for edit in draft.servers.header_edits()[:MAX_SERVERS]:
        try:
            targets.append(_target(draft, edit, vault_ids))
        except Invalid as error:
            unusable.append(Finding(edit.server, failure=error.problems[0]["message"]))
    return asyncio.run(_ask_all(targets)) + unusable


def _target(draft: Draft, edit: HeaderEdit, vault_ids: list[str]) -> Target:
    target = parse(Target, {"name": edit.server, "url": edit.url, "headers": edit.values})
    layers = vault_headers(vault_ids, target.url), headers_after(draft.agent, edit)
    target.headers = {name.lower(): value for layer in layers for name, value in layer.items()}
    return target


async def _ask_all(targets: list[Target]) -> list[Finding]:
    return await asyncio.gather(*map(_ask, targets))


async def _ask(target: Target) -> Finding:
    # The MCP SDK is slow to load, and no other page needs it.
    from console.outbound.mcp import McpConnection

    async def credentials(origin: str) -> Mapping[str, str]:
        return target.headers if origin_of(origin) == origin_of(target.url) else {}

    try:
        async with McpConnection(target.url, credentials) as connection:
            tools = await connection.list_tools(timeout=DEADLINE_SECONDS)
    except OutboundError as error:
        return Finding(target.name, failure=error.message)
    words = [word for value in target.headers.values() for word in value.split()]
    secrets = [word for word in words if len(word) >= MIN_MASKED_LENGTH]
    names = [tool.name for tool in tools if not any(secret in tool.name for secret in secrets)]
    return Finding(target.name, [mcp_tool_name(target.name, name) for name in names])
