"""Where the demo's server listens. Agent versions hold the address, so the data folder keeps it."""

import random
from contextlib import suppress
from pathlib import Path

from console.errors import Unavailable
from console.local.address import Address
from console.local.home import data_folder, make_data_folder

HOST = "127.0.0.1"
PORTS = range(20_000, 32_768)  # Below those that the system lends to outgoing connections.


def _port_file() -> Path:
    return data_folder() / "demo-port"


def demo_address() -> Address | None:
    """None unless this installation has the demo."""
    try:
        return Address(HOST, int(_port_file().read_text()))
    except (OSError, ValueError):
        return None


def is_demo_server(host: str, port: int) -> bool:
    return host == HOST and demo_address() == Address(host, port)


def choose_demo_address() -> Address:
    """At random, so that another installation, even a stopped one, is unlikely to have it."""
    for port in random.sample(PORTS, 50):
        with suppress(Unavailable):
            return Address.free(HOST, port)
    raise Unavailable("No port is free for the demo's server.")


def save_demo_port(port: int) -> None:
    make_data_folder()
    _port_file().write_text(f"{port}\n")
