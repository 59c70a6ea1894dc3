"""The writes that make a version, and the one way in which it comes to be."""

from collections.abc import Sequence

from django.db import transaction

from agents.actions.headers import record_rotations, write_headers
from agents.config.definition import MAX_NAME_LENGTH, AgentConfig, Snapshot
from agents.config.parts import McpServer
from agents.config.shapes import (
    AgentCreateRequest,
    AgentDuplicateRequest,
    AgentUpdateRequest,
    patched,
)
from agents.config.stored import config_of
from agents.diff.fields import changed_fields
from agents.mcp.headers import (
    header_place,
    live_snapshot,
    names_after,
    url_after,
    with_live_headers,
)
from agents.mcp.sign_ins import copy_sign_in, sign_ins_of
from agents.mcp.url_secrets import in_url, sealed_in
from agents.models import Agent, AgentVersion, Origin
from agents.queries import lock_agent, require_active
from agents.resources.references import ids_used_by, leave_out, resolve
from console.access.actor import Actor
from console.audit.log import Detail, record
from console.db import sql
from console.errors import Conflict, refused_as
from console.validation.shapes import parse
from console.validation.text import fold
from console.validation.url_secrets import take_keys

AUDIT_ACTIONS = {
    Origin.CREATE: "agent.created",
    Origin.UPDATE: "agent.updated",
    Origin.RESTORE: "agent.restored",
    Origin.DUPLICATE: "agent.duplicated",
    Origin.IMPORT: "agent.imported",
}


@transaction.atomic
def create(*, actor: Actor, write: AgentCreateRequest) -> Agent:
    agent = Agent(project=actor.project)
    config = plan(agent, {}, write)
    write_headers(actor, agent, write.mcp_servers, config)
    return publish(actor, agent, config, origin=Origin.CREATE, note=write.note)


@transaction.atomic
def update(*, actor: Actor, agent_id: str, write: AgentUpdateRequest) -> Agent:
    agent = lock_for_edit(actor, agent_id, write.version)
    current = live_snapshot(agent)
    config = plan(agent, current, write)
    rotations = write_headers(actor, agent, write.mcp_servers, config)
    if config.model_dump() != current:
        publish(actor, agent, config, origin=Origin.UPDATE, note=write.note)
    record_rotations(actor, agent, rotations, note=write.note)
    return agent


def plan(
    agent: Agent, current: Snapshot, write: AgentCreateRequest, planned: Sequence[Agent] = ()
) -> AgentConfig:
    """The config that this write would publish, or its refusal. Writes nothing."""
    config = patched(current, write)
    for index, server in enumerate(write.mcp_servers):
        sealed = header_place(agent.id, server.name, server.url).names()
        names = names_after(server, sealed, path=f"mcpServers.{index}")
        config.mcp_servers[index].header_keys = names
        config.mcp_servers[index].url, _ = url_after(agent, server, path=f"mcpServers.{index}.")
    return resolve(agent, config, before=agent.current.config if current else None, planned=planned)


def lock_for_edit(actor: Actor, agent_id: str, expected: int) -> Agent:
    agent = lock_agent(actor.project, agent_id)
    require_active(agent)
    if agent.version != expected:
        raise Conflict(
            "agent.version_conflict",
            f"The agent is at version {agent.version}, not {expected}. "
            "Read it again, and make your change on that.",
            currentVersion=agent.version,
        )
    return agent


def publish(
    actor: Actor,
    agent: Agent,
    config: AgentConfig,
    *,
    origin: Origin,
    note: str,
    source: AgentVersion | None = None,
) -> Agent:
    """Append a checked config to a new or locked agent."""
    previous = agent.current if agent.current_id else None
    snapshot = config.model_dump()
    changed = changed_fields(previous.snapshot, snapshot) if previous else []
    version = AgentVersion(
        agent_id=agent.id,
        number=previous.number + 1 if previous else 1,
        snapshot=snapshot,
        changed_fields=changed,
        note=note,
        author_id=actor.id,
        author_name=actor.name,
        origin=origin,
        source_agent_id=source.agent_id if source else None,
        source_number=source.number if source else None,
    )
    sql.save(version)
    agent.current = version
    agent.name, agent.folded_name = config.name, fold(config.name)
    agent.model, agent.uses = config.model, ids_used_by(config)
    if previous:
        sql.save(agent, "current", "name", "folded_name", "model", "uses")
    else:
        agent.created_at = agent.current.created_at
        agent.save(force_insert=True)
    details: dict[str, Detail] = (
        {"sourceAgentId": source.agent_id, "sourceVersion": source.number} if source else {}
    )
    record(actor, AUDIT_ACTIONS[origin], agent, version=agent.version, fields=changed, **details)
    return agent


@transaction.atomic
def restore(*, actor: Actor, agent_id: str, source: int, expected: int, note: str = "") -> Agent:
    agent = lock_for_edit(actor, agent_id, expected)
    version = agent.get_version(source)
    if config := plan_restore(agent, version):
        publish(actor, agent, config, origin=Origin.RESTORE, note=note, source=version)
    return agent


def plan_restore(agent: Agent, source: AgentVersion) -> AgentConfig | None:
    """What restoring would publish: None if that is current already. Writes nothing."""
    snapshot, current = with_live_headers(agent, source.snapshot), live_snapshot(agent)
    if snapshot == current:
        return None
    lead = f"Version {source.number} can't be restored."
    with refused_as("agent.restore_invalid", lead, sourceVersion=source.number):
        config = resolve(agent, config_of(snapshot), is_copy=True)
    return None if config.model_dump() == current else config


@transaction.atomic
def duplicate(
    *, actor: Actor, agent_id: str, write: AgentDuplicateRequest, without: Sequence[str] = ()
) -> Agent:
    """`without` has the ids of resources and subagents that the copy is not to have."""
    source = lock_agent(actor.project, agent_id)
    clone = Agent(project=actor.project)
    config = config_of(live_snapshot(source)).model_copy(deep=True)
    config.name = write.name or with_suffix(source.name, "cópia")
    config.model = write.model or source.model
    leave_out(config, without)
    with refused_as("agent.duplicate_invalid", f"“{source}” can't be duplicated as it is."):
        config = resolve(clone, config, is_copy=True)
    for server in config.mcp_servers:
        _copy_secrets(actor, source, clone, server)
    return publish(
        actor, clone, config, origin=Origin.DUPLICATE, note=write.note, source=source.current
    )


def _copy_secrets(actor: Actor, source: Agent, clone: Agent, server: McpServer) -> None:
    """Also seals a key that the source has in its URL in the clear."""
    old, new = (header_place(agent.id, server.name, server.url) for agent in (source, clone))
    new.seal(old.unseal(), by=actor.name)
    sign_ins = sign_ins_of(source.id).filter(server=server.name, url=server.url)
    sealed = sealed_in(server.url, old)
    server.url, pasted = take_keys(server.url, sealed)
    in_url(new).seal(sealed | pasted, by=actor.name)
    for sign_in in sign_ins:
        copy_sign_in(sign_in, clone.id, server.url, by=actor.name)


@transaction.atomic
def duplicate_for_models(
    *,
    actor: Actor,
    agent_id: str,
    name: str,
    models: Sequence[str],
    note: str = "",
    without: Sequence[str] = (),
) -> list[Agent]:
    """One variant a model, named after it. All are made, or none."""
    writes = [
        parse(
            AgentDuplicateRequest, {"name": with_suffix(name, model), "model": model, "note": note}
        )
        for model in models
    ]
    return [
        duplicate(actor=actor, agent_id=agent_id, write=write, without=without) for write in writes
    ]


def with_suffix(name: str, suffix: str) -> str:
    ending = f" ({suffix[: MAX_NAME_LENGTH // 2]})"
    return name[: MAX_NAME_LENGTH - len(ending)] + ending
