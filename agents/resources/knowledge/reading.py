"""From uploaded files to their text. It is all done before anything is saved."""

import contextlib
import re
import time
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any, TypeVar

from django.core.files.base import ContentFile, File

from agents.resources.knowledge import converter, limits
from agents.resources.knowledge.formats import Converted, Unreadable
from agents.resources.knowledge.models import Document
from console import capped
from console.api.bodies import MAX_UPLOAD, MEGABYTE
from console.errors import Invalid, TooLarge, Unprocessable
from console.validation.text import storable, without_bom

Format = Document.Format
FORMATS = {
    ".md": Format.MARKDOWN,
    ".markdown": Format.MARKDOWN,
    ".mdx": Format.MARKDOWN,
    ".txt": Format.TEXT,
    ".text": Format.TEXT,
    ".html": Format.HTML,
    ".htm": Format.HTML,
    ".pdf": Format.PDF,
    ".docx": Format.WORD,
    ".xlsx": Format.EXCEL,
    ".xlsm": Format.EXCEL,
    ".xls": Format.EXCEL,
    ".pptx": Format.POWERPOINT,
    ".csv": Format.CSV,
    ".tsv": Format.CSV,
}
LINE_END = re.compile(r"\r?\r\n|\r")

T = TypeVar("T")


@dataclass(frozen=True)
class Source:
    name: str
    format: Format
    text: str
    warnings: Sequence[str] = ()


def source_of(name: str, text: str, format: Format = Format.MARKDOWN) -> Source:
    """Names and text are stored in one spelling, whichever system wrote them."""
    if len(name) > limits.MAX_NAME_LENGTH:
        raise refusal(name, f"has a name of over {limits.MAX_NAME_LENGTH} characters.")
    try:
        return Source(unicodedata.normalize("NFC", storable(name).strip()), format, _tidied(text))
    except Unreadable as reason:
        raise refusal(name, str(reason)) from None


def _tidied(text: str) -> str:
    if len(text) > limits.MAX_CHARACTERS:
        raise Unreadable(limits.TOO_LONG)
    text = unicodedata.normalize("NFC", LINE_END.sub("\n", without_bom(storable(text))))
    if not text.strip():
        raise Unreadable("has no text.")
    return text


def read_document(content: bytes, format: Format) -> str:
    """One that is for no knowledge base. Raises `Unreadable`."""
    return _tidied(_text_of(content, format).text)


def read_text(name: str, text: str) -> Source:
    """Markdown, unless it is named as a web page."""
    if FORMATS.get(PurePath(name).suffix.lower()) == Format.HTML:
        # The BOM overrules any encoding that the page declares.
        return read_files([ContentFile(without_bom(text).encode("utf-8-sig"), name)])[0]
    return source_of(name, text)


def name_of(file: "File[Any]") -> str:
    return storable(getattr(file, "folders", "") + (file.name or ""))


def check_files(files: Sequence["File[Any]"]) -> None:
    """What can be refused without reading them."""
    if not 1 <= len(files) <= limits.MAX_FILES:
        raise Invalid({"files": f"Send between 1 and {limits.MAX_FILES} files."})
    if sum(file.size for file in files) > MAX_UPLOAD:
        raise TooLarge(f"Upload at most {MAX_UPLOAD // MEGABYTE} MB at once.")
    for file in files:
        _format_of(name_of(file))


def read_files(files: Sequence["File[Any]"]) -> list[Source]:
    check_files(files)
    deadline = time.monotonic() + limits.CONVERSION_SECONDS
    sources = []
    for file in files:
        format = _format_of(name := name_of(file))
        try:
            text, warnings = _text_of(file.read(), format, deadline)
        except Unreadable as reason:
            raise refusal(name, str(reason)) from None
        sources.append(replace(source_of(name, text, format), warnings=storable(list(warnings))))
        if sum(len(source.text) for source in sources) > limits.MAX_CHARACTERS:
            limit = f"{limits.MAX_CHARACTERS:,} characters of text"
            raise Invalid({"files": f"Together they have over {limit}. Send fewer at once."})
    return sources


def refusal(name: str, reason: str) -> Unprocessable:
    name = storable(name)
    return Unprocessable("document.unreadable", f"“{name}” {reason}", field="files", name=name)


def _format_of(name: str) -> Format:
    if format := FORMATS.get(PurePath(name).suffix.lower() or ".txt"):
        return format
    kinds = ".docx, .xlsx, .pptx, .csv, .pdf, .html, .md or .txt"
    raise refusal(name, f"isn't a kind of file that can be read. Save it as {kinds}.")


def _text_of(content: bytes, format: Format, deadline: float | None = None) -> Converted:
    if format == Format.HTML and len(content) > limits.MAX_HTML_BYTES:
        raise Unreadable(f"is over {limits.MAX_HTML_BYTES // MEGABYTE} MB of HTML. Split it.")
    if format in converter.READERS:
        return convert(converter.text_of, content, format.value, deadline=deadline)
    with contextlib.suppress(UnicodeDecodeError):
        if b"\0" not in content:
            return Converted(content.decode())
    raise Unreadable("isn't UTF-8 text, or holds a NUL character. Save it as UTF-8.")


def convert(read: Callable[..., T], *arguments: object, deadline: float | None = None) -> T:
    """In a process of its own, within the limits of one upload. Raises `Unreadable`."""
    limit = limits.CONVERSION_SECONDS
    deadline = deadline or time.monotonic() + limit
    try:
        left = deadline - time.monotonic()
        return capped.wait_for(read, *arguments, seconds=limit, patience=left, reuse=False)
    except capped.TooCostly:
        if time.monotonic() < deadline:
            raise Unreadable("is too complex to read. Split it, or export it again.") from None
        reason = f"wasn't read within {limit} seconds. Split it, or send it alone."
        raise Unreadable(reason) from None
