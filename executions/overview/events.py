"""What a chart marks: publishes, and moves of labels."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from agents.labels.models import LabelMove
from agents.models import AgentVersion
from executions.overview.periods import Period, round_down
from executions.overview.subjects import PROFILE
from executions.profiles.models import ProfileVersion

NAMED = 3
HEADINGS = {"publish": "Published", "move": "Moved"}


def events_in(project_id: str, period: Period, subject: str) -> dict[datetime, dict[str, str]]:
    """Each hour's or day's in words, by their kind, such as "Published: Triage v3"."""
    assert period.span
    titles: dict[datetime, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for at, kind, title in sorted(_events(project_id, period, subject), reverse=True):
        titles[round_down(at, period.span)][kind].append(title)
    return {
        start: {kind: f"{HEADINGS[kind]}: {_listed(each)}" for kind, each in kinds.items()}
        for start, kinds in titles.items()
    }


def _events(project_id: str, period: Period, subject: str) -> Iterator[tuple[datetime, str, str]]:
    ends = period.since, period.until
    of_agents = AgentVersion.objects.filter(agent__project=project_id, created_at__range=ends)
    of_profiles = ProfileVersion.objects.filter(profile__project=project_id, created_at__range=ends)
    moves = LabelMove.objects.filter(agent__project=project_id, moved_at__range=ends)
    if subject:
        of_agents, moves = of_agents.filter(agent=subject), moves.filter(agent=subject)
        of_profiles = of_profiles.filter(profile__key=subject.partition(PROFILE)[2])
    for at, name, number in of_agents.values_list("created_at", "agent__name", "number").union(
        of_profiles.values_list("created_at", "profile__key", "number"), all=True
    ):
        yield at, "publish", f"{name} v{number}"
    for at, name, label, version in moves.exclude(to_version=None).values_list(
        "moved_at", "agent__name", "label", "to_version"
    ):
        yield at, "move", f"{label} to v{version}" if subject else f"{label} to {name} v{version}"


def _listed(titles: list[str]) -> str:
    named, more = ", ".join(titles[:NAMED]), len(titles) - NAMED
    return f"{named} and {more} more" if more > 0 else named
