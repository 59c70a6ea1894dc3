"""Asking MCP servers for their tools, on behalf of a page."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from console.outbound.mcp.types import Bearer, SignInNeeded, masked_by
from console.outbound.types import McpTool, OutboundError
from console.sealing.masking import Masker
from console.validation.url_secrets import fill
from console.validation.urls import origin_of


@dataclass(frozen=True, repr=False)
class Target:
    name: str
    url: str
    headers: Mapping[str, str]
    url_secrets: Mapping[str, str] = field(default_factory=dict)
    bearer: Bearer | None = None


@dataclass(frozen=True)
class Finding:
    server: str
    tools: list[McpTool] = field(default_factory=list)
    failure: str = ""
    needs_sign_in: bool = False


def discover(targets: Sequence[Target], timeout: float = 8) -> list[Finding]:
    """Ask all at once. One may fail while others answer."""

    async def ask_all() -> list[Finding]:
        return await asyncio.gather(*(_ask(target, timeout) for target in targets))

    return asyncio.run(ask_all())


async def _ask(target: Target, timeout: float) -> Finding:
    """With whatever the server echoes of the secrets masked, in its tools and in an error."""
    from console.outbound.mcp.client import McpConnection  # Slow to import.

    async def credentials(origin: str) -> Mapping[str, str]:
        return target.headers if origin == origin_of(target.url) else {}

    masker = Masker()
    masker.learn([*target.headers.values(), *target.url_secrets.values()])
    url, bearer = fill(target.url, target.url_secrets), masked_by(masker, target.bearer)
    try:
        async with McpConnection(url, credentials, bearer) as connection:
            tools = await connection.list_tools(timeout)
    except OutboundError as error:
        failure = masker.mask(error.message)
        return Finding(target.name, failure=failure, needs_sign_in=isinstance(error, SignInNeeded))
    return Finding(target.name, [masked(masker, tool) for tool in tools])


def masked(masker: Masker, tool: McpTool) -> McpTool:
    return replace(
        tool,
        name=masker.mask(tool.name),
        description=masker.mask(tool.description),
        input_schema=masker.mask(tool.input_schema),
    )
