"""`greenroom start`. It loads no Django, which keeps it quick and small: its children do."""

import os
import signal
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from console.errors import Conflict, Unavailable
from console.local.address import Address, add_address_arguments
from console.local.demo import demo_address
from console.local.home import make_data_folder, sealing_keys, try_lock
from console.local.postgres import PrivateDatabase
from console.local.supervisor import GREENROOM, Child, Supervisor

DESCRIPTION = "Run everything on this machine: database, keys, migrations, web server and worker."
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def add_arguments(parser: ArgumentParser) -> None:
    add_address_arguments(parser)
    parser.add_argument("--demo", action="store_true", help="add a sample project")


def start(*, host: str, port: int, demo: bool) -> None:
    home = make_data_folder()
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        for stop_signal in STOP_SIGNALS:
            if stop_signal != signal.SIGHUP or signal.getsignal(stop_signal) != signal.SIG_IGN:
                signal.signal(stop_signal, _interrupt_once)
        address = stack.enter_context(_only_start(home, host, port))
        database = None if os.environ.get("DATABASE_URL") else PrivateDatabase(home)
        if database:
            stack.enter_context(database.running())
            os.environ["DATABASE_URL"] = database.url
        if not sealing_keys() and subprocess.call([*GREENROOM, "create-sealing-key"]) != 0:
            sys.exit(1)

        supervisor = stack.enter_context(closing(Supervisor()))
        link = _start_web_server(supervisor, address, home, demo=demo)
        _start_demo_server(supervisor)
        supervisor.add(Child("worker", f"--served-at={address.url}"))
        _announce(address, home, link)
        while True:
            time.sleep(0.25)
            if database:
                database.revive()
            supervisor.keep_running()


def _interrupt_once(*_: object) -> None:
    """A second Ctrl-C must not cut the clean-up short."""
    for stop_signal in STOP_SIGNALS:
        signal.signal(stop_signal, signal.SIG_IGN)
    raise KeyboardInterrupt


@contextmanager
def _only_start(home: Path, host: str, port: int) -> Iterator[Address]:
    """Claim the data folder and an address. The lock file names it while it is in use."""
    path = home / "start.lock"
    with path.open("a") as lock:
        if not try_lock(lock):
            raise Conflict(
                "start.already_running",
                f"Greenroom is already running on {home}, at {path.read_text()}. "
                "For a second one, set GREENROOM_HOME to another folder.",
            )
        was_killed = bool(path.read_text())
        address = _wait_for_address(host, port, seconds=15 if was_killed else 0)
        path.write_text(address.url)
        try:
            yield address
        finally:
            path.write_text("")


def _wait_for_address(host: str, port: int, *, seconds: float) -> Address:
    """The web server of a killed `start` takes a moment to stop."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(Unavailable):
            return Address.free(host, port)
        time.sleep(0.05)
    return Address.free(host, port)


def _start_web_server(supervisor: Supervisor, address: Address, home: Path, *, demo: bool) -> str:
    """Wait until it is ready, and return the first owner's link if there is one."""
    link_file = home / "first-owner-link"
    web = Child("serve", f"--host={address.host}", f"--port={address.port}")
    try:
        supervisor.add(web, f"--link-file={link_file}", *(["--demo"] if demo else []))
        while not address.is_ready():
            if web.process.poll() is not None:
                sys.exit(1)  # It has said why.
            time.sleep(0.02)
        return link_file.read_text()
    finally:
        link_file.unlink(missing_ok=True)


def _start_demo_server(supervisor: Supervisor) -> None:
    """With or without `--demo`, once the demo is loaded. Queued work needs it, so wait for it."""
    if address := demo_address():
        server = Child("serve-demo")
        supervisor.add(server)
        while server.process.poll() is None and not address.is_ready():
            time.sleep(0.02)


def _announce(address: Address, home: Path, link: str) -> None:
    public_url = os.environ.get("GREENROOM_URL", "").rstrip("/")
    lines = [f"Greenroom is running at {public_url or address.url}", f"Its data is in {home}"]
    if not public_url and not address.is_loopback:
        lines.append("Other machines reach it over plain HTTP. Behind HTTPS, set GREENROOM_URL.")
    if link:
        lines += ["", "Create the first owner with this link, which works once:", f"  {link}", ""]
    print(*lines, "Press Ctrl-C to stop.", sep="\n", flush=True)
