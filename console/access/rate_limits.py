"""How many requests a key may send. Counted in memory, so that a read stays a read."""

import math
import threading
import time

from django.conf import settings

from console.access.models import ApiKey
from console.errors import RateLimited

MINUTE = 60

_lock = threading.Lock()
# When each key will have its whole minute's allowance again.
_rested_at: dict[str, float] = {}


def count_request(key: ApiKey) -> None:
    """A key may spend a minute's allowance at once, and earns it back evenly."""
    limit = key.rate_limit or settings.RATE_LIMIT
    with _lock:
        now = time.monotonic()
        debt = max(_rested_at.get(key.id, now) - now, 0) + MINUTE / limit
        if debt > MINUTE:
            wait = math.ceil(debt - MINUTE)
            raise RateLimited(
                f"This key may send {limit} requests a minute. Try again in {wait} s.",
                retry_after=wait,
            )
        _rested_at[key.id] = now + debt
