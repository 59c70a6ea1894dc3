"""Stretches of time, cut into UTC hours or days."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self

from django.utils import timezone

from executions.overview.models import Span

LENGTHS = {Span.HOUR: timedelta(hours=1), Span.DAY: timedelta(days=1)}
MAX_HOURS = 72  # More would make columns too thin to point at.
MAX_DAYS = 90
BEGINNING, END = datetime(2000, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)


def round_down(moment: datetime, span: Span) -> datetime:
    return moment - (moment - BEGINNING) % LENGTHS[span]


def round_up(moment: datetime, span: Span) -> datetime:
    return moment + (BEGINNING - moment) % LENGTHS[span]


@dataclass(frozen=True)
class Period:
    """`until` is excluded. Without a span, it isn't cut up."""

    since: datetime
    until: datetime
    span: Span | None = None

    @classmethod
    def between(cls, since: datetime | None, until: datetime | None) -> Self:
        start, end = (min(max(each, BEGINNING), END) for each in (since or BEGINNING, until or END))
        return cls(start, end)

    @classmethod
    def last(cls, count: int, span: Span) -> Self:
        """The last of them is the one under way."""
        until = round_down(timezone.now(), span) + LENGTHS[span]
        return cls(until - count * LENGTHS[span], until, span)

    @classmethod
    def last_days(cls, days: int) -> Self:
        return cls.last(24, Span.HOUR) if days == 1 else cls.last(days, Span.DAY)

    @property
    def length(self) -> timedelta | None:
        """Of one of its parts."""
        return LENGTHS[self.span] if self.span else None

    def charted(self) -> "Period":
        """Up to now at most, in as many columns as a chart holds."""
        until = min(self.until, Period.last(1, Span.HOUR).until)
        since = min(max(self.since, until - MAX_DAYS * LENGTHS[Span.DAY]), until)
        is_short = until - since <= MAX_HOURS * LENGTHS[Span.HOUR]
        return Period(since, until, Span.HOUR if is_short else Span.DAY)

    def parts(self) -> dict[datetime, "Period"]:
        """Its hours or days, by their starts. The first and the last may be cut short."""
        assert self.span
        length, first = LENGTHS[self.span], round_down(self.since, self.span)
        count = (round_up(self.until, self.span) - first) // length
        starts = (first + n * length for n in range(count))
        return {at: Period(max(at, self.since), min(at + length, self.until)) for at in starts}

    def whole(self, span: Span) -> "Period":
        """The whole hours or days in it. With none, an empty period at its end."""
        since, until = round_up(self.since, span), round_down(self.until, span)
        return Period(since, until) if since < until else Period(self.until, self.until)
