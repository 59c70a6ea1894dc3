"""What was live, and a pack, at 10,000 agents. Run with `python -m benchmarks.evidence`."""

import os
import resource
import time
from typing import TYPE_CHECKING

from benchmarks.harness import analyze, report_page, signed_in_owner, throwaway_database
from benchmarks.pages import fill_project

if TYPE_CHECKING:
    from django.test import Client

MOVES = """
    INSERT INTO labels_labelmove
        (agent_id, label, to_version, is_rollback, note, moved_at, moved_by)
    SELECT id, label, 1, false, '', now(), 'owner@example.com'
    FROM agents_agent, unnest(ARRAY['production', 'staging']) label, generate_series(1, 5)
"""


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def report_pack(client: "Client", url: str) -> None:
    started, cpu_started, before = time.perf_counter(), time.process_time(), peak_megabytes()
    response = client.post(url, {"since": "2020-01-01", "until": "2999-01-01"})
    print(
        f"A pack of {int(response['Content-Length']) / 1e6:.0f} MB: "
        f"{time.perf_counter() - started:.1f} s (Python {time.process_time() - cpu_started:.1f}), "
        f"and the process's peak memory grew by {peak_megabytes() - before:.0f} MB"
    )


def main() -> None:
    from django.db import connection

    actor, client = signed_in_owner()
    connection.close()
    connection.close_pool()
    if not (child := os.fork()):  # So that filling doesn't raise the peak that is measured.
        fill_project(actor)
        connection.cursor().execute(MOVES)
        os._exit(0)
    os.waitpid(child, 0)
    analyze()
    root = f"/p/{actor.project.id}/audit"
    for name, query in [("", ""), (", by label", "?label=staging"), (", by name", "?name=t+99")]:
        report_page(client, f"What was live{name}", f"{root}/live/{query}")
    report_page(client, "Evidence", f"{root}/evidence/")
    report_pack(client, f"{root}/evidence/")


if __name__ == "__main__":
    with throwaway_database():
        main()
