"""The `greenroom` program, which `manage.py` also runs."""

import os
import sys

from django.core.management import execute_from_command_line
from django.db import OperationalError

from console.errors import GreenroomError


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "console.settings")
    command, *arguments = sys.argv[1:] or ["help"]
    if not command.startswith("-"):
        command = command.replace("-", "_")
    try:
        execute_from_command_line(["greenroom", command, *arguments])
    except GreenroomError as error:
        sys.exit(error.message)
    except OperationalError:
        sys.exit("The database can't be reached. Check DATABASE_URL.")
