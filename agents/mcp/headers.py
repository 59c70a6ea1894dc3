"""Which sealed MCP headers an agent has. They live beside its versions, by server and origin."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from django.db.models import QuerySet

from agents.config.definition import Snapshot
from agents.config.parts import McpServer
from agents.config.shapes import McpServerInput
from agents.labels.models import Label
from agents.mcp.url_secrets import in_url, plan_url
from agents.models import Agent
from agents.queries import coordinators_of
from console.errors import Invalid, Unprocessable
from console.models import Secret
from console.sealing.values import Place, unseal
from console.validation.url_secrets import names_in
from console.validation.urls import MAX_HEADERS, origin_of

REMOVED = "/removed"  # No server's name has a slash.


def header_place(agent_id: str, server: str, url: str) -> Place:
    return Place(agent_id, server, origin_of(url))


def removed_from(place: Place) -> Place:
    """Where the values of a server's removed headers lie dormant."""
    return replace(place, scope=place.scope + REMOVED)


def server_at(place: Place) -> str:
    return place.scope.partition("/")[0]


def set_aside(place: Place, names: Collection[str]) -> None:
    for secret in place.rows().filter(name__in=names):
        removed_from(place).seal({secret.name: unseal(secret)}, by=secret.sealed_by)
    place.wipe(names)


def headers_sent(agent_id: str, server: McpServer) -> dict[str, str]:
    """What a version sends this server of its own: every live value, and removed ones it names."""
    place, named = (
        header_place(agent_id, server.name, server.url),
        map(str.lower, server.header_keys),
    )
    live = {name.lower(): value for name, value in place.unseal().items()}
    if not (lacking := set(named) - live.keys()):
        return live
    removed = removed_from(place).unseal().items()
    return live | {name.lower(): value for name, value in removed if name.lower() in lacking}


def sealed_headers(*agents: Agent) -> dict[Place, list[Secret]]:
    """Names and who sealed them when, live or dormant, without the values."""
    found = defaultdict(list)
    secrets: QuerySet[Secret] = Secret.objects.filter(holder__in=[agent.id for agent in agents])
    for secret in sorted(secrets.defer("ciphertext"), key=lambda secret: secret.name.lower()):
        found[Place.of(secret)].append(secret)
    return dict(found)


def with_live_headers(
    agent: Agent, snapshot: Snapshot, sealed: Mapping[Place, Sequence[Secret]] | None = None
) -> Snapshot:
    """The snapshot with the header names of today, in place of those it was published with."""
    if not snapshot["mcpServers"]:
        return snapshot
    sealed = sealed_headers(agent) if sealed is None else sealed
    servers = []
    for server in snapshot["mcpServers"]:
        secrets = sealed.get(header_place(agent.id, server["name"], server["url"]), [])
        servers.append(server | {"headerKeys": [secret.name for secret in secrets]})
    return snapshot | {"mcpServers": servers}


def live_snapshot(agent: Agent) -> Snapshot:
    """The agent as every read shows it."""
    return with_live_headers(agent, agent.current.snapshot)


def dormant_headers(agent: Agent) -> dict[Place, list[Secret]]:
    """Values of removed headers and URL secrets, and of removed or repointed servers."""
    servers = agent.current.config.mcp_servers
    live = {header_place(agent.id, server.name, server.url) for server in servers}
    named = {
        (in_url(header_place(agent.id, server.name, server.url)), name.lower())
        for server in servers
        for name in names_in(server.url)
    }
    dormant = {
        place: [secret for secret in found if (place, secret.name.lower()) not in named]
        for place, found in sealed_headers(agent).items()
        if place not in live
    }
    return {place: found for place, found in dormant.items() if found}


def url_after(
    agent: Agent, server: McpServerInput, *, path: str = ""
) -> tuple[str, dict[str, str]]:
    """The URL that this write publishes, and the values that it seals for it."""
    today = agent.current.config.mcp_servers if agent.current_id else []
    published = any((each.name, each.url) == (server.name, server.url) for each in today)
    place = header_place(agent.id, server.name, server.url)
    return plan_url(server.url, server.url_secrets, place, published=published, path=path)


def names_after(server: McpServerInput, sealed: Sequence[str], *, path: str) -> list[str]:
    """The header names that this write leaves the server with, given those sealed for it."""
    spelling = {name.lower(): name for name in sealed}
    if server.headers is not None:
        return sorted((spelling.get(name.lower(), name) for name in server.headers), key=str.lower)
    removed = {name.lower() for name in server.remove_header_keys}
    for name in server.header_keys:
        if name.lower() not in spelling.keys() | removed:
            raise Unprocessable(
                "agent.mcp_header_missing",
                f"No value of {name} is sealed for the server {server.name} at "
                f"{origin_of(server.url)}, and values never follow a server to another origin. "
                "Give its value again, or remove the header.",
                field=f"{path}.headerKeys",
                serverName=server.name,
            )
    return [name for name in sealed if name.lower() not in removed]


def rotate(place: Place, headers: Mapping[str, str], *, by: str) -> None:
    """Merges by name. Call it in a transaction, which a refusal takes back."""
    place.seal(headers, by=by)
    if len(place.names()) > MAX_HEADERS:
        raise Invalid({"headers": f"A server has at most {MAX_HEADERS} headers."})


@dataclass
class Dormant:
    secrets: list[Secret] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    # Each coordinator, with the version that its roster pins.
    pins: list[tuple[Agent, int]] = field(default_factory=list)


def dormant_by_server(agent: Agent) -> dict[str, Dormant]:
    """What removed or repointed servers left behind, and who still runs with it."""
    places = dormant_headers(agent)
    if not places:
        return {}
    found: dict[str, Dormant] = defaultdict(Dormant)
    for place, secrets in places.items():
        found[server_at(place)].secrets += secrets
    labels, pins = list(agent.labels.all()), _pins(agent)
    held = {n for label in labels for n in label.versions} | {number for _, number in pins}
    for version in agent.versions.filter(number__in=held).order_by("number"):
        for server in version.config.mcp_servers:
            place = header_place(agent.id, server.name, server.url)
            named = {removed_from(place): server.header_keys, in_url(place): names_in(server.url)}
            if place in places or any(
                secret.name.lower() in map(str.lower, names)
                for where, names in named.items()
                for secret in places.get(where, [])
            ):
                dormant = found[server.name]
                dormant.labels += [label for label in labels if version.number in label.versions]
                dormant.pins += [pin for pin in pins if pin[1] == version.number]
    return dict(sorted(found.items()))


def _pins(agent: Agent) -> list[tuple[Agent, int]]:
    pins = (
        (coordinator, entry.version)
        for coordinator in coordinators_of(agent).select_related("current")
        for entry in coordinator.current.config.roster
        if entry.agent_id == agent.id and entry.version
    )
    return list(dict.fromkeys(pins))
