"""A network backend that connects only to addresses that it has checked."""

import asyncio
import contextlib
import socket
from collections.abc import Iterable

import httpcore2
from django.conf import settings

from console.local.demo import is_demo_server
from console.outbound.addresses import address_allowed, host_allowed
from console.outbound.types import OutboundError

# An address that stays silent, such as IPv6 on a network without it, must leave time for the next.
SECONDS_BEFORE_NEXT_ADDRESS = 2


def check_host(host: str, allowed_hosts: Iterable[str] | None) -> None:
    if allowed_hosts is not None and not host_allowed(host, allowed_hosts):
        raise OutboundError(
            "outbound.host_refused",
            f"{host} is not an allowed host. To allow it, add it to allowedHosts.",
        )


async def allowed_addresses(host: str) -> list[str]:
    """The host's addresses that may be reached. Connect to these, never to the name."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise OutboundError("outbound.name_not_found", f"The name {host} was not found.") from None
    addresses = list(dict.fromkeys(str(sockaddr[0]) for *_, sockaddr in found))
    allowed = [each for each in addresses if address_allowed(each, settings.ALLOWED_NETWORKS)]
    if not allowed:
        raise OutboundError(
            "outbound.address_refused",
            f"{host} is not on a public address. To allow it, add {addresses[0]} or its network "
            "to GREENROOM_ALLOWED_NETWORKS.",
        )
    return allowed


async def reachable_addresses(host: str, port: int) -> list[str]:
    return [host] if is_demo_server(host, port) else await allowed_addresses(host)


class GuardedBackend(httpcore2.AnyIOBackend):
    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore2.SOCKET_OPTION] | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        *earlier, last = await reachable_addresses(host, port)
        for address in earlier:
            with contextlib.suppress(httpcore2.ConnectError, httpcore2.ConnectTimeout):
                return await super().connect_tcp(
                    address, port, SECONDS_BEFORE_NEXT_ADDRESS, local_address, socket_options
                )
        return await super().connect_tcp(last, port, timeout, local_address, socket_options)
