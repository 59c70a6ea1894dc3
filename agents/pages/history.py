"""An agent's versions, what happened in between, and which brought each line of the prompt."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from pydantic import Field

from agents.actions.publish import AUDIT_ACTIONS
from agents.config.definition import AgentConfig
from agents.diff.blame import blame
from agents.diff.lines import split_lines
from agents.diff.wording import label_of
from agents.labels.forms import chosen_version
from agents.models import Agent, AgentVersion
from agents.pages.wording import readable
from agents.queries import get_agent
from agents.resources.catalog import kinds
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.audit.models import Entry
from console.audit.wording import sentence_of
from console.db.paging import ListQuery, Page
from console.pages.rendering import render_page
from console.pages.tags import time
from console.validation.shapes import Moment

FIELDS = [field.alias for field in AgentConfig.model_fields.values()]
REACHING_DEEDS = ["updated", "archived", "documents_updated", "document_deleted"]
REACHING_DEEDS += ["connected", "disconnected", "client_set"]  # A vault's sign-ins.


class HistoryQuery(ListQuery):
    limit: int = Field(default=30, ge=1, le=100)
    # Versions and audit entries share no key but their time.
    cursor: Moment | None = None  # type: ignore[assignment]
    author: str = ""
    field: str = ""
    version: str = ""
    day: date | None = None


@dataclass(frozen=True)
class Happening:
    at: datetime
    version: AgentVersion | None = None
    event: Entry | None = None

    @property
    def sentence(self) -> str:
        assert self.event
        words = sentence_of(self.event)
        return f"{words.before}{self.event.target_name}{words.after}"

    @property
    def deed(self) -> str:
        """`agent.sent_away` as "Sent away", for an action that has no wording of its own."""
        assert self.event
        return self.event.action.removeprefix("agent.").replace("_", " ").capitalize()

    @property
    def details(self) -> list[tuple[str, object]]:
        assert self.event
        details = self.event.details.items()
        return [
            (label_of((key,)), readable(value, (key,), {}))
            for key, value in details
            if value and key != "note" and not key.endswith("Id")
        ]


@project_page(Permission.READ)
def history(request: HttpRequest, actor: Actor, agent_id: str) -> HttpResponse:
    agent = get_agent(actor.project, agent_id)
    query = HistoryQuery.from_page(request.GET)
    publishers = agent.versions.values_list("author_name", flat=True)
    context = {
        "agent": agent,
        "query": query,
        "page": _timeline(agent, query),
        "authors": sorted(publishers.union(_events(agent).values_list("actor_name"))),
        "fields": FIELDS,
        "labels": agent.labels.all(),
    }
    return render_page(request, "agents/history.html", context)


def _events(agent: Agent) -> QuerySet[Entry]:
    ours = Q(action__startswith="agent.") | Q(action__startswith="label.")
    # The actions are listed so that an index narrows the search.
    changes = [f"{kind}.{deed}" for kind in [*kinds(), "defaults"] for deed in REACHING_DEEDS]
    reached = Q(action__in=changes, details__contains={"agentIds": [agent.id]})
    entries = Entry.objects.filter(ours & Q(target_id=agent.id) | reached, chain=agent.project_id)
    return entries.exclude(action__in=AUDIT_ACTIONS.values())


def _timeline(agent: Agent, query: HistoryQuery) -> Page[Happening]:
    versions = agent.versions.select_related("source_agent").defer("snapshot")
    events = _events(agent)
    if query.author:
        versions = versions.filter(author_name=query.author)
        events = events.filter(actor_name=query.author)
    if query.field:
        versions = versions.filter(changed_fields__contains=[query.field])
        about_headers = events.filter(action__startswith="agent.headers_")
        events = about_headers if query.field == "mcpServers" else events.none()
    if start := _start(agent, query):
        versions, events = versions.filter(created_at__lte=start), events.filter(at__lte=start)

    enough = query.limit + 1
    moments = [Happening(each.created_at, each) for each in versions.order_by("-number")[:enough]]
    moments += [Happening(each.at, event=each) for each in events.order_by("-number")[:enough]]
    moments.sort(key=lambda moment: moment.at, reverse=True)
    shown, rest = moments[: query.limit], moments[query.limit :]
    return Page(shown, rest[0].at.isoformat() if rest else None)


def _start(agent: Agent, query: HistoryQuery) -> datetime | None:
    """The latest time that the page shows."""
    limits = [query.cursor]
    if query.day:
        limits.append(datetime.combine(query.day, datetime.max.time(), UTC))
    if query.version:
        limits.append(chosen_version(agent, query.version).created_at)
    return min(filter(None, limits), default=None)


LINES_A_PAGE = 500
SHADES = 4


@project_page(Permission.READ)
def blame_prompt(request: HttpRequest, actor: Actor, agent_id: str) -> HttpResponse:
    agent = get_agent(actor.project, agent_id)
    chosen = request.GET.get("version") or str(agent.version)
    version = chosen_version(agent, chosen)
    texts, credits = split_lines(version.config.system), credits_at(agent.id, version.number)
    page = Paginator(range(len(texts)), LINES_A_PAGE).get_page(request.GET.get("page"))
    lines: list[tuple[int, int, str]] = []
    for index in page.object_list:
        # Who left a blank line says nothing, and would cut every paragraph off from the next.
        credit = credits[index] if texts[index].strip() or not lines else lines[-1][0]
        lines.append((credit, index + 1, texts[index]))
    writers = agent.versions.filter(number__in={line[0] for line in lines}).defer("snapshot")
    diff_url = reverse("agents:diff", args=[agent.project_id, agent.id])
    bylines = {writer.number: _byline(writer, diff_url) for writer in writers}
    runs = [
        {
            "credit": bylines[credit],
            "lines": format_html_join("", '<div data-n="{1}">{2}</div>', run),
            "age": credit * SHADES // version.number,
        }
        for credit, run in groupby(lines, key=itemgetter(0))
    ]
    context = {"agent": agent, "version": version, "chosen": chosen, "runs": runs, "page": page}
    return render_page(request, "agents/blame.html", context)


def _byline(version: AgentVersion, diff_url: str) -> SafeString:
    """Not a template: a page may have hundreds."""
    return format_html(
        '<a href="{0}?to={1}" title="{2}">v{1}</a> <span class="truncate">{3}</span> {4}',
        diff_url,
        version.number,
        version.note,
        version.author_name,
        time(version.created_at),
    )


@lru_cache(maxsize=32)
def credits_at(agent_id: str, number: int) -> list[int]:
    """A version number for each line. Versions never change, so the answer can be kept."""
    versions = AgentVersion.objects.filter(agent=agent_id, number__lte=number)
    edits = versions.filter(Q(number=1) | Q(changed_fields__contains=["system"]))
    rows = edits.order_by("number").values_list("number", "snapshot").iterator(chunk_size=50)
    return [credit for _, credit in blame((edit, config["system"]) for edit, config in rows)]
