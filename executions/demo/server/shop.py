"""The shop: orders by MCP, stock as a function and parcels by a REST API. It keeps no state."""

import json

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from agents.resources.serverless_tools.calling import secrets_of
from agents.resources.serverless_tools.models import ServerlessTool
from console.db.threads import in_thread
from console.sealing.signing import verify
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


STOCK = {"Breezeproof Compact": 112, "Duck-Handled Classic": 0, "Picnic Colossus": 7}


async def check_stock(request: Request) -> Response:
    body = await request.body()
    if not await in_thread(_is_signed, dict(request.headers), body):
        return Response("The sample depot takes only the sample project's calls.", 401)
    asked = str(json.loads(body)["arguments"].get("model", "")).lower()
    found = {model: count for model, count in STOCK.items() if asked and asked in model.lower()}
    return JSONResponse(found or STOCK)


def _is_signed(headers: dict[str, str], body: bytes) -> bool:
    tools = ServerlessTool.objects.filter(project__is_sample=True)
    return any(verify(secret, headers, body) for tool in tools for secret in secrets_of(tool))


async def parcel(request: Request) -> Response:
    if not (order := ORDERS.get(request.path_params["order"])):
        return JSONResponse({"error": f"The sample orders are {', '.join(ORDERS)}."}, 404)
    changes = await request.json() if request.method == "PATCH" else {}
    return JSONResponse({"status": order["status"], "leaveAt": "door"} | changes)
