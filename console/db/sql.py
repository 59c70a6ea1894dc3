"""Plain SQL, for the few statements that a benchmark shows the ORM too slow to build."""

import time
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import JSONField, Model
from psycopg import errors, pq
from psycopg.adapt import PyFormat, Transformer

Row = TypeVar("Row", bound=Model)

# A plan that was made for a small table is slow once a burst has filled it.
PLAN_SECONDS = 5


@dataclass
class Prepared:
    names: set[bytes] = field(default_factory=set)
    planned_at: float = field(default_factory=time.monotonic)


_prepared: WeakKeyDictionary[pq.abc.PGconn, Prepared] = WeakKeyDictionary()


def run(sql: str, *values: object) -> list[Any]:
    """The rows of a statement with `$1`, `$2`…, which the server plans now and then, not each time.

    One call of libpq waits for all of the answer. A cursor takes Python's lock back for every
    packet, which costs a busy web process a fifth of its reads.
    """
    database = connections[DEFAULT_DB_ALIAS]
    database.validate_no_broken_transaction()
    database.ensure_connection()
    server, adapter = database.connection.pgconn, Transformer(database.connection)
    sent = adapter.dump_sequence(values, [PyFormat.AUTO] * len(values))
    name = b"sql_%x" % hash((sql, adapter.types))
    with database.wrap_database_errors:
        if not database.autocommit and server.transaction_status == pq.TransactionStatus.IDLE:
            _checked(server.exec_(b"BEGIN"))
        prepared = _prepared.get(server) or _prepared.setdefault(server, Prepared())
        if (now := time.monotonic()) > prepared.planned_at + PLAN_SECONDS:
            _checked(server.exec_(b"DISCARD PLANS"))
            prepared.planned_at = now
        if name not in prepared.names:
            _checked(server.prepare(name, sql.encode(), adapter.types))
            prepared.names.add(name)
        result = _checked(server.exec_prepared(name, sent, adapter.formats, pq.Format.BINARY))
    adapter.set_pgresult(result)
    return adapter.load_rows(0, result.ntuples, tuple)


def _checked(result: pq.abc.PGresult) -> pq.abc.PGresult:
    if result.status != pq.ExecStatus.FATAL_ERROR:
        return result
    if result.error_field(pq.DiagnosticField.SQLSTATE):
        raise errors.error_from_result(result)
    raise errors.OperationalError(result.get_error_message())  # The connection was lost.


def select(model: type[Row], rest: str, *values: object) -> list[Row]:
    """`rest` follows the table's name."""
    rows = run(f"SELECT {columns(model)} FROM {model._meta.db_table} {rest}", *values)
    return [load(model, row) for row in rows]


def save(row: Model, *only: str) -> None:
    """Like `row.save(update_fields=only)`, without signals."""
    meta = row._meta
    names, places, values = _written(row, only)
    if row._state.adding:
        [(row.pk,)] = run(
            f"INSERT INTO {meta.db_table} ({names}) VALUES ({places}) RETURNING id", *values
        )
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    else:
        which = f"id = ${len(values) + 1}"
        run(f"UPDATE {meta.db_table} SET ({names}) = ROW({places}) WHERE {which}", *values, row.pk)


def insert(*rows: Model) -> None:
    """New rows of any tables, in one statement. None learns an id that the database gives it."""
    inserts: list[str] = []
    values: list[object] = []
    for number, row in enumerate(rows):
        names, places, own = _written(row, first=len(values) + 1)
        table = row._meta.db_table
        inserts.append(f"row_{number} AS (INSERT INTO {table} ({names}) VALUES ({places}))")
        values += own
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    run(f"WITH {', '.join(inserts)} SELECT 1", *values)


def _written(row: Model, only: tuple[str, ...] = (), first: int = 1) -> tuple[str, str, list[Any]]:
    """The names of its columns, their placeholders and their values."""
    meta, database = row._meta, connections[DEFAULT_DB_ALIAS]
    fields = [each for each in meta.concrete_fields if each is not meta.auto_field]
    fields = [each for each in fields if each.name in only] if only else fields
    return (
        ", ".join(f'"{each.column}"' for each in fields),
        ", ".join(f"${number}" for number in range(first, first + len(fields))),
        [each.get_db_prep_save(getattr(row, each.attname), database) for each in fields],
    )


@cache
def columns(*models: type[Model]) -> str:
    """What to select, for `load`."""
    return ", ".join(
        f'{model._meta.db_table}."{each.column}"{"::text" * isinstance(each, JSONField)}'
        for model in models
        for each in model._meta.concrete_fields
    )


def load(model: type[Row], row: tuple[Any, ...], *, last: bool = False) -> Row:
    """An instance from the row's first columns, or from its last."""
    readers = _readers(model)
    pairs = zip(readers, row[-len(readers) :] if last else row, strict=False)
    values = [read(value, None, None) if read else value for read, value in pairs]
    return model.from_db(DEFAULT_DB_ALIAS, [], values)


@cache
def _readers(model: type[Model]) -> list[Any]:
    return [getattr(each, "from_db_value", None) for each in model._meta.concrete_fields]
