from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from django.db import transaction

from agents.config.definition import AgentConfig
from agents.config.shapes import McpHeadersRequest, McpServerInput
from agents.mcp.headers import (
    dormant_headers,
    header_place,
    headers_sent,
    removed_from,
    rotate,
    server_at,
    set_aside,
    url_after,
)
from agents.mcp.url_secrets import in_url, plan_url, sealed_in
from agents.models import Agent, AgentVersion
from agents.queries import lock_agent
from agents.resources.reach import Reach, require_owner
from console.access.actor import Actor
from console.access.roles import Permission
from console.audit.log import record
from console.errors import NotFound
from console.validation.url_secrets import names_in


@transaction.atomic
def rotate_headers(
    *, actor: Actor, agent_id: str, server_name: str, write: McpHeadersRequest
) -> Agent:
    """Archived agents rotate too, since a roster or a session may still be pinned to one."""
    agent = lock_agent(actor.project, agent_id)
    for server in agent.current.config.mcp_servers:
        if server.name == server_name:
            place = header_place(agent.id, server.name, server.url)
            with _guarded(actor, agent, "add a header"):
                rotate(place, write.headers, by=actor.name)
                removed_from(place).wipe(write.headers)
                _, values = plan_url(server.url, write.url_secrets, place, published=True)
                in_url(place).seal(values, by=actor.name)
            names = [*write.headers, *write.url_secrets]
            record_rotations(actor, agent, {server.name: names}, note=write.note)
            return agent
    raise NotFound("agent.mcp_server_not_found", "The current config has no server of this name.")


@transaction.atomic
def wipe_dormant_headers(*, actor: Actor, agent_id: str, server_name: str) -> Agent:
    agent = lock_agent(actor.project, agent_id)
    dormant = {
        place: [secret.name for secret in secrets]
        for place, secrets in dormant_headers(agent).items()
        if server_at(place) == server_name
    }
    with _guarded(actor, agent, "wipe these values"):
        names = sorted({name for place, found in dormant.items() for name in place.wipe(found)})
    if names:
        record(actor, "agent.headers_wiped", agent, server=server_name, headerKeys=names)
    return agent


def write_headers(
    actor: Actor, agent: Agent, servers: Sequence[McpServerInput], config: AgentConfig
) -> dict[str, list[str]]:
    """Make the sealed values match the planned config. Returns the names sealed, by server."""
    if not servers:
        return {}
    sealed = {}
    with _guarded(actor, agent, "add or remove this header"):
        for server, planned in zip(servers, config.mcp_servers, strict=False):
            place = header_place(agent.id, server.name, server.url)
            set_aside(place, set(place.names()) - set(planned.header_keys))
            if server.headers:
                place.seal(server.headers, by=actor.name)
                removed_from(place).wipe(server.headers)
            if values := url_after(agent, server)[1]:
                in_url(place).seal(values, by=actor.name)
            sealed[server.name] = [*(server.headers or ()), *values]
    return {server: names for server, names in sealed.items() if names}


def record_rotations(
    actor: Actor, agent: Agent, rotations: Mapping[str, list[str]], *, note: str
) -> None:
    for server, names in rotations.items():
        record(actor, "agent.headers_rotated", agent, server=server, headerKeys=names, note=note)


@contextmanager
def _guarded(actor: Actor, agent: Agent, deed: str) -> Iterator[None]:
    """Values are free to rotate, but which headers a protected label sends is an owner's to say."""
    reach = Reach(actor.project, lambda version: version.agent_id == agent.id, agent.id)
    uses = [] if actor.may(Permission.ADMINISTER) else list(reach.protected())
    before = [_names_sent(use.version) for use in uses]
    yield
    changed = []
    for use, was in zip(uses, before, strict=True):
        now, servers = _names_sent(use.version), use.version.config.mcp_servers
        named = {(server.name, name.lower()) for server in servers for name in server.header_keys}
        named |= {(each.name, f"{{{name}}}") for each in servers for name in names_in(each.url)}
        if was - now or now - was - named:  # Giving back a value that it names mends it.
            changed.append(use.user)
    require_owner(actor, changed, deed)


def _names_sent(version: AgentVersion) -> set[tuple[str, str]]:
    """Those of URL secrets are in braces, which no header's name has."""
    sent = set()
    for server in version.config.mcp_servers:
        in_its_url = sealed_in(server.url, header_place(version.agent_id, server.name, server.url))
        sent |= {(server.name, name) for name in headers_sent(version.agent_id, server)}
        sent |= {(server.name, f"{{{name}}}") for name in in_its_url}
    return sent
