"""Checking a pack against a public key, with no database."""

import hashlib
import json
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import IO, Any, cast
from zipfile import BadZipFile, ZipFile

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from executions.evidence.manifest import ABOUT, MANIFEST, SIGNATURE, fingerprint, read_manifest

MAX_SMALL_FILE = 2**20
PEM = re.compile(rb"-----BEGIN PUBLIC KEY-----.*?-----END PUBLIC KEY-----", re.DOTALL)
LEFT_BY_FILE_MANAGERS = re.compile(r"(^|/)(__MACOSX/.*|\.DS_Store|Thumbs\.db|desktop\.ini)$")
DAMAGE = (BadZipFile, EOFError, OSError, RuntimeError, ValueError, lzma.LZMAError, zlib.error)

Open = Callable[[], IO[Any]]


class Unverified(Exception):
    """Its arguments are the faults, a sentence each."""


def read_key(path: Path) -> Ed25519PublicKey:
    """Also as PowerShell saves it, in UTF-16, or inside the API's JSON."""
    with path.open("rb") as file:
        text = file.read(MAX_SMALL_FILE).replace(b"\0", b"").replace(rb"\n", b"\n")
    with suppress(ValueError, UnsupportedAlgorithm):
        if (pem := PEM.search(text)) and isinstance(
            key := load_pem_public_key(pem[0]), Ed25519PublicKey
        ):
            return key
    raise Unverified(f"{path} holds no Ed25519 public key in PEM. Get it from Audit → Evidence.")


def verify(path: Path, key: Ed25519PublicKey) -> dict[str, Any]:
    """What the pack says of itself, if the zip or the folder holds exactly what was signed."""
    with _files_in(path) as found:
        files: dict[str, Open] = {}
        faults = []
        for name, open_file in _unwrapped(found):
            if name in files:
                faults.append(f"{_shown(name)} is in the zip more than once.")
            files[name] = open_file
        try:
            faults += _differences(files, _signed_digests(files, key))
        except Unverified as error:
            faults += error.args
        if faults:
            raise Unverified(*faults)
        return dict(json.loads(_read(files[ABOUT])))


@contextmanager
def _files_in(path: Path) -> Iterator[list[tuple[str, Open]]]:
    if path.is_dir():
        paths = (each for each in sorted(path.rglob("*")) if each.is_symlink() or each.is_file())
        yield [(each.relative_to(path).as_posix(), partial(each.open, "rb")) for each in paths]
        return
    with path.open("rb") as file:
        try:
            archive = ZipFile(file)
        except DAMAGE:
            raise Unverified(f"{path} is not a zip, or is cut off or damaged.") from None
        entries = archive.infolist()
        # Some programs would unpack that instead.
        if entries and min(entry.header_offset for entry in entries) > 0:
            raise Unverified(f"{path} has other data in front of its files.")
        named = ((entry.orig_filename.replace("\\", "/"), entry) for entry in entries)
        yield [
            (name, partial(archive.open, entry))
            for name, entry in named
            if entry.file_size or not name.endswith("/")
        ]


def _unwrapped(files: list[tuple[str, Open]]) -> Iterator[tuple[str, Open]]:
    """Whoever zips a pack again tends to zip its folder."""
    ours = (name for name, _ in files if name.rpartition("/")[2] in (MANIFEST, SIGNATURE))
    folder, slash, _ = min(ours, key=len, default="").rpartition("/")
    for name, open_file in files:
        is_inside = name.startswith(folder + slash)
        yield name.removeprefix(folder + slash) if is_inside else f"../{name}", open_file


def _signed_digests(files: dict[str, Open], key: Ed25519PublicKey) -> dict[str, str]:
    if missing := [name for name in (MANIFEST, SIGNATURE) if name not in files]:
        raise Unverified(*(f"{name} was left out, or this is no pack." for name in missing))
    manifest = _read(files.pop(MANIFEST))
    try:
        key.verify(_read(files.pop(SIGNATURE)), manifest)
    except InvalidSignature:
        if (named := _key_named_in(files)) and named != fingerprint(key):
            raise Unverified(
                f"This key didn't sign the pack. Its fingerprint is {fingerprint(key)}, "
                f"and the pack names {_shown(named)}."
            ) from None
        raise Unverified(
            f"{MANIFEST} or {SIGNATURE} was changed or can't be read, so no file can be trusted."
        ) from None
    return read_manifest(manifest)


def _key_named_in(files: dict[str, Open]) -> str:
    """Only to tell why a signature fails."""
    try:
        return str(json.loads(_read(files[ABOUT]))["keyFingerprint"])[:64]
    except (KeyError, RecursionError, TypeError, ValueError):
        return ""


def _differences(files: dict[str, Open], signed: dict[str, str]) -> Iterator[str]:
    for name in sorted({*files, *signed}):
        if name not in files:
            yield f"{name} was left out."
        elif name not in signed:
            hint = " A file manager may have done that." * bool(LEFT_BY_FILE_MANAGERS.search(name))
            yield f"{_shown(name)} was added.{hint}"
        elif not (digest := _digest(files[name])):
            yield f"{name} can't be read: it is damaged, or has a password."
        elif digest != signed[name]:
            yield f"{name} was changed."


def _digest(open_file: Open) -> str | None:
    with suppress(*DAMAGE), open_file() as file:
        return hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()
    return None


def _read(open_file: Open) -> bytes:
    with suppress(*DAMAGE), open_file() as file:
        return bytes(file.read(MAX_SMALL_FILE))
    return b""


def _shown(text: str) -> str:
    """A name from the zip must not write lines of its own on the terminal."""
    return text if text.isprintable() else ascii(text)
