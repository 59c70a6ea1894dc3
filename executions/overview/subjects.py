"""What executions are grouped by: an agent, a profile, or the inline definitions together."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, date, datetime, time

from agents.models import AgentVersion
from console.access.models import Project
from executions.profiles.models import ProfileVersion

PROFILE = "profile:"
INLINE = "inline"
NAMED_PUBLISHES = 3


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


def publishes_since(project: Project, first: date, subject: str) -> dict[date, str]:
    """Each day's new versions in words, such as "Triage v3", newest first."""
    start = datetime.combine(first, time.min, UTC)
    of_agents = AgentVersion.objects.filter(agent__project=project, created_at__gte=start)
    of_profiles = ProfileVersion.objects.filter(profile__project=project, created_at__gte=start)
    if subject:
        of_agents = of_agents.filter(agent=subject)
        of_profiles = of_profiles.filter(profile__key=subject.partition(PROFILE)[2])
    versions = of_agents.values_list("created_at", "agent__name", "number").union(
        of_profiles.values_list("created_at", "profile__key", "number"), all=True
    )
    titles = defaultdict(list)
    for created_at, name, number in versions.order_by("-created_at"):
        titles[created_at.date()].append(f"{name} v{number}")
    return {day: _listed(of_day) for day, of_day in titles.items()}


def _listed(titles: list[str]) -> str:
    named, more = ", ".join(titles[:NAMED_PUBLISHES]), len(titles) - NAMED_PUBLISHES
    return f"{named} and {more} more" if more > 0 else named
