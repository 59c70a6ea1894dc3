"""Sign-ins to MCP servers, and what servers changed in their tools."""

from typing import Annotated, Any

from ninja import Query

from agents.actions.mcp_servers import review_tool_changes
from agents.actions.sign_ins import disconnect, set_client
from agents.actions.sites import Site, site_of
from agents.mcp.models import SignIn
from agents.mcp.shapes import (
    McpOAuthRequest,
    McpSignInResponse,
    McpSignInsResponse,
    McpToolChangesResponse,
    McpToolReviewRequest,
)
from agents.mcp.sign_ins import sign_ins_of
from agents.mcp.tool_changes import tool_changes
from agents.queries import get_agent
from agents.resources.actions import require_live
from agents.resources.queries import get_resource
from agents.resources.tool_servers.models import ToolServer
from agents.resources.vaults.models import Vault
from console.access.roles import Permission
from console.api.routing import ApiRequest, Key, ProjectRouter

router = ProjectRouter(tags=["MCP servers"])
READ, EDIT = Key(Permission.READ_RESOURCES), Key(Permission.EDIT)
OF_AGENT = "/agents/{agent_id}/mcp-servers/{server_name}/oauth"
OF_TOOL_SERVER, OF_VAULT = "/tool-servers/{id}/oauth", "/vaults/{id}/oauth"

EarlierUrl = Annotated[str, Query(description="An earlier URL of the server, in place of today's.")]
ServerUrl = Annotated[str, Query(description="The MCP server's, exactly as agents have it.")]


@router.get(OF_AGENT, auth=READ, response=McpSignInsResponse)
def list_mcp_sign_ins(request: ApiRequest, agent_id: str, server_name: str) -> dict[str, Any]:
    """The sign-in at the server's URL, and any that older versions use at earlier URLs."""
    agent = get_agent(request.auth.project, agent_id)
    return {"data": sign_ins_of(agent.id).filter(server=server_name)}


@router.put(OF_AGENT, auth=EDIT, response=McpSignInResponse)
def set_mcp_client(
    request: ApiRequest,
    agent_id: str,
    server_name: str,
    body: McpOAuthRequest,
    url: EarlierUrl = "",
) -> SignIn:
    """Publishes no version. With client credentials, it signs in at once."""
    site = site_of(get_agent(request.auth.project, agent_id), server_name, url)
    return set_client(actor=request.auth, site=site, write=body)


@router.delete(OF_AGENT, auth=EDIT, response=McpSignInsResponse)
def disconnect_mcp_server(
    request: ApiRequest, agent_id: str, server_name: str, url: EarlierUrl = ""
) -> dict[str, Any]:
    """Revokes and wipes the tokens and the client. Answers with the sign-ins that remain."""
    site = site_of(get_agent(request.auth.project, agent_id), server_name, url)
    return _disconnected(request, site)


@router.get(OF_TOOL_SERVER, auth=READ, response=McpSignInsResponse)
def list_tool_server_sign_ins(request: ApiRequest, id: str) -> dict[str, Any]:
    return {"data": sign_ins_of(get_resource(ToolServer, request.auth.project, id).id)}


@router.put(OF_TOOL_SERVER, auth=EDIT, response=McpSignInResponse)
def set_tool_server_client(request: ApiRequest, id: str, body: McpOAuthRequest) -> SignIn:
    return set_client(actor=request.auth, site=_site(request, ToolServer, id), write=body)


@router.delete(OF_TOOL_SERVER, auth=EDIT, response=McpSignInsResponse)
def disconnect_tool_server(request: ApiRequest, id: str) -> dict[str, Any]:
    return _disconnected(request, _site(request, ToolServer, id))


@router.get(OF_VAULT, auth=READ, response=McpSignInsResponse)
def list_vault_sign_ins(request: ApiRequest, id: str) -> dict[str, Any]:
    return {"data": sign_ins_of(get_resource(Vault, request.auth.project, id).id)}


@router.put(OF_VAULT, auth=EDIT, response=McpSignInResponse)
def set_vault_client(request: ApiRequest, id: str, body: McpOAuthRequest, url: ServerUrl) -> SignIn:
    return set_client(actor=request.auth, site=_site(request, Vault, id, url), write=body)


@router.delete(OF_VAULT, auth=EDIT, response=McpSignInsResponse)
def disconnect_vault_server(request: ApiRequest, id: str, url: ServerUrl) -> dict[str, Any]:
    return _disconnected(request, _site(request, Vault, id, url))


@router.get("/agents/{agent_id}/tool-changes", auth=READ, response=McpToolChangesResponse)
def list_tool_changes(request: ApiRequest, agent_id: str) -> dict[str, Any]:
    """Tools whose description or schema a server has changed since the last review."""
    return {"data": tool_changes(get_agent(request.auth.project, agent_id))}


@router.post("/agents/{agent_id}/tool-changes/review", auth=EDIT, response=McpToolChangesResponse)
def mark_tool_changes_as_reviewed(
    request: ApiRequest, agent_id: str, body: McpToolReviewRequest | None = None
) -> dict[str, Any]:
    """Answers with the changes that remain."""
    until = body.until if body else None
    agent = review_tool_changes(actor=request.auth, agent_id=agent_id, until=until)
    return {"data": tool_changes(agent)}


def _site(request: ApiRequest, model: type[ToolServer | Vault], id: str, url: str = "") -> Site:
    resource = get_resource(model, request.auth.project, id)
    require_live(resource)
    return site_of(resource, url=url)


def _disconnected(request: ApiRequest, site: Site) -> dict[str, Any]:
    disconnect(actor=request.auth, site=site)
    return {"data": sign_ins_of(site.holder.id).filter(server=site.server)}
