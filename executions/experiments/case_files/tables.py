"""CSV and sheets. The header row tells where the table starts and what separates its columns."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from agents.resources.knowledge.formats.workbooks import Sheet
from console.validation.spreadsheets import DELIMITERS, as_written
from executions.experiments.case_files.records import MAX_COLUMNS, Record, Unreadable, meaning_of
from executions.experiments.shapes import MAX_CASES

HEADER_WITHIN = 20
NO_HEADER = f"None of the first {HEADER_WITHIN} rows is a header with a column named “input”."

Rows = Iterable[tuple[int, list[str]]]


@dataclass(frozen=True)
class Header:
    delimiter: str
    row: int
    columns: list[str]


def csv_records(text: str) -> Iterator[Record]:
    if text.strip():
        header = _find_header(text)
        advice = f"Give it one, or put quotes around text that holds {header.delimiter!r}."
        yield from _records(_rows(text, header.delimiter), header, "Row", advice)


def sheet_records(sheets: list[Sheet]) -> tuple[Iterator[Record], list[str]]:
    """Those of every sheet that has a header, and a warning that names the others."""
    found, others = [], []
    for sheet in sheets:
        rows = [(number + 1, cells) for number, cells in sheet.rows.items()]
        if header := max(_headers(rows), key=_merit, default=None):
            found.append(_records(rows, header, f"Sheet “{sheet.name}”, row", "Give it one."))
        else:
            others.append(f"“{sheet.name}”")
    if others and not found:
        raise Unreadable(NO_HEADER)
    left_out = f"Sheets without a column named “input” were left out: {', '.join(others)}."
    return chain(*found), [left_out] if others else []


def _records(rows: Rows, header: Header, place: str, advice: str) -> Iterator[Record]:
    for number, cells in rows:
        if number <= header.row or cells == header.columns:
            continue
        values = list(zip_longest(header.columns, cells, fillvalue=""))
        if stray := next((cell for column, cell in values if cell and not column), None):
            raise Unreadable(
                f"{place} {number}: “{stray[:60]}” is in a column without a heading. {advice}"
            )
        yield Record(
            f"{place} {number}", [(column, as_written(cell)) for column, cell in values if column]
        )


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Those that hold anything, numbered as a spreadsheet shows them."""
    source = io.StringIO(text, newline=None)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, row in enumerate(reader, 1):
            if not any(row):  # A sheet can end in a million of these.
                continue
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if len(cells) > MAX_COLUMNS:
                raise Unreadable(f"Row {number} has more than {MAX_COLUMNS} columns.")
            if cells:
                yield number, cells
    except csv.Error:
        raise Unreadable(
            f"Row {number + 1}: a cell is too long, or its quotes don't match. "
            'Put quotes around the whole cell, and write a quote inside it as "".'
        ) from None


def _find_header(text: str) -> Header:
    candidates: list[Header] = []
    for delimiter in DELIMITERS:
        with suppress(Unreadable):
            candidates.extend(_headers(_rows(text, delimiter), delimiter))
    if not candidates:
        raise Unreadable(NO_HEADER)
    return max(candidates, key=lambda header: (_merit(header), _fits(text, header)))


def _headers(rows: Rows, delimiter: str = "") -> Iterator[Header]:
    for number, cells in islice(rows, HEADER_WITHIN):
        if {"input", "messages"}.intersection(map(meaning_of, cells)):
            yield Header(delimiter, number, cells)


def _merit(header: Header) -> tuple[int, int, int]:
    known = sum(meaning_of(column) is not None for column in header.columns)
    return known, -header.row, len(header.columns)


def _fits(text: str, header: Header) -> bool:
    """A header of one column shows no delimiter, but the right one splits no row."""
    try:
        rows = islice(_rows(text, header.delimiter), HEADER_WITHIN + MAX_CASES)
        return all(len(cells) <= len(header.columns) for row, cells in rows if row > header.row)
    except Unreadable:
        return False
