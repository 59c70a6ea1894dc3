"""Rows as people lay them out, written as Markdown: the notes above a table, and then the table."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import median_high

from agents.resources.knowledge import limits
from agents.resources.knowledge.chunking import LINE_BREAK
from agents.resources.knowledge.formats import Unreadable

Row = list[str]

HEADER_WITHIN = 20
DIGIT = re.compile(r"\d")
LINE_END = re.compile(r"[ \t]*(?:\r*\n|[\r\v\f])[ \t]*")


def table_text(rows: Sequence[Row]) -> str:
    stripped = ([cell.strip() for cell in row] for row in rows)
    blocks = [list(block) for is_filled, block in groupby(stripped, any) if is_filled]
    tables: list[list[Row]] = []
    for block in blocks:
        if not tables or _starts_another(block, tables[-1]):
            tables.append([])
        tables[-1] += block
    return "\n\n".join(part for table in tables for part in _parts(table))


def _filled(row: Row) -> list[str]:
    return list(filter(None, row))


def _starts_another(block: list[Row], above: list[Row]) -> bool:
    """After an empty row, a row of words over rows with figures is a new header."""
    figures = [bool(DIGIT.search("".join(row))) for row in block if len(_filled(row)) > 1]
    ended_in_figures = bool(DIGIT.search("".join(above[-1])))
    is_new = block[0] not in above[:HEADER_WITHIN]
    return is_new and ended_in_figures and set(figures[1:]) == {True} and not figures[0]


def _parts(rows: list[Row]) -> Iterator[str]:
    start = _header_at(rows)
    if notes := rows[:start]:
        yield "\n".join(" ".join(_filled(row)) for row in notes)
    if not (rows := rows[start:]):
        return
    used = sorted({column for row in rows for column, cell in enumerate(row) if cell})
    if len(rows) * len(used) > limits.MAX_CHARACTERS:
        raise Unreadable(limits.TOO_LONG)
    header, *body = (_columns(row, used) for row in rows)
    if body and _is_second_header(header, body[0]):
        header = _joined(header, body.pop(0))
    elif notes and _tells_apart(groups := _columns(notes[-1], used), header):
        header = _joined(groups, header)
    lines = [header, ["---"] * len(used), *(row for row in body if row != header)]
    yield "\n".join(f"| {' | '.join(map(_escaped, line))} |" for line in lines)


def _columns(row: Row, wanted: list[int]) -> Row:
    return [row[at] if at < len(row) else "" for at in wanted]


def _header_at(rows: list[Row]) -> int:
    """The first row that is about as wide as the table."""
    widths = [len(_filled(row)) for row in rows[:HEADER_WITHIN]]
    if max(widths) == 1:
        return len(rows)  # A list, and no table.
    usual = median_high(width for width in widths if width > 1)
    return next(
        at
        for at, width in enumerate(widths)
        if width >= usual or (width > usual / 2 and not _is_note(rows[at], rows[at + 1]))
    )


def _is_note(row: Row, below: Row) -> bool:
    """As "Exported | 2024-02-01" is. Years that head their columns aren't."""
    label, *rest = _filled(row)
    if any(below[: row.index(label)]):  # The empty corner of a cross table.
        return False
    is_unlike_below = len(rest) == 1 or not DIGIT.search("".join(below))
    return label.endswith(":") or bool(DIGIT.search("".join(rest)) and is_unlike_below)


def _is_second_header(top: Row, below: Row) -> bool:
    """It has a part under each heading that spans several columns, and nothing new elsewhere."""
    spans = ["" in top[column : column + 2] for column in range(len(top))]
    fits = (
        bool(part) if is_spanned else part in ("", heading)
        for heading, part, is_spanned in zip(top, below, spans, strict=True)
    )
    return any(spans) and not spans[0] and all(fits)


def _tells_apart(groups: Row, header: Row) -> bool:
    """As "2023" and "2024" do, above "Units | Sales | Units | Sales"."""
    return len(_filled(groups)) > 1 and len(set(_joined(groups, header))) > len(set(header))


def _joined(top: Row, below: Row) -> Row:
    header, above = [], ""
    for heading, part in zip(top, below, strict=True):
        above = heading or above
        header.append(above if part in ("", above) else f"{above} {part}".strip())
    return header


def _escaped(cell: str) -> str:
    return LINE_END.sub(LINE_BREAK, cell).replace("|", r"\|")
