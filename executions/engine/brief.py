from dataclasses import dataclass
from typing import Any

from agents.config.definition import AgentConfig
from agents.config.parts import ModelSettings
from agents.queries import version_of
from agents.resources.environments.lookup import fill_variables
from executions.definitions import AgentToolPolicy
from executions.models import Execution
from executions.setup import Setup


@dataclass(frozen=True)
class Brief:
    """What an execution is to do, whether that came from an agent or from a definition."""

    model: str
    instructions: str
    settings: ModelSettings
    output_schema: dict[str, Any] | None
    policy: AgentToolPolicy
    config: AgentConfig | None = None
    setup: Setup | None = None


def brief_of(execution: Execution) -> Brief:
    if definition := execution.definition:
        return Brief(
            model=execution.model,
            instructions=definition["instructions"],
            settings=ModelSettings.model_validate(definition["modelSettings"]),
            output_schema=definition["outputSchema"],
            policy=AgentToolPolicy.model_validate(definition["toolPolicy"]),
        )
    setup = Setup.model_validate(execution.setup)
    config = version_of(execution.agent_id, execution.agent_version).config
    return Brief(
        model=execution.model,
        instructions=fill_variables(config.system, setup.variables),
        settings=config.model_settings,
        output_schema=setup.output_schema,
        policy=AgentToolPolicy(),
        config=config,
        setup=setup,
    )
