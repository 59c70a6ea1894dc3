"""A plain HTTP peer that records requests and answers from a script.

with receiver(Reply(503), Reply(204)) as peer:
    ...  # Send to peer.url.
    assert peer.requests[0].json == {...}
"""

import asyncio
import contextlib
import json
import threading
from dataclasses import dataclass, field

from starlette.requests import Request
from starlette.responses import Response

from tests.peers.server import serve


@dataclass
class Reply:
    status: int = 200
    body: object = b""  # Bytes, text, or anything else to send as JSON.
    headers: dict = field(default_factory=dict)
    delay: float = 0
    drop: bool = False  # Cut the connection in the middle of the answer.


@dataclass
class Received:
    method: str
    path: str
    query: str
    headers: dict  # Names are in lower case.
    body: bytes
    target: str = ""  # The path and query as they were sent.

    @property
    def json(self):
        return json.loads(self.body)


class Receiver:
    """Answers from ``pages`` by path, else with the next of ``script``, else with ``default``.

    Each is a ``Reply``, or a function from the ``Received`` request to one.
    """

    def __init__(self, script, pages, default):
        self.url = ""
        self.script = list(script)
        self.pages = dict(pages)
        self.default = default
        self.requests = []
        self._arrival = threading.Condition()

    def wait_for(self, count=1, timeout=20):
        """Block until that many requests have arrived, and return all so far."""
        with self._arrival:
            arrived = self._arrival.wait_for(lambda: len(self.requests) >= count, timeout)
        assert arrived, f"Expected {count} requests, got {len(self.requests)}."
        return self.requests

    async def __call__(self, scope, receive, send):
        request = Request(scope, receive)
        url, headers = request.url, dict(request.headers)
        received = Received(request.method, url.path, url.query, headers, await request.body())
        received.target = b"?".join(
            filter(None, [scope["raw_path"], scope["query_string"]])
        ).decode()
        reply = self.pages.get(url.path) or (self.script.pop(0) if self.script else self.default)
        with self._arrival:
            self.requests.append(received)
            self._arrival.notify_all()
        if callable(reply):
            reply = reply(received)
        await asyncio.sleep(reply.delay)
        response = _response(reply)
        if reply.drop:
            headers = [pair for pair in response.raw_headers if pair[0] != b"content-length"]
            await send({"type": "http.response.start", "status": reply.status, "headers": headers})
        else:
            await response(scope, receive, send)


def _response(reply):
    if isinstance(reply.body, bytes | str):
        return Response(reply.body, reply.status, reply.headers)
    return Response(json.dumps(reply.body), reply.status, reply.headers, "application/json")


@contextlib.contextmanager
def receiver(*script, pages=(), default=None, **options):
    peer = Receiver(script, pages, default or Reply())
    with serve(peer, lifespan="off", **options) as peer.url:
        yield peer
