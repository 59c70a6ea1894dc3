"""The client that @modelcontextprotocol/conformance drives: connect if asked, then call each tool.

It is Greenroom's own, with tokens kept in memory. A member's clicks are played by following the
sign-in link. docs/using/tools.md has the command.
"""

import asyncio
import json
import os
import sys
from functools import partial

import httpx2
from django.conf import settings

from console.outbound.mcp import oauth
from console.outbound.mcp.client import McpConnection
from console.outbound.mcp.types import OAuthClient, Records, Return, SignInNeeded
from console.outbound.types import OutboundError

ARGUMENTS = {"add_numbers": {"a": 2, "b": 3}}
SCENARIO = os.environ.get("MCP_CONFORMANCE_SCENARIO", "")
GIVEN = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
BACK = Return(
    "http://127.0.0.1/oauth/{issuer_hash}/callback",  # Never requested.
    "https://conformance-test.local/client-metadata.json",
    # Its server doesn't name the issuer in answers, so a member would have to choose this.
    "metadata_document" if SCENARIO == "auth/basic-cimd" else "auto",
)
SIGN_INS = 2  # The second for more scopes. Then the member gives up.


async def connect(url: str, more: list[str]) -> tuple[OAuthClient, oauth.Granted]:
    client = OAuthClient(
        client_id=GIVEN.get("client_id", ""),
        client_secret=GIVEN.get("client_secret", ""),
        private_key=GIVEN.get("private_key_pem", ""),
    )
    if client.client_id:
        client = await oauth.identify(url, client, None)
    if client.grant == "client_credentials":
        return client, await oauth.sign_in_as_client(url, client)
    link = await oauth.start(url, client, records := Records(), BACK, by="member", more=more)
    async with httpx2.AsyncClient(trust_env=False) as browser:
        back = (await browser.get(link.url)).headers["location"]
    return client, await oauth.finish(url, client, records, BACK, by="member", callback_url=back)


async def call_every_tool(url: str) -> None:
    bearer, scopes = None, []
    for sign_ins_left in reversed(range(SIGN_INS + 1)):
        try:
            async with McpConnection(url, None, bearer, takes_defaults=True) as server:
                for tool in await server.list_tools():
                    print(await server.call_tool(tool.name, ARGUMENTS.get(tool.name, {}), 20))
            return
        except OutboundError as error:
            print(error.code, error)
            if not sign_ins_left or error.code not in (
                "mcp.authorization_required",
                "mcp.unauthorized",
            ):
                raise
            wanted = error.scopes if isinstance(error, SignInNeeded) else []
        client, granted = await connect(url, [*scopes, *wanted])
        bearer = partial(oauth.access_token, url, client, Records(granted.records))
        scopes = list(granted.scopes)


if __name__ == "__main__":
    settings.configure(ALLOWED_NETWORKS=["127.0.0.1", "::1"])
    asyncio.run(call_every_tool(sys.argv[-1]))
