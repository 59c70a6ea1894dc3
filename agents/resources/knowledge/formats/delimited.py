"""CSV, with whichever delimiter and encoding a spreadsheet chose."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from agents.resources.knowledge import limits
from agents.resources.knowledge.formats import Converted, Unreadable
from agents.resources.knowledge.formats.tables import Row, table_text
from console.validation.spreadsheets import DELIMITERS, decode
from console.validation.text import unfenced

STATED_DELIMITER = re.compile(r'"?sep=(.)"?\r?\n', re.IGNORECASE)
SAMPLE_ROWS = 200


def csv_text(content: bytes) -> Converted:
    text, warnings = decode(content)
    if "\0" in text:
        raise Unreadable("isn't text. Save it as “CSV UTF-8”.")
    text = unfenced(text)
    if stated := STATED_DELIMITER.match(text):
        text, delimiter = text[stated.end() :], stated[1]
    else:
        delimiter = max(DELIMITERS, key=lambda each: _merit(text, each))
    rows, length = [], 0
    for row in _rows(text, delimiter):
        rows.append(row if any(row) else [])
        if (length := length + sum(map(len, row))) > limits.MAX_CHARACTERS:
            raise Unreadable(limits.TOO_LONG)
    return Converted(table_text(rows), warnings)


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(limits.MAX_CHARACTERS)
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    number = 0
    try:
        for row in reader:
            number += 1
            yield row
    except csv.Error:
        raise Unreadable(
            f"has quotes that don't match, in row {number + 1}. "
            'Put quotes around the whole cell, and write a quote inside it as "".'
        ) from None


def _merit(text: str, delimiter: str) -> tuple[int, int]:
    """The right delimiter splits the most rows alike, the header among them."""
    widths = Counter[int]()
    with suppress(Unreadable):
        widths.update(len(row) for row in islice(_rows(text, delimiter), SAMPLE_ROWS))
    return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))
