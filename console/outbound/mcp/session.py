"""One handshake with an MCP server, kept open in a task of its own.

The SDK runs task groups, which cancel the task that entered them when anything in them fails.
Here that task is never the caller's.
"""

import asyncio

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitationCapability, FormElicitationCapability, Implementation

from console.outbound.client import http_client
from console.outbound.errors import place
from console.outbound.mcp.content import answer_with_defaults, with_object_schemas
from console.outbound.mcp.transport import McpTransport
from console.outbound.types import OutboundError

CLIENT_INFO = Implementation(name="greenroom", version="1")
FORMS_ONLY = ElicitationCapability(form=FormElicitationCapability())
HANDSHAKE_SECONDS = 20
GOODBYE_SECONDS = 1


class McpSession:
    def __init__(self, url: httpx2.URL, transport: McpTransport, *, takes_defaults: bool) -> None:
        self._takes_defaults = takes_defaults
        self.forgotten = False
        self._opened: asyncio.Future[Client | Exception] = asyncio.Future()
        self._closing = asyncio.Event()
        self._task = asyncio.create_task(self._hold(url, transport))

    @property
    def usable(self) -> bool:
        return not (self.forgotten or self._task.done())

    async def client(self) -> Client:
        # Shielded: callers share the handshake, and one that gives up must not end it.
        outcome = await asyncio.shield(self._opened)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def close(self) -> None:
        self._closing.set()
        try:
            if self._opened.done():
                await asyncio.wait([self._task], timeout=GOODBYE_SECONDS)
        finally:
            # The first cancellation can land in the handshake, and the goodbye may then hang too.
            while self._task.cancel():
                await asyncio.wait([self._task], timeout=GOODBYE_SECONDS)
            self._resolve(ConnectionAbortedError())

    async def _hold(self, url: httpx2.URL, guarded: McpTransport) -> None:
        try:
            async with (
                http_client(guarded) as http,
                asyncio.timeout(HANDSHAKE_SECONDS) as deadline,
            ):
                transport = streamable_http_client(
                    str(url),
                    http_client=http,
                    max_sse_event_size=None,  # McpTransport caps the whole answer.
                    keep_open_on_network_error=True,
                )
                # Results go to a model as text, so an output schema is neither checked nor read.
                async with Client(
                    transport,
                    client_info=CLIENT_INFO,
                    validate_tool_results=False,
                    cache=None,
                    middleware=[with_object_schemas],
                    elicitation_callback=answer_with_defaults if self._takes_defaults else None,
                    elicitation_capabilities=FORMS_ONLY,
                ) as client:
                    deadline.reschedule(None)
                    self._resolve(client)
                    await self._closing.wait()
        except TimeoutError:
            late = f"The MCP server at {place(url)} did not answer within {HANDSHAKE_SECONDS} s."
            self._resolve(OutboundError("mcp.unreachable", late))
        except Exception as error:
            # After the handshake, the SDK itself fails the calls that are under way.
            self._resolve(_first_leaf(error))

    def _resolve(self, outcome: Client | Exception) -> None:
        if not self._opened.done():
            self._opened.set_result(outcome)


def _first_leaf(error: Exception) -> Exception:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    return error
