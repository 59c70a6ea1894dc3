import asyncio
import contextlib
import gc
import signal
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandParser
from django.db import connection

from agents.llm.client import warm_up
from agents.models import Agent
from agents.resources.providers.models import Provider
from agents.resources.tool_servers.models import ToolServer
from console.queue.app import app
from console.queue.worker import work
from console.sealing.values import check_keys
from executions.tools.mcp import CLIENT_MODULE


class Command(BaseCommand):
    help = "Run executions and other background work. Run as many of these as you need."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--served-at",
            default=settings.LINK_ORIGIN,
            help="the console's address, for links in alerts when GREENROOM_URL isn't set",
        )

    def handle(self, served_at: str, **options: Any) -> None:
        settings.LINK_ORIGIN = settings.PUBLIC_URL or served_at
        check_keys()
        app.perform_import_paths()  # type: ignore[no-untyped-call]
        import_ahead()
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


def import_ahead() -> None:
    """Large libraries load on first use. Load now those that the first jobs are going to need."""
    kinds = set(Provider.objects.filter(archived_at=None).values_list("api_kind", flat=True))
    for kind in kinds or {"openai"}:  # Also with no provider yet, for the very first message.
        warm_up(kind)
    with_servers = Agent.objects.filter(current__snapshot__regex=r'"mcpServers":\[\{')
    if any(users.filter(archived_at=None).exists() for users in (ToolServer.objects, with_servers)):
        import_module(CLIENT_MODULE)
