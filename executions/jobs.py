"""Enqueuing by name, in the caller's transaction, so that a row and its job commit together."""

from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone
from procrastinate.contrib.django.django_connector import DjangoConnector
from procrastinate.manager import JobManager
from procrastinate.tasks import configure_task

# Each queue has its own slots in a worker, so that slow receivers never hold up executions.
QUEUES = {"default": 500, "callbacks": 100}
STALLED_AFTER_SECONDS = 12

_manager = JobManager(DjangoConnector())


def enqueue(task: str, *, queue: str = "default", delay: float = 0, **ids: str | int) -> None:
    """Jobs carry ids only: no content and no secret."""
    at = timezone.now() + timedelta(seconds=delay) if delay else None
    configure_task(name=task, job_manager=_manager, queue=queue, schedule_at=at).defer(**ids)


def abort(job_id: int) -> None:
    """Have the worker that runs this job drop what it is waiting for."""
    _manager.cancel_job_by_id(job_id, abort=True)


@transaction.atomic
def replace_stalled_jobs() -> None:
    """Enqueue anew the jobs of workers that fell silent.

    Not procrastinate's `retry_job`: that keeps the id, so a stalled worker that woke up would
    still hold the lease, and would mark its replacement's job as done.
    """
    with connection.cursor() as cursor:
        cursor.execute(
            """
            WITH stalled AS (
                DELETE FROM procrastinate_jobs job
                WHERE status = 'doing' AND NOT EXISTS (
                    SELECT FROM procrastinate_workers worker
                    WHERE worker.id = job.worker_id AND last_heartbeat > now() - make_interval(secs => %s)
                )
                RETURNING queue_name, task_name, args
            )
            INSERT INTO procrastinate_jobs (queue_name, task_name, args) SELECT * FROM stalled
            """,
            [STALLED_AFTER_SECONDS],
        )
