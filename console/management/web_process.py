"""One of `serve`'s processes. If spawned, it imports this before Django is set up."""

import gc
import multiprocessing
import os
import signal
import threading
from typing import Any

from django.conf import settings
from django.urls import get_resolver

from console.local.address import Address


def load_application(address: Address, collect_after: int) -> Any:
    gc.set_threshold(collect_after)
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    from console.web.front import Front

    get_resolver().url_patterns  # noqa: B018 (imports every view now, not at a request)
    if not settings.PUBLIC_URL:
        settings.LINK_ORIGIN = address.url
        # Opened to a network without a public address, it can't know what name people will use.
        settings.ALLOWED_HOSTS += [address.host if address.is_loopback else "*"]
    return Front()


def _stop_with_parent() -> None:
    """A process left by a killed `serve` would go on holding the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGKILL)
