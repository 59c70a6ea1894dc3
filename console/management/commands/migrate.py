from typing import Any

from django.core.management.commands import migrate
from django.db import connection

LOCK = "hashtext('greenroom migrate')"


class Command(migrate.Command):
    help = "Bring the database up to date. Several at once take turns."

    def handle(self, *args: Any, **options: Any) -> None:
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT pg_advisory_lock({LOCK})")
            try:
                super().handle(*args, **options)
            finally:
                cursor.execute(f"SELECT pg_advisory_unlock({LOCK})")
