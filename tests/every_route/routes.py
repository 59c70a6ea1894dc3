"""Every route of the API and every page of a project, as the URL conf has them."""

import re
from dataclasses import dataclass

from django.test import Client
from django.urls import get_resolver

API = "v1/projects/<projectId>/"
PAGES = "p/<str:project_id>/"
PARAMETER = re.compile(r"<(?:(\w+):)?(\w+)>")
PLAIN_VALUES = {"label": "production", "server_name": "crm", "extension": "csv"}
# These take a signature in place of a key, and `routes_under` leaves them out.
SIGNED = {"channels/<id>/messages", "channels/<id>/feedback"}
NUMBERS = {"number", "version", "revision"}


@dataclass(frozen=True)
class Route:
    prefix: str
    pattern: str
    method: str

    def __str__(self):
        return f"{self.method} /{self.prefix}{self.pattern}"

    @property
    def is_page(self):
        return self.prefix == PAGES

    @property
    def shape(self):
        """Such as `agents/*/archive`."""
        return PARAMETER.sub("*", self.pattern).strip("/")

    @property
    def collection(self):
        """What its first parameter is an id of, such as `agents`."""
        before, star, _ = self.shape.partition("/*")
        return before.rpartition("/")[2] if star else None

    def address(self, project, first_id):
        ids = iter([first_id])

        def value(parameter):
            converter, name = parameter.groups()
            plain = "1" if converter == "int" or name in NUMBERS else PLAIN_VALUES.get(name)
            return plain or next(ids, "missing")

        return f"/{PARAMETER.sub(project.id, self.prefix)}{PARAMETER.sub(value, self.pattern)}"


def patterns(entries=None, prefix=""):
    for entry in get_resolver().url_patterns if entries is None else entries:
        if hasattr(entry, "url_patterns"):
            yield from patterns(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield prefix + str(entry.pattern)


def routes_under(prefix, project):
    for pattern in dict.fromkeys(patterns()):
        if pattern.startswith(prefix) and pattern.removeprefix(API) not in SIGNED:
            probe = Route(prefix, pattern.removeprefix(prefix), "TRACE")
            if probe.is_page:
                methods = ["GET", "POST"]
            else:
                methods = Client().trace(probe.address(project, "missing"))["Allow"].split(", ")
            yield from (Route(prefix, probe.pattern, method) for method in methods)
