"""Where a chart's marks go. Positions are percentages, so it fits any width with crisp text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from math import floor, log10
from typing import Any

from django.utils.html import format_html_join
from django.utils.safestring import SafeString

UNKNOWN = "—"
BAR_SHARE = 0.7  # Of a column's width.
LEAST_HEIGHT = 1.0  # So that one failure among thousands still shows.
AXIS_LABELS = 4
LINK = (
    '<a href="{}" tabindex="-1"><title>{}</title>'
    '<rect x="{:.2f}%" width="{:.2f}%" height="100%"/></a>'
)


@dataclass(frozen=True)
class Series:
    name: str
    colour: int
    value: Callable[[Any], float | None]


@dataclass(frozen=True)
class Measure:
    title: str
    series: list[Series]
    write: Callable[[float], str]
    least_top: float
    as_lines: bool = False
    query: str = ""  # Narrows the list that a column leads to.


@dataclass(frozen=True)
class Column:
    """An hour or a day, which has the same place in every chart."""

    name: str  # In full, and then as the axis has it.
    label: str
    sums: Any
    url: str
    events: dict[str, str]  # What happened, by its kind.


@dataclass(frozen=True)
class Chart:
    measure: Measure
    ticks: list[tuple[int, str]]  # The distance from the top, and the label.
    labels: list[tuple[float, str]]  # The distance from the left, and the label.
    events: list[tuple[float, str]]
    marks: SafeString
    links: SafeString


def draw(measure: Measure, columns: list[Column]) -> Chart:
    """Bars are stacked. Marks are written here, since a template takes several times as long."""
    values = [[series.value(column.sums) for column in columns] for series in measure.series]
    by_column = list(zip(*values, strict=True))
    highest = max if measure.as_lines else sum
    top = round_top(max(measure.least_top, *(highest(v or 0 for v in each) for each in by_column)))
    width, every = 100 / len(columns), -(-len(columns) // AXIS_LABELS)
    middles = [round((index + 0.5) * width, 2) for index in range(len(columns))]
    floors, marks = [0.0] * len(columns), []
    for series, row in zip(measure.series, values, strict=True):
        heights = [None if value is None else 100 * value / top for value in row]
        shapes = _lines(middles, heights) if measure.as_lines else _bars(middles, heights, floors)
        marks.append((series.colour, shapes))
    placed = list(zip(middles, columns, strict=True))
    links = (
        LINK.format(
            escape(column.url + measure.query),
            escape(_told(measure, column, each)),
            x - width / 2,
            width,
        )
        for (x, column), each in zip(placed, by_column, strict=True)
    )
    return Chart(
        measure,
        ticks=[(0, measure.write(top)), (50, measure.write(top / 2)), (100, "0")],
        labels=[(x, column.label) for x, column in placed[(every - 1) // 2 :: every]],
        events=[(x, kind) for x, column in placed for kind in column.events],
        marks=format_html_join("", '<g class="series-{}">{}</g>', marks),
        links=SafeString("".join(links)),
    )


def _bars(middles: list[float], heights: list[float | None], floors: list[float]) -> SafeString:
    """Each stands on its floor, and raises it."""
    width, bars = round(BAR_SHARE * 100 / len(middles), 2), []
    for index, (middle, height) in enumerate(zip(middles, heights, strict=True)):
        if height:
            floors[index] += (shown := round(max(height, LEAST_HEIGHT), 2))
            bars.append((round(middle - width / 2, 2), round(100 - floors[index], 2), width, shown))
    return _shapes('<rect x="{}%" y="{}%" width="{}%" height="{}%" rx="1"/>', bars)


def _lines(middles: list[float], heights: list[float | None]) -> SafeString:
    """A column without a value is a gap."""
    points = [
        None if height is None else (middle, round(100 - height, 2))
        for middle, height in zip(middles, heights, strict=True)
    ]
    joined = [(*start, *end) for start, end in pairwise(points) if start and end]
    lines = _shapes('<line x1="{}%" y1="{}%" x2="{}%" y2="{}%"/>', joined)
    return lines + _shapes('<circle cx="{}%" cy="{}%" r="2"/>', filter(None, points))


def _shapes(element: str, places: Iterable[tuple[float, ...]]) -> SafeString:
    """Numbers need no escaping, which would take most of a chart's time."""
    return SafeString("".join(element.format(*each) for each in places))


def _told(measure: Measure, column: Column, values: Sequence[float | None]) -> str:
    """On hover."""
    figures = (
        f"{series.name}: {measure.write(value)}"
        for series, value in zip(measure.series, values, strict=True)
        if value is not None
    )
    return "\n".join([column.name, *figures, *column.events.values()])


def round_top(highest: float) -> float:
    """The lowest top of an axis that holds `highest` and whose half is a round number too."""
    power: float = 10.0 ** floor(log10(highest / 2))
    return next(2 * half * power for half in (1, 2, 3, 4, 5, 10) if 2 * half * power >= highest)
