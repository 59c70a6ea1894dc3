"""What executions are grouped by: an agent, a profile, or the inline definitions together."""

from collections.abc import Iterable
from dataclasses import dataclass

from console.access.models import Project

PROFILE = "profile:"
INLINE = "inline"


@dataclass(frozen=True)
class Subject:
    key: str
    kind: str
    name: str
    filters: dict[str, str]  # Those of the executions list that select it.


def subjects_of(project: Project, keys: Iterable[str]) -> dict[str, Subject]:
    """Of the agents, which may be thousands, only those that have these keys."""
    agents = project.agents.filter(id__in=keys).values_list("id", "name")
    subjects = {id: Subject(id, "Agent", name, {"agentId": id}) for id, name in agents}
    for key in project.profiles.order_by("key").values_list("key", flat=True):
        subjects[PROFILE + key] = Subject(PROFILE + key, "Profile", key, {"profileKey": key})
    subjects[INLINE] = Subject(INLINE, "Other", "Inline definitions", {"inline": "true"})
    return subjects
