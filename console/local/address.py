"""Where the web server listens."""

import socket
from argparse import ArgumentParser, ArgumentTypeError
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Self

from console.errors import Unavailable


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    parser.add_argument(
        "--port", default=8000, type=_port, help="default: 8000; 0 picks a free one"
    )


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError("must be a number from 0 to 65535")
    return int(text)


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @classmethod
    def free(cls, host: str, port: int) -> Self:
        """Check by binding it: granian would share a busy port with another granian."""
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            with socket.socket(family) as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind((host, port))
                return cls(*probe.getsockname()[:2])
        except OSError as error:
            raise Unavailable(
                f"Can't listen on {host}, port {port}: {error.strerror}. "
                "Choose another with --port or --host."
            ) from error

    @property
    def is_loopback(self) -> bool:
        return ip_address(self.host).is_loopback

    @property
    def reached_at(self) -> str:
        return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)

    @property
    def url(self) -> str:
        host = f"[{self.reached_at}]" if ":" in self.host else self.reached_at
        return f"http://{host}:{self.port}"

    def is_ready(self) -> bool:
        with suppress(OSError), socket.create_connection((self.reached_at, self.port), 5) as web:
            web.sendall(b"GET /readyz HTTP/1.0\r\n\r\n")
            return b" 200 " in web.recv(16)
        return False
