"""File locks. The kernel frees one however its holders end, so it never goes stale."""

import fcntl
from typing import IO, Any


def try_lock(file: IO[Any]) -> bool:
    """Take the file's exclusive lock, unless another process holds a lock on it."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
