"""MCP servers made with the official SDK.

with mcp_server() as peer:  # Or sessions=True, for a server older than 2026-07-28.
    @peer.tool(read_only=True)
    def weather(city: str) -> str:
        return "Sunny"

    ...  # Connect to peer.url.
    assert peer.calls[0].headers["authorization"] == "Bearer one"
"""

import asyncio
import contextlib
import json
import threading
from dataclasses import dataclass

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from starlette.datastructures import Headers
from starlette.responses import Response

from tests.peers.server import serve


@dataclass
class Call:
    name: str
    arguments: dict
    headers: dict  # Names are in lower case.


class McpPeer:
    def __init__(self, sessions, json_response, host="127.0.0.1"):
        self.url = ""
        self.calls = []  # Tool calls, recorded as they start.
        self.requests = []  # The headers of every HTTP request.
        self.required_headers = {}  # Without these, the answer is 401.
        self.count = 0  # What the increment tool writes.
        self.session_ids = []  # One for each handshake.
        self._forgotten = set()
        self._sessions = sessions
        self._released = threading.Event()
        self._arrival = threading.Condition()
        self.server = _RecordingServer(self._record)
        self._app = self.server.streamable_http_app(json_response=json_response, host=host)

    def tool(self, name=None, *, read_only=False, idempotent=False):
        """A decorator that adds a tool, also while the server runs."""
        hints = ToolAnnotations(read_only_hint=read_only, idempotent_hint=idempotent)
        return self.server.tool(name, annotations=hints, structured_output=False)

    def release(self):
        """Let every call of the block tool finish, now and from now on."""
        self._released.set()

    def forget_sessions(self):
        self._forgotten.update(self.session_ids)

    def wait_for_calls(self, count=1, timeout=20):
        """Block until that many calls have started, and return all so far."""
        with self._arrival:
            arrived = self._arrival.wait_for(lambda: len(self.calls) >= count, timeout)
        assert arrived, f"Expected {count} calls, got {len(self.calls)}."
        return self.calls

    def _record(self, call):
        with self._arrival:
            self.calls.append(call)
            self._arrival.notify_all()

    async def __call__(self, scope, receive, send):
        async def note_session(message):
            session_id = Headers(raw=message.get("headers", [])).get("mcp-session-id")
            if session_id and session_id not in self.session_ids:
                self.session_ids.append(session_id)
            await send(message)

        refusal = None
        if scope["type"] == "http":
            self.requests.append(dict(Headers(scope=scope)))
            refusal = self._refusal(self.requests[-1])
        await (refusal or self._app)(scope, receive, note_session)

    def _refusal(self, headers):
        if any(headers.get(name.lower()) != value for name, value in self.required_headers.items()):
            return Response("Unauthorized", 401)
        if headers.get("mcp-session-id") in self._forgotten:
            return Response("Session not found", 404)
        if self._sessions and headers.get("mcp-method") == "server/discover":
            return Response("Missing session ID", 400)
        return None


class _RecordingServer(MCPServer):
    def __init__(self, record):
        super().__init__("peer", log_level="WARNING")
        self._record = record

    async def call_tool(self, name, arguments, context=None):
        self._record(Call(name, arguments, dict(context.headers)))
        return await super().call_tool(name, arguments, context)


def _add_standard_tools(peer):
    @peer.tool()
    async def echo(text: str):
        """Say the text back."""
        return text

    @peer.tool(read_only=True)
    async def read_counter():
        """Read the counter."""
        return str(peer.count)

    @peer.tool()
    async def increment():
        """Add one to the counter."""
        peer.count += 1
        return str(peer.count)

    @peer.tool()
    async def slow(seconds: float):
        """Answer after a while."""
        await asyncio.sleep(seconds)
        return "done"

    @peer.tool()
    async def block():
        """Answer when the test says so."""
        while not peer._released.is_set():
            await asyncio.sleep(0.01)
        return "released"

    @peer.tool()
    async def fail():
        """Always fail."""
        raise ToolError("The disk is full.")

    @peer.tool(read_only=True)
    async def echo_headers(context: Context):
        """Say the request's headers back, as JSON."""
        return json.dumps(dict(context.headers))

    @peer.tool(read_only=True)
    async def huge(size: int = 5_000_000):
        """Answer with that many characters."""
        return "x" * size


@contextlib.contextmanager
def mcp_server(*, sessions=False, json_response=False, standard_tools=True):
    peer = McpPeer(sessions, json_response)
    if standard_tools:
        _add_standard_tools(peer)
    with serve(peer) as base_url:
        peer.url = f"{base_url}/mcp"
        yield peer
