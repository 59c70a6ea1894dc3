"""A period's figures of live traffic: the saved sums, plus the executions that aren't in them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, Self, TypeVar

from django.db import connection
from django.db.models import Count, DateTimeField, DurationField, Func, Value
from django.db.models.functions import Cast

from agents.models import Agent
from executions.models import Traffic
from executions.overview.models import Frequency, Span
from executions.overview.periods import BEGINNING, Period
from executions.overview.rollup import BAND_RATIO, FREQUENCY, SUMS_OF_CHOSEN, TALLY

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
    date_bin(%(length)s::interval, start, %(origin)s) AS cell_start,
    CASE WHEN cardinality(%(subjects)s::text[]) = 1 THEN version ELSE 0 END AS cell_version
"""

OURS = "project_id = %(project)s AND %(label)s IN ('', label)"
OF_SUBJECTS = f"{OURS} AND (%(subjects)s::text[] = '{{}}' OR subject = ANY(%(subjects)s))"
OF_SUBJECT = f"{OURS} AND subject = %(subject)s"

TALLIES = f"""
    {WITH_UNCOUNTED}
    SELECT cell_start, cell_version, subject, sum(executions)::bigint, sum(failures)::bigint,
        sum(timed)::bigint, sum(seconds), sum(tokens)::bigint, sum(cost)
    FROM (
        SELECT {TALLY} FROM overview_tally WHERE {OF_SUBJECTS} AND {IN_PERIOD}
        UNION ALL SELECT * FROM new_tallies WHERE {OF_SUBJECTS}
    ) AS tallies, LATERAL (SELECT {CELL}) AS cell
    GROUP BY GROUPING SETS ((cell_start, cell_version), subject)
"""

FREQUENCIES = f"""
    {WITH_UNCOUNTED}
    SELECT {CELL}, kind, json_object_agg(value, executions)
    FROM (
        SELECT {FREQUENCY}, false AS is_new FROM overview_frequency
        WHERE {OF_SUBJECT} AND {IN_PERIOD}
        UNION ALL SELECT *, true FROM new_frequencies WHERE {OF_SUBJECT}
    ) AS frequencies
    GROUP BY start, version, label, kind, is_new
"""

ADDED_UP = ["executions", "failures", "timed", "seconds", "tokens", "cost", "up", "down"]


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
    bands: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, parts: Iterable[Self]) -> Self:
        total = cls()
        for part in parts:
            for name in ADDED_UP:
                if (value := getattr(part, name)) is not None:
                    setattr(total, name, (getattr(total, name) or 0) + value)
            total.causes.update(part.causes)
            total.bands.update(part.bands)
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
        if self.timed == 1:
            return self.mean
        left = self.bands.total() * percent / 100
        for band in sorted(self.bands, key=int):
            if (left := left - self.bands[band]) <= 0:
                return timedelta(milliseconds=BAND_RATIO ** int(band))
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
        return {name: Sums.of(cells) if cells[1:] else cells[0] for name, cells in groups.items()}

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
    for start, version, kind, counts in _rows(FREQUENCIES, project_id, period, subjects, label):
        sums = figures.cells[start, version]
        (sums.bands if kind == Frequency.Kind.BAND else sums.causes).update(counts)
    return figures


def health_of(agent: Agent, period: Period, label: str = "") -> Figures:
    """With ratings, which come too late for the sums."""
    figures = figures_of(agent.project_id, period, agent.id, label)
    rated = agent.executions.exclude(rating="").filter(
        traffic=Traffic.LIVE,
        created_at__gte=period.since,
        created_at__lt=period.until,
        **{"label": label} if label else {},
    )
    length = Cast(Value(period.length), DurationField())
    start = Func(length, "created_at", BEGINNING, function="date_bin", output_field=DateTimeField())
    for at, version, rating, count in rated.values_list(start, "agent_version", "rating").annotate(
        n=Count("*")
    ):
        setattr(figures.cells[at, version], rating, count)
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
        "length": period.length,
        "origin": BEGINNING,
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
