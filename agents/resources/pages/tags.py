"""`{% load reach %}`: what a change will reach, named before it is made."""

from collections.abc import Iterable, Iterator
from typing import Any

from django import template

from agents.labels.models import Label
from agents.models import Agent
from agents.resources.base import Resource
from agents.resources.pins import Revised
from agents.resources.reach import Reach, Use, reach_of, reach_of_defaults, triggers_of

register = template.Library()

MAX_SHOWN = 10

Row = tuple[str, Use]  # With the kind of its user.


@register.inclusion_tag("resources/reach.html", takes_context=True)
def reach(
    context: template.Context, thing: Resource | Label | Agent | None, lead: str
) -> dict[str, Any]:
    """A notice that opens with `lead`, if anything is reached. None is the account's defaults."""
    actor = context["actor"]
    if isinstance(thing, Label):
        rows = _triggers(thing.agent, label=thing.name)
    elif isinstance(thing, Agent):
        rows = _starters(thing)
    else:
        rows = _rows(reach_of(thing) if thing else reach_of_defaults(actor.project))
    shown = _first(rows)
    is_guarded = any(kind == "label" and use.user.protected for kind, use in shown["rows"])
    return shown | {"actor": actor, "lead": lead, "is_guarded": is_guarded}


@register.inclusion_tag("resources/reach.html#revisions", takes_context=True)
def revisions_in_use(context: template.Context, resource: Revised) -> dict[str, Any]:
    by_number: dict[int, list[Row]] = {}
    for kind, use in _rows(reach_of(resource)):
        number = use.version.config.pins(resource.pin_field())[resource.id]
        by_number.setdefault(number, []).append((kind, use))
    revisions = [{"number": n} | _first(by_number[n]) for n in sorted(by_number, reverse=True)]
    return {"actor": context["actor"], "resource": resource, "revisions": revisions}


def _rows(found: Reach) -> Iterator[Row]:
    """Protected labels come first."""
    yield from (("label", use) for use in found.labels())
    yield from (("trigger", use) for use in found.triggers())
    yield from (("agent", use) for use in found.agents())


def _starters(agent: Agent) -> Iterator[Row]:
    for label in agent.labels.order_by("-protected", "name"):
        yield "label", Use(label, agent.get_version(label.version))
    yield from _triggers(agent)


def _triggers(agent: Agent, **filters: str) -> Iterator[Row]:
    for trigger in triggers_of(agent.project, agent=agent, **filters):
        yield "trigger", Use(trigger, agent.get_version(trigger.version_now() or agent.version))


def _first(rows: Iterable[Row]) -> dict[str, Any]:
    """One for each user, however many ways lead from it."""
    found: dict[object, Row] = {}
    for kind, use in rows:
        if len(found) == MAX_SHOWN and use.user not in found:
            return {"rows": list(found.values()), "more": True}
        found.setdefault(use.user, (kind, use))
    return {"rows": list(found.values()), "more": False}
