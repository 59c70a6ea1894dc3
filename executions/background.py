"""What tasks are written with: the app that they register on, and their way to the database."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.conf import settings
from django.db import connection
from procrastinate import App, RetryStrategy
from procrastinate.contrib.django.django_connector import DjangoConnector

DATABASE_THREADS = 4
# A job fails when the database is away or its worker is stopped; either way it must run again.
UNTIL_DONE = RetryStrategy(wait=2)

P = ParamSpec("P")
T = TypeVar("T")

app = App(connector=DjangoConnector(), import_paths=settings.TASK_MODULES)
draining = threading.Event()  # The worker has been told to stop: long jobs should hand over.
_threads = ThreadPoolExecutor(DATABASE_THREADS, thread_name_prefix="database")


async def in_thread(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Run ORM code off the event loop, holding a connection for no longer than that."""

    def run() -> T:
        try:
            return work(*args, **kwargs)
        finally:
            connection.close()

    return await asyncio.get_running_loop().run_in_executor(_threads, run)
