"""The HTTP client under every outbound request: guarded, and with credentials by origin."""

import functools
import re
import ssl
from collections.abc import Mapping

import httpcore2
import httpx2

from console.outbound.errors import Aborted, invalid_header
from console.outbound.guard import GuardedBackend
from console.outbound.types import Credentials, OutboundError
from console.validation.urls import origin_of

PLAIN_HOST = re.compile(rb"[\w.:-]+")
CONNECT_SECONDS = 10
# Many servers close an idle connection after 5 s. A request that met that moment would fail, and
# could not safely be sent again.
KEEP_ALIVE_SECONDS = 2


def http_client(transport: "GuardedTransport") -> httpx2.AsyncClient:
    """A client with no read timeout: the caller sets one deadline for the whole exchange."""
    return httpx2.AsyncClient(
        transport=transport,
        trust_env=False,  # A proxy would connect to addresses that nobody checked.
        timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
        headers={"User-Agent": "Greenroom"},
    )


def parse_url(url: str | httpx2.URL) -> httpx2.URL:
    try:
        parsed = httpx2.URL(url)
        if PLAIN_HOST.fullmatch(parsed.raw_host) and _origin(parsed):
            return parsed
    except (httpx2.InvalidURL, ValueError):
        pass
    raise OutboundError("outbound.invalid_url", "The address is not a valid http or https URL.")


def _origin(url: httpx2.URL) -> str:
    """From the parts that will be connected to, in case another parser reads the URL otherwise."""
    return origin_of(f"{url.scheme}://{url.netloc.decode()}")


@functools.cache
def ssl_context() -> ssl.SSLContext:
    """Shared, because loading the certificates takes longer than most requests."""
    return httpx2.create_ssl_context()


class GuardedTransport(httpx2.AsyncHTTPTransport):
    def __init__(self, credentials: Credentials | None) -> None:
        # The parent only builds this pool, and has no argument for its network backend.
        self._pool = httpcore2.AsyncConnectionPool(
            ssl_context=ssl_context(),
            network_backend=GuardedBackend(),
            max_connections=100,
            keepalive_expiry=KEEP_ALIVE_SECONDS,
        )
        self._credentials = credentials

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        return await self.send(request, {})

    async def send(self, request: httpx2.Request, over: Mapping[str, str]) -> httpx2.Response:
        """With its origin's credentials, and these headers `over` them."""
        try:
            with_secrets = _with_headers(request, await self._secrets_for(request), over)
            return await super().handle_async_request(with_secrets)
        except OutboundError as refusal:
            raise Aborted(refusal) from None

    async def _secrets_for(self, request: httpx2.Request) -> Mapping[str, str]:
        try:
            return await self._credentials(_origin(request.url)) if self._credentials else {}
        except Exception as error:
            raise Aborted(error) from None


def _with_headers(request: httpx2.Request, *layers: Mapping[str, str]) -> httpx2.Request:
    """A copy, since a redirect is built from the original and must not inherit them."""
    if not any(layers):
        return request
    headers = request.headers.copy()
    try:
        for layer in layers:
            headers.update(layer)
    except UnicodeError:
        raise invalid_header() from None
    return httpx2.Request(
        request.method,
        request.url,
        headers=headers,
        stream=request.stream,
        extensions=request.extensions,
    )
