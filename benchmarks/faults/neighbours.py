"""One project keeps fetching a huge page and checking a slow schema. Another must not notice."""

import time
from collections.abc import Callable
from statistics import median
from types import SimpleNamespace

from benchmarks.faults.checks import Verdict, listed
from benchmarks.faults.client import Client
from benchmarks.faults.cluster import wait_until
from benchmarks.faults.database import Database
from benchmarks.faults.peers import Peers
from benchmarks.faults.workload import DEFINITION
from tests.peers.model import ModelRequest, Step, call, calls, raw, say
from tests.peers.model_wire import AFTER_WORD, write_openai
from tests.peers.receiver import Reply

MODEL_SECONDS = 0.25
TURNS = 15
AT_ONCE = 12  # Of the hostile project's executions, half of each kind.
SLOW_SCHEMA = {"type": "array", "uniqueItems": True}
FETCHER = {
    "model": "test/fetcher",
    "tools": ["web_fetch"],
    "toolPermissions": {"web_fetch": "always_allow"},
}


def others_keep_their_pace(
    hostile: Client, neighbour: Client, peers: Peers, database: Database
) -> Verdict:
    peers.model.respond(_fetch_and_answer, model="fetcher")
    peers.model.respond(_lister(), model="lister")
    small, huge = _page(peers, "small", 10), _page(peers, "huge", 20_000)
    agent = neighbour.api.create_agent(**FETCHER)["id"]
    attacks = [
        {"agentId": hostile.api.create_agent(**FETCHER)["id"], "input": huge},
        DEFINITION | {"model": "lister", "input": "List them.", "outputSchema": SLOW_SCHEMA},
    ]
    own = "FROM executions_execution WHERE project_id = %s"

    def turn() -> float:
        id = neighbour.post("/sessions", lambda: {"agentId": agent, "message": small})["id"]
        took = """
            SELECT status = 'COMPLETED', coalesce(finished_at, now()) - created_at
            FROM executions_execution WHERE session_id = %s
        """
        wait_until(lambda: database.value(took, id), 60)
        return database.rows(took, id)[0][1].total_seconds()

    def keep_up_the_load() -> None:
        for attack, is_inline in zip(attacks, (False, True), strict=True):
            running = f"SELECT count(*) {own} AND finished_at IS NULL AND (agent_id IS NULL) = %s"
            for _ in range(AT_ONCE // 2 - database.value(running, hostile.project_id, is_inline)):
                hostile.post("/executions", attack.copy)

    # The median passes over the first turns, in which each worker loads its libraries.
    usual, beside = median([turn() for _ in range(TURNS)]), []
    for _ in range(TURNS):
        keep_up_the_load()
        time.sleep(2 * MODEL_SECONDS)  # Until the pages have arrived.
        beside.append(turn())
    ends = dict(database.rows(f"SELECT status, count(*) {own} GROUP BY 1", hostile.project_id))
    return (
        max(beside) <= 2 * usual,
        f"Beside huge pages and slow schemas ({listed(ends)}), another project's turn took "
        f"{median(beside):.2f} s, and the slowest of {TURNS} {max(beside):.2f} s. It usually takes "
        f"{usual:.2f} s, {2 * MODEL_SECONDS:g} of them the model's (target twice that time)",
    )


def _fetch_and_answer(request: ModelRequest) -> Step:
    if request.tool_results:
        return say("Read.", delay=MODEL_SECONDS)
    return calls(call("web_fetch", url=request.last), delay=MODEL_SECONDS)


def _lister() -> Callable[[ModelRequest], Step]:
    """Its 6,000 chunks are written once, or the model would be too busy to answer the neighbour."""
    request = SimpleNamespace(model="lister", vendor="", body={})
    events = write_openai(say([{"number": number} for number in range(3000)]), request)
    reply = "".join(each for each in events if each is not AFTER_WORD)
    return lambda _: raw(reply, "text/event-stream")


def _page(peers: Peers, name: str, items: int) -> str:
    html = "".join(f"<li>Item {number}</li>" for number in range(items))
    peers.site.pages[f"/{name}"] = Reply(
        body=f"<ol>{html}</ol>", headers={"content-type": "text/html"}
    )
    return f"{peers.urls['site']}/{name}"
