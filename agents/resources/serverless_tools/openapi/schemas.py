"""OpenAPI's schemas as plain JSON Schemas, with no `$ref`, that every provider takes.

The result never refuses what the API accepts: whatever is cut off or unknown allows more, and the
API has the last word. It is valid by construction, since checking a thousand would take minutes.
"""

import json
from typing import Any, Self

import regex

from agents.resources.serverless_tools.openapi.document import (
    Json,
    Written,
    as_list,
    as_object,
    as_text,
    followed,
)
from console.validation.patterns import compile_pattern

TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
LIMITS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
COUNTS = ("minLength", "maxLength", "minItems", "maxItems")
INNER = {"properties", "required", "items", "additionalProperties", "allOf", "anyOf", "oneOf"}
MAX_DESCRIPTION = 1000
MAX_CHOICES = 300


class TooLarge(Exception):
    pass


class Flattener:
    def __init__(self, document: Json) -> None:
        self.document, self.depth, self.room = document, 0, 0
        # By each schema's identity, since operations share most. Keeping it keeps that unique.
        self._seen: dict[int, tuple[Any, Json, Json, int]] = {}

    def allow(self, *, depth: int, room: int) -> Self:
        """From now on, write out `depth` levels, and give up past about `room` characters."""
        self.depth, self.room = depth, room
        return self

    def flatten(self, schema: Any, above: tuple[Any, ...] = ()) -> Json:
        source, own, size = self._resolved(schema)
        self.room -= size
        if self.room < 0:
            raise TooLarge
        flat, reference = dict(own), as_object(schema).get("$ref")
        if (
            len(above) < self.depth
            and source.keys() & INNER
            and not (reference and reference in above)
        ):
            flat |= self._inner_rules(source, (*above, reference))
        if flat.get("type") == "array":
            flat.setdefault("items", {})  # OpenAI refuses an array without.
        return _or_null(flat) if source.get("nullable") is True else flat

    def _resolved(self, schema: Any) -> tuple[Json, Json, int]:
        """What it stands for, the rules of its own level, and their size."""
        if id(schema) not in self._seen:
            own = self._own_rules(source := followed(self.document, schema))
            size = len(json.dumps(own, ensure_ascii=False)) + 20
            self._seen[id(schema)] = schema, source, own, size
        return self._seen[id(schema)][1:]

    def _own_rules(self, source: Json) -> Json:
        named = as_list(source.get("type")) or [source.get("type")]
        types = [type for type in TYPES if type in ["null" if n is None else n for n in named]]
        flat: Json = {}
        if types and source.get("type"):
            flat["type"] = types if len(types) > 1 else types[0]
        if description := as_text(source.get("description")):
            flat["description"] = description[:MAX_DESCRIPTION]
        choices = [source["const"]] if "const" in source else as_list(source.get("enum"))
        if 0 < len(choices) <= MAX_CHOICES:
            flat["enum"] = [_as_typed(choice, types) for choice in choices]
        if source.get("default") is not None:
            flat["default"] = _as_typed(source["default"], types)
        if isinstance(source.get("example"), str | int | float):
            flat["examples"] = [_as_typed(source["example"], types)]
        if isinstance(source.get("format"), str):
            flat["format"] = source["format"]
        if _is_pattern(source.get("pattern")):
            flat["pattern"] = source["pattern"]
        flat |= {key: source[key] for key in LIMITS if type(source.get(key)) in (int, float)}
        flat |= {key: n for key in COUNTS if type(n := source.get(key)) is int and n >= 0}
        for limit in ("Minimum", "Maximum"):  # 3.0 says with a flag that a limit is exclusive.
            if source.get(f"exclusive{limit}") is True and limit.lower() in flat:
                flat[f"exclusive{limit}"] = flat.pop(limit.lower())
        return flat

    def _inner_rules(self, source: Json, above: tuple[Any, ...]) -> Json:
        flat: Json = {}
        properties = as_object(source.get("properties"))
        read_only = self._read_only_in(source)
        if sent := {name: rule for name, rule in properties.items() if name not in read_only}:
            flat["properties"] = {name: self.flatten(rule, above) for name, rule in sent.items()}
        required = dict.fromkeys(map(as_text, as_list(source.get("required"))))
        if required := {name: None for name in required if name not in read_only}:
            flat["required"] = list(required)
        if as_object(source.get("items")) and "prefixItems" not in source:
            flat["items"] = self.flatten(source["items"], above)
        if as_object(others := source.get("additionalProperties")):
            flat["additionalProperties"] = self.flatten(others, above)
        # Branches that were cut off may look alike, and `oneOf` would refuse what fits two.
        for keyword, kept_as in {"allOf": "allOf", "anyOf": "anyOf", "oneOf": "anyOf"}.items():
            if branches := as_list(source.get(keyword)):
                flat[kept_as] = [self.flatten(branch, above) for branch in branches]
        if "allOf" in flat:
            flat = _joined(flat, read_only)
        return flat

    def _is_read_only(self, schema: Any) -> bool:
        return self._resolved(schema)[0].get("readOnly") is True

    def _read_only_in(self, source: Json, levels: int = 4) -> set[str]:
        """A schema may require what another branch of its `allOf` declares as the server's."""
        properties = as_object(source.get("properties"))
        names = {name for name, rule in properties.items() if self._is_read_only(rule)}
        for branch in as_list(source.get("allOf")) if levels else []:
            names |= self._read_only_in(followed(self.document, branch), levels - 1)
        return names


def _joined(flat: Json, read_only: set[str]) -> Json:
    """`allOf` as one schema, which models follow better and every provider takes."""
    joined: Json = {}
    for part in [*flat.pop("allOf"), flat]:
        properties = joined.get("properties", {})
        for name, rule in part.get("properties", {}).items():
            properties[name] = properties.get(name, {}) | rule
        required = dict.fromkeys([*joined.get("required", []), *part.get("required", [])])
        joined |= part | {"properties": properties, "required": [*required]}
    joined["required"] = [name for name in joined["required"] if name not in read_only]
    empty = [key for key in ("properties", "required") if not joined[key]]
    return {key: rule for key, rule in joined.items() if key not in empty}


def _or_null(flat: Json) -> Json:
    if isinstance(flat.get("type"), str) and flat["type"] != "null":
        flat["type"] = [flat["type"], "null"]
    if None not in flat.get("enum", [None]):
        flat["enum"] = [*flat["enum"], None]
    if "anyOf" in flat:
        flat["anyOf"] = [*flat["anyOf"], {"type": "null"}]
    return flat


def _as_typed(value: Any, types: list[str]) -> Any:
    """People leave `[200, 404]` unquoted in a list of strings."""
    if set(types) - {"null"} == {"string"} and isinstance(value, int | float):
        return value.digits if isinstance(value, Written) else json.dumps(value)
    return value


def _is_pattern(pattern: Any) -> bool:
    try:
        return isinstance(pattern, str) and bool(compile_pattern(pattern))
    except regex.error:
        return False
