"""What the product really has: its routes, words, error codes, settings and commands."""

import ast
import re
from argparse import _SubParsersAction
from functools import cache

from django.core.management import get_commands, load_command_class

from agents.llm.errors import _SUMMARIES as PROVIDER_CAUSES
from agents.resources.catalog import kinds
from console.api.urls import api
from tests.every_route.routes import patterns
from tests.manual.pages import ROOT

PACKAGES = ("console", "agents", "executions")
PREFIX = "/v1/projects/{projectId}"
CODE = re.compile(r"[a-z_]+\.[a-z_]+")
SETTING = re.compile(r"\bGREENROOM_[A-Z_]+")
ANSWERED_BY_MIDDLEWARE = ["healthz", "readyz", "metrics"]
MOUNTED = ["environment", "vault", "memory_store"]

document = cache(api.get_openapi_schema)


@cache
def nodes():
    files = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    return [node for path in files for node in ast.walk(ast.parse(path.read_text()))]


def text_of(node):
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


@cache
def source_text():
    """The strings and keywords of the Python, the whole client, and the OpenAPI document."""
    python = [text_of(node) or getattr(node, "arg", None) or "" for node in nodes()]
    client = [path.read_text() for path in ROOT.glob("clients/typescript/src/*.ts")]
    return "\n".join([*python, *client, str(document() | {"info": ""})])


@cache
def words():
    return set(re.findall(r"\w+", source_text()))


@cache
def dotted_names():
    return set(re.findall(r"\w+(?:\.\w+)+", source_text())) | error_codes()


@cache
def settings():
    return set(SETTING.findall(source_text()))


def addresses():
    """Of the API and of the pages, as (method or None, path, query parameters or None)."""
    for path, operations in document()["paths"].items():
        for method, operation in operations.items():
            yield method.upper(), path, {each["name"] for each in operation["parameters"]}
    for pattern in [*patterns(), *ANSWERED_BY_MIDDLEWARE]:
        if not pattern.startswith("v1/projects"):
            yield None, re.sub(r"<[^>]+>", "{}", pattern), None


@cache
def error_codes():
    return {code for node in nodes() for code in _codes_in(node)} | set(_composed_codes())


def _codes_in(node):
    """A code is given to an exception or a warning, or named `code`, or paired with its message."""
    match node:
        case ast.Call(func=callee, args=arguments, keywords=keywords):
            name = getattr(callee, "id", None) or getattr(callee, "attr", "")
            takes_code = name in _exceptions() or name in ("refused_as", "warn", "__init__")
            found = arguments[:1] if takes_code else arguments[1:2] * (name == "add_warning")
            found += [each.value for each in keywords if (each.arg or "").endswith("code")]
        case ast.Dict(keys=keys, values=values):
            found = [
                value for key, value in zip(keys, values, strict=True) if text_of(key) == "code"
            ]
        case ast.Tuple(elts=[first, message]) if " " in ast.unparse(message):
            found = [first]
        case ast.GeneratorExp(elt=ast.Tuple(elts=[first, _])):
            found = [first]
        case _:
            found = []
    return [text for each in found for text in _texts_of(each) if CODE.fullmatch(text)]


def _texts_of(node):
    match node:
        case ast.IfExp(body=one, orelse=other):
            return [*_texts_of(one), *_texts_of(other)]
        case ast.Name(id=name):
            return _constants().get(name, [])
    return [text_of(node)]


@cache
def _constants():
    found = {}
    for node in nodes():
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if name.isupper():
                found.setdefault(name, []).append(text_of(value))
    return found


@cache
def _exceptions():
    classes = [node for node in nodes() if isinstance(node, ast.ClassDef)]
    bases = [(each.name, {ast.unparse(base) for base in each.bases}) for each in classes]
    found = {"Exception"}
    while more := {name for name, its in bases if its & found} - found:
        found |= more
    return found


def _composed_codes():
    yield from (f"provider.{cause}" for cause in PROVIDER_CAUSES)
    for subject in ["agent", "session", "defaults"]:
        yield from (f"{subject}.invalid_{kind}" for kind in MOUNTED)
    yield from (f"agent.invalid_{kind}" for kind in ["skill", "knowledge_base", "serverless_tool"])
    yield from (f"{kind}.revision_not_found" for kind in ["skill", "snippet"])
    for kind, model in kinds().items():
        taken = [each.violation_error_code for each in model._meta.constraints]
        yield from (f"{kind}.{end}" for end in ["not_found", "archived", *taken] if end)


@cache
def commands():
    """Each of the product's own, with its options and those of its subcommands."""
    return {
        name.replace("_", "-"): set(_options(load_command_class(app, name).create_parser("", name)))
        for name, app in get_commands().items()
        if app.startswith(PACKAGES)
    }


def _options(parser):
    for action in parser._actions:
        yield from action.option_strings
        for inner in action.choices.values() if isinstance(action, _SubParsersAction) else ():
            yield from _options(inner)
