"""Putting a rollout's executions to the guard."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Case, F, Max, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Coalesce, NullIf

from agents.labels.models import Rollout
from executions.models import Execution, Rating, Status, Traffic
from executions.rollouts.guard import Evidence
from executions.rollouts.models import Point, Standing

# To its user, work that the policy or the model refuses has failed as well.
UNANSWERED = [Status.FAILED, Status.SKIPPED_POLICY, Status.SKIPPED_MODEL]
ENOUGH_EXECUTIONS = 50
ENOUGH_USERS = 5
TRAIL_POINTS = 24


def _drawn(rollout: Rollout) -> QuerySet[Any]:
    """The work whose version came from this rollout's lots, with whose lot it was and when.

    A retry repeats its first attempt's version, and a session keeps its own, but on a channel.
    An erased user's work no longer says whose it was, and would pass for that of many.
    """
    draws_anew = Q(session=None) | Q(source_service="channels")
    return Execution.objects.annotate(
        drawn_for=Coalesce(NullIf("user", Value("")), "tree", output_field=TextField()),
        drawn_at=Case(When(draws_anew, "created_at"), default="session__created_at"),
    ).filter(
        project=rollout.agent.project_id,
        agent=rollout.agent_id,
        agent_version__in=[rollout.from_version, rollout.to_version],
        label=rollout.label,
        traffic=Traffic.LIVE,
        attempt=1,
        is_erased=False,
        created_at__gte=rollout.started_at,
        drawn_at__gte=rollout.started_at,
        finished_at__isnull=False,
    )


def _mishaps(rollout: Rollout) -> Iterator[tuple[str, str, QuerySet[Any]]]:
    """For each guarded measure, with the moment at which each became known."""
    guard, work = rollout.plan["guard"], _drawn(rollout)
    ended = work.annotate(known_at=F("finished_at"))
    if guard["failures"]:
        yield "failures", "failed", ended.filter(status__in=UNANSWERED)
    if guard["ratings"]:
        rated_at = Coalesce(Max("feedback__created_at"), "finished_at")
        yield (
            "ratings",
            "was rated down",
            work.filter(rating=Rating.DOWN).annotate(known_at=rated_at),
        )
    if limit := guard["slowerThanMs"]:
        late = F("started_at") + timedelta(milliseconds=limit)
        yield "latency", f"took over {limit:,} ms", ended.filter(finished_at__gt=late)
    if limit := guard["costlierThanUsd"]:
        yield "cost", f"cost over ${limit:g}", ended.filter(cost_usd__gt=limit)


def weigh(rollout: Rollout, now: datetime) -> Standing | None:
    """The measure that speaks most against the candidate. None if the guard is off."""
    standings = (
        Standing(measure, deed, list(_trail(rollout, mishaps, now)))
        for measure, deed, mishaps in _mishaps(rollout)
    )
    return max(standings, key=lambda standing: standing.now.strength, default=None)


def moments_of(rollout: Rollout, until: datetime) -> list[datetime]:
    """Those of a trail's points."""
    interval = (until - rollout.started_at) / TRAIL_POINTS
    return [until - interval * before for before in reversed(range(TRAIL_POINTS))]


def _trail(rollout: Rollout, mishaps: QuerySet[Any], now: datetime) -> Iterator[Point]:
    starts, percents = zip(*rollout.shares.values_list("since", "percent"), strict=True)
    fields = "known_at", "drawn_for", "drawn_at", "agent_version"
    left = list(mishaps.order_by("-known_at", "-id").values_list(*fields))
    evidence, counts = Evidence(), Counter[bool]()
    for moment in moments_of(rollout, now):
        while left and left[-1][0] <= moment:
            _, user, drawn_at, version = left.pop()
            share = percents[bisect_right(starts, drawn_at) - 1] / 100
            evidence.add(user, on_candidate=version == rollout.to_version, share=share)
            counts[version == rollout.to_version] += 1
        yield Point(counts[True], counts[False], evidence.strength)


def shortfall_of(rollout: Rollout) -> str:
    """What this step's traffic lacks for the guard to have had its chance. Empty if nothing."""
    in_step = _drawn(rollout).filter(created_at__gte=rollout.step_started_at)
    for version in (rollout.to_version, rollout.from_version):
        work = in_step.filter(agent_version=version).values_list("drawn_for", flat=True)
        if (count := len(sample := work[: 20 * ENOUGH_EXECUTIONS])) < ENOUGH_EXECUTIONS:
            return f"v{version} has finished {count} of the {ENOUGH_EXECUTIONS} executions"
        if len(set(sample)) < ENOUGH_USERS and (count := work.distinct().count()) < ENOUGH_USERS:
            return f"v{version} has served {count} of the {ENOUGH_USERS} users"
    return ""
