"""Times a rollout's page, the guard's look, and starting work by a label in a rollout.

Run with `python -m benchmarks.rollouts [COUNT]`. The executions are those of
`benchmarks.executions`, and the rollout is of the busiest agent's newest version.
"""

import statistics
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from typing import TYPE_CHECKING

from django.test import Client
from django.utils import timezone
from pgtrigger import ignore

from benchmarks.executions import seed
from benchmarks.harness import report_page, signed_in_owner, throwaway_database

if TYPE_CHECKING:
    from console.access.actor import Actor

LASTED = timedelta(days=2.9)
STARTS = 400


def measure(actor: "Actor", client: Client) -> None:
    from agents.actions.publish import update
    from agents.config.shapes import AgentUpdateRequest
    from agents.labels.actions.moves import set_label
    from agents.labels.actions.rollouts import roll_out
    from agents.labels.models import Rollout
    from agents.labels.shapes import LabelMoveRequest, RolloutRequest
    from console.access.actions.keys import create_key
    from console.access.roles import Role
    from executions.alerts.watching import look
    from executions.rollouts.watching import look_at

    agent = actor.project.agents.earliest("id")
    while agent.version < 31:
        write = AgentUpdateRequest(version=agent.version, system=f"Version {agent.version + 1}")
        agent = update(actor=actor, agent_id=agent.id, write=write)
    for name in ("production", "plain", "split"):
        set_label(actor=actor, agent_id=agent.id, name=name, write=LabelMoveRequest(version=30))
    for name, percent in [("split", 50), ("production", 10)]:
        plan = RolloutRequest(version=31, percent=percent)
        rollout = roll_out(actor=actor, agent_id=agent.id, name=name, write=plan)
    assert isinstance(rollout, Rollout)
    rollout.started_at = rollout.step_started_at = since = timezone.now() - LASTED
    rollout.save()
    with ignore("labels.Share:append_only"):
        rollout.shares.update(since=since)
    print(f"{agent.executions.filter(created_at__gte=since).count():,} executions in the rollout")

    looks = iter(range(5))
    print(f"The guard's look: {_median_ms(lambda: look_at(rollout.id, next(looks)), 5):.0f} ms")
    print(f"A look for troubles: {_median_ms(lambda: look(actor.project), 5):.0f} ms")
    rollout.refresh_from_db()
    print(f"It is {rollout.get_status_display().lower()}")
    report_page(client, "A rollout", rollout.get_absolute_url())
    charts = f"since={since:%Y-%m-%dT%H:%M:%SZ}&label=production&version=30&version=31"
    report_page(client, "Its charts", f"/p/{actor.project.id}/agents/{agent.id}/health?{charts}")

    _, token = create_key(actor=actor, service="benchmark", role=Role.SERVICE)
    api = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {token}"})
    times: dict[str, list[float]] = {"plain": [], "split": []}
    for number in range(STARTS):
        for label, taken in times.items():  # In turns, so that both meet the same load.
            body = {"agentId": agent.id, "label": label, "user": str(number), "input": "Hello"}
            started = time.perf_counter()
            answer = api.post(
                f"/v1/projects/{actor.project.id}/executions", body, "application/json"
            )
            taken.append((time.perf_counter() - started) * 1000)
            assert answer.status_code == 202, answer.content
    plain, split = map(statistics.median, times.values())
    print(f"Starting work: {plain:.2f} ms, and {split:.2f} in a rollout ({split / plain - 1:+.1%})")


def _median_ms(work: Callable[[], object], times: int) -> float:
    def timed() -> float:
        started = time.perf_counter()
        work()
        return (time.perf_counter() - started) * 1000

    return statistics.median(timed() for _ in range(times))


if __name__ == "__main__":
    with throwaway_database():
        owner, browser = signed_in_owner()
        seed(owner, int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
        measure(owner, browser)
