"""What executions are grouped by: an agent, a profile, or the inline definitions together."""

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


def subjects_of(project: Project) -> dict[str, Subject]:
    subjects = {
        id: Subject(id, "Agent", name, {"agentId": id})
        for id, name in project.agents.order_by("folded_name").values_list("id", "name")
    }
    for key in project.profiles.order_by("key").values_list("key", flat=True):
        subjects[PROFILE + key] = Subject(PROFILE + key, "Profile", key, {"profileKey": key})
    subjects[INLINE] = Subject(INLINE, "Other", "Inline definitions", {"inline": "true"})
    return subjects
