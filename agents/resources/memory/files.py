"""Writing a store's files, for people and agents alike. The caller has locked the store."""

from dataclasses import dataclass

from django.utils import timezone

from agents.resources.memory.models import MemoryFile, MemoryStore
from agents.resources.memory.queries import find_file, no_such_file
from agents.resources.memory.shapes import MemoryFileRequest
from agents.resources.paths import parse_path
from console.errors import Conflict, Unprocessable

MAX_FILES = 1000


@dataclass(frozen=True)
class Author:
    kind: str
    id: str
    name: str
    execution_id: str = ""


def put(
    store: MemoryStore, path: str, user: str, write: MemoryFileRequest, author: Author
) -> MemoryFile:
    """Writing the text that is there already changes nothing, whatever the revision."""
    file = find_file(store.id, path, user)
    if file and file.text == write.text:
        return file
    _require_seen(file, write.revision)
    if file is None and store.files.filter(user=user).count() >= MAX_FILES:
        raise Unprocessable(
            "memory_store.full",
            f"A store holds {MAX_FILES:,} shared files, and as many of each user. "
            "Delete or merge some.",
        )
    _touch(store, files_added=0 if file else 1)
    file = file or MemoryFile(
        store=store, user=user, path=parse_path(path), created_at=store.updated_at
    )
    file.text, file.revision, file.updated_at = write.text, store.last_revision, store.updated_at
    file.author_kind, file.author_id, file.author_name = author.kind, author.id, author.name
    file.execution_id = author.execution_id
    file.save()
    file.refresh_from_db(fields=["length"])
    return file


def remove(store: MemoryStore, path: str, user: str, revision: int | None) -> MemoryFile:
    if not (file := find_file(store.id, path, user)):
        raise no_such_file()
    _require_seen(file, revision)
    file.delete()
    _touch(store, files_added=-1)
    return file


def remove_all_of(store: MemoryStore, user: str) -> None:
    count, _ = store.files.filter(user=user).delete()
    _touch(store, files_added=-count)


def _require_seen(file: MemoryFile | None, revision: int | None) -> None:
    current = file.revision if file else None
    if revision == current:
        return
    if file is None:
        message = "This file was deleted after you read it."
    elif revision is None:
        message = (
            f"{file.author_name} has written a file at this path. "
            "To replace or delete it, read it and send its revision."
        )
    else:
        message = f"{file.author_name} changed this file after you read it."
    raise Conflict("memory_file.revision_conflict", message, currentRevision=current)


def _touch(store: MemoryStore, *, files_added: int) -> None:
    store.last_revision += 1
    store.file_count += files_added
    store.updated_at = timezone.now()
    store.save(update_fields=["last_revision", "file_count", "updated_at"])
