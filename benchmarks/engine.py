"""What the engine's benchmarks share: a real worker, and a project with a model."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from django.db import connection

if TYPE_CHECKING:
    from tests.plugins.access import Api


def new_api(project: str = "Benchmark") -> "Api":
    from console.access.actions.projects import ensure_project
    from tests.plugins.access import Api

    api = Api(ensure_project(name=project))
    api.client.defaults["SERVER_NAME"] = "localhost"
    return api


def connected_api(model_url: str, project: str = "Benchmark") -> "Api":
    """Of a new project, in which the provider `test` is the model at this address."""
    api = new_api(project)
    listed = [{"id": "small", "inputPrice": 1, "outputPrice": 1}]
    provider = {"name": "test", "kind": "openai", "baseUrl": model_url, "models": listed}
    api.post("/providers", provider, 201)
    return api


@contextmanager
def worker() -> Iterator[int]:
    command = [sys.executable, "manage.py", "worker"]
    environment = os.environ | {"GREENROOM_ALLOWED_NETWORKS": "127.0.0.1"}  # Where the peers are.
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.readline()
        try:
            yield process.pid
        finally:
            process.terminate()
            process.communicate()


def megabytes(pid: int, figure: Literal["VmRSS", "VmHWM"]) -> float:
    """Resident memory: now, or at its peak."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(figure)) / 1024


def progress() -> tuple[int, int]:
    """Unfinished executions, and the connections of other processes."""
    with connection.cursor() as cursor:
        cursor.execute(
            """
            SELECT (SELECT count(*) FROM executions_execution WHERE finished_at IS NULL),
                   (SELECT count(*) FROM pg_stat_activity
                    WHERE backend_type = 'client backend' AND pid <> pg_backend_pid())
            """
        )
        return cursor.fetchone()


def wait_until_idle() -> int:
    """Returns the most connections seen meanwhile."""
    most = 0
    while True:
        unfinished, connections = progress()
        most = max(most, connections)
        if not unfinished:
            return most
        time.sleep(0.05)
