"""One worker against a scripted model: a burst of turns, and the delay of a single message.

python -m benchmarks.turns
"""

import statistics
import time

from benchmarks.engine import connected_api, megabytes, wait_until_idle, worker
from benchmarks.harness import throwaway_database
from tests.peers.model import ScriptedModel, say
from tests.peers.server import serve

TURNS = 200
SINGLE_MESSAGES = 30


def main(model: ScriptedModel, url: str) -> None:
    from django.db import transaction

    from executions.models import Execution, Status

    api = connected_api(url)
    agent = api.create_agent(system="Answer briefly. " * 250)
    sessions = [api.post("/sessions", {"agentId": agent["id"]}, 201)["id"] for _ in range(TURNS)]

    def send(session: str) -> None:
        api.post(f"/sessions/{session}/messages", {"text": "Hello"}, 202)

    with worker() as pid:
        time.sleep(2)
        print(f"Idle worker: {megabytes(pid, 'VmRSS'):.0f} MB")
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
            f"{connections} database connections, {megabytes(pid, 'VmHWM'):.0f} MB"
        )


if __name__ == "__main__":
    scripted = ScriptedModel()
    with throwaway_database(), serve(scripted) as base_url:
        main(scripted, f"{base_url}/v1")
