"""Polling that leaves the page alone while nothing changes, with `static/js/live.js`."""

import hashlib

from django.http import HttpRequest


def stamp_of(state: object) -> str:
    return hashlib.sha256(repr(state).encode()).hexdigest()[:16]


def is_on_screen(request: HttpRequest, stamp: str) -> bool:
    return request.headers.get("X-Stamp") == stamp
