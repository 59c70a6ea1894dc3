"""Asks the MCP servers of a draft which tools they have."""

from dataclasses import replace

from agents.actions.drafts import HeaderEdit, headers_after
from agents.config.parts import McpServer
from agents.config.tools import mcp_tool_name
from agents.mcp.headers import header_place
from agents.mcp.sign_ins import bearer_of, sign_in_for
from agents.mcp.url_secrets import require_filled, sealed_in
from agents.pages.editor.draft import Draft
from agents.pages.editor.sections.permissions import TITLES
from agents.resources.catalog import choices
from agents.resources.providers.queries import tool_limit
from agents.resources.vaults.credentials import vault_headers
from console.errors import Unprocessable
from console.outbound.mcp.discovery import Finding, Target, discover
from console.sealing.masking import MASK
from console.validation.shapes import parse
from console.validation.url_secrets import fill
from console.validation.urls import Headers

MAX_SERVERS = 20


class Typed(McpServer):
    headers: Headers


def discover_for(draft: Draft) -> list[Finding]:
    chosen = (draft.defaults.config()["defaults"] or {}).get("vaultIds", [])
    live = dict(choices(draft.agent.project, "vault"))
    vault_ids = [id for id in chosen if id in live]
    targets, unusable = [], []
    for edit in draft.servers.header_edits()[:MAX_SERVERS]:
        try:
            targets.append(_target(draft, edit, vault_ids))
        except Unprocessable as error:
            unusable.append(Finding(edit.server, failure=error.problems[0]["message"]))
    return [*map(_usable, discover(targets)), *unusable]


def _target(draft: Draft, edit: HeaderEdit, vault_ids: list[str]) -> Target:
    typed = parse(Typed, {"name": edit.server, "url": edit.url, "headers": edit.values})
    agent, url, own = draft.agent.id, typed.url, headers_after(draft.agent, edit)
    layers = vault_headers(vault_ids, url), own
    headers = {name.lower(): value for layer in layers for name, value in layer.items()}
    values = sealed_in(url, header_place(agent, typed.name, url)) | edit.url_secrets
    require_filled(url, values)
    sign_in = sign_in_for(agent, typed.name, url, own_headers=own, vault_ids=vault_ids)
    return Target(typed.name, url, headers, values, bearer_of(sign_in, fill(url, values)))


def too_many_tools(draft: Draft, findings: list[Finding]) -> str:
    """A warning, if the model or its fallback would refuse every request."""
    own = [group for group in draft.permissions.groups if group.title in TITLES.values()]
    rows = {row.value("name") or "": row for row in draft.servers.servers}
    offered = sum(rows[each.server].offers(tool.name) for each in findings for tool in each.tools)
    count = sum(len(each.tools) for each in own) + offered
    for model in (draft.general.value("model"), draft.model_settings.value("fallback_model")):
        if model and (limit := tool_limit(draft.agent.project, model)) and count > limit:
            return (
                f"This agent has {count} tools, and {model} takes {limit}, so it would refuse "
                "every request. Remove some, or offer only some of a server's tools."
            )
    return ""


def full_names(finding: Finding) -> list[str]:
    return [mcp_tool_name(finding.server, tool.name) for tool in finding.tools]


def _usable(finding: Finding) -> Finding:
    return replace(finding, tools=[tool for tool in finding.tools if MASK not in tool.name])
