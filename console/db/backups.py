"""Our part of the database in one file, in `pg_dump`'s custom format."""

import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import IO

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from psycopg.conninfo import make_conninfo

from console.db import pgvector
from console.db.tables import WITH_SEQUENCES, close_to_other_roles, our_tables
from console.errors import Conflict, Unavailable, Unprocessable
from console.local.home import data_folder, make_data_folder
from console.local.programs import find_programs, install_programs

SIGNATURE = b"PGDMP"
VECTORS = " embedding_signs"  # An index, which is made together with the column of vectors.
# In a backup's list of contents. pg_dump can't leave out the functions and types of others.
OUR_ENTRIES = re.compile(
    r"^[\d; ]+(?:TABLE|SEQUENCE|DEFAULT(?! ACL)|(?:FK |CHECK )?CONSTRAINT|INDEX|TRIGGER"
    r"|.* (?:procrastinate|_?pgtrigger)_).*\n",
    re.MULTILINE,
)
OTHER_RELATIONS = f"""
    SELECT oid::regclass::text FROM pg_class WHERE relkind IN ('r', 'p', 'f', 'v', 'm', 'S')
    AND relnamespace::regnamespace::text IN ('public', quote_ident(current_schema()))
    AND oid NOT IN ({WITH_SEQUENCES})
"""


def back_up(file: Path) -> None:
    """Replace the file only once the backup is whole. Only its owner can read it."""
    if file.exists() and not file.is_file():
        raise Unprocessable("backup.invalid", f"{file} is not a regular file.")
    if not file.parent.is_dir():
        raise Unprocessable("backup.invalid", f"There is no folder {file.parent}.")
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup-") as folder:
        draft = Path(folder) / file.name
        draft.touch(mode=0o600)
        with draft.open("wb") as output:
            _run("pg_dump", "--format=custom", *_only_ours(), stdout=output)
            os.fsync(output)
        draft.replace(file)


def restore(file: Path) -> None:
    """Load a backup into a database without our tables: all of it, or nothing."""
    with file.open("rb", buffering=0) as source, tempfile.NamedTemporaryFile() as contents:
        if source.read(len(SIGNATURE)) != SIGNATURE:
            raise Unprocessable("backup.invalid", f"{file} was not made by `greenroom backup`.")
        if our_tables():
            raise Conflict(
                "backup.database_not_empty",
                "The database is not empty, so nothing was restored. "
                "Set GREENROOM_HOME to a new folder, or DATABASE_URL to a new database.",
            )
        source.seek(0)
        entries = "".join(OUR_ENTRIES.findall(_run("pg_restore", "--list", stdin=source)))
        Path(contents.name).write_text(entries)
        schemas = ["public", *re.findall(r" TABLE DATA (\S+) access_project ", entries)]
        options = ["--single-transaction", "--no-owner", "--no-privileges"]
        options += [f"--schema={name}" for name in schemas]
        options.append(f"--use-list={contents.name}")
        if VECTORS in entries:
            _enable_pgvector()
        source.seek(0)
        _run("pg_restore", *options, stdin=source)
    close_to_other_roles()


def _enable_pgvector() -> None:
    try:
        pgvector.enable()
    except pgvector.Missing:
        if not (database := pgvector.private_database()):
            raise
        database.fetch_pgvector()
        pgvector.enable()


def _only_ours() -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT quote_ident(current_schema())")
        schemas = ["--schema=public", f"--schema={cursor.fetchone()[0]}"]
        cursor.execute(OTHER_RELATIONS, [our_tables()])
        others = [name for (name,) in cursor.fetchall()]
    migrations = MigrationLoader(connection)
    differences = migrations.applied_migrations.keys() ^ migrations.disk_migrations.keys()
    if any(app != "socialaccount" for app, _ in differences):
        return schemas  # Another version made it, so a table that we don't know may be ours.
    return [*schemas, *(f"--exclude-table={name}" for name in others)]


def _run(
    program: str, *options: str, stdin: IO[bytes] | None = None, stdout: IO[bytes] | None = None
) -> str:
    # Other major versions write files, or send settings, that this server's own tools refuse.
    major = connection.get_database_version()[0]
    installed = dict(find_programs(program, data_folder()))
    folder = installed.get(major) or install_programs(major, make_data_folder())
    parameters = {
        name: value
        for name, value in connection.get_connection_params().items()
        if isinstance(value, str | int)
    }
    # Any user can read a command line, so the password goes in the environment.
    password = {"PGPASSWORD": str(parameters.pop("password"))} if "password" in parameters else {}
    done = subprocess.run(
        [
            folder / program,
            *options,
            "--no-password",
            f"--dbname={make_conninfo('', **parameters)}",
        ],
        env=os.environ | password,
        stdin=stdin,
        stdout=stdout or subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    if done.returncode:
        cause = done.stderr.partition("\n")[0]
        raise Unavailable(f"Nothing was changed, because {program} failed: {cause}")
    return done.stdout
