"""The `vector` extension. No migration needs it, since a PostgreSQL may lack it."""

from django.db import DatabaseError, connection, transaction

from console.errors import Unprocessable
from console.local.home import data_folder
from console.local.postgres import PrivateDatabase

EXTENSION = "vector"


class Missing(Unprocessable):
    def __init__(self, advice: str) -> None:
        message = f"Search by meaning needs the pgvector extension of PostgreSQL. {advice}"
        super().__init__("database.pgvector_missing", message, field="embeddingModel")


def private_database() -> PrivateDatabase | None:
    """The one in use, if it is ours to add extensions to."""
    database = PrivateDatabase(data_folder())
    is_in_use = connection.get_connection_params().get("host") == str(database.socket_folder)
    return database if is_in_use else None


def enable() -> None:
    """Raises `Missing`, with what to do."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT to_regtype(%s)", [EXTENSION])
        if cursor.fetchone()[0]:
            return
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext('greenroom pgvector'))")
        try:
            cursor.execute(f"CREATE EXTENSION IF NOT EXISTS {EXTENSION}")
            cursor.execute("SELECT %s::regtype", [EXTENSION])
        except DatabaseError as error:
            cause = str(error).partition("\n")[0]
        else:
            return
        transaction.set_rollback(True)
    if private_database():
        raise Missing("If it has just been installed, restart Greenroom.")
    major = connection.get_database_version()[0]
    raise Missing(
        f"Install it on the database's server (the package postgresql-{major}-pgvector, or the "
        f"image pgvector/pgvector:pg{major}), and as a superuser run CREATE EXTENSION vector in "
        f"Greenroom's database. PostgreSQL said: {cause}."
    )
