import asyncio
import contextlib
import gc
import signal
from typing import Any

from django.core.management import BaseCommand
from django.db import connection

from console.sealing import check_keys
from executions.background import app
from executions.libraries import load_those_in_use
from executions.worker import work


class Command(BaseCommand):
    help = "Run executions and other background work. Run as many of these as you need."

    def handle(self, **options: Any) -> None:
        check_keys()
        app.perform_import_paths()  # type: ignore[no-untyped-call]
        load_those_in_use()
        connection.close()
        gc.freeze()  # The libraries' objects stay, so collections need not walk them.
        asyncio.run(self.work_until_signalled())

    async def work_until_signalled(self) -> None:
        working = asyncio.create_task(work())

        def stop() -> None:
            if not working.cancelling():
                working.cancel()
                self.say("The worker is stopping, once the steps under way have ended.")

        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop)
        self.say("The worker is ready.")
        with contextlib.suppress(asyncio.CancelledError):
            await working

    def say(self, news: str) -> None:
        self.stdout.write(news)
        self.stdout.flush()
