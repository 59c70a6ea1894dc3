import csv
import io
import re
from collections.abc import Iterable

FORMULA_STARTS = ("=", "+", "-", "@")
DELIMITERS = ",;\t|"
KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # How exports stop Excel from dropping zeros.


def decode(content: bytes) -> tuple[str, list[str]]:
    """A saved sheet's text, and a warning if its encoding had to be assumed."""
    from bs4 import UnicodeDammit

    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    assumed = (
        f"The file isn't UTF-8, and was read as {decoded.original_encoding}. "
        "If letters look wrong, save it as “CSV UTF-8”."
    )
    is_unicode = not content or (decoded.original_encoding or "").startswith("utf")
    return decoded.unicode_markup or "", [] if is_unicode else [assumed]


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    """CSV in which no text is taken for a formula."""
    lines = io.StringIO()
    csv.writer(lines).writerows(map(_as_text, row) for row in rows)
    return lines.getvalue()


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


def as_written(cell: str) -> str:
    """Without what keeps a spreadsheet from taking the cell for a number or a formula."""
    if kept := KEPT_AS_TEXT.fullmatch(cell):
        return kept[1]
    return cell[1:] if cell.startswith("'") and _as_text(cell[1:]) == cell else cell
