"""Word, Excel and PowerPoint files, written by other libraries than those that read them."""

import io
import zipfile

import xlsxwriter

LOCKED = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)  # How a file with a password begins.


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def workbook(arrange=lambda book: None, /, **sheets):
    """A cell is a value, or a value and its number format."""
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                for column, cell in enumerate(row):
                    value, code = cell if isinstance(cell, tuple) else (cell, None)
                    sheet.write(
                        number, column, value, code and book.add_format({"num_format": code})
                    )
        arrange(book)
    return file.getvalue()


def bomb(megabytes):
    with zipfile.ZipFile(
        file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr("word/document.xml", bytes(megabytes * 2**20))
    return file.getvalue()
