"""What benchmarks share: a throwaway database, a signed-in client, and timing."""

import gc
import os
import secrets
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import django
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from console.cli import ALLOCATIONS_BETWEEN_COLLECTIONS
from console.local.postgres import PrivateDatabase

if TYPE_CHECKING:
    from console.access.actor import Actor

RUNS = 9


@contextmanager
def throwaway_database() -> Iterator[None]:
    """Set Django up on a new private PostgreSQL. Import models only inside this block."""
    # Under root, PostgreSQL runs as another user, who must be able to enter the folder.
    with tempfile.TemporaryDirectory(prefix="greenroom-", dir="/tmp") as home:
        Path(home).chmod(0o711)
        database = PrivateDatabase(Path(home))
        with database.running():
            os.environ.update(
                DJANGO_SETTINGS_MODULE="console.settings",
                DATABASE_URL=database.url,
                GREENROOM_HOME=home,
                GREENROOM_SEALING_KEYS=secrets.token_urlsafe(32),
            )
            django.setup()
            gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)  # As in a server.
            from django.core.management import call_command

            call_command("migrate", verbosity=0)
            try:
                yield
            finally:
                connection.close()
                connection.close_pool()


def require_loopback_only(usage: str) -> None:
    """Other products run only in a network namespace that has nothing else."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit(usage)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def signed_in_owner() -> tuple["Actor", Client]:
    from console.access.actions.members import create_user
    from console.access.actions.projects import ensure_project
    from console.access.actor import Actor
    from console.access.roles import Role

    system = Actor.system(ensure_project(name="Benchmark"))
    password = secrets.token_urlsafe()
    member = create_user(
        actor=system, email="owner@example.com", password=password, role=Role.OWNER
    )
    client = Client(SERVER_NAME="localhost")
    client.force_login(member.user)
    return Actor.for_member(member), client


def analyze() -> None:
    """Give the planner the statistics that autovacuum would have gathered by now."""
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def report_page(
    client: Client, name: str, url: str, *, before_each: Callable[[], object] = lambda: None
) -> None:
    """Print the median and the slowest of whole requests, after one that warms the templates."""
    if (status := client.get(url).status_code) != 200:
        raise SystemExit(f"{url} answered {status}.")
    times, cpu_times = [], []
    for _ in range(RUNS):
        before_each()
        started, cpu_started = time.perf_counter(), time.process_time()
        with CaptureQueriesContext(connection) as queries:
            response = client.get(url)
        times.append((time.perf_counter() - started) * 1000)
        cpu_times.append((time.process_time() - cpu_started) * 1000)
    print(
        f"{name:36} {statistics.median(times):4.0f} ms (slowest {max(times):4.0f}, "
        f"Python {statistics.median(cpu_times):4.0f}) "
        f"{len(queries):3} queries {len(response.content) / 1000:5.0f} KB",
        flush=True,
    )
