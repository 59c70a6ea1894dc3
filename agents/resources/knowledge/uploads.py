"""The console's uploads. A job reads each file, and its row says how far that has come."""

from collections.abc import Sequence
from typing import Any

from django.core.files.base import ContentFile, File
from django.db import transaction
from django.db.models import Sum

from agents.resources.actions import lock_for_edit
from agents.resources.knowledge import actions
from agents.resources.knowledge.limits import MAX_WAITING_BYTES
from agents.resources.knowledge.models import KnowledgeBase, Passage, Upload
from agents.resources.knowledge.reading import Source, check_files, name_of
from console.access.actor import Actor
from console.errors import GreenroomError, NotFound, RateLimited
from console.queue.jobs import enqueue, lane_of

READ = "knowledge.read_upload"
State = Upload.State


@transaction.atomic
def accept(*, actor: Actor, id: str, files: Sequence["File[Any]"]) -> None:
    check_files(files)
    base = lock_for_edit(KnowledgeBase, actor, id)
    if base.uploads.aggregate(size=Sum("size", default=0))["size"] > MAX_WAITING_BYTES:
        raise RateLimited("Too many files are waiting here. Send it again later.", retry_after=30)
    sender = {name: value for name, value in vars(actor).items() if name not in ("project", "can")}
    for file in files:
        base.uploads.filter(name=name_of(file), state__in=Upload.ENDED).delete()
        upload = base.uploads.create(
            name=name_of(file), content=file.read(), size=file.size, sender=sender
        )
        _enqueue(upload)


@transaction.atomic
def resolve(*, actor: Actor, id: str, upload_id: str, replace: bool) -> None:
    """Let it replace the document of its name, or drop it."""
    base = lock_for_edit(KnowledgeBase, actor, id)
    if not (upload := base.uploads.defer("content").filter(pk=upload_id).first()):
        raise NotFound("document.not_found", "That upload is finished, or was dismissed.")
    if not replace:
        upload.delete()
    elif upload.state == State.TAKEN:
        upload.sender = {name: getattr(actor, name) for name in upload.sender}
        upload.state, upload.cause, upload.replace = State.WAITING, "", True
        upload.save()
        _enqueue(upload)


def _enqueue(upload: Upload) -> None:
    """A project's files are read one at a time, so that a folder of them fills no worker."""
    lane = lane_of(upload.base.project_id, "uploads")
    enqueue(READ, lane=lane, lock=lane, upload_id=upload.id)


def begin(upload_id: str) -> Upload | None:
    """None if it was dismissed meanwhile."""
    waiting = Upload.objects.filter(pk=upload_id).exclude(state__in=Upload.ENDED)
    waiting.update(state=State.READING)
    return waiting.select_related("base__project").first()


def file_of(upload: Upload) -> "File[Any]":
    return ContentFile(bytes(upload.content), upload.name)


def note_read(upload: Upload) -> None:
    Upload.objects.filter(pk=upload.id).update(state=State.INDEXING)


@transaction.atomic
def finish(upload: Upload, sources: list[Source], passages: list[list[Passage]]) -> None:
    actor = Actor(upload.base.project, **upload.sender)
    base = lock_for_edit(KnowledgeBase, actor, upload.base_id)
    if Upload.objects.filter(pk=upload.id).delete()[0]:
        actions.store(actor, base, sources, passages, replace=upload.replace)


def refuse(upload: Upload, error: GreenroomError) -> None:
    """The file is kept only while it may yet replace its namesake."""
    row = Upload.objects.filter(pk=upload.id)
    if error.code == "document.name_taken":
        row.update(state=State.TAKEN, cause=error.message)
    else:
        row.update(state=State.REFUSED, cause=error.message, content=b"", size=0)
