"""HTTP as the MCP SDK gets to see it: capped, parseable, and with failures that name a cause."""

import contextlib
import re
from collections.abc import AsyncIterator, Mapping

import httpx2

from console.outbound.client import GuardedTransport
from console.outbound.errors import Aborted, place
from console.outbound.mcp.types import Bearer, Refusal, SignInNeeded
from console.outbound.types import Credentials, OutboundError

MAX_ANSWER_MB = 16
MCP_CONTENT_TYPES = ("application/json", "text/event-stream")
CHECK_THE_URL = "Check that the URL is its streamable HTTP endpoint, which often ends in /mcp"
REDIRECTS_AWAY = "redirects to another address. Use that address as its URL"

# JSON may escape half a surrogate pair, which the SDK cannot parse, or NUL, which PostgreSQL
# cannot store. The first group steps over escaped backslashes and whole pairs.
ESCAPES = re.compile(
    rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w|\\u0000", flags=re.IGNORECASE
)


def protocol_error(url: httpx2.URL, problem: str) -> OutboundError:
    return OutboundError("mcp.protocol_error", f"The MCP server at {place(url)} {problem}.")


class McpTransport(GuardedTransport):
    def __init__(
        self, url: httpx2.URL, credentials: Credentials | None, bearer: Bearer | None
    ) -> None:
        super().__init__(credentials)
        self._url, self._bearer = url, bearer
        self._has_secrets = bearer is not None

    async def _secrets_for(self, request: httpx2.Request) -> Mapping[str, str]:
        secrets = await super()._secrets_for(request)
        self._has_secrets |= bool(secrets)
        return secrets

    async def _send_signed_in(self, request: httpx2.Request) -> httpx2.Response:
        """A request whose token was refused wasn't read, so it is safe to send with another."""
        if not self._bearer or not _is_same_resource(request.url, self._url):
            return await self.send(request, {})
        token, is_second = await _token(self._bearer, None), False
        while True:
            response = await self.send(request, {"authorization": f"Bearer {token}"})
            if request.method != "POST" or response.status_code not in (401, 403):
                return response
            await response.aclose()
            refusal = Refusal(token, response, is_second)
            if (token := await _token(self._bearer, refusal)) == refusal.token:
                return httpx2.Response(response.status_code)
            is_second = True

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        received = await self._send_signed_in(request)
        response = httpx2.Response(
            received.status_code, headers=received.headers, stream=_Body(received, request.url)
        )
        response.headers.pop("content-encoding", None)  # The body is already decompressed.
        if request.method != "POST":
            return response
        if response.is_error:
            await response.aread()
        if _says_session_is_unknown(request, response):
            return httpx2.Response(404)
        if _offers_sign_in(response) and not self._has_secrets:
            raise Aborted(SignInNeeded("The server asks for a sign-in. An editor must connect it."))
        if failure := _failure(request, response):
            await response.aclose()
            raise Aborted(failure)
        return response


async def _token(bearer: Bearer, refusal: Refusal | None) -> str:
    try:
        return await bearer(refusal)
    except Exception as error:
        raise Aborted(error) from None


def _is_same_resource(url: httpx2.URL, own: httpx2.URL) -> bool:
    """A redirect may add or drop a last slash. Another path may be somebody else's server."""
    return url.origin == own.origin and url.path.rstrip("/") == own.path.rstrip("/")


def _offers_sign_in(response: httpx2.Response) -> bool:
    challenge = response.headers.get("www-authenticate", "")
    return response.status_code == 401 and "resource_metadata" in challenge


def _says_session_is_unknown(request: httpx2.Request, response: httpx2.Response) -> bool:
    """The protocol asks for 404, but servers that follow the TypeScript examples answer 400."""
    return "mcp-session-id" in request.headers and (
        response.status_code == 404
        or (response.status_code == 400 and "session id" in response.text.lower())
    )


def _failure(request: httpx2.Request, response: httpx2.Response) -> OutboundError | None:
    """What is wrong with an answer that is no MCP message. The SDK would not tell its status."""
    status, url = response.status_code, request.url
    # An older server may turn down this first question in any way; the handshake comes next.
    if request.headers.get("mcp-method") == "server/discover" and status != 401:
        return None
    if status in (401, 403):
        return OutboundError(
            "mcp.unauthorized",
            f"The MCP server at {place(url)} refused the request (HTTP {status}). "
            "Check its headers, or connect it if it signs in by OAuth.",
        )
    if response.is_redirect:
        return None if _can_follow(response, url) else protocol_error(url, REDIRECTS_AWAY)
    if response.is_error and b'"jsonrpc"' not in response.content:
        if status >= 500 or status == 429:
            return OutboundError(
                "mcp.unreachable", f"The MCP server at {place(url)} answered HTTP {status}."
            )
        return protocol_error(url, f"answered HTTP {status}. {CHECK_THE_URL}")
    content_type = response.headers.get("content-type", "").lower()
    if status == 200 and content_type and not content_type.startswith(MCP_CONTENT_TYPES):
        return protocol_error(url, f"answered with something other than MCP. {CHECK_THE_URL}")
    return None


def _can_follow(response: httpx2.Response, url: httpx2.URL) -> bool:
    try:
        target = url.join(response.headers["location"])
    except (KeyError, httpx2.InvalidURL):
        return False
    return response.status_code in (307, 308) and target.origin == url.origin


class _Body(httpx2.AsyncByteStream):
    """A response's decompressed body in whole lines, so that no escape is split in two."""

    def __init__(self, response: httpx2.Response, url: httpx2.URL) -> None:
        self._response = response
        self._url = url

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size, pending = 0, bytearray()
        async with contextlib.aclosing(self._response.aiter_bytes()) as chunks:
            async for chunk in chunks:
                size += len(chunk)
                if size > MAX_ANSWER_MB * 2**20:
                    raise Aborted(self._too_large())
                if end := max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1:
                    yield _repaired(bytes(pending) + chunk[:end])
                    pending.clear()
                pending += chunk[end:]
        yield _repaired(bytes(pending))

    async def aclose(self) -> None:
        await self._response.aclose()

    def _too_large(self) -> OutboundError:
        return OutboundError(
            "mcp.too_large",
            f"The MCP server at {place(self._url)} sent an answer of over {MAX_ANSWER_MB} MB.",
        )


def _repaired(lines: bytes) -> bytes:
    return ESCAPES.sub(lambda match: match[1] or rb"\ufffd", lines)
