"""A rollout's plan as it is stored, on the rollout and on the request for it."""

from typing import Any, TypedDict

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list


class Step(TypedDict):
    percent: int
    minutes: int | None


class RolloutPlan(TypedDict):
    steps: list[Step]
    guard: dict[str, Any]  # A `RolloutGuard`, by the API's names.


def length_of(step: Step) -> str:
    count, unit = step["minutes"] or 0, "minute"
    for size, larger in [(60, "hour"), (24, "day")]:
        if count % size:
            break
        count, unit = count // size, larger
    return f"{count} {unit}{pluralize(count)}"


def in_words(plan: RolloutPlan) -> str:
    *timed, last = plan["steps"]
    steps = [f"{step['percent']}% for {length_of(step)}" for step in timed]
    moves = timed and last["percent"] == 100
    steps.append("the label moves" if moves else f"{last['percent']}% until it is completed")
    return f"{', then '.join(steps)}. {guard_in_words(plan)}"


def guard_in_words(plan: RolloutPlan) -> str:
    guard = plan["guard"]
    watched = {
        "failures": guard["failures"],
        "thumbs-down": guard["ratings"],
        f"latency over {guard['slowerThanMs']} ms": guard["slowerThanMs"],
        f"cost over ${guard['costlierThanUsd']}": guard["costlierThanUsd"],
    }
    names = get_text_list([name for name, is_on in watched.items() if is_on], "and")
    return f"The guard watches {names}." if names else "The guard is off."
