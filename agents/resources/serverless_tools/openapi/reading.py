"""The operations of a document, each as the tool that it would become, or why it can't."""

import gc
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, get_args

from agents.config.tools import is_reserved
from agents.llm.tool_names import provider_names
from agents.resources.serverless_tools.openapi.document import (
    Json,
    Unusable,
    as_list,
    as_object,
    as_text,
    followed,
    load,
)
from agents.resources.serverless_tools.openapi.operation import (
    READING_METHODS,
    Location,
    Operation,
    Parameter,
)
from agents.resources.serverless_tools.openapi.requests import BODY, PLACEHOLDER, STYLES
from agents.resources.serverless_tools.openapi.schemas import Flattener, TooLarge
from console.validation.text import UNSTORABLE, storable
from console.validation.urls import CONNECTION_HEADERS, HEADER_NAME

MAX_OPERATIONS = 5000
MAX_DESCRIPTION = 1000
SCHEMA_ROOM = 30_000
DEPTHS = (12, 6, 3, 2, 1, 0)
METHODS = ("get", "put", "post", "delete", "options", "head", "patch")
OUR_HEADERS = {"accept", "authorization", "content-type", "cookie", *CONNECTION_HEADERS}
# In the order of preference.
BODY_TYPES = [r"application/json", r".*[/+]json|\*/\*", ".*/x-www-form-urlencoded", ".*/form-data"]


@dataclass
class Found:
    operation: Operation
    name: str = ""
    summary: str = ""
    description: str = ""
    server: str = ""
    input_schema: Json = field(default_factory=dict)
    problem: str = ""
    is_cut: bool = False


def read_operations(text: str) -> list[Found]:
    gc.disable()  # Millions of new objects and no cycle. The process ends after this.
    document = load(text)
    title = as_text(as_object(document.get("info")).get("title"))[:200] or "API"
    found = list(_operations(document, storable(title)))
    if not found:
        raise Unusable("The document has no operations under “paths”.")
    uses = Counter(each.operation.operation_id for each in found)
    for each in found:
        if not each.operation.operation_id or uses[each.operation.operation_id] > 1:
            each.operation.operation_id = str(each.operation)
        each.name = tool_name(each.operation.operation_id)
    return found


def tool_name(words: str) -> str:
    name = re.sub(r"[^A-Za-z0-9-]+", "_", re.sub(r"^[A-Z]+ ", lambda m: m[0].lower(), words))
    name = name.strip("_-")
    if is_reserved(name) or not name[:1].isalpha():
        name = f"api_{name}".rstrip("_")
    return provider_names([name])[name]


def _operations(document: Json, title: str) -> Iterator[Found]:
    paths = {key: item for key, item in as_object(document.get("paths")).items() if key[:2] != "x-"}
    if sum(key in METHODS for item in paths.values() for key in as_object(item)) > MAX_OPERATIONS:
        raise Unusable(f"It has over {MAX_OPERATIONS:,} operations. Keep the paths that you need.")
    flattener = Flattener(document)
    for path, item in paths.items():
        named = {"api": title, "path": storable(path)}
        try:
            shared = followed(document, item)
        except Unusable as problem:
            operation = Operation(operation_id="", method="ANY", **named)
            yield Found(operation, problem=storable(str(problem)))
            continue
        for method in (key for key in shared if key in METHODS):
            source = as_object(shared[method])
            id = storable(as_text(source.get("operationId"))[:256])
            found = Found(Operation(operation_id=id, method=method.upper(), **named))
            try:
                _describe(found, flattener, shared, source)
            except Unusable as problem:
                found.problem = storable(str(problem))
            yield found


def _describe(found: Found, flattener: Flattener, shared: Json, source: Json) -> None:
    operation, document = found.operation, flattener.document
    texts = dict.fromkeys(storable(as_text(source.get(key))) for key in ("summary", "description"))
    whole = "\n\n".join(filter(None, texts)) or str(operation)
    found.description = whole if len(whole) <= MAX_DESCRIPTION else f"{whole[:MAX_DESCRIPTION]}…"
    found.summary = found.description.splitlines()[0][:200] * any(texts)
    found.server = _server(
        source.get("servers") or shared.get("servers") or document.get("servers")
    )
    if not operation.path.startswith("/"):
        raise Unusable("Its path doesn't start with a slash.")

    keys = list(_api_keys(document, source))
    operation.query_keys = [name for location, name in keys if location == "query"]
    arguments: dict[str, tuple[Any, Json]] = {}  # Each one's schema, and what declares it.
    if operation.method not in READING_METHODS and source.get("requestBody"):
        body = followed(document, source["requestBody"])
        if chosen := _body(document, body):
            operation.body_type, arguments[BODY] = chosen[0], (chosen[1], body)
    for declared in _parameters(document, shared, source, operation.path):
        if (declared["in"], declared["name"].lower()) not in {(at, n.lower()) for at, n in keys}:
            parameter, schema = _parameter(declared, taken=arguments)
            operation.parameters.append(parameter)
            arguments[parameter.argument] = schema, declared
    if BODY in arguments:
        arguments[BODY] = arguments.pop(BODY)  # Last, as in a request.
    found.input_schema, found.is_cut = _input_schema(flattener, arguments)


def _server(servers: Any) -> str:
    server = as_object(next(iter(as_list(servers)), None))
    variables = as_object(server.get("variables"))
    url = PLACEHOLDER.sub(
        lambda name: as_text(as_object(variables.get(name[1])).get("default")) or name[0],
        as_text(server.get("url")),
    )
    return storable(url).rstrip("/")


def _api_keys(document: Json, source: Json) -> Iterator[tuple[str, str]]:
    """Where this operation takes a key, and under which name. A vault gives it, never a model."""
    schemes = as_object(as_object(document.get("components")).get("securitySchemes"))
    ways = as_list(source.get("security", document.get("security")))
    for name in dict.fromkeys(name for way in ways for name in as_object(way)):
        with suppress(Unusable):
            if (scheme := followed(document, schemes.get(name))).get("type") == "apiKey":
                yield as_text(scheme.get("in")), storable(as_text(scheme.get("name")))


def _parameters(document: Json, shared: Json, source: Json, path: str) -> Iterator[Json]:
    """The operation's own replace its path's. A placeholder that nobody declares is text."""
    placeholders = PLACEHOLDER.findall(path)
    declared = {("path", name): {"schema": {"type": "string"}} for name in placeholders}
    for each in [*as_list(shared.get("parameters")), *as_list(source.get("parameters"))]:
        each = followed(document, each)
        declared[as_text(each.get("in")), storable(as_text(each.get("name")))] = each
    for (location, name), each in declared.items():
        if location not in get_args(Location) or not name:
            raise Unusable(f"Its parameter “{name[:100]}” isn't in the path, query or a header.")
        if location == "path":
            if name in placeholders:
                yield each | {"in": location, "name": name, "required": True}
        elif location != "query" and not HEADER_NAME.fullmatch(name):
            raise Unusable(f"“{name[:100]}” can't be the name of a {location}.")
        elif location != "header" or name.lower() not in OUR_HEADERS:
            yield each | {"in": location, "name": name}


def _parameter(declared: Json, taken: Json) -> tuple[Parameter, Any]:
    location, schema = declared["in"], declared.get("schema")
    style = declared.get("style", STYLES[location][0])
    if style not in STYLES[location]:
        style = STYLES[location][0]
    explode = declared.get("explode", style == "form") is True
    for media_type, content in as_object(declared.get("content")).items():
        schema, style = as_object(content).get("schema"), "json" if "json" in media_type else style
    argument = re.sub(r"[^A-Za-z0-9_.-]+", "_", declared["name"])[:50].strip("_") or location
    if argument in taken or argument == BODY:
        argument = f"{argument}_{location}"
    if argument in taken:
        argument = f"{argument}_{len(taken)}"
    named = {"argument": argument, "name": declared["name"], "location": location}
    return Parameter(**named, style=style, explode=explode), schema


def _body(document: Json, body: Json) -> tuple[str, Any] | None:
    """The type of content to send, and its schema. None if there is none that need be sent."""
    contents = {
        media_type.partition(";")[0].strip().lower(): as_object(content).get("schema")
        for media_type, content in as_object(body.get("content")).items()
    }
    for pattern in BODY_TYPES:
        for media_type, schema in contents.items():
            if re.fullmatch(pattern, media_type, re.ASCII) and media_type.isascii():
                if media_type.endswith("/form-data"):
                    schema = _without_files(document, schema)
                return "application/json" if "*" in media_type else media_type, schema
    if media_type := next((each for each in contents if re.fullmatch(r"text/[\w.+-]+", each)), ""):
        return media_type, {"type": "string"}
    if contents:
        raise Unusable(f"Its body is {next(iter(contents))[:100]}, not JSON, a form or text.")
    return None


def _without_files(document: Json, schema: Any) -> Json:
    def is_file(rule: Any) -> bool:
        rule = followed(document, rule)
        rule = followed(document, rule.get("items")) or rule
        return rule.get("format") == "binary" or "contentMediaType" in rule

    form = followed(document, schema)
    properties = as_object(form.get("properties"))
    texts = {name: rule for name, rule in properties.items() if not is_file(rule)}
    files = [name for name in properties if name not in texts]
    if files and (not texts or any(name in files for name in as_list(form.get("required")))):
        raise Unusable("It uploads a file, which a model can't give.")
    return form | {"properties": texts}


def _input_schema(
    flattener: Flattener, arguments: dict[str, tuple[Any, Json]]
) -> tuple[Json, bool]:
    """As deep as there is room for, and whether that is less than usual."""
    for depth in DEPTHS:
        flattener.allow(depth=depth, room=SCHEMA_ROOM)
        properties = {}
        with suppress(TooLarge):
            for name, (schema, declared) in arguments.items():
                described = {key: declared[key] for key in ["description"] if declared.get(key)}
                properties[name] = flattener.flatten(as_object(schema) | described)
            required = [name for name, (_, each) in arguments.items() if each.get("required")]
            whole: Json = {"type": "object", "properties": properties, "required": required}
            # A model that puts an argument in the wrong place is told so.
            whole |= {"additionalProperties": False}
            if len(text := json.dumps(whole, ensure_ascii=False)) <= SCHEMA_ROOM * 1.5:
                is_odd = "\\u0000" in text or UNSTORABLE.search(text)
                return storable(whole) if is_odd else whole, depth != DEPTHS[0]
    raise Unusable("It has too many parameters to describe to a model.")
