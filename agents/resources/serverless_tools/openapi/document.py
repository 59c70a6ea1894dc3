"""A document's text as data, and the references inside it."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import yaml

from console.validation.text import unfenced, without_bom

Json = dict[str, Any]

MAX_MEGABYTES = 20
# YAML 1.2, which OpenAPI prescribes: `no`, `on`, a date and `007` are text.
WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,30})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
# Text copied from a web page has no-break spaces. Those inside a value are meant.
HARD_SPACES = re.compile(r"^[ \xa0-]*+(?:[^\s:]++:\xa0)?", re.MULTILINE)
NO_EXTRAS = " JSON has no comments, and no comma after the last item."


class Unusable(Exception):
    """Why a document, or one of its operations, can't be used."""


class Written(float):
    """A number that keeps its digits, since `1.10` may turn out to be meant as text."""

    def __init__(self, digits: str) -> None:
        self.digits = digits


def load(text: str) -> Json:
    text = unfenced(without_bom(text)).strip()
    if "\xa0" in text:
        text = HARD_SPACES.sub(lambda found: found[0].replace("\xa0", " "), text)
    document = _parse(text)
    if not isinstance(document, dict) or not {"openapi", "swagger"} & document.keys():
        page = " It is a web page: use the JSON or YAML file that it links to." * (text[:1] == "<")
        raise Unusable(f"This isn't an OpenAPI document: it has no “openapi” field.{page}")
    version = str(document.get("openapi") or document.get("swagger"))
    if not re.match(r"3(\.[01]|$)", version):
        raise Unusable(f"This is version {version[:20]}. Convert it to OpenAPI 3.0 or 3.1.")
    return document


def _parse(text: str) -> Any:
    if text.startswith("<"):
        return None
    try:
        if text.startswith(("{", "//", "/*")):
            return json.loads(
                text, strict=False, parse_float=Written, parse_constant=lambda _: None
            )
        events = yaml.parse(text, yaml.CSafeLoader)
        first = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        return first and _value(first, events, {})
    except json.JSONDecodeError as error:
        raise Unusable(f"Line {error.lineno} isn't valid JSON: {error.msg}.{NO_EXTRAS}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        has_tab = re.match(r" *\t", "".join(text.split("\n")[line - 1 : line]))
        cause = "it is indented with a tab" if has_tab else error.problem
        raise Unusable(f"Line {line} isn't valid YAML: {cause}.") from None
    except (yaml.YAMLError, ValueError):
        raise Unusable("It holds a control character, or a number that is too long.") from None


def _value(event: Any, events: Iterator[Any], anchors: Json) -> Any:
    """From the parser's events: PyYAML's loaders speak YAML 1.1, and need five times the memory."""
    value: Any
    if isinstance(event, yaml.ScalarEvent):
        value = event.value if event.style or event.tag else _unquoted(event.value)
    elif isinstance(event, yaml.AliasEvent):
        if event.anchor not in anchors:
            raise Unusable(f"The alias *{str(event.anchor)[:100]} has no anchor above it.")
        return anchors[event.anchor]
    elif isinstance(event, yaml.SequenceStartEvent):
        value = [_value(item, events, anchors) for item in _until_the_end(events)]
    else:
        value = {}
        for key in _until_the_end(events):
            name, item = _value(key, events, anchors), _value(next(events), events, anchors)
            if name == "<<":
                for merged in item if isinstance(item, list) else [item]:
                    value = as_object(merged) | value
            else:
                value[key.value if isinstance(key, yaml.ScalarEvent) else str(name)] = item
    if event.anchor:
        anchors[event.anchor] = value
    return value


def _until_the_end(events: Iterator[Any]) -> Iterator[Any]:
    while not isinstance(event := next(events), yaml.CollectionEndEvent):
        yield event


def _unquoted(text: str) -> Any:
    if NUMBER.fullmatch(text):
        return json.loads(text, parse_float=Written)
    return WORDS.get(text.lower(), text)


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str:
    return "" if isinstance(value, dict | list | None) else str(value).strip()


def target_of(document: Json, reference: str) -> Any:
    if not reference.startswith("#"):
        raise Unusable(
            f"It refers to another file, {reference[:100]}, which isn't fetched. "
            "Bundle the files into one."
        )
    found: Any = document
    try:
        for step in unquote(reference).split("/")[1:] or [reference]:
            name = step.replace("~1", "/").replace("~0", "~")
            found = found[int(name) if isinstance(found, list) else name]
    except (LookupError, TypeError, ValueError):
        raise Unusable(f"It refers to {reference[:100]}, which the document lacks.") from None
    return found


def followed(document: Json, value: Any) -> Json:
    """The object that a `$ref` stands for, under whatever is written beside it."""
    found, seen = as_object(value), set()
    while isinstance(reference := found.get("$ref"), str):
        if reference in seen:
            raise Unusable(f"{reference[:100]} refers to itself.")
        seen.add(reference)
        beside = {key: item for key, item in found.items() if key != "$ref"}
        found = as_object(target_of(document, reference)) | beside
    return found
