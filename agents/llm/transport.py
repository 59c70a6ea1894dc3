"""The HTTP under the providers' SDKs: our headers, our limits, our errors."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from functools import partial
from weakref import WeakKeyDictionary

import httpx2

from agents.llm.errors import failure, refusal
from agents.llm.types import IDLE_SECONDS, Endpoint, ModelError
from console.outbound import OutboundError
from console.outbound.errors import Aborted
from console.outbound.providers import ProviderTransport

CONNECT_SECONDS = 10.0
MAX_REPLY_BYTES = 64 * 2**20  # Each token comes wrapped in some 300 bytes.
MAX_ERROR_BYTES = 64 * 2**10
MAX_IDLE_CONNECTIONS = 32

# The SDKs add headers from environment variables, so everything else is dropped.
_KEPT_HEADERS = {"host", "accept", "content-type", "content-length"}
# For an SDK, which with no key at all would look in the environment. We add the real one.
NO_KEY = "unused"


def http_client(
    endpoint: Endpoint,
    credentials: dict[str, str],
    keep: Iterable[str] = (),
    *,
    streams: bool = True,
) -> httpx2.AsyncClient:
    transport = _Transport(endpoint, credentials, keep, streams)
    return httpx2.AsyncClient(transport=transport, trust_env=False)


class _Transport(httpx2.AsyncBaseTransport):
    """Gives each request a pool of one connection: a shared pool's work is quadratic."""

    def __init__(
        self, endpoint: Endpoint, credentials: dict[str, str], keep: Iterable[str], streams: bool
    ) -> None:
        self._streams = streams
        self._kept = {*_KEPT_HEADERS, *keep}
        self._headers = {"user-agent": "greenroom", "accept-encoding": "identity", **credentials}
        self._connect = partial(ProviderTransport, endpoint.base_url, trusted=endpoint.trusted)
        self._idle: WeakKeyDictionary[object, list[httpx2.AsyncHTTPTransport]] = WeakKeyDictionary()

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        kept = {name: value for name, value in request.headers.items() if name in self._kept}
        timeout = httpx2.Timeout(IDLE_SECONDS, connect=CONNECT_SECONDS)
        # A copy, since an SDK may change its own request's timeouts while the reply streams.
        request = httpx2.Request(
            request.method,
            request.url,
            headers=kept | self._headers,
            stream=request.stream,
            extensions={"timeout": timeout.as_dict()},
        )
        idle = self._idle.setdefault(asyncio.get_running_loop(), [])
        pool = idle.pop() if idle else self._connect()
        try:
            response = await pool.handle_async_request(request)
        except Aborted as error:
            raise _stopped_by_guard(error.reason) from None
        except (httpx2.ReadTimeout, httpx2.WriteTimeout):
            raise failure("timeout") from None
        except httpx2.TransportError as error:
            raise failure("unreachable", str(error) or type(error).__name__) from None

        body = _Body(response, pool, idle)
        content_type = response.headers.get("content-type", "")
        is_stream = content_type.lower().startswith("text/event-stream")
        if response.is_success and (is_stream or not self._streams):
            return httpx2.Response(200, headers={"content-type": content_type}, stream=body)
        text = await body.opening()
        if not response.is_success:
            raise refusal(response.status_code, text, response.headers.get("retry-after"))
        summary = "The answer wasn't a model's stream. Check the base URL, and that it can stream."
        raise failure("bad_reply", text, summary)

    async def aclose(self) -> None:
        for pool in self._idle.pop(asyncio.get_running_loop(), []):
            await pool.aclose()


def _stopped_by_guard(reason: Exception) -> ModelError:
    if isinstance(reason, OutboundError) and reason.code == "outbound.address_refused":
        return ModelError(reason.code, reason.message, "", retryable=False)
    return failure("unreachable", str(reason))


class _Body(httpx2.AsyncByteStream):
    def __init__(
        self,
        response: httpx2.Response,
        pool: httpx2.AsyncHTTPTransport,
        idle: list[httpx2.AsyncHTTPTransport],
    ) -> None:
        self._response = response
        self._pool = pool
        self._idle = idle

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async for chunk in self._response.aiter_raw():
                if self._response.num_bytes_downloaded > MAX_REPLY_BYTES:
                    error = failure(
                        "bad_reply", summary="The reply is too large. Limit its tokens."
                    )
                    error.retryable = False
                    raise error
                yield chunk
        except httpx2.TimeoutException:
            raise failure("timeout") from None
        except httpx2.TransportError as error:
            raise failure("bad_reply", str(error) or type(error).__name__) from None

    async def opening(self) -> str:
        content = b""
        try:
            async for chunk in self:
                content += chunk
                if len(content) > MAX_ERROR_BYTES:
                    break
        finally:
            await self.aclose()
        return content.decode(errors="replace")

    async def aclose(self) -> None:
        await self._response.aclose()
        if len(self._idle) < MAX_IDLE_CONNECTIONS:
            self._idle.append(self._pool)
        else:
            await self._pool.aclose()
