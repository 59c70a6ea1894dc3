"""A period's figures of live traffic: the saved sums, plus the executions that aren't in them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any, Self, TypeVar

from django.db import connection
from django.db.models import Count, Value
from django.db.models.functions import Trunc

from agents.models import Agent
from executions.models import Rating, Traffic
from executions.overview.models import Frequency, Span
from executions.overview.periods import Period
from executions.overview.rollup import FREQUENCY, SUMS_OF_CHOSEN, TALLY

Key = TypeVar("Key", bound=Hashable)

# Each query reads both halves in one statement, so a rollup under way changes no figure. Whole
# days and hours come from the sums, and the minutes at the period's ends from their executions.
WITH_UNCOUNTED = f"""
    WITH chosen AS (
        SELECT execution_id FROM overview_uncounted WHERE project_id = %(project)s
        UNION ALL
        SELECT id FROM executions_execution WHERE project_id = %(project)s
            AND created_at >= %(since)s AND created_at < %(first_hour)s
        UNION ALL
        SELECT id FROM executions_execution WHERE project_id = %(project)s
            AND created_at >= %(last_hour)s AND created_at < %(until)s
    ),
    {SUMS_OF_CHOSEN.format(where="WHERE created_at >= %(since)s AND created_at < %(until)s")}
"""
IN_PERIOD = """(
    span = 'day' AND start >= %(first_day)s AND start < %(last_day)s
    OR span = 'hour' AND start >= %(first_hour)s AND start < %(first_day)s
    OR span = 'hour' AND start >= %(last_day)s AND start < %(last_hour)s
)"""
CELL = """
    date_trunc(%(span)s, start, 'UTC') AS cell_start,
    CASE WHEN cardinality(%(subjects)s::text[]) = 1 THEN version ELSE 0 END AS cell_version
"""

TALLIES = f"""
    {WITH_UNCOUNTED}
    SELECT cell_start, cell_version, subject, sum(executions)::bigint, sum(failures)::bigint,
        sum(timed)::bigint, sum(seconds), sum(tokens)::bigint, sum(cost)
    FROM (
        SELECT {TALLY} FROM overview_tally WHERE {IN_PERIOD} UNION ALL SELECT * FROM new_tallies
    ) AS tallies, LATERAL (SELECT {CELL}) AS cell
    WHERE project_id = %(project)s AND %(label)s IN ('', label)
        AND (%(subjects)s::text[] = '{{}}' OR subject = ANY(%(subjects)s))
    GROUP BY GROUPING SETS ((cell_start, cell_version), subject)
"""

FREQUENCIES = f"""
    {WITH_UNCOUNTED}
    SELECT {CELL}, kind, array_agg(value), array_agg(executions), array_agg(seconds)
    FROM (
        SELECT {FREQUENCY} FROM overview_frequency WHERE {IN_PERIOD}
        UNION ALL SELECT * FROM new_frequencies
    ) AS frequencies
    WHERE project_id = %(project)s AND %(label)s IN ('', label) AND subject = %(subject)s
    GROUP BY cell_start, cell_version, kind
"""


@dataclass
class Sums:
    executions: int = 0
    failures: int = 0
    timed: int = 0
    seconds: float = 0
    tokens: int | None = None
    cost: Decimal | None = None
    up: int = 0
    down: int = 0
    causes: Counter[str] = field(default_factory=Counter)
    bands: list[tuple[str, int, float]] = field(default_factory=list)  # With count and seconds.

    @classmethod
    def of(cls, parts: Iterable[Self]) -> Self:
        total = cls()
        for part in parts:
            for name in (
                "executions",
                "failures",
                "timed",
                "seconds",
                "tokens",
                "cost",
                "up",
                "down",
            ):
                if (value := getattr(part, name)) is not None:
                    setattr(total, name, (getattr(total, name) or 0) + value)
            total.causes.update(part.causes)
            total.bands += part.bands
        return total

    @property
    def failure_percent(self) -> float | None:
        return 100 * self.failures / self.executions if self.executions else None

    @property
    def down_percent(self) -> float | None:
        """Of those that were rated."""
        return 100 * self.down / rated if (rated := self.up + self.down) else None

    @property
    def mean_cost(self) -> float | None:
        return None if self.cost is None else float(self.cost) / self.executions

    @property
    def mean(self) -> timedelta | None:
        return timedelta(seconds=self.seconds / self.timed) if self.timed else None

    @property
    def median(self) -> timedelta | None:
        return self._percentile(50)

    @property
    def p95(self) -> timedelta | None:
        return self._percentile(95)

    def _percentile(self, percent: int) -> timedelta | None:
        """The mean of the band that holds it."""
        counts: dict[str, int] = defaultdict(int)
        for band, count, _ in self.bands:
            counts[band] += count
        left = sum(counts.values()) * percent / 100
        for band in sorted(counts, key=int):
            if (left := left - counts[band]) <= 0:
                seconds = sum(each[2] for each in self.bands if each[0] == band)
                return timedelta(seconds=seconds / counts[band])
        return None


@dataclass
class Figures:
    """A cell is an hour or day, and a version. Only one agent's cells tell versions apart."""

    cells: dict[tuple[Any, int], Sums] = field(default_factory=lambda: defaultdict(Sums))
    subjects: dict[str, Sums] = field(default_factory=dict)

    def total(self) -> Sums:
        return Sums.of(self.cells.values())

    def by(self, key: Callable[[datetime, int], Key]) -> dict[Key, Sums]:
        groups = defaultdict(list)
        for (start, version), sums in self.cells.items():
            groups[key(start, version)].append(sums)
        return {name: Sums.of(parts) for name, parts in groups.items()}

    def by_version(self) -> dict[int, Sums]:
        """The newest first."""
        return dict(sorted(self.by(lambda _, version: version).items(), reverse=True))


def counts_of(
    project_id: str, period: Period, subjects: Collection[str] = (), label: str = ""
) -> Figures:
    """Without percentiles and causes. Without subjects, the whole project's."""
    figures = Figures()
    for start, version, name, *sums in _rows(TALLIES, project_id, period, subjects, label):
        if name:
            figures.subjects[name] = Sums(*sums)
        else:
            figures.cells[start, version] = Sums(*sums)
    return figures


def figures_of(project_id: str, period: Period, subject: str = "", label: str = "") -> Figures:
    subjects = [subject] if subject else []
    figures = counts_of(project_id, period, subjects, label)
    for start, version, kind, *lists in _rows(FREQUENCIES, project_id, period, subjects, label):
        sums, rows = figures.cells[start, version], zip(*lists, strict=True)
        if kind == Frequency.Kind.BAND:
            sums.bands = list(rows)
        else:
            for cause, count, _ in rows:
                sums.causes[cause] += count
    return figures


def health_of(agent: Agent, period: Period, label: str = "") -> Figures:
    """With ratings, which come too late for the sums."""
    figures = figures_of(agent.project_id, period, agent.id, label)
    rated = agent.executions.filter(
        project=agent.project_id,
        traffic=Traffic.LIVE,
        rating__in=Rating.values,
        created_at__gte=period.since,
        created_at__lt=period.until,
        **{"label": label} if label else {},
    )
    start = Trunc("created_at", period.span, tzinfo=UTC) if period.span else Value("")
    for at, version, rating, count in rated.values_list(start, "agent_version", "rating").annotate(
        n=Count("*")
    ):
        setattr(figures.cells[at or None, version], rating, count)
    return figures


def _rows(
    query: str, project_id: str, period: Period, subjects: Collection[str], label: str
) -> list[Any]:
    hours = period.whole(Span.HOUR)
    days = Period(hours.until, hours.until) if period.span == Span.HOUR else hours.whole(Span.DAY)
    asked: dict[str, Any] = {
        "project": project_id,
        "subjects": list(subjects),
        "subject": next(iter(subjects), ""),
        "label": label,
        "span": period.span,
        "spans": [period.span or Span.DAY],
        "since": period.since,
        "first_hour": hours.since,
        "first_day": days.since,
        "last_day": days.until,
        "last_hour": hours.until,
        "until": period.until,
    }
    with connection.cursor() as cursor:
        rows: list[Any] = cursor.execute(query, asked).fetchall()
    return rows
