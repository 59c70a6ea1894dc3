"""The `greenroom` program, which `manage.py` also runs."""

import gc
import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module

from console.errors import GreenroomError
from console.local import start
from console.local.home import data_folder, make_data_folder
from console.local.postgres import PrivateDatabase

HELP_OPTIONS = {"-h", "--help"}
NEED_NO_DATABASE = {
    "check",
    "diffsettings",
    "findstatic",
    "help",
    "openapi",
    "verify_evidence",
    "version",
    "--version",
}
MAY_CREATE_THE_DATABASE = {"migrate", "restore_backup"}
# Python's default of 700 spends a tenth of a start, and of a large response, looking for cycles.
ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


def main() -> None:
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "console.settings")
    command, *arguments = sys.argv[1:] or ["help"]
    try:
        if command == "start":
            parser = ArgumentParser(prog="greenroom start", description=start.DESCRIPTION)
            start.add_arguments(parser)
            start.start(**vars(parser.parse_args(arguments)))
        elif command == "agents":
            sys.exit(import_module("agents.files.command").main(arguments))
        else:
            _run_django_command(command, arguments)
    except GreenroomError as error:
        sys.exit(error.message)
    except OSError as error:
        if not error.filename:
            raise
        sys.exit(f"{error.filename}: {error.strerror}.")
    except KeyboardInterrupt:
        sys.exit(130)


def _run_django_command(command: str, arguments: list[str]) -> None:
    from console.management import runner  # Imported late, so that `start` loads no Django.

    if command in HELP_OPTIONS:
        command = "help"
    name = command if command.startswith("-") else command.replace("-", "_")
    needs_database = name not in NEED_NO_DATABASE and not HELP_OPTIONS.intersection(arguments)
    with _database(name) if needs_database else nullcontext():
        runner.run(name, arguments, needs_database=needs_database)


@contextmanager
def _database(command: str) -> Iterator[None]:
    """Without DATABASE_URL, use the data folder's database, starting it if nothing else has."""
    database = PrivateDatabase(data_folder())
    if os.environ.get("DATABASE_URL") or not (
        database.exists or command in MAY_CREATE_THE_DATABASE
    ):
        yield
        return
    make_data_folder()
    with database.running():
        os.environ["DATABASE_URL"] = database.url
        yield
