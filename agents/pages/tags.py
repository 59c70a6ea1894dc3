"""`{% load agent_tags %}`. A page that shows changes needs `{% stylesheet "diff" %}`."""

from collections.abc import Mapping
from typing import Any

from django import template

from agents.diff.fields import Change, changes
from agents.diff.rows import side_by_side
from agents.diff.wording import is_tool_filter, label_of
from agents.labels.forms import version_choices
from agents.models import Agent
from agents.pages.diff_lines import render_lines
from agents.pages.wording import names_in, readable
from agents.resources.pins import text_changes
from console.access.models import Project

register = template.Library()

# Longer values are compared word by word, like a prompt.
MAX_INLINE_LENGTH = 100
PROMPT_PATHS = {("system",), ("instructions",)}
MODEL_PATHS = {("model",), ("provider",)}


@register.inclusion_tag("agents/changes.html", takes_context=True)
def agent_changes(
    context: template.Context,
    before: Mapping[str, Any],
    after: Mapping[str, Any],
    before_label: str = "Before",
    after_label: str = "After",
    project: Project | None = None,
) -> dict[str, Any]:
    """What differs between two configs or profile definitions, saved or not."""
    found = changes(before, after)
    values = [(change.segments, change.before, change.after) for change in found]
    project = project or context["actor"].project
    names = names_in(project, values)
    shown: dict[str, list[dict[str, Any]]] = {"models": [], "fields": [], "texts": [], "lead": []}
    for change in found:
        if change.segments in PROMPT_PATHS:
            shown["lead"].append(_text(change))
        elif change.segments in MODEL_PATHS:
            shown["models"].append(_field(change, names))
        elif _is_text(change):
            shown["texts"].append(_text(change))
        else:
            shown["fields"].append(_field(change, names))
    for change in text_changes(project, found):
        _, id, name = change.segments
        shown["texts"].append(_text(change) | {"labels": [names[id], name]})
    return {"before_label": before_label, "after_label": after_label, **shown}


@register.inclusion_tag("agents/changes.html")
def file_changes(
    files: Mapping[str, tuple[str | None, str | None]], before_label: str, after_label: str
) -> dict[str, Any]:
    """Each file by its path, with its text before and after."""
    texts = [
        _text(Change((path,), before, after)) | {"labels": [path]}
        for path, (before, after) in files.items()
        if (before or "") != (after or "")
    ]
    return {"before_label": before_label, "after_label": after_label, "texts": texts}


@register.inclusion_tag("labels/version_options.html")
def version_options(agent: Agent, chosen: str) -> dict[str, Any]:
    """The options of a `VersionField`, for a select that is no form's field."""
    return {"choices": version_choices(agent, chosen, blank=False), "chosen": chosen}


@register.filter
def field_label(key: str) -> str:
    return label_of((key,))


def _is_text(change: Change) -> bool:
    sides = [side for side in (change.before, change.after) if side is not None]
    if not all(isinstance(side, str) for side in sides):
        return False
    return change.is_text or any(len(side) > MAX_INLINE_LENGTH or "\n" in side for side in sides)


def _labels(change: Change, names: Mapping[str, str]) -> list[str]:
    path = change.segments
    return [names.get(key) or label_of(path[:end]) for end, key in enumerate(path, 1)]


def _field(change: Change, names: Mapping[str, str]) -> dict[str, Any]:
    path = change.segments
    shown: dict[str, Any] = {"labels": _labels(change, names), "kind": change.kind}
    if change.is_list and change.kind == "changed":
        groups = {"removed": change.removed, "added": change.added, "kept": change.kept}
        for group, items in groups.items():
            shown[group] = [readable(item, path, names) for item in items]
        return shown | {"kind": "list"}
    if is_tool_filter(path) and None in (change.before, change.after):
        sides = {"before": change.before, "after": change.after}
        for side, tools in sides.items():
            shown[side] = "All its tools" if tools is None else readable(tools, path, names)
        return shown | {"kind": "changed"}
    if "" in (change.before, change.after):
        shown["kind"] = "added" if change.after else "removed"
    return shown | {
        "before": readable(change.before, path, names),
        "after": readable(change.after, path, names),
    }


def _text(change: Change) -> dict[str, Any]:
    before, after = change.before or "", change.after or ""
    diff = side_by_side(before, after)
    return {
        "labels": _labels(change, {}),
        "diff": diff,
        "lines": render_lines(diff, before),
        "one_sided": not before or not after,
    }
