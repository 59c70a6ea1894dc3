"""Which fields a shape has at a path, for telling a caller what to send instead."""

from collections.abc import Sequence
from typing import Any, get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo


def fields_at(shape: type[BaseModel], path: Sequence[str | int] = ()) -> dict[str, FieldInfo]:
    """By the names that callers use. Empty if the path leads to no shape."""
    fields = {field.alias or name: field for name, field in shape.model_fields.items()}
    match [part for part in path if not str(part).isdecimal()]:
        case []:
            return fields
        case [str(name), *rest] if name in fields and (inner := _shape_in(fields[name].annotation)):
            return fields_at(inner, rest)
    return {}


def _shape_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_shape_in, get_args(annotation))), None)
