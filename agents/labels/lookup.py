"""Which version a caller means."""

from agents.labels.models import Label
from agents.models import Agent, AgentVersion
from console.errors import Invalid, NotFound


def get_label(agent: Agent, name: str) -> Label:
    try:
        return agent.labels.get(name=name)
    except Label.DoesNotExist:
        raise NotFound("agent.label_not_found", "This agent has no label of this name.") from None


def choose_version(agent: Agent, *, version: int | None, label: str | None) -> AgentVersion:
    """The version of that number or label, or else the current one."""
    if version is not None and label is not None:
        raise Invalid({"label": "Give a version or a label, not both."})
    if label is not None:
        version = get_label(agent, label).version
    return agent.current if version is None else agent.get_version(version)
