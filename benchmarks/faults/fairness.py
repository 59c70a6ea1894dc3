"""One project floods a model that doesn't answer and a receiver that hangs. Others must go on."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.faults.checks import Verdict
from benchmarks.faults.client import Client
from benchmarks.faults.cluster import wait_until
from benchmarks.faults.database import Database
from benchmarks.faults.peers import Peers, Plan
from benchmarks.faults.workload import DEFINITION

TARGET_SECONDS = 10  # Under the 15 s after which a hanging delivery gives up its slot anyway.
PLAN = Plan(name="probe", moves=[], seconds=0)


def others_go_on(
    flooder: Client, neighbour: Client, peers: Peers, database: Database, count: int
) -> Verdict:
    """Only a count of over 1,500 is more than three workers have slots for."""
    agent = flooder.api.create_agent()["id"]
    hanging = DEFINITION | {"input": PLAN, "callback": {"url": peers.urls["dead receiver"]}}
    slow = DEFINITION | {"input": PLAN, "model": "slow"}

    def execution_with_callback() -> float:
        body = DEFINITION | {"input": PLAN, "callback": {"url": peers.urls["receiver"]}}
        id = neighbour.post("/executions", body.copy)["executionId"]
        accepted = time.monotonic()
        wait_until(lambda: id in peers.first_arrival, 60)
        return peers.first_arrival.get(id, time.monotonic()) - accepted

    def chat() -> float:
        id = flooder.post("/sessions", lambda: {"agentId": agent, "message": json.dumps(PLAN)})[
            "id"
        ]
        took = """
            SELECT finished_at IS NOT NULL, coalesce(finished_at, now()) - created_at
            FROM executions_execution WHERE session_id = %s
        """
        wait_until(lambda: database.value(took, id), 60)
        return database.rows(took, id)[0][1].total_seconds()

    probes = []
    with ThreadPoolExecutor(4) as senders:
        bodies = [hanging] * (count // 5) + [slow] * count
        sent = [senders.submit(flooder.post, "/executions", body.copy) for body in bodies]
        while not sent[-1].done():
            probes.append((execution_with_callback(), chat()))
    probes += [(execution_with_callback(), chat()) for _ in range(3)]
    neighbours, chats = map(max, zip(*probes, strict=True))
    queued = database.value("SELECT count(*) FROM executions_execution WHERE status = 'QUEUED'")
    return (
        max(neighbours, chats) <= TARGET_SECONDS,
        f"Beside {count} slow executions ({queued} left waiting) and {count // 5} hanging "
        f"callbacks, the slowest of {len(probes)}: another project's callback {neighbours:.1f} s, "
        f"the same project's chat {chats:.1f} s (target {TARGET_SECONDS})",
    )
