"""A workbook's cells, as text that reads as it did on the screen."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from agents.resources.knowledge import limits
from agents.resources.knowledge.formats import Converted, Unreadable
from agents.resources.knowledge.formats.number_formats import shown
from agents.resources.knowledge.formats.office import COMPOUND_FILE, open_zip, refusing_damage
from agents.resources.knowledge.formats.tables import Row, table_text

# openpyxl's streaming reader doesn't tell of these.
MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
UNCALCULATED = re.compile(rb"</f>\s*(<v\s*/>|<v></v>|</c>)")

Span = tuple[int, int, int]  # A column, and its first and last rows, counted from 0.


class Sheet(NamedTuple):
    name: str
    rows: dict[int, Row]  # Those that hold anything, counted from 0.


class Workbook(NamedTuple):
    sheets: list[Sheet]
    warnings: list[str]


def workbook_text(content: bytes) -> Converted:
    sheets, warnings = read_workbook(content, limits.MAX_CHARACTERS)
    parts = []
    for name, rows in sheets:
        spaced: list[Row] = []
        for number, row in rows.items():
            spaced += [row] if number - 1 in rows else [[], row]
        parts.append(f"# {name}\n\n{table_text(spaced)}")
    return Converted("\n\n".join(parts), warnings)


def read_workbook(content: bytes, most_characters: int) -> Workbook:
    """The sheets that are shown and hold anything. A cell that spans rows is in each of them."""
    sheets, hidden, room = [], [], most_characters

    def counted(row: Row) -> Row:
        nonlocal room
        if (room := room - sum(map(len, row)) - len(row)) < 0:
            raise Unreadable(f"has over {most_characters:,} characters of text. Split it.")
        return row

    with refusing_damage(content, ".xlsx"):
        read = _old_sheets if content.startswith(COMPOUND_FILE) else _sheets
        for name, is_shown, lines, spans in read(content):
            if not is_shown:
                hidden.append(f"“{name}”")
            elif rows := {at: counted(row) for at, row in enumerate(lines) if _trimmed(row)}:
                for column, first, last in spans:
                    if text := "".join(rows.get(first, [])[column : column + 1]):
                        for at in filter(rows.__contains__, range(first + 1, last + 1)):
                            rows[at] += counted([""] * (column + 1 - len(rows[at])))
                            [rows[at][column]] = counted([text])
                sheets.append(Sheet(name, rows))
    return Workbook(sheets, [f"Hidden sheets were left out: {', '.join(hidden)}."] * bool(hidden))


def _trimmed(row: Row) -> Row:
    while row and not row[-1]:
        row.pop()
    return row


def _sheets(content: bytes) -> Iterator[tuple[str, bool, Iterable[Row], list[Span]]]:
    from openpyxl import load_workbook
    from openpyxl.utils import range_boundaries

    archive = open_zip(content)
    values, formulas = (
        load_workbook(io.BytesIO(content), read_only=True, data_only=only, keep_links=False)
        for only in (True, False)
    )
    if not values.sheetnames:  # As with "Strict Open XML".
        raise Unreadable("has no sheet that can be read. Save it as an ordinary Excel workbook.")
    for sheet in values.worksheets:
        source = archive.read(sheet._worksheet_path)
        ranges = [range_boundaries(found.decode()) for found in MERGED.findall(source)]
        spans = [(left - 1, top - 1, bottom - 1) for left, top, _, bottom in ranges]
        lines = _lines(sheet, formulas[sheet.title] if UNCALCULATED.search(source) else None)
        yield sheet.title, sheet.sheet_state == "visible", lines, spans


def _lines(sheet: Any, formulas: Any) -> Iterator[Row]:
    """A formula that a program wrote, and nothing calculated, stands for itself."""
    from openpyxl.utils.escape import unescape

    def text(cell: Any, written: Any = None) -> str:
        if cell.value is None:
            is_missing = isinstance(written, str) and cell.data_type != "str"
            return str(written) if is_missing else ""
        if isinstance(cell.value, str):
            return str(unescape(cell.value)).strip()
        return shown(cell.value, cell.number_format)

    sheet.reset_dimensions()  # Many programs state a wrong size.
    if formulas is None:
        yield from (list(map(text, cells)) for cells in sheet.rows)
    else:
        formulas.reset_dimensions()
        for cells, written in zip(sheet.rows, formulas.values, strict=True):
            yield list(map(text, cells, written))


def _old_sheets(content: bytes) -> Iterator[tuple[str, bool, Iterable[Row], list[Span]]]:
    import xlrd
    from openpyxl.styles.numbers import is_timedelta_format
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

    book = xlrd.open_workbook(file_contents=content, formatting_info=True, ragged_rows=True)
    epoch = MAC_EPOCH if book.datemode else WINDOWS_EPOCH

    def text(cell: Any) -> str:
        if isinstance(cell.value, str):
            return cell.value.strip()
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
        value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
        code = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
        if cell.ctype == xlrd.XL_CELL_DATE:
            with suppress(OverflowError):
                value = from_excel(value, epoch, is_timedelta_format(code))
        return shown(value, code)

    for sheet in book.sheets():
        spans = [(left, top, below - 1) for top, below, left, _ in sheet.merged_cells]
        lines = (list(map(text, cells)) for cells in sheet.get_rows())
        yield sheet.name, not sheet.visibility, lines, spans
