"""An agent's MCP servers and their sealed headers. No value is ever written into a page."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import get_text_list
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from agents.actions import mcp_servers
from agents.actions.headers import rotate_headers, wipe_dormant_headers
from agents.config.shapes import McpHeadersRequest
from agents.config.tools import mcp_tool_name
from agents.mcp import mcp_json
from agents.mcp.headers import dormant_by_server, header_place, sealed_headers
from agents.mcp.mcp_json import MAX_BYTES
from agents.mcp.shapes import McpToolReviewRequest
from agents.mcp.sign_ins import sign_ins_of
from agents.mcp.tool_changes import tool_changes
from agents.mcp.url_secrets import in_url
from agents.models import Agent
from agents.queries import get_agent
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.errors import Invalid, NotFound
from console.pages.fields import secret_input
from console.pages.forms import posted, refusals_on
from console.pages.rendering import render_page
from console.validation.shapes import parse
from console.validation.url_secrets import has_key, names_in

VARIABLE = "variable-"
# htmx keeps these inputs, with what was typed, when it swaps the form for one with errors.
KEPT = {"hx-preserve": "true", "autocomplete": "off", "spellcheck": "false", "class": "mono"}


class UnechoedInput(forms.TextInput):
    def format_value(self, value: Any) -> None:
        return None


class UnechoedTextarea(forms.Textarea):
    def format_value(self, value: Any) -> None:
        return None


class HeaderForm(forms.Form):
    # People paste whole "Name: value" lines here.
    name = forms.CharField(widget=UnechoedInput(KEPT | {"placeholder": "Authorization"}))
    value = forms.CharField(
        widget=forms.PasswordInput(KEPT | {"autocomplete": "new-password"}),
        help_text="The whole value, with any “Bearer ”. It is sealed, and never shown again.",
    )
    note = forms.CharField(required=False, help_text="Optional. Kept in the history.")


class RemovalForm(forms.Form):
    header = forms.CharField()
    version = forms.IntegerField()


class ImportForm(forms.Form):
    file = forms.FileField(required=False, widget=forms.FileInput({"hx-preserve": "true"}))
    text = forms.CharField(
        label="Or paste it", required=False, widget=UnechoedTextarea(KEPT | {"rows": "8"})
    )

    def clean(self) -> None:
        if not self.errors and bool(self.cleaned_data["file"]) == bool(self.cleaned_data["text"]):
            raise forms.ValidationError("Either choose a file or paste its text.")

    def answers(self) -> dict[str, str]:
        answered = (name for name in self.data if name.startswith(VARIABLE))
        return {unquote(name.removeprefix(VARIABLE)): self.data[name] for name in answered}

    def ask_for(self, variables: Mapping[str, list[str]]) -> bool:
        """Add an input for each of the file's variables. Returns whether any is new."""
        for name, uses in variables.items():
            self.fields[VARIABLE + quote(name, safe="")] = forms.CharField(
                label=name,
                required=False,
                widget=secret_input(),
                help_text=f"For {get_text_list([*uses], 'and')}. Without it, that is left out.",
            )
        self.order_fields([name for name in self.fields if name.startswith(VARIABLE)])
        return not variables.keys() <= self.answers().keys()


@project_page(Permission.READ)
def list_servers(request: HttpRequest, actor: Actor, agent_id: str) -> HttpResponse:
    agent = get_agent(actor.project, agent_id)
    sealed = sealed_headers(agent)
    sign_ins = {(each.server, each.url): each for each in sign_ins_of(agent.id)}
    servers = []
    for server in agent.current.config.mcp_servers:
        place = header_place(agent.id, server.name, server.url)
        in_its_url = {secret.name.lower(): secret for secret in sealed.get(in_url(place), [])}
        servers.append(
            {
                "config": server,
                "headers": sealed.get(place, []),
                "url_secrets": {
                    name: in_its_url.get(name.lower()) for name in names_in(server.url)
                },
                "has_key": has_key(server.url),
                "sign_in": sign_ins.pop((server.name, server.url), None),
            }
        )
    context = {"agent": agent, "servers": servers, "dormant": dormant_by_server(agent)}
    context |= {"earlier_sign_ins": sign_ins.values(), **_changed_tools(agent)}
    return render_page(request, "agents/servers.html", context)


def _changed_tools(agent: Agent) -> dict[str, Any]:
    changes, texts = tool_changes(agent), {}
    for change in changes:
        tool, sides = mcp_tool_name(change.server_name, change.tool), (change.before, change.after)
        if f"{tool}: description" in texts:  # The server is there under two URLs.
            tool += f" at {change.url}"
        texts[f"{tool}: description"] = [side.description for side in sides]
        texts[f"{tool}: arguments"] = [
            json.dumps(side.input_schema, indent=2, sort_keys=True, ensure_ascii=False)
            for side in sides
        ]
    latest = max((change.changed_at for change in changes), default=None)
    return {"changed_tools": texts, "changed_at": latest}


@project_page(Permission.EDIT)
@require_POST
def review_tools(request: HttpRequest, actor: Actor, agent_id: str) -> HttpResponse:
    write = parse(McpToolReviewRequest, {"until": request.POST.get("until", "")})
    mcp_servers.review_tool_changes(actor=actor, agent_id=agent_id, until=write.until)
    messages.success(request, "Marked as reviewed.")
    return redirect("agents:servers", actor.project.id, agent_id)


@project_page(Permission.EDIT)
@sensitive_post_parameters()
def seal_header(
    request: HttpRequest, actor: Actor, agent_id: str, server_name: str
) -> HttpResponse:
    """Adds a header. With `?header=` it rotates that one, and with `?secret=` one in the URL."""
    agent = get_agent(actor.project, agent_id)
    urls = {server.name: server.url for server in agent.current.config.mcp_servers}
    if server_name not in urls:
        raise NotFound("agent.mcp_server_not_found", "The agent no longer has this server.")
    url, in_its_url = urls[server_name], request.GET.get("secret", "")
    header, kind = (
        in_its_url or request.GET.get("header", ""),
        "urlSecrets" if in_its_url else "headers",
    )
    form = HeaderForm(posted(request))
    if in_its_url:
        form.fields["value"].help_text = "It is sealed, and never shown again."
    if header:
        del form.fields["name"]
    if form.is_valid():
        name = header or form.cleaned_data["name"]
        fields = {kind: {name: form.cleaned_data["value"]}, "note": form.cleaned_data["note"]}
        with refusals_on(form, aliases={kind: "", f"{kind}.{name}": "value"}):
            if request.POST.get("url") != url:
                raise Invalid({"": f"The server has moved to {url}. Save again to seal it there."})
            write = parse(McpHeadersRequest, fields)
            rotate_headers(actor=actor, agent_id=agent.id, server_name=server_name, write=write)
            messages.success(request, f"Sealed {name}. It holds from the next request.")
            return redirect("agents:servers", actor.project.id, agent.id)
    context = {"agent": agent, "server": server_name, "url": url, "header": header, "form": form}
    return render_page(request, "agents/seal_header.html", context)


@project_page(Permission.EDIT)
@require_POST
def remove_header(
    request: HttpRequest, actor: Actor, agent_id: str, server_name: str
) -> HttpResponse:
    form = RemovalForm(request.POST)
    if not form.is_valid():
        raise Invalid({"": "Name the header to remove, and the agent's current version."})
    header, version = form.cleaned_data["header"], form.cleaned_data["version"]
    mcp_servers.remove_header(
        actor=actor, agent_id=agent_id, server_name=server_name, header=header, expected=version
    )
    messages.success(request, f"Removed {header}.")
    return redirect("agents:servers", actor.project.id, agent_id)


@project_page(Permission.EDIT)
@require_POST
def wipe_dormant(
    request: HttpRequest, actor: Actor, agent_id: str, server_name: str
) -> HttpResponse:
    wipe_dormant_headers(actor=actor, agent_id=agent_id, server_name=server_name)
    messages.success(request, f"Wiped the dormant values of {server_name}.")
    return redirect("agents:servers", actor.project.id, agent_id)


@project_page(Permission.EDIT)
@sensitive_post_parameters()
def import_servers(request: HttpRequest, actor: Actor, agent_id: str) -> HttpResponse:
    form = ImportForm(posted(request), request.FILES or None)
    context = {"agent": get_agent(actor.project, agent_id), "form": form}
    if form.is_valid():
        file = form.cleaned_data["file"]
        data = file.read(MAX_BYTES + 1) if file else form.cleaned_data["text"]
        with refusals_on(form, aliases={"file": "file" if file else "text"}):
            found = mcp_json.parse(data, form.answers())
            if form.ask_for(found.variables):
                return render_page(request, "agents/import_servers.html", context | {"asks": True})
            report = mcp_servers.import_servers(actor=actor, agent_id=agent_id, found=found)
            page = render_page(request, "agents/import_servers.html", context | {"report": report})
            return trigger_client_event(page, "servers-imported")
    return render_page(request, "agents/import_servers.html", context)
