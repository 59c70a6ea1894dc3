"""Server-sent events. A stream holds a web thread, so streams are few and short-lived."""

import json
import threading
import time
from collections.abc import Iterator

from django.conf import settings
from django.db import connection
from django.http import StreamingHttpResponse

from console.errors import RateLimited
from executions.models import Event, Session

POLL_SECONDS = 0.1
KEEP_ALIVE_SECONDS = 1
BATCH = 500

_slots = threading.BoundedSemaphore(max(settings.WEB_THREADS // 2, 1))


class EventStream(StreamingHttpResponse):
    def __init__(self, session: Session, *, after: int, with_content: bool) -> None:
        if not _slots.acquire(blocking=False):
            raise RateLimited("Too many event streams are open. Try again, or poll.", retry_after=2)
        self._holds_slot = True
        super().__init__(
            _frames(session, after, with_content),
            content_type="text/event-stream; charset=utf-8",
            headers={"Cache-Control": "no-store", "X-Accel-Buffering": "no"},
        )

    def close(self) -> None:
        if self._holds_slot:
            self._holds_slot = False
            _slots.release()
        super().close()


def _frames(session: Session, after: int, with_content: bool) -> Iterator[str]:
    events = session.events.order_by("id")
    if not with_content:
        events = events.exclude(type=Event.Type.TEXT)
    yield "retry: 200\n\n"
    started = spoke = time.monotonic()
    while time.monotonic() - started < settings.EVENT_STREAM_SECONDS:
        batch = list(events.filter(id__gt=after)[:BATCH])
        connection.close()
        if batch:
            after, spoke = batch[-1].id, time.monotonic()
            yield "".join(map(_frame, batch))
        elif session.archived_at:
            return
        elif time.monotonic() - spoke > KEEP_ALIVE_SECONDS:
            spoke = time.monotonic()
            yield ":\n\n"  # Only a write shows that the client has left.
        if len(batch) < BATCH:
            time.sleep(POLL_SECONDS)


def _frame(event: Event) -> str:
    data = json.dumps(event.data, ensure_ascii=False)
    return f"id: {event.id}\nevent: {event.type}\ndata: {data}\n\n"
