from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.urls import reverse

from console.access.models import Project
from executions.alerts.models import AlertType, Trouble


@dataclass(frozen=True)
class Finding:
    """A trouble as it stands now. Its sentences may hold names, but never content."""

    key: str  # Tells it from the others of its kind, for as long as it lasts.
    text: str
    ending: str  # What to say once it is over.
    path: str
    memo: dict[str, Any] = field(default_factory=dict)  # What its finder needs at the next look.


Ongoing = Mapping[str, Trouble]  # A kind's open troubles, by key.


class Kind(NamedTuple):
    type: AlertType
    find: Callable[[Project, Ongoing], Iterable[Finding]]
    calm: timedelta = timedelta()  # How long it must stay away to be over, if it may come and go.


def page(name: str, project: Project, *ids: str, **query: object) -> str:
    path = reverse(name, args=[project.id, *ids])
    return f"{path}?{urlencode(query)}" if query else path
