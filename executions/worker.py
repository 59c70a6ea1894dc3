"""One worker process: it takes jobs until it is cancelled, and outlives database restarts."""

import asyncio
import logging

import django.db
import psycopg
from django.conf import settings
from procrastinate import PsycopgConnector
from procrastinate.contrib.django import connector_params
from procrastinate.exceptions import ProcrastinateException

from executions.background import app, in_thread
from executions.jobs import QUEUES, replace_stalled_jobs

HEARTBEAT_SECONDS = 2
DRAIN_SECONDS = 8

logger = logging.getLogger(__name__)


async def work(drain_seconds: float = DRAIN_SECONDS) -> None:
    connector = PsycopgConnector(kwargs=connector_params(), min_size=1, max_size=3, timeout=5)
    with app.replace_connector(connector):
        async with app.open_async(), asyncio.TaskGroup() as group:
            group.create_task(_watch_for_stalled_jobs())
            for queue in QUEUES:
                group.create_task(_take_jobs(queue, drain_seconds))


async def _take_jobs(queue: str, drain_seconds: float) -> None:
    while True:
        try:
            await app.run_worker_async(
                name=queue,
                queues=[queue],
                concurrency=QUEUES[queue],
                fetch_job_polling_interval=settings.WORKER_POLL_SECONDS,
                update_heartbeat_interval=HEARTBEAT_SECONDS,
                shutdown_graceful_timeout=drain_seconds,
                delete_jobs="always",
                install_signal_handlers=False,
            )
        except (ProcrastinateException, psycopg.Error) as error:
            logger.warning("The %s queue lost the database: %s", queue, error)
        if (task := asyncio.current_task()) and task.cancelling():
            return
        await asyncio.sleep(1)


async def _watch_for_stalled_jobs() -> None:
    while True:
        try:
            await in_thread(replace_stalled_jobs)
        except django.db.Error as error:
            logger.warning("Couldn't look for stalled jobs: %s", error)
        await asyncio.sleep(HEARTBEAT_SECONDS)
