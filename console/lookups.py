"""Queries that nearly every request makes. Building their SQL costs more than running it."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import connection
from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL

Row = TypeVar("Row", bound=Model)


class Lookup(Generic[Row]):
    """Finds rows by exact values, with SQL that is built once. It keeps no result.

    `build` gets a placeholder for each value. It may filter, lock, and join with one
    `select_related` to a row that is always there.
    """

    def __init__(self, build: Callable[..., QuerySet[Row]]) -> None:
        self.build = build

    def all(self, *values: object) -> list[Row]:
        sql, positions = self._statement
        with connection.cursor() as cursor:
            cursor.execute(sql, [values[position] for position in positions])  # type: ignore[misc]
            return [self._load(iter(columns)) for columns in cursor.fetchall()]

    def first(self, *values: object) -> Row | None:
        return next(iter(self.all(*values)), None)

    @cached_property
    def _rows(self) -> QuerySet[Row]:
        count = self.build.__code__.co_argcount
        return self.build(*(RawSQL("%s", [position]) for position in range(count)))

    @cached_property
    def _statement(self) -> tuple[str, tuple[int, ...]]:
        return self._rows.query.sql_with_params()

    def _load(self, columns: Iterator[Any]) -> Row:
        row = _instance(self._rows.model, columns)
        for name in self._rows.query.select_related or ():  # type: ignore[union-attr]
            related: Any = row._meta.get_field(name).related_model
            setattr(row, name, _instance(related, columns))
        return row


def _instance(model: type[Row], columns: Iterator[Any]) -> Row:
    fields = model._meta.concrete_fields
    values = [
        field.from_db_value(value, None, connection) if hasattr(field, "from_db_value") else value
        for field, value in zip(fields, columns, strict=False)
    ]
    return model.from_db(connection.alias, [field.attname for field in fields], values)
