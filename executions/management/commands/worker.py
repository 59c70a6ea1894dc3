import asyncio
import contextlib
import gc
import signal
from typing import Any

from django.core.management import BaseCommand
from django.db import connection

from console.sealing import check_keys
from executions.background import app
from executions.llm.client import warm_up
from executions.worker import work


class Command(BaseCommand):
    help = "Run executions and other background work. Run as many of these as you need."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        check_keys()
        connection.close()
        app.perform_import_paths()  # type: ignore[no-untyped-call]
        warm_up()
        gc.freeze()  # The libraries' objects stay, so collections need not walk them.
        asyncio.run(self.work_until_signalled())

    async def work_until_signalled(self) -> None:
        working = asyncio.create_task(work())
        for stop in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(
                stop, lambda: working.cancelling() or working.cancel()
            )
        self.stdout.write("The worker is ready.")
        self.stdout.flush()
        with contextlib.suppress(asyncio.CancelledError):
            await working
