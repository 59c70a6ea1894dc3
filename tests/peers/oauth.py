"""An MCP server behind OAuth, and its strict authorization server on another port.

Refresh tokens work once, as does a code. Tokens are good for one resource.
"""

import asyncio
import base64
import contextlib
import hashlib
import html
import json
import secrets
from urllib.parse import parse_qsl, urlencode

import jwt
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from tests.peers.mcp import McpPeer, _add_standard_tools
from tests.peers.server import serve

CLIENT_ID, CLIENT_SECRET = "registered", "planted-client-secret-41d9"


class Authority:
    def __init__(self):
        self.url = ""
        self.app = Starlette(
            routes=[
                Route("/.well-known/oauth-authorization-server", self.describe),
                Route("/register", self.register, methods=["POST"]),
                Route("/authorize", self.authorize),
                Route("/token", self.token, methods=["POST"]),
                Route("/revoke", self.revoke, methods=["POST"]),
            ]
        )
        self.reset()

    def reset(self):
        self.metadata = {}  # Over the usual.
        self.codes, self.access, self.refresh = {}, {}, {}  # What each was issued for.
        self.secrets = [CLIENT_SECRET]  # All that must never be seen.
        self.grants = []  # The type of each token request.
        self.public_key = None
        self.is_down, self.delay, self.lifetime = False, 0, 3600

    async def describe(self, request):
        usual = {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/authorize",
            "token_endpoint": f"{self.url}/token",
            "registration_endpoint": f"{self.url}/register",
            "revocation_endpoint": f"{self.url}/revoke",
            "code_challenge_methods_supported": ["S256"],
            "grant_types_supported": ["authorization_code", "refresh_token", "client_credentials"],
            "token_endpoint_auth_methods_supported": ["client_secret_post", "none"],
        }
        return JSONResponse(usual | self.metadata)

    async def register(self, request):
        return JSONResponse({"client_id": "dynamic", "token_endpoint_auth_method": "none"}, 201)

    async def authorize(self, request):
        asked = dict(request.query_params)
        self.codes[code := secrets.token_hex(8)] = asked
        answer = urlencode({"code": code, "state": asked["state"], "iss": self.url})
        back = f"{asked['redirect_uri']}?{answer}"
        return HTMLResponse(f'<a href="{html.escape(back)}">Allow</a>', headers={"X-Back": back})

    async def token(self, request):
        form = dict(parse_qsl((await request.body()).decode()))
        self.grants.append(grant := form["grant_type"])
        await asyncio.sleep(self.delay)
        if self.is_down:
            return Response(status_code=503)
        is_basic = "authorization" in request.headers  # Which it doesn't take.
        if is_basic or (form.get("client_id") == CLIENT_ID and not self._knows(form)):
            return JSONResponse({"error": "invalid_client"}, 401)
        if grant == "authorization_code":
            issued = self.codes.pop(form["code"], {})
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            if issued.get("code_challenge") != base64.urlsafe_b64encode(digest).decode().rstrip(
                "="
            ):
                issued = None
        elif grant == "refresh_token":
            issued = self.refresh.pop(form["refresh_token"], None)
        else:
            issued = form if form.get("client_id") == CLIENT_ID else None
        if not issued or issued["resource"] != form["resource"]:
            return JSONResponse({"error": "invalid_grant"}, 400)
        tokens = {"access_token": self._new(self.access, issued)}
        if grant != "client_credentials":
            tokens["refresh_token"] = self._new(self.refresh, issued)
        return JSONResponse(tokens | {"token_type": "Bearer", "expires_in": self.lifetime})

    async def revoke(self, request):
        self.refresh.pop(dict(parse_qsl((await request.body()).decode()))["token"], None)
        return Response()

    def _knows(self, form):
        if signed := form.get("client_assertion"):
            return jwt.decode(signed, self.public_key, ["ES256"], audience=self.url)
        return form.get("client_secret") == CLIENT_SECRET

    def _new(self, kind, issued):
        self.secrets.append(token := f"planted-{secrets.token_hex(12)}")
        kind[token] = issued
        return token


class ProtectedPeer(McpPeer):
    """Serves at any path, each a resource of its own. `increment` needs the scope `write`."""

    def __init__(self, authority):
        super().__init__(sessions=False, json_response=True)
        self.authority, self.origin = authority, ""
        self.tokens = []  # The path and Authorization header of each MCP request.

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http":
            return await super().__call__(scope, receive, send)
        answer = self._answer(scope["path"], {k.decode(): v.decode() for k, v in scope["headers"]})
        if answer:
            return await answer(scope, receive, send)
        return await super().__call__(scope | {"path": "/mcp"}, receive, send)

    def _answer(self, path, headers):
        well_known = "/.well-known/oauth-protected-resource"
        if path.startswith(well_known):
            about = {"resource": self.origin + path.removeprefix(well_known)}
            about |= {"authorization_servers": [self.authority.url], "scopes_supported": ["read"]}
            return Response(json.dumps(about))
        self.tokens.append((path, header := headers.get("authorization", "")))
        issued = self.authority.access.get(header.removeprefix("Bearer "), {})
        challenge = f'Bearer resource_metadata="{self.origin}{well_known}{path}"'
        if issued.get("resource") != self.origin + path:
            return Response(status_code=401, headers={"WWW-Authenticate": challenge})
        if headers.get("mcp-name") == "increment" and "write" not in issued.get("scope", ""):
            challenge += ', error="insufficient_scope", scope="write"'
            return Response(status_code=403, headers={"WWW-Authenticate": challenge})
        return None


@contextlib.contextmanager
def protected_server():
    peer = ProtectedPeer(authority := Authority())
    _add_standard_tools(peer)
    with serve(authority.app) as authority.url, serve(peer) as peer.origin:
        peer.url = f"{peer.origin}/mcp"
        yield peer
