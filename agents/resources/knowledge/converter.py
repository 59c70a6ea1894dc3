"""From a file to its text, and from that to passages. Capped work, so no Django here."""

import re
from itertools import islice
from pathlib import PurePath
from typing import Any

from agents.resources.knowledge import chunking, limits
from agents.resources.knowledge.formats import Converted, Unreadable
from agents.resources.knowledge.formats.delimited import csv_text
from agents.resources.knowledge.formats.office import COMPOUND_FILE, ZIP
from agents.resources.knowledge.formats.pdf import pdf_text
from agents.resources.knowledge.formats.slides import slides_text
from agents.resources.knowledge.formats.word import word_text
from agents.resources.knowledge.formats.workbooks import workbook_text
from agents.resources.knowledge.words import tsvector, words_in
from console.validation.html import html_to_markdown

HTML_CELL = re.compile(rb"<td[\s>]", re.IGNORECASE)


def html_text(content: bytes) -> Converted:
    from bs4 import UnicodeDammit

    page = UnicodeDammit(content, user_encodings=["utf-8"], is_html=True)
    return Converted(html_to_markdown(page.unicode_markup or ""))


def excel_text(content: bytes) -> Converted:
    """Many a program's "Export to Excel" is a web page, or text with tabs, that is named .xls."""
    if not content.startswith((ZIP, COMPOUND_FILE)):
        if HTML_CELL.search(content):
            return html_text(content)
        if b"\t" in content.partition(b"\n")[0]:
            return csv_text(content)
    return workbook_text(content)


# By a document's format.
READERS = {
    "html": html_text,
    "pdf": pdf_text,
    "word": word_text,
    "excel": excel_text,
    "powerpoint": slides_text,
    "csv": csv_text,
}
PAGED = {"pdf": chunking.chunks_of_pages, "powerpoint": chunking.chunks_of_slides}


def text_of(content: bytes, format: str) -> Converted:
    converted = READERS[format](content)
    if len(converted.text) > limits.MAX_CHARACTERS:
        raise Unreadable(limits.TOO_LONG)
    return converted


def passages_in(name: str, text: str, format: str, most: int) -> list[dict[str, Any]]:
    """The fields of each. One is also found by its headings and its file's name."""
    chunks = PAGED.get(format, chunking.chunks_of_markdown)(text)
    passages = []
    for number, chunk in enumerate(islice(chunks, most), start=1):
        body = chunk.text.replace(chunking.LINE_BREAK, " ")
        words = words_in(f"{PurePath(name).stem} {chunk.heading} {body}")
        passages.append(
            vars(chunk) | {"number": number, "word_count": len(words), "terms": tsvector(words)}
        )
    return passages
