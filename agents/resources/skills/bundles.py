"""A skill's files: read from an upload, and written as a zip. Nothing touches the disk."""

import io
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from stat import S_ISLNK
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from django.core.files.uploadedfile import UploadedFile

from agents.resources.paths import clean_path
from agents.resources.skills.format import MAIN_FILE
from console.api.bodies import MAX_UPLOAD, MEGABYTE
from console.errors import Invalid, TooLarge

MAX_FILES = 500
MAX_FILE_SIZE = 1 * MEGABYTE
MAX_TEXT_SIZE = 10 * MEGABYTE
MAX_ENTRIES = 5000
MAX_UNPACKED_SIZE = 50 * MEGABYTE

ENTRY_SIGNATURE = b"PK\x01\x02"
ENCRYPTED = 0x1
LITTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".git", "__pycache__"}


@dataclass
class Bundle:
    files: dict[str, str]
    is_whole: bool  # A zip is the whole skill; a SKILL.md alone leaves other files as they are.
    warnings: list[str] = field(default_factory=list)


def read_upload(upload: "UploadedFile[Any]") -> Bundle:
    if (upload.size or 0) > MAX_UPLOAD:
        raise TooLarge(f"Upload a file of at most {MAX_UPLOAD // MEGABYTE} MB.")
    data = upload.read()
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _read_zip(data)
    if (text := _as_text(data)) is None:
        raise _refusal(f"This is neither a zip nor UTF-8 text. Save {MAIN_FILE} as UTF-8.")
    return Bundle({MAIN_FILE: text}, is_whole=False)


def check_limits(files: Mapping[str, str]) -> None:
    sizes = {path: len(text.encode()) for path, text in files.items()}
    if len(files) > MAX_FILES:
        raise Invalid({"files": f"A skill has at most {MAX_FILES} files."})
    for path, size in sizes.items():
        if size > MAX_FILE_SIZE:
            raise Invalid({"text" if path == MAIN_FILE else "files": _too_large(path)})
    if sum(sizes.values()) > MAX_TEXT_SIZE:
        raise Invalid({"files": f"A skill has at most {MAX_TEXT_SIZE // MEGABYTE} MB of text."})


def write_zip(folder: str, files: Mapping[str, str]) -> bytes:
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for path, text in files.items():
            archive.writestr(f"{folder}/{path}", text)
    return buffer.getvalue()


def _read_zip(data: bytes) -> Bundle:
    # Counted before parsing, which takes seconds for a list of empty entries that fills the file.
    if data.count(ENTRY_SIGNATURE) > MAX_ENTRIES:
        raise _refusal(f"The zip has over {MAX_ENTRIES:,} entries. Zip only the skill's folder.")
    try:
        with ZipFile(io.BytesIO(data), metadata_encoding="utf-8") as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_SIZE:
                raise _refusal(f"The zip unpacks to over {MAX_UNPACKED_SIZE // MEGABYTE} MB.")
            return _unpack(archive)
    except UnicodeDecodeError:
        raise _refusal("A name in the zip isn't UTF-8. Rename files that have accents.") from None
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError):
        raise _refusal("The zip is damaged or incomplete. Zip the folder again.") from None


def _unpack(archive: ZipFile) -> Bundle:
    entries = _entries(archive)
    main = _main_path(list(entries))
    folder = main[: -len(MAIN_FILE)]
    bundle = Bundle({}, is_whole=True)
    for path, entry in entries.items():
        inner = MAIN_FILE if path == main else path.removeprefix(folder)
        if not path.startswith(folder):
            bundle.warnings.append(f"Left out {path}, which is outside the skill's folder.")
        elif entry.file_size > MAX_FILE_SIZE:
            if path == main:
                raise _refusal(_too_large(MAIN_FILE))
            bundle.warnings.append(
                f"Left out {inner}, which is over {MAX_FILE_SIZE // MEGABYTE} MB."
            )
        elif (text := _read_entry(archive, entry)) is not None:
            bundle.files[inner] = text
        elif path == main:
            raise _refusal(f"{MAIN_FILE} isn't a file of UTF-8 text. Save it as UTF-8.")
        else:
            bundle.warnings.append(f"Left out {inner}, which isn't a file of UTF-8 text.")
    return bundle


def _entries(archive: ZipFile) -> dict[str, ZipInfo]:
    entries: dict[str, ZipInfo] = {}
    for entry in archive.infolist():
        parts = entry.filename.replace("\\", "/").split("/")
        if not parts[-1] or parts[-1].startswith("._") or LITTER.intersection(parts):
            continue
        try:
            path = clean_path(entry.filename)
        except ValueError as error:
            raise _refusal(f"The zip holds {entry.filename[:100]!r}. {error}") from None
        if not parts[0]:
            raise _refusal(f"The zip holds /{path}. Zip it with paths that start in its folder.")
        if entries.setdefault(path, entry) is not entry:
            raise _refusal(f"The zip holds {path} twice. Keep one.")
    return entries


def _main_path(paths: list[str]) -> str:
    """The topmost SKILL.md. Any below it are files of that skill."""
    found = [path for path in paths if path.rpartition("/")[2].lower() == MAIN_FILE.lower()]
    if not found:
        raise _refusal(f"The zip holds no {MAIN_FILE}. Zip the folder that has it.")
    main, *others = sorted(found, key=lambda path: path.count("/"))
    for other in others:
        if other.count("/") == main.count("/") or not other.startswith(main[: -len(MAIN_FILE)]):
            raise _refusal(f"The zip holds several skills: {main}, {other}. Upload one at a time.")
    return main


def _read_entry(archive: ZipFile, entry: ZipInfo) -> str | None:
    if S_ISLNK(entry.external_attr >> 16):
        return None
    if entry.flag_bits & ENCRYPTED:
        raise _refusal("The zip is encrypted. Zip the folder again, without a password.")
    # Python can't bound the memory that the other methods unpack into.
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise _refusal("The zip uses an unusual compression. Zip the folder again, with Deflate.")
    with archive.open(entry) as file:
        return _as_text(file.read(MAX_FILE_SIZE))


def _as_text(data: bytes) -> str | None:
    try:
        return None if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return None


def _too_large(path: str) -> str:
    return f"{path} is over {MAX_FILE_SIZE // MEGABYTE} MB. Split it, or leave it out."


def _refusal(message: str) -> Invalid:
    return Invalid({"file": message})
