"""Enqueuing by name, in the caller's transaction, so that a row and its job commit together."""

import json
from hashlib import blake2s

from django.db import connection

from console.db import sql
from console.queue.lines import Place

# Each queue has its own slots in a worker, so that slow receivers never hold up executions.
QUEUES = {"default": 500, "callbacks": 100}
STALLED_AFTER_SECONDS = 12
MOST_LOST_WORKERS = 5  # A job that was running on so many is taken for the cause.
# By the database's clock, which is the one that workers compare it with.
ENQUEUE = """
    INSERT INTO procrastinate_jobs (queue_name, task_name, lock, args, scheduled_at)
    VALUES ($1, $2, $5, $3, statement_timestamp() + make_interval(secs => $4::float8)) RETURNING id
"""


def lane_of(project_id: str, kind: str) -> str:
    """Jobs wait behind those of their own lane only. `kind` tells a project's lanes apart."""
    return f"{project_id}/{blake2s(kind.encode(), digest_size=6).hexdigest()}"


def enqueue(
    task: str,
    *,
    queue: str = "default",
    delay: float = 0,
    lane: str = "",
    lock: str | None = None,
    place: Place | None = None,
    **ids: str | int,
) -> int:
    """Jobs carry ids only: no content and no secret. Those that may be slow need a lane.

    Those with the same `lock` run one at a time.
    """
    arguments = ids | ({"lane": lane} if lane else {}) | (place._asdict() if place else {})
    [(id,)] = sql.run(ENQUEUE, queue, task, json.dumps(arguments), delay, lock)
    return int(id)


def abort(job_id: int) -> None:
    """Have the worker that runs this job drop what it is waiting for."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT procrastinate_cancel_job_v1(%s, abort => true, delete_job => true)", [job_id]
        )
