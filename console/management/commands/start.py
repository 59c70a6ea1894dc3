from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from console.local import start


class Command(BaseCommand):
    """For `help` and `call_command`. The command line calls `start` before it loads Django."""

    help = start.DESCRIPTION

    def add_arguments(self, parser: ArgumentParser) -> None:
        start.add_arguments(parser)

    def handle(self, *, host: str, port: int, demo: bool, **options: Any) -> None:
        start.start(host=host, port=port, demo=demo)
