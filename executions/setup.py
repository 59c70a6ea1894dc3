"""What an agent runs with. Settled once, so that later edits don't reach work under way."""

from typing import Any

from agents.config.parts import Defaults, MemoryMount
from agents.models import AgentVersion
from agents.references import name_of, references_in_defaults
from agents.resources.defaults.lookup import account_defaults
from agents.resources.environments.lookup import base_environment
from agents.resources.environments.models import Environment
from agents.resources.skills.queries import current_revisions
from console.access.models import Project
from console.shapes import Output


class Setup(Output):
    model: str
    environment_id: str | None
    allowed_hosts: list[str] | None
    variables: dict[str, str]
    vault_ids: list[str]
    resources: list[MemoryMount]
    skills: dict[str, int] = {}  # The revision of each, by id.
    output_schema: dict[str, Any] | None = None
    attended: bool = False  # Someone can answer a confirmation.
    readonly: bool = False
    scratch_memory: bool = False  # Writes to memory stores seem to succeed, and change nothing.
    max_delegations: int = 0  # The root's budget, which the whole tree shares.


def settle(project: Project, version: AgentVersion, call: Defaults | None = None) -> Setup:
    """Each of environment, vaults and stores: the call's, else the agent's, else the account's."""
    config = version.config
    chosen: dict[str, Any] = {}
    for layer in (account_defaults(project.id), config.defaults, call):
        chosen |= layer.model_dump(include=set(Defaults.model_fields)) if layer else {}
    settled = Defaults.model_validate(chosen)
    names = {
        reference.id: name_of(project, reference, subject="session")
        for reference in references_in_defaults(settled)
    }
    for mount in settled.resources:
        mount.memory_store_name = names[mount.memory_store_id]
    if settled.environment_id:
        environment = Environment.objects.get(id=settled.environment_id)
    else:
        environment = base_environment(project.id)
    return Setup(
        model=config.model,
        environment_id=settled.environment_id,
        allowed_hosts=environment.allowed_hosts,
        variables=environment.variables,
        vault_ids=settled.vault_ids,
        resources=settled.resources,
        skills=current_revisions(project, config.skills),
        max_delegations=config.multiagent.budget.max_delegations if config.multiagent else 0,
    )
