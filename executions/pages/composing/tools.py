"""The picker of the tools that the project's tool servers have."""

from dataclasses import replace

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from agents.config.tools import mcp_tool_name
from agents.resources.tool_servers.models import ToolServer
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.outbound.mcp.discovery import Finding, discover
from console.pages.rendering import render_page
from executions.plans.definition import NEVER_OFFERED


@project_page(Permission.EDIT)
@require_POST
def discover_tools(request: HttpRequest, actor: Actor) -> HttpResponse:
    """`field` names the checkboxes, whose ticks are kept."""
    field = request.GET.get("field", "")
    servers = ToolServer.live(actor.project).order_by("name")
    answers = discover([server.target() for server in servers])
    findings = [_offered(finding) for finding in answers]
    found = {tool.name for finding in findings for tool in finding.tools}
    context = {"name": field, "ticked": request.POST.getlist(field), "found": found}
    return render_page(
        request, "executions/composing/tools.html", context | {"findings": findings, "asked": True}
    )


def _offered(finding: Finding) -> Finding:
    """With its tools under their full names."""
    tools = [
        replace(tool, name=mcp_tool_name(finding.server, tool.name))
        for tool in finding.tools
        if tool.name != NEVER_OFFERED
    ]
    return replace(finding, tools=tools)
