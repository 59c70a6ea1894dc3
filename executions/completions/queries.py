"""Agents under the names that an OpenAI client gives as its `model`."""

import re
from collections import Counter

from agents.labels.models import Label
from agents.labels.queries import version_to_start
from agents.models import Agent, AgentVersion
from agents.queries import get_agent
from console.access.models import Project
from console.db import sql
from console.errors import NotFound
from executions.completions.shapes import ChatModel

SUFFIXED = re.compile(r"(?P<agent>.+)(?:@(?P<label>[^@:]+)|:(?P<version>[0-9]{1,9}))", re.DOTALL)
NAMED = """
    SELECT id FROM agents_agent WHERE id = $2 AND project_id = $1 AND archived_at IS NULL
    UNION ALL
    SELECT id FROM agents_agent WHERE name = $2 AND project_id = $1 AND archived_at IS NULL LIMIT 2
"""


def version_named(
    project: Project, model: str, user: str | None = None
) -> tuple[AgentVersion, str | None]:
    """With the label, if one is named. A name that itself ends like a label is taken whole."""
    version, label = None, None
    if not (agent := _agent_named(project, model)) and (parts := SUFFIXED.fullmatch(model)):
        agent = _agent_named(project, parts["agent"])
        version, label = int(parts["version"]) if parts["version"] else None, parts["label"]
    if not agent:
        message = "No active agent has this id or name. GET /models lists those that there are."
        raise NotFound("agent.not_found", message, field="model")
    found = version_to_start(agent, version=version, label=label, user=user)
    found.agent = agent
    return found, label


def _agent_named(project: Project, name: str) -> Agent | None:
    match sql.run(NAMED, project.id, name):
        case []:
            return None
        case [(id,)]:
            return get_agent(project, id)
    message = "Several active agents have this name. Use the id of one."
    raise NotFound("agent.not_found", message, field="model")


def models_of(project: Project) -> list[ChatModel]:
    """By name where that is unique, and else by id."""
    active = project.agents.filter(archived_at=None).order_by("folded_name", "id")
    agents = list(active.values_list("id", "name", "created_at"))
    namesakes = Counter(name for _, name, _ in agents)
    suffixes = {id: [""] for id, _, _ in agents}
    labels = Label.objects.filter(agent__in=active).order_by("name")
    for id, label in labels.values_list("agent", "name"):
        suffixes.get(id, []).append(f"@{label}")
    return [
        ChatModel(id=(name if namesakes[name] == 1 else id) + suffix, created=int(at.timestamp()))
        for id, name, at in agents
        for suffix in suffixes[id]
    ]
