"""The shop's MCP server once more, behind OAuth. It keeps no state, and lets anybody in."""

from base64 import urlsafe_b64encode
from hashlib import sha256
from html import escape
from secrets import token_hex
from urllib.parse import parse_qsl, urlencode

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from executions.demo.sample import PARTNERS

METADATA = f"/.well-known/oauth-protected-resource{PARTNERS}/mcp"
TOKEN_PREFIX = "partner-"
PAGE = """<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
<title>Puddlewick partners</title><main><h1>Puddlewick partners</h1>
<p>This sample stands in for a service's own sign-in page. Let Greenroom read and refund orders?</p>
<p><a href="{allow}">Allow</a> · <a href="{deny}">Deny</a></p></main>"""


def routes(mcp: ASGIApp) -> list[BaseRoute]:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_in = Headers(scope=scope).get("authorization", "").startswith(f"Bearer {TOKEN_PREFIX}")
        challenge = f'Bearer resource_metadata="{_origin(Request(scope))}{METADATA}"'
        refusal = Response(status_code=401, headers={"WWW-Authenticate": challenge})
        await (mcp if is_in else refusal)(scope, receive, send)

    return [
        Route(METADATA, _resource),
        Route("/.well-known/oauth-authorization-server", _server),
        Route("/oauth/register", _register, methods=["POST"]),
        Route("/oauth/authorize", _authorize),
        Route("/oauth/token", _token, methods=["POST"]),
        Mount(PARTNERS, guarded),
    ]


def _origin(request: Request) -> str:
    return f"{request.url.scheme}://{request.url.netloc}"


async def _resource(request: Request) -> Response:
    origin = _origin(request)
    about = {"resource": f"{origin}{PARTNERS}/mcp", "scopes_supported": ["orders"]}
    return JSONResponse(about | {"authorization_servers": [origin]})


async def _server(request: Request) -> Response:
    origin = _origin(request)
    return JSONResponse(
        {
            "issuer": origin,
            "authorization_endpoint": f"{origin}/oauth/authorize",
            "token_endpoint": f"{origin}/oauth/token",
            "registration_endpoint": f"{origin}/oauth/register",
            "code_challenge_methods_supported": ["S256"],
        }
    )


async def _register(request: Request) -> Response:
    return JSONResponse({"client_id": "sample"}, 201)


async def _authorize(request: Request) -> Response:
    asked = request.query_params
    if not (back := asked.get("redirect_uri", "")).startswith(("http://", "https://")):
        return Response("Press Connect in Greenroom.", 400)

    def link(**answer: str) -> str:
        return escape(f"{back}?{urlencode(answer | {'state': asked.get('state', '')})}")

    allow, deny = link(code=asked.get("code_challenge", "")), link(error="access_denied")
    return HTMLResponse(PAGE.format(allow=allow, deny=deny))


async def _token(request: Request) -> Response:
    form = dict(parse_qsl((await request.body()).decode()))
    proof = urlsafe_b64encode(sha256(form.get("code_verifier", "").encode()).digest())
    if "refresh_token" not in form and form.get("code") != proof.decode().rstrip("="):
        return JSONResponse({"error": "invalid_grant"}, 400)
    tokens = {"access_token": TOKEN_PREFIX + token_hex(12), "refresh_token": token_hex(12)}
    return JSONResponse(tokens | {"token_type": "Bearer", "expires_in": 600})
