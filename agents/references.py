"""What a config points at, and whether it is there."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.apps import apps

from agents.config.definition import AgentConfig
from agents.config.parts import Defaults, RosterEntry
from agents.models import Agent, AgentVersion
from agents.toolset import BUILT_IN_TOOLS
from console.access.models import Project
from console.errors import Unprocessable


@dataclass(frozen=True)
class Reference:
    kind: str
    id: str
    path: str


def references_in_defaults(defaults: Defaults, prefix: str = "") -> Iterator[Reference]:
    if defaults.environment_id:
        yield Reference("environment", defaults.environment_id, f"{prefix}environmentId")
    for vault_id in defaults.vault_ids:
        yield Reference("vault", vault_id, f"{prefix}vaultIds")
    for mount in defaults.resources:
        yield Reference("memory_store", mount.memory_store_id, f"{prefix}resources")


def references_in(config: AgentConfig) -> Iterator[Reference]:
    yield from (Reference("skill", id, "skills") for id in config.skills)
    yield from (Reference("knowledge_base", id, "knowledgeBases") for id in config.knowledge_bases)
    for id in config.serverless_tools:
        yield Reference("serverless_tool", id, "serverlessTools")
    if config.defaults:
        yield from references_in_defaults(config.defaults, "defaults.")


def roster_of(config: AgentConfig) -> list[RosterEntry]:
    return config.multiagent.roster if config.multiagent else []


def ids_used_by(config: AgentConfig) -> list[str]:
    subagents = {entry.agent_id for entry in roster_of(config)}
    return sorted(subagents | {reference.id for reference in references_in(config)})


def resolve(agent: Agent, config: AgentConfig, *, before: AgentConfig | None = None) -> AgentConfig:
    """The config as it will be saved: checked, its roster pinned and its stores truly named.

    With `before`, only what differs from it is checked.
    """
    config = config.model_copy(deep=True)
    for tool in config.tools:
        if tool not in BUILT_IN_TOOLS:
            raise Unprocessable(
                "agent.invalid_tool",
                f"There is no built-in tool {tool}. Choose from {', '.join(BUILT_IN_TOOLS)}.",
                field="tools",
            )
    kept = set(references_in(before)) if before else set()
    for reference in references_in(config):
        if reference not in kept:
            name_of(agent.project, reference)
    if config.defaults:
        name_memory_stores(agent.project, config.defaults, before and before.defaults)
    _pin_roster(agent, roster_of(config))
    if not before or _roster_differs(config, before):
        _check_roster(agent, roster_of(config))
    return config


def name_of(project: Project, reference: Reference, *, subject: str = "agent") -> str:
    """The name of the live resource, or a refusal."""
    for model in apps.get_models():
        if getattr(model, "kind", None) == reference.kind:
            live = model._default_manager.filter(project=project, archived_at=None)
            if name := live.filter(id=reference.id).values_list("name", flat=True).first():
                return str(name)
    raise Unprocessable(
        f"{subject}.invalid_{reference.kind}",
        f"The {reference.kind.replace('_', ' ')} {reference.id} is missing or was removed. "
        "Choose another, or leave it out.",
        field=reference.path,
        id=reference.id,
    )


def name_memory_stores(project: Project, defaults: Defaults, before: Defaults | None) -> None:
    names = {(m.memory_store_id, m.memory_store_name) for m in before.resources} if before else ()
    for mount in defaults.resources:
        if (mount.memory_store_id, mount.memory_store_name) not in names:
            reference = Reference("memory_store", mount.memory_store_id, "defaults.resources")
            mount.memory_store_name = name_of(project, reference)


def _roster_differs(config: AgentConfig, before: AgentConfig) -> bool:
    return config.model_dump(include={"multiagent"}) != before.model_dump(include={"multiagent"})


def _pin_roster(agent: Agent, roster: list[RosterEntry]) -> None:
    if unpinned := [entry for entry in roster if entry.version is None]:
        found = agent.project.agents.filter(id__in=[entry.agent_id for entry in unpinned])
        current = dict(found.values_list("id", "current__number"))
        for entry in unpinned:
            entry.version = current.get(entry.agent_id)


def _check_roster(agent: Agent, roster: list[RosterEntry]) -> None:
    subagents = agent.project.agents.in_bulk([entry.agent_id for entry in roster])
    for index, entry in enumerate(roster):
        subagent = subagents.get(entry.agent_id)
        field = "agentId"
        if entry.role in [earlier.role for earlier in roster[:index]]:
            field, problem = "role", "is taken. Give each entry a role of its own."
        elif entry.agent_id == agent.id:
            problem = "names the coordinator itself. Choose another agent."
        elif subagent is None:
            problem = f"names {entry.agent_id}, which is no agent of this project."
        elif subagent.archived_at:
            problem = f"names “{subagent}”, which is archived. Choose an active agent."
        elif not AgentVersion.objects.filter(agent=subagent, number=entry.version).exists():
            field, problem = "version", f"names v{entry.version}, which “{subagent}” doesn't have."
        else:
            continue
        raise Unprocessable(
            "agent.invalid_roster",
            f"The role “{entry.role}” {problem}",
            field=f"multiagent.roster.{index}.{field}",
        )
