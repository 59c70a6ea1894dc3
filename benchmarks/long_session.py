"""What one more turn costs as a session grows.

python -m benchmarks.long_session

Each turn calls a tool and then answers. The model takes a fixed number of messages, so beyond that
length its requests stay the same size, and so should everything else.
"""

import statistics
import time
from pathlib import Path

from django.db import connection

from benchmarks.engine import connected_api, wait_until_idle, worker
from benchmarks.harness import analyze, throwaway_database
from tests.peers.model import ModelRequest, ScriptedModel, Step, call, say, too_long
from tests.peers.server import serve

LENGTHS = [20, 100, 300, 1000]
SAMPLE = 20  # Turns, up to each of those lengths.
CONTEXT_MESSAGES = 40


def answer(request: ModelRequest) -> Step:
    if len(request.messages) > CONTEXT_MESSAGES:
        return too_long()
    if request.messages[-1]["role"] == "user":
        return call("memory_list")
    return say("An answer of some length. " * 20)


def stored_bytes() -> int:
    tables = ["execution", "step", "content", "event"]
    sums = [f"(SELECT coalesce(sum(pg_column_size(t.*)), 0) FROM executions_{t} t)" for t in tables]
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {' + '.join(sums)}")
        return cursor.fetchone()[0]


def cpu_ms(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(each.read_text().split()[0]) for each in threads) / 1e6


def main(model: ScriptedModel, url: str) -> None:
    from executions.models import Execution, Status

    api = connected_api(url)
    store = api.post("/memory-stores", {"name": "notes"}, 201)
    mounts = [{"memoryStoreId": store["id"], "memoryStoreName": "notes", "mode": "read-only"}]
    agent = api.create_agent(defaults={"resources": mounts})
    messages = f"/sessions/{api.post('/sessions', {'agentId': agent['id']}, 201)['id']}/messages"
    model.respond(answer)

    def send() -> str:
        return api.post(messages, {"text": "A question. " * 20}, 202)["executionId"]

    def timed_turn() -> float:
        started = time.time()
        turn = Execution.objects.filter(id=send())
        wait_until_idle()
        return (turn.get().finished_at.timestamp() - started) * 1000

    with worker() as pid:
        for length in LENGTHS:
            for _ in range(length - SAMPLE - Execution.objects.count()):
                send()
            wait_until_idle()
            analyze()
            model.requests.clear()
            size, cpu = stored_bytes(), cpu_ms(pid)
            times = [timed_turn() for _ in range(SAMPLE)]
            print(
                f"At {length:4} turns, a turn takes {statistics.median(times):4.0f} ms, "
                f"{(cpu_ms(pid) - cpu) / SAMPLE:4.0f} ms of the worker's CPU, "
                f"and {(stored_bytes() - size) / SAMPLE / 1000:.1f} KB of rows",
                flush=True,
            )
    assert not Execution.objects.exclude(status=Status.COMPLETED).exists()


if __name__ == "__main__":
    scripted = ScriptedModel()
    with throwaway_database(), serve(scripted) as base_url:
        main(scripted, f"{base_url}/v1")
