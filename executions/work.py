"""What an execution runs, fixed at the moment it is asked for."""

from typing import Any, TypedDict

from agents.actions.publish import require_active
from agents.labels.lookup import choose_version
from agents.queries import get_agent
from console.access.models import Project
from executions.definitions import Definition
from executions.profiles.models import ProfileVersion
from executions.requests import AgentChoice
from executions.setup import settle


class Work(TypedDict, total=False):
    """Fields of an `Execution`. Plain JSON, so that it can be kept until its turn comes."""

    model: str
    definition: dict[str, Any]
    profile_key: str
    profile_version: int
    profile_hash: str
    agent_id: str
    agent_version: int
    setup: dict[str, Any]


def inline_work(definition: Definition) -> Work:
    fields = definition.model_dump(include=set(Definition.model_fields))
    return Work(model=definition.model_id, definition=fields)


def profile_work(version: ProfileVersion) -> Work:
    definition = version.definition
    return Work(
        model=f"{definition['provider']}/{definition['model']}",
        definition=definition,
        profile_key=version.profile.key,
        profile_version=version.number,
        profile_hash=version.hash,
    )


def agent_work(project: Project, choice: AgentChoice) -> Work:
    agent = get_agent(project, choice.agent_id)
    require_active(agent)
    chosen = choose_version(agent, version=choice.version, label=choice.label)
    setup = settle(project, chosen)
    setup.output_schema = choice.output_schema
    return Work(
        model=setup.model, agent_id=agent.id, agent_version=chosen.number, setup=setup.model_dump()
    )
