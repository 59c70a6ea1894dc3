"""From bytes to a file that isn't saved yet. Hold no lock meanwhile."""

import unicodedata
from pathlib import PurePath

from agents.resources.knowledge.formats import Unreadable
from agents.resources.knowledge.reading import FORMATS, Format, read_document
from console import capped
from console.api.bodies import MAX_UPLOAD, MEGABYTE
from console.errors import TooLarge, Unprocessable
from console.validation.text import storable
from executions.files import images
from executions.models import File

OFFICE = "application/vnd.openxmlformats-officedocument"
MEDIA_TYPES = {
    Format.MARKDOWN: "text/markdown",
    Format.TEXT: "text/plain",
    Format.HTML: "text/html",
    Format.PDF: "application/pdf",
    Format.WORD: f"{OFFICE}.wordprocessingml.document",
    Format.EXCEL: f"{OFFICE}.spreadsheetml.sheet",
    Format.POWERPOINT: f"{OFFICE}.presentationml.presentation",
    Format.CSV: "text/csv",
}
IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".webp", ".gif"}
MAX_NAME_LENGTH = 255


def read_file(name: str, content: bytes) -> File:
    """An image or a PDF is known by its content, whatever its name says."""
    name = unicodedata.normalize("NFC", storable(name)).strip()[-MAX_NAME_LENGTH:]
    if len(content) > MAX_UPLOAD:
        raise TooLarge(f"“{name}” is over {MAX_UPLOAD // MEGABYTE} MB.")
    file = File(name=name, size=len(content), data=content)
    try:
        if media_type := images.media_type_of(content):
            file.media_type, file.smaller = media_type, _fitted(content, media_type)
        else:
            format = _format_of(name, content)
            file.media_type, file.text = MEDIA_TYPES[format], read_document(content, format)
    except Unreadable as reason:
        raise Unprocessable("file.unsupported", f"“{name}” {reason}", field="file") from None
    return file


def _fitted(content: bytes, media_type: str) -> bytes | None:
    try:
        return capped.wait_for(
            images.fitted, content, media_type, seconds=images.SECONDS, reuse=False
        )
    except capped.TooCostly:
        raise Unreadable(images.TOO_COSTLY) from None


def _format_of(name: str, content: bytes) -> Format:
    suffix = PurePath(name).suffix.lower() or ".txt"
    if content.startswith(b"%PDF-"):
        return Format.PDF
    if suffix in FORMATS:
        return FORMATS[suffix]
    if suffix in IMAGE_SUFFIXES:
        raise Unreadable("is named like an image, but isn't a PNG, JPEG, WebP or GIF.")
    kinds = ", ".join(FORMATS)
    raise Unreadable(f"can't be attached. Send a PNG, JPEG, WebP or GIF image, or one of {kinds}.")


async def read_image(name: str, content: bytes) -> File:
    """For a worker. Raises `Unreadable`."""
    if not (media_type := images.media_type_of(content)):
        raise Unreadable("isn't a PNG, JPEG, WebP or GIF.")
    try:
        smaller = await capped.run(
            images.fitted, content, media_type, seconds=images.SECONDS, reuse=False
        )
    except capped.TooCostly:
        raise Unreadable(images.TOO_COSTLY) from None
    name = f"{name}.{media_type.removeprefix('image/')}"
    return File(name=name, media_type=media_type, size=len(content), data=content, smaller=smaller)
