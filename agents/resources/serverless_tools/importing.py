"""Tools from an OpenAPI document. Importing it again updates those that it made before."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from urllib.parse import urlsplit

from django.db import transaction
from pydantic import TypeAdapter, ValidationError

from agents.resources.actions import save
from agents.resources.serverless_tools.models import ServerlessTool
from agents.resources.serverless_tools.openapi.document import MAX_MEGABYTES, Unusable
from agents.resources.serverless_tools.openapi.operation import Operation
from agents.resources.serverless_tools.openapi.reading import Found, read_operations, tool_name
from agents.resources.serverless_tools.shapes import (
    OpenApiImportRequest,
    OpenApiRequest,
    OpenApiWarning,
)
from console import capped
from console.access.actions.projects import lock_project
from console.access.actor import Actor
from console.access.models import Project
from console.errors import Invalid
from console.validation.urls import Url, origin_of

READING_SECONDS = 40
A_URL = TypeAdapter(Url)


@dataclass
class Imported:
    data: list[ServerlessTool]
    warnings: list[OpenApiWarning]

    def warn(self, code: str, operation: Operation, words: str) -> None:
        self.warnings.append(
            OpenApiWarning(code=code, message=f"{operation.operation_id}: {words}")
        )


@dataclass
class Listed:
    """An operation, and the tool that importing it would update."""

    found: Found
    tool: ServerlessTool | None

    @property
    def changes(self) -> dict[str, object]:
        """The tool's fields that differ from the document's, which for a new one is all."""
        fields = {
            "description": self.found.description,
            "input_schema": self.found.input_schema,
            "url": self.found.server,
            "stored_operation": self.found.operation.model_dump(),
        }
        return {
            name: value
            for name, value in fields.items()
            if not self.tool or json.dumps(getattr(self.tool, name)) != json.dumps(value)
        }


def list_operations(project: Project, write: OpenApiRequest) -> list[Listed]:
    return _matched(_read(write), ServerlessTool.live(project))


def import_operations(*, actor: Actor, write: OpenApiImportRequest) -> Imported:
    found = _read(write)  # Before any lock, since it may take seconds.
    offered = {each.operation.operation_id for each in found}
    wanted = offered if write.operations is None else set(write.operations)
    if unknown := sorted(wanted - offered):
        raise Invalid({"operations": f"The document has no operation “{unknown[0][:100]}”."})
    if any(not each.server and not each.problem for each in found if _is_in(each, wanted)):
        raise Invalid({"baseUrl": "The document names no whole address for the API. Give one."})
    return _import(actor, found, wanted)


@transaction.atomic
def _import(actor: Actor, found: list[Found], wanted: set[str]) -> Imported:
    lock_project(actor.project)  # Or two imports at once would both create a tool.
    tools = list(ServerlessTool.live(actor.project).select_for_update(no_key=True).order_by("pk"))
    names, result = {tool.name for tool in tools}, Imported([], [])
    listed = _matched(found, tools)
    # Before any tool is moved: one that has gone stays at the old address.
    apis = {(each.operation.api, each.server) for each in found}
    apis |= {(each.found.operation.api, each.tool.url) for each in listed if each.tool}
    for each in listed:
        if not _is_in(each.found, wanted):
            continue
        if each.found.problem:
            result.warn("operation.unusable", each.found.operation, each.found.problem)
        else:
            result.data.append(_write(actor, each, names, result))
    kept = {each.tool for each in listed}
    for tool in tools:
        if tool.operation and (tool.operation.api, tool.url) in apis and tool not in kept:
            words = f"The document no longer has it. Archive the tool {tool} if the API doesn't."
            result.warn("operation.gone", tool.operation, words)
    return result


def _write(actor: Actor, listed: Listed, names: set[str], result: Imported) -> ServerlessTool:
    found, changes = listed.found, listed.changes
    if tool := listed.tool:
        tool.behaved = tool.behaviour()
        if "url" in changes:
            words = f"It now calls {found.server}, and no longer {tool.url}."
            result.warn("operation.moved", found.operation, words)
    else:
        tool = ServerlessTool(project=actor.project, name=_free_name(found, names))
        names.add(tool.name)
        if tool.name != found.name:
            words = f"Another tool has its name, so it is called {tool.name}."
            result.warn("operation.renamed", found.operation, words)
    if found.is_cut:
        words = "Its schema is very large, so the model is told of its upper levels only."
        result.warn("operation.shortened", found.operation, words)
    for name, value in changes.items():
        setattr(tool, name, value)
    shown = {"input_schema": "inputSchema", "stored_operation": "operation"}
    changed = [shown.get(name, name) for name in changes]
    return save(actor, tool, changed, origin=origin_of(tool.url))


def _read(write: OpenApiRequest) -> list[Found]:
    if len(write.openapi) > MAX_MEGABYTES * 2**20:
        raise Invalid({"openapi": f"Keep the document under {MAX_MEGABYTES} MB."})
    try:
        found = capped.wait_for(
            read_operations, write.openapi, seconds=READING_SECONDS, patience=90, reuse=False
        )
    except Unusable as problem:
        raise Invalid({"openapi": str(problem)}) from None
    except capped.TooCostly:
        message = "The document is too large or too deeply nested. Keep the paths that you need."
        raise Invalid({"openapi": message}) from None
    addresses = {server: _base_url(server, write) for server in {each.server for each in found}}
    for each in found:
        each.server = addresses[each.server].rstrip("/")
    return found


def _base_url(server: str, write: OpenApiRequest) -> str:
    """Empty if none is known. A server such as `/v1` is relative to a given origin."""
    address = write.base_url or server
    if write.base_url and server.startswith("/") and not urlsplit(address).path.strip("/"):
        address = address.rstrip("/") + server
    try:
        return "" if "{" in address else A_URL.validate_python(address)
    except ValidationError:
        return ""


def _matched(found: list[Found], tools: Iterable[ServerlessTool]) -> list[Listed]:
    """Names such as `listUsers` and titles such as “API” recur, so one alone never decides."""
    listed = [Listed(each, None) for each in found]
    free = {tool: operation for tool in tools if (operation := tool.operation)}
    for identity in (
        lambda operation, url: (url, operation.operation_id),
        lambda operation, url: (url, str(operation)),
        lambda operation, url: (operation.api, operation.operation_id, str(operation)),
    ):
        known = {identity(operation, tool.url): tool for tool, operation in free.items()}
        for each in listed:
            key = identity(each.found.operation, each.found.server)
            if not each.tool and (tool := known.pop(key, None)):
                each.tool = tool
                del free[tool]
    return listed


def _free_name(found: Found, taken: set[str]) -> str:
    if found.name not in taken:
        return found.name
    names = (tool_name(f"{found.name}_{number}") for number in count(2))
    return next(name for name in names if name not in taken)


def _is_in(found: Found, wanted: set[str]) -> bool:
    return found.operation.operation_id in wanted
