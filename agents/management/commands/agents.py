from typing import Any

from django.core.management import BaseCommand

from agents.files import command


class Command(BaseCommand):
    """Only for `help`. The command line runs `agents.files.command` without loading Django."""

    help = command.DESCRIPTION

    def create_parser(self, *arguments: Any, **options: Any) -> Any:
        return command.parser()
