"""Network namespaces around one bridge. Nothing joins them to the machine's own network."""

import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

SUBNET = "10.77.0.0/24"
HUB_ADDRESS = "10.77.0.1"  # PostgreSQL, the peers and the harness are here, with the bridge.
SERVERS = ["serve1", "serve2"]
WORKERS = ["worker1", "worker2", "worker3"]
HOSTS = SERVERS + WORKERS


@dataclass(frozen=True)
class Network:
    prefix: str

    def address(self, host: str) -> str:
        return f"10.77.0.{HOSTS.index(host) + 2}"

    def inside(self, host: str) -> list[str]:
        """What to put before a command."""
        return ["ip", "netns", "exec", f"{self.prefix}-{host}"]

    def set_link(self, host: str, *, up: bool) -> None:
        self._ip(host, f"link set eth0 {'up' if up else 'down'}")

    @contextmanager
    def built(self) -> Iterator[None]:
        with ExitStack() as stack:
            for host in ["hub", *HOSTS]:
                name = f"{self.prefix}-{host}"
                subprocess.run(["ip", "netns", "add", name], check=True)
                stack.callback(subprocess.run, ["ip", "netns", "delete", name], check=True)
                self._ip(host, "link set lo up")
            self._ip("hub", "link add name br0 up type bridge")
            self._ip("hub", f"address add {HUB_ADDRESS}/24 dev br0")
            for host in HOSTS:
                peer = f"peer name eth0 netns {self.prefix}-{host}"
                self._ip("hub", f"link add name {host} master br0 up type veth {peer}")
                self._ip(host, f"address add {self.address(host)}/24 dev eth0")
                self.set_link(host, up=True)
            yield

    def _ip(self, host: str, command: str) -> None:
        subprocess.run(["ip", "-netns", f"{self.prefix}-{host}", *command.split()], check=True)
