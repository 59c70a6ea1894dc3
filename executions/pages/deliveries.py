from typing import Any
from urllib.parse import urlsplit

from executions.callbacks.models import Callback
from executions.pages.excerpts import excerpt_of

SHOWN_DELIVERIES = 100


def deliveries_of(callback: Callback, *, with_responses: bool) -> dict[str, Any]:
    """The context of `executions/callback.html`."""
    deliveries = callback.deliveries.order_by("-number")[:SHOWN_DELIVERIES]
    if with_responses:
        deliveries = deliveries.select_related("response")
    return {
        "callback": callback,
        # Without the query, where receivers often keep a token.
        "callback_address": urlsplit(callback.url)._replace(query="", fragment="").geturl(),
        "deliveries": [
            (each, with_responses and each.response and excerpt_of("Response", each.response))
            for each in deliveries
        ],
    }
