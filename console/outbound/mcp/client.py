"""A connection to one MCP server over streamable HTTP."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Self, TypeVar

import httpx2
from mcp import Client, MCPError
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from mcp.types import INVALID_REQUEST, PARSE_ERROR, UNSUPPORTED_PROTOCOL_VERSION
from pydantic import ValidationError

from console.outbound.client import parse_url
from console.outbound.errors import dropped, explain, place
from console.outbound.mcp.content import result_from, tool_from
from console.outbound.mcp.session import McpSession
from console.outbound.mcp.transport import McpTransport, protocol_error
from console.outbound.mcp.types import Bearer
from console.outbound.types import Credentials, McpResult, McpTool, OutboundError

MAX_TOOLS = 2000
MAX_PAGES = 200
# The SDK also gives these codes to answers that it cannot read.
MALFORMED = (PARSE_ERROR, INVALID_REQUEST)

T = TypeVar("T")


class McpConnection:
    """Connects at first use, and again after a failure. Any number of tasks may share it.

    Its methods raise ``OutboundError``, or whatever ``credentials`` or ``bearer`` raised.
    """

    def __init__(
        self,
        url: str,
        credentials: Credentials | None = None,
        bearer: Bearer | None = None,
        *,
        takes_defaults: bool = False,
    ) -> None:
        self._url, self._credentials, self._bearer = url, credentials, bearer
        self._takes_defaults = takes_defaults
        # The last is the current one. Earlier ones stay open for the calls still on them.
        self._sessions: list[McpSession] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await asyncio.gather(*(session.close() for session in self._sessions))

    async def list_tools(self, timeout: float = 20) -> list[McpTool]:
        url = parse_url(self._url)
        late = OutboundError(
            "mcp.unreachable",
            f"The MCP server at {place(url)} did not list its tools within {timeout:g} s.",
        )
        return await self._run(lambda client: _list_tools(client, url), url, timeout, late)

    async def call_tool(self, name: str, arguments: dict[str, Any], timeout: float) -> McpResult:
        late = OutboundError("tool.timeout", f"The tool did not answer within {timeout:g} s.")
        return await self._run(
            lambda client: _call_tool(client, name, arguments), parse_url(self._url), timeout, late
        )

    async def _run(
        self,
        ask: Callable[[Client], Awaitable[T]],
        url: httpx2.URL,
        timeout: float,
        late: OutboundError,
    ) -> T:
        try:
            async with asyncio.timeout(timeout):
                session = self._session(url)
                try:
                    return await ask(await session.client())
                except SessionNotFoundError:
                    # The server turned the request away unread, so it is safe to send again.
                    session.forgotten = True
                    return await ask(await self._session(url).client())
        except TimeoutError:
            raise late from None
        except Exception as error:
            raise _explain(error, url) from None

    def _session(self, url: httpx2.URL) -> McpSession:
        if not (self._sessions and self._sessions[-1].usable):
            transport = McpTransport(url, self._credentials, self._bearer)
            self._sessions.append(McpSession(url, transport, takes_defaults=self._takes_defaults))
        return self._sessions[-1]


async def _list_tools(client: Client, url: httpx2.URL) -> list[McpTool]:
    tools: dict[str, McpTool] = {}
    cursors: list[str | None] = [None]
    while len(cursors) <= MAX_PAGES:
        page = await client.list_tools(cursor=cursors[-1])
        tools |= {tool.name: tool_from(tool) for tool in page.tools}
        if len(tools) > MAX_TOOLS:
            break
        if page.next_cursor in cursors:
            return list(tools.values())
        cursors.append(page.next_cursor)
    raise protocol_error(url, f"lists over {MAX_TOOLS:,} tools or {MAX_PAGES} pages of them")


async def _call_tool(client: Client, name: str, arguments: dict[str, Any]) -> McpResult:
    try:
        return result_from(await client.call_tool(name, arguments))
    except (ConnectionClosedError, SessionNotFoundError):
        raise
    except MCPError as error:
        if error.code in MALFORMED:
            raise
        # Many servers report bad arguments this way, and the model can act on their words.
        return McpResult(f"{error.message} (MCP error {error.code})", is_error=True)


def _explain(error: Exception, url: httpx2.URL) -> Exception:
    """Never quotes the server, which may echo a secret."""
    match error:
        case OutboundError():
            return error
        case ConnectionClosedError(__cause__=httpx2.RequestError() as cause):
            return _as_mcp_failure(explain(cause, url))
        case ConnectionClosedError() | ConnectionAbortedError():
            return _as_mcp_failure(dropped(url))
        case SessionNotFoundError():
            return protocol_error(url, "keeps forgetting its session")
        case MCPError() if error.code == UNSUPPORTED_PROTOCOL_VERSION:
            return protocol_error(url, "speaks no protocol version that Greenroom does")
        case MCPError() if error.code not in MALFORMED:
            return protocol_error(url, f"answered with JSON-RPC error {error.code}")
        case ValidationError():
            field = ".".join(map(str, error.errors()[0]["loc"]))
            return protocol_error(url, f"sent an answer with a missing or invalid {field}")
    return protocol_error(url, "sent an answer that is not valid MCP")


def _as_mcp_failure(error: Exception) -> Exception:
    if isinstance(error, OutboundError) and error.code.startswith("outbound."):
        return OutboundError("mcp.unreachable", error.message)
    return error
