from django.db import transaction

from agents.config.shapes import McpServerInput
from agents.mcp.headers import names_after, rotate
from agents.mcp.sign_ins import forget, sign_ins_of
from agents.mcp.url_secrets import in_url, plan_url
from agents.resources.actions import assign, lock_for_edit, save
from agents.resources.tool_servers.models import ToolServer
from agents.resources.tool_servers.shapes import (
    ToolServerCreateRequest,
    ToolServerHeadersRequest,
    ToolServerUpdateRequest,
)
from console.access.actor import Actor
from console.errors import refused_as
from console.validation.shapes import parse
from console.validation.url_secrets import used_by


@transaction.atomic
def create(*, actor: Actor, write: ToolServerCreateRequest) -> ToolServer:
    return _write(actor, ToolServer(project=actor.project, url=write.url), write)


@transaction.atomic
def update(*, actor: Actor, id: str, write: ToolServerUpdateRequest) -> ToolServer:
    return _write(actor, lock_for_edit(ToolServer, actor, id), write)


@transaction.atomic
def rotate_headers(*, actor: Actor, id: str, write: ToolServerHeadersRequest) -> ToolServer:
    server = lock_for_edit(ToolServer, actor, id)
    rotate(server.place, write.headers, by=actor.name)
    _, values = plan_url(server.url, write.url_secrets, server.place, published=True)
    in_url(server.place).seal(values, by=actor.name)
    return save(actor, server, ["headers"], headerKeys=[*write.headers, *write.url_secrets])


@transaction.atomic
def update_and_rotate(
    *, actor: Actor, id: str, write: ToolServerUpdateRequest, headers: dict[str, str]
) -> ToolServer:
    server = update(actor=actor, id=id, write=write)
    if headers:
        rotation = parse(ToolServerHeadersRequest, {"headers": headers})
        rotate_headers(actor=actor, id=id, write=rotation)
    return server


def _write(actor: Actor, server: ToolServer, write: ToolServerUpdateRequest) -> ToolServer:
    old_place, old_names = server.place, server.place.names()
    changed = assign(server, write, "name")
    changed += _write_url(actor, server, write)
    names = _names_after(server, write, old_names)
    # Unlike an agent, it has no older version that could need a value at the old origin.
    removed = old_place.wipe(set(old_names) - set(names) if server.place == old_place else None)
    server.place.seal(write.headers or {}, by=actor.name)
    if removed or write.headers:
        changed.append("headers")
    return save(actor, server, changed, origin=server.place.origin, headerKeys=names)


def _write_url(actor: Actor, server: ToolServer, write: ToolServerUpdateRequest) -> list[str]:
    """A value or a sign-in that the new URL doesn't use is wiped."""
    before, old = server.url, in_url(server.place)
    server.url = write.url or before
    with refused_as("tool_server.header_missing", "The URL lacks a value.", field="url"):
        server.url, values = plan_url(server.url, write.url_secrets, server.place)
    new = in_url(server.place)
    used = used_by(server.url, new.unseal()) if new == old else {}
    old.wipe(name for name in old.names() if name.lower() not in map(str.lower, used))
    new.seal(values, by=actor.name)
    forget(sign_ins_of(server.id).exclude(url=server.url))
    is_moved = server.url != before or server._state.adding
    return ["url"] * is_moved + ["urlSecrets"] * bool(values)


def _names_after(server: ToolServer, write: ToolServerUpdateRequest, had: list[str]) -> list[str]:
    """By the rule for an agent's servers. Naming all that it had keeps a move from losing any."""
    sent = write.model_dump(include={"headers", "remove_header_keys"})
    keys = list({*had, *write.header_keys})
    as_input = parse(
        McpServerInput, sent | {"name": server.name, "url": server.url, "headerKeys": keys}
    )
    with refused_as("tool_server.header_missing", "A header has no value.", field="headers"):
        return names_after(as_input, server.place.names(), path="")
