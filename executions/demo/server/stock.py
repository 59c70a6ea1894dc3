"""The depot's stock check: a serverless tool's function, which checks each call's signature."""

import json

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from agents.resources.functions.calling import secrets_of
from agents.resources.functions.models import ServerlessTool
from console.outbound.signing import verify
from executions.background import in_thread

STOCK = {"Breezeproof Compact": 112, "Duck-Handled Classic": 0, "Picnic Colossus": 7}


async def check(request: Request) -> Response:
    body = await request.body()
    if not await in_thread(_is_signed, dict(request.headers), body):
        return Response("The sample depot takes only the sample project's calls.", 401)
    asked = str(json.loads(body)["arguments"].get("model", "")).lower()
    found = {model: count for model, count in STOCK.items() if asked and asked in model.lower()}
    return JSONResponse(found or STOCK)


def _is_signed(headers: dict[str, str], body: bytes) -> bool:
    tools = ServerlessTool.objects.filter(project__is_sample=True)
    return any(verify(secret, headers, body) for tool in tools for secret in secrets_of(tool))
