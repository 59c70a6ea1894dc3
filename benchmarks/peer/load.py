"""A load generator that takes little of the processor from the servers that it measures."""

import asyncio
import itertools
import json
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

CONNECTIONS = 8
CONTENT_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


@dataclass
class Request:
    method: str
    path: str
    body: Any = None
    headers: dict[str, str] = field(default_factory=dict)

    def __bytes__(self) -> bytes:
        body = b"" if self.body is None else json.dumps(self.body).encode()
        fixed = {"Host": "localhost", "Content-Type": "application/json"}
        headers = fixed | self.headers | {"Content-Length": len(body)}
        lines = [f"{self.method} {self.path} HTTP/1.1", *(f"{k}: {v}" for k, v in headers.items())]
        return "\r\n".join([*lines, "", ""]).encode() + body


def measure(port: int, make: Callable[[int], Request], seconds: float) -> float:
    """Requests a second. `make` gets numbers, of which no two connections share a remainder."""

    async def connection(first: int, deadline: float) -> int:
        reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=2**20)
        for done in itertools.count():
            if time.perf_counter() > deadline:
                break
            writer.write(bytes(make(first + done * CONNECTIONS)))
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(CONTENT_LENGTH.search(head)[1]))
            if not head.startswith(b"HTTP/1.1 20"):
                raise SystemExit(f"{head.splitlines()[0].decode()}: {body[:300].decode()}")
        writer.close()
        return done

    async def run() -> float:
        started = time.perf_counter()
        each = [connection(first, started + seconds) for first in range(CONNECTIONS)]
        return sum(await asyncio.gather(*each)) / (time.perf_counter() - started)

    return asyncio.run(run())
