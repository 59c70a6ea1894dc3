"""Keyset paging, for lists in the API and on pages."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

from django.core import signing
from django.db.models import Model, QuerySet
from django.http import QueryDict
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from console.errors import Unprocessable
from console.validation.shapes import Output, parse

T = TypeVar("T")
U = TypeVar("U")
Row = TypeVar("Row", bound=Model)


class Filter(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True)


class ListQuery(Filter):
    """The query string of a list. A subclass adds its filters."""

    limit: int = Field(default=50, ge=1, le=100)
    cursor: str = ""

    @classmethod
    def from_page(cls, query: QueryDict) -> Self:
        """A filter form sends its empty fields too; they mean "any"."""
        return parse(cls, {name: value for name, value in query.items() if value})


@dataclass
class Page(Generic[T]):
    data: list[T]
    next_cursor: str | None

    def map(self, convert: Callable[[T], U]) -> "Page[U]":
        return Page([convert(item) for item in self.data], self.next_cursor)


class Listing(Output, Generic[T]):
    """A `Page` as the API answers it."""

    data: list[T]
    next_cursor: str | None


class Cursors:
    """Those of one list. `scope` is the id of what the list belongs to."""

    def __init__(self, model: type[Model], query: ListQuery, scope: str) -> None:
        filters = query.model_dump_json(exclude={"limit", "cursor"})
        self.signer = signing.Signer(salt=f"{model._meta.label} {scope} {filters}", sep=".")
        self.query = query

    def last_seen(self) -> Any:
        """None on the first page."""
        try:
            return self.signer.unsign_object(self.query.cursor) if self.query.cursor else None
        except signing.BadSignature:
            raise Unprocessable(
                "request.invalid_cursor",
                "This cursor was altered or comes from other filters. Start from the first page.",
            ) from None

    def after(self, value: Any) -> str:
        return self.signer.sign_object(value)


def paginate(rows: QuerySet[Row], query: ListQuery, *, scope: str, order: str = "-pk") -> Page[Row]:
    """One page by `order`, a unique field."""
    field, cursors = order.removeprefix("-"), Cursors(rows.model, query, scope)
    if (last := cursors.last_seen()) is not None:
        rows = rows.filter(**{f"{field}__{'lt' if order != field else 'gt'}": last})
    found = list(rows.order_by(order)[: query.limit + 1])
    if len(found) <= query.limit:
        return Page(found, None)
    return Page(found[:-1], cursors.after(getattr(found[-2], field)))


def batches(rows: QuerySet[Row], size: int) -> Iterator[list[Row]]:
    """All of them by their key, with a query for each batch."""
    rows = rows.order_by("pk")
    batch = list(rows[:size])
    while batch:
        yield batch
        batch = list(rows.filter(pk__gt=batch[-1].pk)[:size])
