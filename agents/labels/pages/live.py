from datetime import UTC, date, datetime, time
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from agents.labels.live import LiveAgent, LiveQuery, find_live, left_between
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.rendering import render_page


class LiveOnQuery(LiveQuery):
    day: date | None = None
    clock: time | None = None


@project_page(Permission.AUDIT)
def show_live(request: HttpRequest, actor: Actor) -> HttpResponse:
    query, now = LiveOnQuery.from_page(request.GET), timezone.now()
    day, edges = query.day or now.date(), [query.clock] * 2 if query.clock else [time.min, time.max]
    start, end = (datetime.combine(day, edge, UTC) for edge in edges)
    context = {"query": query, "day": day, "now": now, "start": start, "end": min(end, now)}
    if start <= now:
        page = find_live(actor.project, query, start, end)
        left = left_between([live.agent for live in page.data], start, end, query.label)
        context["page"] = page.map(lambda live: (live, _labels(live, left[live.agent.id])))
    return render_page(request, "labels/live.html", context)


def _labels(live: LiveAgent, left: dict[str, set[int]]) -> list[dict[str, Any]]:
    """With any that was deleted that day."""
    standing = {label.move.label: label for label in live.labels}
    rows = []
    for name in sorted({*standing, *left}):
        label = standing.get(name)
        earlier = left[name] - {label and label.move.to_version}
        rows.append({"name": name, "then": label, "earlier": sorted(earlier)})
    return rows
