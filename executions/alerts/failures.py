"""Whether an agent or a profile fails far more than it usually does."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from math import comb
from typing import NamedTuple

from django.db.models import Max, QuerySet
from django.utils import timezone

from console.access.models import Project
from executions.alerts.finding import Finding, Ongoing, page
from executions.alerts.models import AlertType
from executions.models import Execution, Status, Traffic

RECENT = timedelta(days=1)
WINDOWS = [10, 50, 200]  # The shortest sees an outage at once, and the longest a slight rise.
FEWEST_FAILURES = 5
BY_CHANCE = 1e-5  # So small because it is asked anew every minute.
FEWEST_TO_RECOVER = 20

USUAL_ENDS = timedelta(hours=1)  # Before now, so that a burst isn't its own yardstick.
USUAL_OF = 1000
HIGHEST_USUAL = 0.25


class Outcome(NamedTuple):
    error_code: str
    error_message: str
    created_at: datetime
    finished_at: datetime


def usual_rate(failed: Sequence[bool]) -> float:
    """Without a history it is 2%. Failing all the time never becomes usual."""
    return min((sum(failed) + 1) / (len(failed) + 50), HIGHEST_USUAL)


def _too_high(usual: float) -> float:
    return max(3 * usual, 0.1)


def alarming_window(failed: Sequence[bool], usual: float) -> int | None:
    """How many of the latest outcomes, newest first, show a rate far above the usual one."""
    for window in WINDOWS:
        count, failures = len(failed[:window]), sum(failed[:window])
        if failures >= max(FEWEST_FAILURES, _too_high(usual) * count):
            tail = range(failures, count + 1)
            chance = sum(comb(count, k) * usual**k * (1 - usual) ** (count - k) for k in tail)
            if chance < BY_CHANCE:
                return window
    return None


def has_recovered(failed: Sequence[bool], usual: float) -> bool:
    """It must fall well below the rate that began it, or a rate near that would come and go."""
    return sum(failed) <= len(failed) * _too_high(usual) / 2


def failing_subjects(project: Project, ongoing: Ongoing) -> Iterator[Finding]:
    now = timezone.now()
    live = project.executions.filter(traffic=Traffic.LIVE)
    failures = live.filter(status=Status.FAILED, created_at__gte=now - RECENT)
    lately = failures.filter(finished_at__gte=now - USUAL_ENDS)
    suspects = lately.values_list("agent", "profile_key").distinct()
    for key in sorted({agent or f"profile:{profile}" for agent, profile in suspects} | {*ongoing}):
        name, fields, filters = _subject(project, key)
        ended = live.filter(status__in=[Status.COMPLETED, Status.FAILED], **fields).order_by("-id")
        trouble = ongoing.get(key)
        calm_since = trouble.calm_since if trouble else None
        recent = _recent(ended, since=calm_since or _counts_from(project, key))
        failed = [bool(each.error_code) for each in recent]
        # Once it is calm, only a new alarm brings it back: the usual failures would, now and then.
        if trouble and not calm_since:
            usual, window = trouble.memo["usual"], trouble.memo["window"]
            if has_recovered(failed[: max(window, FEWEST_TO_RECOVER)], usual):
                continue
        else:
            before = min([now - USUAL_ENDS, *(each.created_at for each in recent)])
            earlier = ended.filter(created_at__lt=before).values_list("status", flat=True)
            usual = usual_rate([status == Status.FAILED for status in earlier[:USUAL_OF]])
            if not (window := alarming_window(failed, usual)):
                continue
        shown = recent[: max(window, FEWEST_TO_RECOVER)]
        causes = Counter(each.error_code for each in shown if each.error_code)
        example = next(each for each in shown if each.error_code == causes.most_common(1)[0][0])
        yield Finding(
            key,
            f"{name} failed in {causes.total()} of its last {len(shown)} executions. "
            f"Most often: {example.error_message}",
            f"{name} no longer fails more than usual.",
            page("executions:list", project, resultStatus="FAILED", traffic="live", **filters),
            {"usual": usual, "window": window},
        )


def _subject(project: Project, key: str) -> tuple[str, dict[str, object], dict[str, str]]:
    """Its name, and what picks its executions in the table and in the list."""
    if key == "profile:":
        return "Work without an agent", {"agent": None, "profile_key": ""}, {"inline": "true"}
    if (profile := key.removeprefix("profile:")) != key:
        return f"The profile “{profile}”", {"profile_key": profile}, {"profileKey": profile}
    return f"“{project.agents.get(id=key)}”", {"agent": key}, {"agentId": key}


def _counts_from(project: Project, key: str) -> datetime:
    """The failures of a trouble that has ended begin no other."""
    since = timezone.now() - RECENT
    past = project.troubles.filter(type=AlertType.FAILURES, key=key, ended_at__gt=since)
    return past.aggregate(at=Max("ended_at"))["at"] or since


def _recent(ended: QuerySet[Execution], *, since: datetime) -> list[Outcome]:
    """With the time in the query, it could read all history."""
    latest = map(Outcome._make, ended.values_list(*Outcome._fields)[: max(WINDOWS)])
    return [each for each in latest if each.finished_at >= since]
