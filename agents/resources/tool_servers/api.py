from agents.resources.api import EDIT, add_common_routes
from agents.resources.tool_servers import actions
from agents.resources.tool_servers.models import ToolServer
from agents.resources.tool_servers.shapes import (
    ToolServerCreateRequest,
    ToolServerHeadersRequest,
    ToolServerResponse,
    ToolServerUpdateRequest,
)
from console.api.routing import ApiRequest, ProjectRouter

router = ProjectRouter(tags=["Tool servers"])


@router.post("/tool-servers", auth=EDIT, response={201: ToolServerResponse})
def create_tool_server(request: ApiRequest, body: ToolServerCreateRequest) -> ToolServer:
    return actions.create(actor=request.auth, write=body)


@router.patch("/tool-servers/{id}", auth=EDIT, response=ToolServerResponse)
def update_tool_server(request: ApiRequest, id: str, body: ToolServerUpdateRequest) -> ToolServer:
    """Omitted fields are kept. Moving to another origin needs `headers` again."""
    return actions.update(actor=request.auth, id=id, write=body)


@router.put("/tool-servers/{id}/headers", auth=EDIT, response=ToolServerResponse)
def rotate_tool_server_headers(
    request: ApiRequest, id: str, body: ToolServerHeadersRequest
) -> ToolServer:
    """Merges by name. Holds from the next request to the server."""
    return actions.rotate_headers(actor=request.auth, id=id, write=body)


add_common_routes(router, "/tool-servers", ToolServer, ToolServerResponse)
