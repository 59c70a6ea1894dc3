import asyncio
import time
from datetime import timedelta

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.utils import timezone

from agents.llm.embeddings import Embeddings
from agents.llm.types import ModelError
from agents.resources.knowledge import embedding, index, uploads
from agents.resources.knowledge.embedding import Batch
from agents.resources.knowledge.models import Upload
from agents.resources.knowledge.reading import read_files, refusal
from console import capped
from console.db import pgvector
from console.db.threads import in_thread
from console.errors import GreenroomError, RateLimited
from console.queue.app import UNTIL_DONE, app, draining

ENDED_UPLOAD_LIFETIME = timedelta(days=1)
BATCH = 32  # What the strictest common servers take.
SHORTEST_TEXT = 200
CALL_SECONDS = 120
TURN_SECONDS = 30
LONGEST_PAUSE = 60
MAY_BE_TOO_LARGE = ("provider.rejected", "provider.context_exceeded")


@app.task(name=uploads.READ, retry=UNTIL_DONE)
async def read_upload(upload_id: str) -> None:
    if not (upload := await in_thread(uploads.begin, upload_id)):
        return
    capped.working_for.set(upload.base.project_id)
    try:
        sources = await asyncio.to_thread(read_files, [uploads.file_of(upload)])
        await in_thread(uploads.note_read, upload)
        passages = await asyncio.to_thread(index.passages_of, sources)
        await in_thread(uploads.finish, upload, sources, passages)
    except (RateLimited, OperationalError, InterfaceError):
        raise
    except GreenroomError as error:
        await in_thread(uploads.refuse, upload, error)
    except Exception:  # Trying it for ever would hold up the project's other files.
        unreadable = refusal(upload.name, "couldn't be read. The server's log says why.")
        await in_thread(uploads.refuse, upload, unreadable)
        raise


@app.periodic(cron="23 * * * *")
@app.task(name="knowledge.delete_ended_uploads")
async def delete_ended_uploads(timestamp: int) -> None:
    old = Upload.objects.filter(created_at__lt=timezone.now() - ENDED_UPLOAD_LIFETIME)
    await in_thread(old.filter(state__in=Upload.ENDED).delete)


@app.task(name=embedding.EMBED, retry=UNTIL_DONE)
async def embed(base_id: str, run: str, failures: int) -> None:
    """Works for one turn, then leaves the rest to another job. It never gives up."""
    size = max(BATCH >> failures, 1)  # Less each time, in case the batch is what fails.
    until = time.monotonic() + TURN_SECONDS
    try:
        while time.monotonic() < until and not draining.is_set():
            if not (batch := await _next_batch(base_id, run, size)):
                return
            batch, embedded = await _embed_what_fits(batch)
            await in_thread(embedding.keep, batch, embedded)
            size, failures = len(batch.texts), 0
    except (ModelError, GreenroomError) as error:
        pause = min(settings.MODEL_RETRY_SECONDS[0] * 2 ** min(failures, 10), LONGEST_PAUSE)
        pause = max(getattr(error, "retry_after", None) or pause, settings.WORKER_POLL_SECONDS)
        problem = f"{error} {getattr(error, 'detail', '')}".strip()
        await in_thread(embedding.put_off, base_id, run, problem, pause, failures + 1)
    else:
        await in_thread(embedding.put_off, base_id, run)


async def _next_batch(base_id: str, run: str, size: int) -> Batch | None:
    try:
        return await in_thread(embedding.next_batch, base_id, run, size)
    except pgvector.Missing:
        if not (database := await in_thread(pgvector.private_database)):
            raise
    await asyncio.to_thread(database.fetch_pgvector)
    return await in_thread(embedding.next_batch, base_id, run, size)


async def _embed_what_fits(batch: Batch) -> tuple[Batch, Embeddings]:
    """Servers state no limits, so a refused batch is halved, and at last its one text is."""
    while True:
        call = await in_thread(embedding.begin_call, batch.base)
        await call.send(list(batch.texts.values()), seconds=CALL_SECONDS)
        try:
            return batch, await in_thread(call.settle)
        except ModelError as error:
            [(id, text), *_] = entries = list(batch.texts.items())
            is_smallest = len(entries) == 1 and len(text) <= SHORTEST_TEXT
            if error.code not in MAY_BE_TOO_LARGE or error.quota_spent or is_smallest:
                raise
            batch = Batch(
                batch.base, dict(entries[: len(entries) // 2]) or {id: text[: len(text) // 2]}
            )
