"""A call's arguments as the operation's request. No value can leave its place in it."""

import json
import re
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode

from agents.resources.serverless_tools.openapi.operation import Operation, Parameter
from console.errors import Invalid

BODY = "body"
PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
# The first of each is the default.
STYLES = {
    "path": ("simple", "label", "matrix"),
    "query": ("form", "spaceDelimited", "pipeDelimited", "deepObject"),
    "header": ("simple",),
    "cookie": ("form",),
}
DELIMITERS = {"spaceDelimited": "%20", "pipeDelimited": "%7C"}
IN_A_PATH = "/%:@!$&'()*+,;="


@dataclass(frozen=True)
class Request:
    url: str
    headers: dict[str, str]
    content: bytes | None


def build_request(
    operation: Operation, base_url: str, arguments: Mapping[str, Any], keys: Mapping[str, str]
) -> Request:
    """`keys` go in the query, from a vault."""
    given = [
        (parameter, json.dumps(value) if parameter.style == "json" else value)
        for parameter in operation.parameters
        if (value := arguments.get(parameter.argument)) is not None
    ]

    def pairs_in(location: str) -> list[str]:
        return [
            pair for at, value in given if at.location == location for pair in _pairs(at, value)
        ]

    headers = {"accept": "application/json, */*;q=0.8"}
    headers |= {at.name: _header(at, value) for at, value in given if at.location == "header"}
    if cookies := pairs_in("cookie"):
        headers["cookie"] = "; ".join(cookies)
    content = None
    if operation.body_type and BODY in arguments:
        headers["content-type"], content = _body(operation.body_type, arguments[BODY])

    base, _, base_query = base_url.partition("#")[0].partition("?")
    # Some documents tell operations of one path apart by a query or a fragment.
    path, _, fixed_query = operation.path.partition("#")[0].partition("?")
    values = {at.name: (at, value) for at, value in given if at.location == "path"}
    fixed_query = PLACEHOLDER.sub(lambda name: _in_path(name[1], values), fixed_query)
    fixed = parse_qsl(f"{base_query}&{fixed_query}", keep_blank_values=True)
    _keep_fields_apart(operation, given, taken=[*dict(fixed), *operation.query_keys])
    query = "&".join(filter(None, [base_query, fixed_query, *pairs_in("query"), urlencode(keys)]))
    url = base.rstrip("/") + "/".join(_segment(each, values) for each in path.split("/"))
    return Request(f"{url}?{query}" if query else url, headers, content)


def _keep_fields_apart(
    operation: Operation, given: list[tuple[Parameter, Any]], taken: list[str]
) -> None:
    """An exploded object's fields stand beside the parameters, and must not pass for one."""
    for at, value in given:
        if at.style == "form" and at.explode and isinstance(value, dict):
            beside = [o.name for o in operation.parameters if o.location == at.location and o != at]
            names = {name.lower() for name in [*beside, *taken]}
            if clash := next((name for name in value if name.lower() in names), None):
                raise Invalid({at.argument: f"“{clash}” is another parameter. Leave it out here."})


def _segment(template: str, values: Mapping[str, tuple[Parameter, Any]]) -> str:
    parts = PLACEHOLDER.split(template)
    segment = "".join(
        _in_path(part, values) if index % 2 else quote(part, IN_A_PATH)
        for index, part in enumerate(parts)
    )
    # Servers resolve these, many of them after decoding slashes, and another route would answer.
    steps = {step.partition(";")[0] for step in re.split(r"[/\\]", unquote(segment))}
    if len(parts) > 1 and (not segment or steps & {".", ".."}):
        raise Invalid({parts[1]: "A value in a path can't be empty, “.” or “..”."})
    return segment


def _in_path(name: str, values: Mapping[str, tuple[Parameter, Any]]) -> str:
    if name not in values:
        raise Invalid({name: "The path needs this value."})
    parameter, value = values[name]
    if parameter.style == "matrix":
        return "".join(f";{pair}" for pair in _pairs(parameter, value))
    items = _items(parameter, value)
    if parameter.style == "label":
        return "." + ("." if parameter.explode else ",").join(items)
    return ",".join(items)


def _header(parameter: Parameter, value: Any) -> str:
    text = unquote(",".join(_items(parameter, value)))
    if not re.fullmatch(r"[\t\x20-\x7e]*", text):
        raise Invalid({parameter.argument: "A header holds one line of ASCII characters."})
    return text.strip()


def _pairs(parameter: Parameter, value: Any) -> list[str]:
    """As `name=value`, escaped."""
    if parameter.style == "deepObject":
        pairs = _bracketed(parameter.name, value)
        return [f"{_escaped(name)}={_escaped(text)}" for name, text in pairs]
    name, items = _escaped(parameter.name), _items(parameter, value)
    if not parameter.explode:
        return [f"{name}={DELIMITERS.get(parameter.style, ',').join(items)}"] if items else []
    return items if isinstance(value, dict) else [f"{name}={item}" for item in items]


def _items(parameter: Parameter, value: Any) -> list[str]:
    if isinstance(value, dict):
        between = "=" if parameter.explode else ","
        return [f"{_escaped(key)}{between}{_escaped(item)}" for key, item in value.items()]
    return [_escaped(item) for item in (value if isinstance(value, list) else [value])]


def _escaped(value: Any) -> str:
    return quote(_text(value), safe="")


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():  # A schema takes 5.0 for an integer.
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _bracketed(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """Nested values as `card[number]=…` and `items[0]=…`."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _bracketed(f"{name}[{key}]", item)
    elif value is not None:
        yield name, _text(value)


def _body(media_type: str, value: Any) -> tuple[str, bytes]:
    if media_type.endswith("json"):
        return media_type, json.dumps(value, ensure_ascii=False).encode()
    if media_type.startswith("text/"):
        return f"{media_type}; charset=utf-8", _text(value).encode()
    if not isinstance(value, dict):
        raise Invalid({BODY: "A form's fields are an object."})
    if media_type.endswith("urlencoded"):
        return media_type, urlencode(list(_fields(value))).encode()
    boundary = secrets.token_hex(16)
    parts = [
        f'--{boundary}\r\nContent-Disposition: form-data; name="{quote(name, "[] ")}"\r\n\r\n'
        f"{text}\r\n"
        for name, text in _fields(value)
    ]
    return f"{media_type}; boundary={boundary}", f"{''.join(parts)}--{boundary}--\r\n".encode()


def _fields(form: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in form.items():
        if isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
            yield from ((name, _text(item)) for item in value)
        else:
            yield from _bracketed(name, value)
