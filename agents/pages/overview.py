"""An agent as it is today or as one version published it, and programs that run it."""

import json
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.html import format_html

from agents.config.definition import PINS, AgentConfig, Snapshot
from agents.config.includes import include, included_in
from agents.config.stored import config_of
from agents.config.tools import (
    ToolPermission,
    default_permission,
    mcp_tool_name,
    named_tools,
    permission_of,
)
from agents.config.variables import CURRENT_DATE
from agents.diff.wording import label_of
from agents.drafts.queries import open_drafts
from agents.labels.queries import choose_version
from agents.mcp.headers import live_snapshot
from agents.mcp.sign_ins import sign_ins_of
from agents.mcp.tool_changes import unreviewed
from agents.models import Agent, Origin
from agents.pages.wording import readable
from agents.queries import coordinators_of, copies_of, get_agent
from agents.resources.base import Resource
from agents.resources.catalog import kinds
from agents.resources.pins import pins_in
from agents.resources.providers.queries import is_connected
from agents.resources.references import references_in
from agents.resources.serverless_tools.queries import describe_tools
from agents.resources.snippets.prompts import prompt_of
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.rendering import render_page
from console.validation.text import indented_json

MAX_RELATIVES = 8
SHOWN_APART = {"name", "model", "description", "system", "tools", "toolPermissions", "multiagent"}
SHOWN_APART |= PINS.keys()


@dataclass(frozen=True)
class ToolRow:
    name: str
    about: str
    permission: ToolPermission
    is_overridden: bool

    @property
    def stands_for_many(self) -> bool:
        return self.name.endswith("…")


@project_page(Permission.READ)
def overview(
    request: HttpRequest, actor: Actor, agent_id: str, number: int | None = None
) -> HttpResponse:
    agent = get_agent(actor.project, agent_id)
    version = agent.current if number is None else agent.get_version(number)
    snapshot = live_snapshot(agent) if number is None else version.snapshot
    context = {
        "agent": agent,
        "version": version,
        "in_history": number is not None,
        "config": snapshot,
        "is_connected": is_connected(actor.project, snapshot["model"]),
        "behind": [pin for pin in pins_in(actor.project, snapshot) if pin.is_behind],
        **_relatives(agent),
    }
    if number is None and actor.may(Permission.READ_RESOURCES):
        context["drafts"] = open_drafts(agent).defer("snapshot").order_by("-updated_at")
    if number is None and snapshot["mcpServers"]:
        urls = [(server["name"], server["url"]) for server in snapshot["mcpServers"]]
        sign_ins = (each for each in sign_ins_of(agent.id) if (each.server, each.url) in urls)
        context["to_connect"] = [each for each in sign_ins if each.problem]
        context["has_changed_tools"] = unreviewed(agent).exists()
    if request.GET.get("view") == "json":
        context["json"] = indented_json(snapshot)
    else:
        context |= config_sections(agent, snapshot)
    return render_page(request, "agents/overview.html", context)


def config_sections(agent: Agent, snapshot: Snapshot) -> dict[str, Any]:
    config = config_of(snapshot)
    settings = {key: value for key, value in snapshot.items() if value and key not in SHOWN_APART}
    resources = _resources_of(agent, config)
    links = {resource.id: _link_to(resource) for resource in resources}
    for pin in pins_in(agent.project, snapshot):
        revision = '{} <span class="badge">Revision {}</span>'
        links[pin.resource.id] = format_html(revision, _link_to(pin.resource), pin.revision)
    if config.snippet_revisions:
        settings["snippets"] = list(config.snippet_revisions)
    prompt = prompt_of(config)
    roster = config.roster
    agents = agent.project.agents.select_related("current").defer("current__snapshot")
    subagents = agents.in_bulk([entry.agent_id for entry in roster])
    return {
        "prompt": prompt,
        "left_as_written": [include(name) for name in included_in(prompt)[:MAX_RELATIVES]],
        "tools": _tool_rows(agent, config),
        "roster": [(entry, subagents.get(entry.agent_id)) for entry in roster],
        "settings": [
            (label_of((key,)), readable(value, (key,), links)) for key, value in settings.items()
        ],
    }


def _resources_of(agent: Agent, config: AgentConfig) -> list[Resource]:
    references = list(references_in(config))
    ids = [reference.id for reference in references]
    return [
        resource
        for kind in {reference.kind for reference in references}
        for resource in kinds()[kind].in_project(agent.project).filter(pk__in=ids)
    ]


def _link_to(resource: Resource) -> str:
    link = format_html('<a href="{}">{}</a>', resource.get_absolute_url(), resource)
    archived = '{} <span class="badge warning">Archived</span>'
    return format_html(archived, link) if resource.archived_at else link


def _relatives(agent: Agent) -> dict[str, Any]:
    first = agent.versions.filter(number=1, origin=Origin.DUPLICATE)
    return {
        "duplicated": first.select_related("source_agent").defer("snapshot").first(),
        "copies": copies_of(agent).order_by("-id")[:MAX_RELATIVES],
        "coordinators": coordinators_of(agent).order_by("-id")[:MAX_RELATIVES],
        "coordinator_count": coordinators_of(agent).count(),
    }


def _tool_rows(agent: Agent, config: AgentConfig) -> list[ToolRow]:
    """What applies to each tool that can be named without asking an MCP server."""
    overrides = config.tool_permissions
    roles = [entry.role for entry in config.roster]
    serverless = describe_tools(agent.project, config.serverless_tools)
    tools = list(named_tools(config.model_dump(), roles, serverless))
    for server in config.mcp_servers:
        prefix = mcp_tool_name(server.name, "")
        named = [tool for tool in overrides if tool.startswith(prefix)]
        if server.tools is not None:
            named = [prefix + tool for tool in server.tools]
        named = [tool for tool in named if server.offers(tool.removeprefix(prefix))]
        tools += [(tool, "mcp", f"On the MCP server {server.name}") for tool in named]
        if server.tools is None:
            rest = f"Every {'other ' * bool(named)}tool of {server.name}"
            tools.append((f"{prefix}…", "mcp", rest))
    listed = {tool for tool, _, _ in tools}
    rows = []
    for tool, origin, about in tools:
        permission = permission_of(tool, origin, overrides)
        rows.append(
            ToolRow(tool, about, permission, permission != default_permission(tool, origin))
        )
    return rows + [
        ToolRow(tool, "If the agent has this tool", permission, is_overridden=True)
        for tool, permission in overrides.items()
        if tool not in listed
    ]


LANGUAGES = {
    "openai-python": "OpenAI for Python",
    "openai-node": "OpenAI for Node.js",
    "curl": "curl",
    "python": "Python",
    "typescript": "TypeScript",
}


@project_page(Permission.READ)
def use_from_code(request: HttpRequest, actor: Actor, agent_id: str) -> HttpResponse:
    agent = get_agent(actor.project, agent_id)
    label = request.GET.get("label", "")
    declared = choose_version(agent, version=None, label=label or None).config.variables
    needed = {name: "..." for name, each in declared.items() if "default" not in each}
    needed.pop(CURRENT_DATE, None)
    language = asked if (asked := request.GET.get("language")) in LANGUAGES else "openai-python"
    origin = request.build_absolute_uri("/").removesuffix("/")
    body = {"agentId": agent.id} | ({"label": label} if label else {}) | {"input": "Hello"}
    context = {
        "agent": agent,
        "label": label,
        "labels": agent.labels.order_by("name").values_list("name", flat=True),
        "language": language,
        "languages": LANGUAGES,
        "origin": origin,
        "api_url": f"{origin}/v1/projects/{actor.project.id}",
        "body": json.dumps(body | ({"variables": needed} if needed else {})),
        "variables": json.dumps(needed) if needed else "",
    }
    snippet = render_to_string(f"agents/snippets/{language}.txt", context)
    return render_page(request, "agents/code.html", context | {"snippet": snippet})
