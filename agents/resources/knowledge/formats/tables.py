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
    header, *body = ([row[at] if at < len(row) else "" for at in used] for row in rows)
    if body and _is_second_header(header, body[0]):
        header = _joined(header, body.pop(0))
    lines = [header, ["---"] * len(used), *(row for row in body if row != header)]
    yield "\n".join(f"| {' | '.join(map(_escaped, line))} |" for line in lines)


def _header_at(rows: list[Row]) -> int:
    """The first row that is about as wide as the table. "Exported: | today" is a note."""
    widths = [len(_filled(row)) for row in rows[:HEADER_WITHIN]]
    if max(widths) == 1:
        return len(rows)  # A list, and no table.
    usual = median_high(width for width in widths if width > 1)
    for number, width in enumerate(widths):
        label, *rest = _filled(rows[number])
        is_note = width < usual and (label.endswith(":") or DIGIT.search("".join(rest)))
        if width > usual / 2 and not is_note:
            return number
    return 0


def _is_second_header(top: Row, below: Row) -> bool:
    """As under a heading that spans several columns."""
    return bool(top[0]) and below[0] in ("", top[0]) and "" in top and all(below[1:])


def _joined(top: Row, below: Row) -> Row:
    header, above = [], ""
    for heading, part in zip(top, below, strict=True):
        above = heading or above
        header.append(above if part in ("", above) else f"{above} {part}")
    return header


def _escaped(cell: str) -> str:
    return LINE_END.sub(LINE_BREAK, cell).replace("|", r"\|")
