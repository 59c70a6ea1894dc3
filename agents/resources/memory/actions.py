from django.db import transaction

from agents.resources.actions import assign, lock_for_edit, save
from agents.resources.memory import files
from agents.resources.memory.models import MemoryFile, MemoryStore
from agents.resources.memory.shapes import (
    MemoryFileRequest,
    MemoryStoreCreateRequest,
    MemoryStoreUpdateRequest,
)
from console.access.actor import Actor
from console.audit.log import record


@transaction.atomic
def create(*, actor: Actor, write: MemoryStoreCreateRequest) -> MemoryStore:
    store = MemoryStore(project=actor.project)
    return save(actor, store, assign(store, write, "name"))


@transaction.atomic
def update(*, actor: Actor, id: str, write: MemoryStoreUpdateRequest) -> MemoryStore:
    store = lock_for_edit(MemoryStore, actor, id)
    return save(actor, store, assign(store, write, "name"))


@transaction.atomic
def write_file(*, actor: Actor, id: str, path: str, write: MemoryFileRequest) -> MemoryFile:
    store = lock_for_edit(MemoryStore, actor, id)
    before = store.last_revision
    file = files.put(store, path, write, files.Author(actor.kind, actor.id, actor.name))
    if file.revision > before:
        record(actor, "memory_store.file_written", store, path=file.path, revision=file.revision)
    return file


@transaction.atomic
def delete_file(*, actor: Actor, id: str, path: str, revision: int | None) -> MemoryFile:
    store = lock_for_edit(MemoryStore, actor, id)
    file = files.remove(store, path, revision)
    record(actor, "memory_store.file_deleted", store, path=file.path, revision=file.revision)
    return file
