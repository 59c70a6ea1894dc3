"""What Word, Excel and PowerPoint files share: each is a zip of XML."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import ZipFile

from agents.resources.knowledge import limits
from agents.resources.knowledge.formats import Unreadable

ZIP = b"PK\x03\x04"
ZIP_ENTRY = b"PK\x01\x02"
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # The formats from before 2007, and any with a password.


@contextmanager
def refusing_damage(content: bytes, suffix: str) -> Iterator[None]:
    """For a damaged file, the libraries raise errors of every kind."""
    try:
        yield
    except (Unreadable, MemoryError):
        raise
    except Exception:
        if content.startswith(COMPOUND_FILE):
            cause = f"has a password, or an old format. Save it as {suffix}, without a password."
            raise Unreadable(cause) from None
        raise Unreadable(f"is damaged, or of another kind. Save it as {suffix} again.") from None


def open_zip(content: bytes, most: int = limits.MAX_UNPACKED_BYTES) -> ZipFile:
    """Refuses a zip bomb by its list of contents. No part unpacks to more than that list says."""
    if content.count(ZIP_ENTRY) > limits.MAX_PARTS:
        raise Unreadable(f"has over {limits.MAX_PARTS:,} parts inside. Split it.")
    archive = ZipFile(io.BytesIO(content))
    sizes = [(part.filename, part.file_size) for part in archive.infolist()]
    if sum(size for _, size in sizes) > limits.MAX_UNPACKED_BYTES:
        raise Unreadable(f"unpacks to over {limits.MAX_UNPACKED_BYTES // 2**20} MB. Split it.")
    if sum(size for name, size in sizes if name.endswith(".xml")) > most:
        raise Unreadable(f"unpacks to over {most // 2**20} MB without its pictures. Split it.")
    return archive
