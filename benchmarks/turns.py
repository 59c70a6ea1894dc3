"""One worker against a scripted model: a burst of turns, and the delay of a single message.

python -m benchmarks.turns
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import connection

from benchmarks.harness import throwaway_database
from tests.peers.model import ScriptedModel, say
from tests.peers.server import serve

TURNS = 200
SINGLE_MESSAGES = 30


@contextmanager
def worker() -> Iterator[int]:
    command = [sys.executable, "manage.py", "worker"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.readline()
        try:
            yield process.pid
        finally:
            process.terminate()


def peak_megabytes(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024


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


def main(model: ScriptedModel, url: str) -> None:
    from django.db import transaction

    from console.access.actions.projects import ensure_project
    from executions.models import Execution, Status
    from tests.plugins.access import Api

    api = Api(ensure_project(name="Benchmark"))
    api.client.defaults["SERVER_NAME"] = "localhost"
    listed = [{"id": "small", "inputPrice": 1, "outputPrice": 1}]
    api.post("/providers", {"name": "test", "kind": "openai", "baseUrl": url, "models": listed}, 201)
    agent = api.create_agent(system="Answer briefly. " * 250)
    sessions = [api.post("/sessions", {"agentId": agent["id"]}, 201)["id"] for _ in range(TURNS)]

    def send(session: str) -> None:
        api.post(f"/sessions/{session}/messages", {"text": "Hello"}, 202)

    with worker() as pid:
        model.respond(say("Hello to you too."))
        delays = []
        for session in sessions[: SINGLE_MESSAGES + 1]:
            sent = time.time()
            send(session)
            delays.append((model.wait_for_requests(len(delays) + 1).at - sent) * 1000)
            wait_until_idle()
            time.sleep(0.1)
        first, *delays = delays
        print(
            f"Message to model request: median {statistics.median(delays):.0f} ms, "
            f"slowest {max(delays):.0f} ms of {len(delays)}; a new worker's first {first:.0f} ms"
        )

        model.respond(say("Hello to you too.", delay=1))
        with transaction.atomic():  # So that all of them arrive in the same instant.
            for session in sessions:
                send(session)
        started = time.perf_counter()
        connections = wait_until_idle()
        seconds = time.perf_counter() - started
        assert not Execution.objects.exclude(status=Status.COMPLETED).exists()
        print(
            f"{TURNS} simultaneous turns on a 1 s model: {seconds:.1f} s, "
            f"{connections} database connections, {peak_megabytes(pid):.0f} MB"
        )


if __name__ == "__main__":
    scripted = ScriptedModel()
    with throwaway_database(), serve(scripted) as base_url:
        main(scripted, f"{base_url}/v1")
