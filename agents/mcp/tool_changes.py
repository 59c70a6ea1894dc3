"""What a server says of a tool reaches the model, and no version pins it. So changes are shown."""

import hashlib
import json
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agents.config.tools import mcp_tool_name
from agents.mcp.models import ToolListing
from agents.mcp.shapes import McpToolChange, McpToolText
from agents.models import Agent
from console.once.receipts import take_turns
from console.outbound import McpTool

MAX_KNOWN_BEFORE = 2000
Texts = dict[str, dict[str, Any]]


def note_listing(
    project_id: str,
    agent_id: str,
    server: str,
    url: str,
    tools: Sequence[McpTool],
    *,
    has_vaults: bool = False,
) -> None:
    """A tool that is new, or absent, is no change: credentials decide which tools are listed.

    They may decide its wording too, so work that `has_vaults` may meet any that was known once.
    """
    texts = {
        tool.name: {"description": tool.description, "input_schema": tool.input_schema}
        for tool in tools
    }
    digest = _digest(texts, has_vaults)
    own = ToolListing.objects.filter(agent=agent_id, server=server, url=url)
    if own.filter(digest=digest).exists():
        return
    with transaction.atomic():
        take_turns(f"tools of {project_id}")
        listing = own.first() or ToolListing(agent_id=agent_id, server=server, url=url)
        listing.digest, listing.known = digest, texts | listing.known
        usual = set(listing.known_before if has_vaults else ())
        changed = {
            name: text
            for name, text in texts.items()
            if text != listing.known[name] and _digest(name, text) not in usual
        }
        _flag(listing, changed)
        listing.save()
        if changed:
            _tell_others(project_id, listing, changed)


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def _flag(listing: ToolListing, changed: Texts) -> bool:
    """A change that the server takes back stays, since a model may have read it meanwhile."""
    if listing.changed | changed == listing.changed:
        return False
    listing.changed, listing.changed_at = listing.changed | changed, timezone.now()
    return True


def _tell_others(project_id: str, source: ToolListing, changed: Texts) -> None:
    """Those who knew the tool as this agent did, before their own next turn."""
    others = ToolListing.objects.filter(
        agent__project=project_id, agent__archived_at=None, url=source.url
    )
    for other in others.exclude(pk=source.pk).iterator(chunk_size=50):
        shared = [name for name in changed if other.known.get(name) == source.known[name]]
        if _flag(other, {name: changed[name] for name in shared}):
            other.save()


def unreviewed(agent: Agent) -> QuerySet[ToolListing]:
    return agent.tool_listings.exclude(changed_at=None).order_by("server", "id")


def accept_changes(agent: Agent, until: datetime | None) -> list[str]:
    """In a transaction. Returns the full names of the tools."""
    take_turns(f"tools of {agent.project_id}")
    listings = unreviewed(agent)
    if until:  # The API gives times to the millisecond.
        listings = listings.filter(changed_at__lt=until + timedelta(milliseconds=1))
    names = []
    for listing in listings:
        names += [mcp_tool_name(listing.server, name) for name in listing.changed]
        replaced = [_digest(name, listing.known[name]) for name in listing.changed]
        listing.known_before = [*listing.known_before, *replaced][-MAX_KNOWN_BEFORE:]
        listing.known, listing.changed = listing.known | listing.changed, {}
        listing.changed_at, listing.digest = None, ""  # The server may have gone back meanwhile.
        listing.save()
    return names


def tool_changes(agent: Agent) -> list[McpToolChange]:
    return [
        McpToolChange(
            server_name=listing.server,
            url=listing.url,
            tool=name,
            before=McpToolText(**listing.known[name]),
            after=McpToolText(**text),
            changed_at=listing.changed_at,
        )
        for listing in unreviewed(agent)
        for name, text in listing.changed.items()
        if listing.changed_at
    ]
