"""A period's figures: the daily sums, plus the executions that aren't in them yet."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate

from django.db import connection

from executions.overview.models import Frequency
from executions.overview.rollup import BAND_RATIO, SUMS_OF_CHOSEN

# Each query reads both halves in one statement, so a rollup under way changes no figure.
WITH_UNCOUNTED = f"""
    WITH chosen AS (SELECT execution_id FROM overview_uncounted WHERE project_id = %(project)s),
    {SUMS_OF_CHOSEN}
"""

TALLIES = f"""
    {WITH_UNCOUNTED}
    SELECT day, subject, sum(executions)::bigint, sum(failures)::bigint, sum(timed)::bigint,
        sum(seconds), sum(tokens)::bigint, sum(cost)
    FROM (
        SELECT project_id, day, subject, executions, failures, timed, seconds, tokens, cost
        FROM overview_tally UNION ALL SELECT * FROM new_tallies
    ) AS tallies
    WHERE project_id = %(project)s AND day BETWEEN %(first)s AND %(last)s
        AND %(subject)s IN ('', subject)
    GROUP BY GROUPING SETS (day, subject, ())
"""

FREQUENCIES = f"""
    {WITH_UNCOUNTED}
    SELECT day, kind, value, count FROM overview_frequency
    WHERE project_id = %(project)s AND subject = %(subject)s AND day BETWEEN %(first)s AND %(last)s
    UNION ALL
    SELECT day, kind, value, count FROM new_frequencies
    WHERE subject = %(subject)s AND day BETWEEN %(first)s AND %(last)s
"""


@dataclass
class Sums:
    executions: int = 0
    failures: int = 0
    timed: int = 0
    seconds: float = 0
    tokens: int | None = None
    cost: Decimal | None = None
    bands: Counter[int] = field(default_factory=Counter)

    @property
    def failure_percent(self) -> float:
        return 100 * self.failures / self.executions if self.executions else 0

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
        bands, rank = sorted(self.bands), self.bands.total() * percent / 100
        for band, seen in zip(bands, accumulate(self.bands[band] for band in bands), strict=True):
            if seen >= rank:
                return timedelta(milliseconds=BAND_RATIO**band)
        return None


@dataclass
class Figures:
    days: dict[date, Sums]
    total: Sums = field(default_factory=Sums)
    subjects: dict[str, Sums] = field(default_factory=dict)
    causes: Counter[str] = field(default_factory=Counter)


def figures_of(project_id: str, first: date, last: date, subject: str = "") -> Figures:
    """Both days are included. Without a subject, the whole project's."""
    figures = Figures({first + timedelta(n): Sums() for n in range((last - first).days + 1)})
    asked: dict[str, str | date] = {"project": project_id, "subject": subject}
    asked |= {"first": first, "last": last}
    with connection.cursor() as cursor:
        for day, name, *sums in cursor.execute(TALLIES, asked).fetchall():
            if day:
                figures.days[day] = Sums(*sums)
            elif name:
                figures.subjects[name] = Sums(*sums)
            elif sums[0]:
                figures.total = Sums(*sums)
        for day, kind, value, count in cursor.execute(FREQUENCIES, asked).fetchall():
            if kind == Frequency.Kind.CAUSE:
                figures.causes[value] += count
            else:
                figures.days[day].bands[int(value)] += count
                figures.total.bands[int(value)] += count
    return figures
