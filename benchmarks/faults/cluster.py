"""The product's processes, each in its own namespace."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.faults.database import Database
from benchmarks.faults.network import HOSTS, SERVERS, Network
from console.local.address import Address

PORT = 8000


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.25)
    return True


class Cluster:
    def __init__(self, network: Network, database: Database, logs: Path) -> None:
        self.network = network
        self.database = database
        self.urls = [f"http://{network.address(host)}:{PORT}" for host in SERVERS]
        self._logs = logs
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    @contextmanager
    def running(self) -> Iterator[None]:
        # So that the harness can tell whose jobs are whose.
        self.database.rows(
            "ALTER TABLE procrastinate_workers ADD at inet DEFAULT inet_client_addr()"
        )
        try:
            for host in HOSTS:
                self.start(host)
            for host in HOSTS:
                self.wait_until_ready(host)
            yield
        finally:
            for host in self._processes:
                self.stop(host, signal.SIGKILL)

    def start(self, host: str) -> None:
        serve = ["serve", f"--host={self.network.address(host)}", f"--port={PORT}"]
        command = [sys.executable, "manage.py", *(serve if host in SERVERS else ["worker"])]
        with (self._logs / f"{host}.log").open("a") as log:
            self._processes[host] = subprocess.Popen(
                self.network.inside(host) + command, stdout=log, stderr=log, process_group=0
            )

    def wait_until_ready(self, host: str) -> None:
        address = self.network.address(host)
        beating = "SELECT FROM procrastinate_workers WHERE at = %s AND last_heartbeat > %s"
        since = self.database.value("SELECT now()")

        def is_ready() -> bool:
            if host in SERVERS:
                return Address(address, PORT).is_ready()
            return bool(self.database.rows(beating, address, since))

        if not wait_until(is_ready, 300):
            raise SystemExit(f"{host} isn't working. See its log in {self._logs}.")

    def send(self, host: str, number: signal.Signals) -> None:
        self._processes[host].send_signal(number)

    def stop(self, host: str, number: signal.Signals) -> int:
        """Its exit code."""
        process = self._processes[host]
        if number == signal.SIGKILL and process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, number)
        process.send_signal(number)
        return process.wait(120)

    def jobs_of(self, host: str) -> list[tuple[int, str]]:
        """The job and the execution of each that this worker is running."""
        return self.database.rows(
            """
            SELECT job.id, args ->> 'execution_id'
            FROM procrastinate_jobs job JOIN procrastinate_workers worker ON worker.id = worker_id
            WHERE status = 'doing' AND task_name = 'engine.advance' AND at = %s
            """,
            self.network.address(host),
        )
