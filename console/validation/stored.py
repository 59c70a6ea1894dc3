"""Shapes as earlier releases stored them. Reading never validates, so no new rule loses one."""

from collections.abc import Callable, Collection, Mapping
from copy import copy, deepcopy
from functools import cache
from typing import Any, NamedTuple

from pydantic import BaseModel

from console.validation.shapes import M, fields_at, shape_in


def up_to_date(shape: type[BaseModel], stored: dict[str, Any]) -> dict[str, Any]:
    """As today's code would store it: with the defaults of later fields, and no unknown one."""
    keys, defaults, _ = _outline(shape)
    if not defaults.keys() <= stored.keys() <= keys.keys():
        stored = {
            key: stored[key] if key in stored else _fresh(defaults[key])
            for key in keys
            if key in stored or key in defaults
        }
    return _with_parts(shape, stored, up_to_date)


def read_stored(shape: type[M], stored: Mapping[str, Any]) -> M:
    known = {key: stored[key] for key in _outline(shape).keys if key in stored}
    return shape.model_construct(**_with_parts(shape, known, read_stored))


def for_hashing(value: Any, always: Collection[str]) -> Any:
    """As JSON, in which a field outside `always` counts only when it is off its default.

    So a field that is added later changes no hash that is stored.
    """
    if isinstance(value, list):
        return [for_hashing(item, always) for item in value]
    if not isinstance(value, BaseModel):
        return value
    present, changed = value.model_dump(), value.model_dump(exclude_defaults=True)
    return {
        field.alias: for_hashing(getattr(value, name), always)
        for name, field in type(value).model_fields.items()
        if field.alias in (present if field.alias in always else changed)
    }


def _fresh(default: Any) -> Any:
    """Most are empty, and a history fills in hundreds."""
    return deepcopy(default) if default else copy(default)


def _with_parts(
    shape: type[BaseModel], values: dict[str, Any], read: Callable[[Any, Any], Any]
) -> dict[str, Any]:
    for key, part in _outline(shape).parts.items():
        if (value := values.get(key)) is not None:
            is_list = isinstance(value, list)
            values[key] = [read(part, item) for item in value] if is_list else read(part, value)
    return values


class Outline(NamedTuple):
    keys: Mapping[str, object]
    defaults: dict[str, Any]
    parts: dict[str, type[BaseModel]]  # The keys that hold a shape, or a list of them.


@cache
def _outline(shape: type[BaseModel]) -> Outline:
    fields = fields_at(shape)
    parts = {key: part for key, field in fields.items() if (part := shape_in(field.annotation))}
    return Outline(fields, shape.model_construct().model_dump(warnings=False), parts)
