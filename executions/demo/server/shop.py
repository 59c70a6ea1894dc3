"""The shop's order system, as an MCP server. It keeps no state, so a refund can be tried again."""

import json

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from executions.demo.sample import KEY_HEADER, KEY_PREFIX

ORDERS = {
    "1017": {"item": "Breezeproof Compact", "total": "$24.00", "status": "delivered 9 days ago"},
    "1023": {"item": "Duck-Handled Classic", "total": "$38.50", "status": "delivered 2 days ago"},
    "1042": {"item": "Picnic Colossus", "total": "$61.00", "status": "on its way, due tomorrow"},
}

server = MCPServer("Puddlewick sample shop", log_level="WARNING")


def _find(order: str) -> dict[str, str]:
    if order not in ORDERS:
        raise ToolError(f"There is no order {order}. The sample orders are {', '.join(ORDERS)}.")
    return {"order": order, **ORDERS[order]}


@server.tool(annotations=ToolAnnotations(read_only_hint=True), structured_output=False)
def look_up_order(order: str) -> str:
    """Find an order by its number: the item, the total and where the parcel is."""
    return json.dumps(_find(order))


@server.tool(annotations=ToolAnnotations(destructive_hint=True), structured_output=False)
def refund(order: str, reason: str) -> str:
    """Refund the whole of an order. This is a sample: no money moves."""
    return json.dumps(_find(order) | {"status": "refunded", "reason": reason})


def requiring_key(app: ASGIApp) -> ASGIApp:
    """Any key with the prefix will do, so that a visitor can rotate to a wrong one and back."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        has_key = Headers(scope=scope).get(KEY_HEADER, "").startswith(KEY_PREFIX)
        refusal = Response(f"Send an {KEY_HEADER} header that starts with {KEY_PREFIX}", 401)
        await (app if has_key else refusal)(scope, receive, send)

    return guarded
