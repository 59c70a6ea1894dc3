"""CSV, with whichever delimiter and encoding a spreadsheet chose."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from agents.resources.knowledge import limits
from agents.resources.knowledge.formats import Converted, Unreadable
from agents.resources.knowledge.formats.tables import Row, table_text
from console.validation.spreadsheets import DELIMITERS, as_written, decode
from console.validation.text import unfenced

STATED_DELIMITER = re.compile(r'"?sep=(.)"?\r?\n', re.IGNORECASE)
SAMPLE_ROWS = 200


class StrayQuote(Unreadable):
    pass


def csv_text(content: bytes) -> Converted:
    text, warnings = decode(content)
    if "\0" in text:
        raise Unreadable("isn't text. Save it as “CSV UTF-8”.")
    text = unfenced(text)
    if stated := STATED_DELIMITER.match(text):
        text, delimiter = text[stated.end() :], stated[1]
    else:
        # In a tie the comma loses, since it may be a decimal one.
        delimiter = max(reversed(DELIMITERS), key=lambda each: _merit(text, each))
    try:
        rows = _cells(_rows(text, delimiter))
    except StrayQuote:
        # Some programs quote nothing. Then every row is as wide with its quotes taken as text.
        rows = _cells(_rows(text, delimiter, quoting=csv.QUOTE_NONE))
        if len({len(row) for row in rows if row}) > 1:
            raise
    return Converted(table_text(rows), warnings)


def _cells(rows: Iterator[Row]) -> list[Row]:
    kept, length = [], 0
    for row in rows:
        kept.append(list(map(as_written, row)) if any(row) else [])
        if (length := length + sum(map(len, row))) > limits.MAX_CHARACTERS:
            raise Unreadable(limits.TOO_LONG)
    return kept


def _rows(text: str, delimiter: str, **dialect: Any) -> Iterator[Row]:
    csv.field_size_limit(limits.MAX_CHARACTERS)
    lines = io.StringIO(text, newline=None)
    number = 0
    try:
        for row in csv.reader(
            lines, delimiter=delimiter, skipinitialspace=True, strict=True, **dialect
        ):
            number += 1
            yield row
    except csv.Error:
        raise StrayQuote(
            f"has quotes that don't match, in row {number + 1}. "
            'Put quotes around the whole cell, and write a quote inside it as "".'
        ) from None


def _merit(text: str, delimiter: str) -> tuple[int, int]:
    """The right delimiter splits the most rows alike, the header among them."""
    widths = Counter[int]()
    with suppress(StrayQuote):
        widths.update(len(row) for row in islice(_rows(text, delimiter), SAMPLE_ROWS))
    return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))
