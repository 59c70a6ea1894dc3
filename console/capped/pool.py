"""The child processes, and whose turn it is. They start when needed, and end when idle."""

import asyncio
import os
import pickle
import sys
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple
from weakref import WeakValueDictionary

from console.capped.child import LENGTH, framed
from console.errors import RateLimited

MAX_CHILDREN = 3
MAX_WAITING_THREADS = 8  # Of one project
IDLE_SECONDS = 20
PATIENCE_SECONDS = 30

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# The project's id. Set where a request or a job begins, since validators are told nothing.
working_for: ContextVar[str] = ContextVar("working_for", default="")


class TooCostly(Exception):
    """The work ran out of time or memory, or crashed its process."""


async def run(
    function: Callable[[*Arguments], T], *arguments: *Arguments, seconds: float, reuse: bool = True
) -> T:
    """What the function returns or raises, within `seconds` of processor time.

    Cancelling this stops the work. Without `reuse` the process ends afterwards: for files that C
    code parses.
    """
    answer: Future[T] = _pool().submit(function, arguments, seconds, reuse=reuse)
    return await asyncio.wrap_future(answer)


def wait_for(
    function: Callable[[*Arguments], T],
    *arguments: *Arguments,
    seconds: float,
    patience: float = PATIENCE_SECONDS,
    reuse: bool = True,
) -> T:
    """As `run`, for a request's thread, which waits for `patience` seconds at most."""
    with _lock:
        if _waiting[project := working_for.get()] >= MAX_WAITING_THREADS:
            message = "This project's other files or schemas are being read. Try again shortly."
            raise RateLimited(message, retry_after=5)
        _waiting[project] += 1
    try:
        answer: Future[T] = _pool().submit(function, arguments, seconds, reuse=reuse)
        with suppress(TimeoutError):
            answer.exception(patience)
        if answer.cancel():
            raise TooCostly
        return answer.result()
    finally:
        with _lock:
            _waiting[project] -= 1


class Pool:
    """A project has one child at a time, and then goes to the back of the line."""

    def __init__(self) -> None:
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._room = asyncio.Semaphore(MAX_CHILDREN)
        self._busy = 0
        # By the project that last used it, the longest idle first.
        self._idle: dict[str, tuple[asyncio.subprocess.Process, asyncio.TimerHandle]] = {}
        # A loop of its own serves a worker's loop and a web process's threads alike.
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="capped", daemon=True).start()

    def submit(
        self, function: object, arguments: object, seconds: float, *, reuse: bool
    ) -> Future[Any]:
        work = self._run(working_for.get(), (function, arguments, seconds), reuse)
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def _run(self, project: str, call: object, reuse: bool) -> Any:
        async with self._turns.setdefault(project, asyncio.Lock()), self._room:
            self._busy += 1
            child = self._take_idle(project)
            try:
                result, error = await _ask(child := child or await _start(), call)
            except BaseException:
                reuse = False
                raise
            finally:
                self._busy -= 1
                if child and reuse:
                    timer = self._loop.call_later(IDLE_SECONDS, self._let_go, project)
                    self._idle[project] = child, timer
                elif child:
                    _end(child)
        if error:
            raise error
        return result

    def _take_idle(self, project: str) -> asyncio.subprocess.Process | None:
        """Another project's only if there is no room for one more: a new one starts slowly."""
        if project not in self._idle:
            if self._busy + len(self._idle) <= MAX_CHILDREN:
                return None
            project = next(iter(self._idle))
        child, timer = self._idle.pop(project)
        timer.cancel()
        return child if child.returncode is None else None

    def _let_go(self, project: str) -> None:
        child, _ = self._idle.pop(project)
        _end(child)


async def _start() -> asyncio.subprocess.Process:
    """With none of our settings."""
    return await asyncio.create_subprocess_exec(
        sys.executable,
        "-P",
        Path(__file__).with_name("child.py"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        env={"PYTHONPATH": os.pathsep.join(sys.path)},
    )


async def _ask(child: asyncio.subprocess.Process, call: object) -> Any:
    assert child.stdin
    assert child.stdout
    try:
        child.stdin.write(framed(call))
        header = await child.stdout.readexactly(LENGTH.size)
        return pickle.loads(await child.stdout.readexactly(*LENGTH.unpack(header)))
    except (asyncio.IncompleteReadError, RecursionError):
        raise TooCostly from None


def _end(child: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        child.kill()


_lock = threading.Lock()
_waiting = Counter[str]()
_only_pool = cache(Pool)
# `serve` forks after loading the demo, and the fork would have a pool without its thread.
os.register_at_fork(after_in_child=_only_pool.cache_clear)


def _pool() -> Pool:
    with _lock:
        return _only_pool()
