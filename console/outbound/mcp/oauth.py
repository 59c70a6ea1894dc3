"""The SDK's OAuth client, behind the outbound guard and with failures in our own words.

Every function raises `OutboundError`. Nothing is kept in the process, so any other can go on.
"""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import cast

import httpx2
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from mcp.client import oauth as sdk
from mcp.client.auth.extensions.client_credentials import SignedJWTParameters

from console.outbound.client import GuardedTransport, http_client, parse_url
from console.outbound.errors import explain, place
from console.outbound.guard import reachable_addresses
from console.outbound.mcp.types import (
    Grant,
    OAuthClient,
    Records,
    Refusal,
    Return,
    SignInNeeded,
    TokenStore,
)
from console.outbound.types import OutboundError

CLIENT_NAME = "Greenroom"
ACCOUNT = "greenroom"  # The SDK's user. A store holds one sign-in, so one name serves all.
REVOKE_SECONDS = 5
MAX_SCOPES = 50

EXPIRED = "The sign-in has expired or was revoked."
# By the SDK's reason. Its own messages advise programmers, and quote what servers sent.
PROBLEMS = {
    "access_denied": "Access was denied at the sign-in page.",
    "client_rejected": "The authorization server refused the client. Check its ID and secret.",
    "expired": "The sign-in took over 30 minutes.",
    "insecure_server_url": "OAuth needs https, for the MCP server and for this console.",
    "iss_mismatch": "The answer came from another authorization server than the one asked.",
    "iss_missing": "The authorization server's answer doesn't name its issuer.",
    "issuer_mismatch": "The authorization server's metadata names another issuer.",
    "issuer_not_listed": "The MCP server no longer names this client's authorization server.",
    "metadata_not_found": "The server offers no OAuth sign-in. Check its URL, or use a header.",
    "no_authorization_endpoint": "The authorization server takes only client credentials.",
    "no_refresh_token": EXPIRED,
    "no_tokens": "Nobody has signed in.",
    "pkce_not_advertised": "The authorization server doesn't offer PKCE, which MCP requires.",
    "registration_refused": "The authorization server refused to register Greenroom.",
    "resource_mismatch": "The server's metadata describes another resource than its URL.",
    "token_request_refused": "The authorization server refused to issue a token.",
    "unsafe_url": "The server names an address that is private or lacks https.",
}


@dataclass(frozen=True, repr=False)
class Link:
    """Where a person signs in."""

    url: str
    state: str


@dataclass(frozen=True)
class Granted:
    issuer: str
    scopes: Sequence[str]
    ends_at: float | None  # Known only of a person's token that can't be refreshed.
    records: dict[str, str] = field(repr=False)


async def identify(url: str, client: OAuthClient, grant: Grant | None) -> OAuthClient:
    """Tie a client to the server's issuer. Without a `grant`, one that needs nobody is chosen."""
    with _explained(url):
        found = await _auth(url, OAuthClient(), Records()).discover()
    server = found.authorization_server
    offered = server.model_dump().get("grant_types_supported")
    if grant is None:
        is_offered = isinstance(offered, list) and "client_credentials" in offered
        has_secret = client.client_secret or client.private_key
        grant = "client_credentials" if is_offered and has_secret else "authorization_code"
    resource = found.resource if grant == "client_credentials" else ""
    return replace(client, grant=grant, issuer=server.issuer, resource=resource)


async def start(
    url: str, client: OAuthClient, records: Records, back: Return, *, by: str, more: Sequence[str]
) -> Link:
    """Only `by` can finish it. `more` are scopes to ask for besides the usual ones."""
    with _explained(url):
        auth = _auth(url, client, records, back)
        request = await auth.start_authorization(session_id=by, additional_scopes=more)
    return Link(request.url, request.state)


async def finish(
    url: str, client: OAuthClient, records: Records, back: Return, *, by: str, callback_url: str
) -> Granted:
    with _explained(url):
        auth = _auth(url, client, records, back)
        await auth.finish_authorization(callback_url, session_id=by)
        return await _granted(auth, client, records)


async def sign_in_as_client(url: str, client: OAuthClient) -> Granted:
    with _explained(url):
        auth = _auth(url, client, records := Records())
        await auth.get_access_token()
        return await _granted(auth, client, records)


async def revoke(url: str, client: OAuthClient, records: Records) -> None:
    """As a courtesy: the tokens are deleted whether or not their issuer hears of it."""
    with suppress(sdk.OAuthError, TimeoutError):
        async with asyncio.timeout(REVOKE_SECONDS):
            await _auth(url, client, records).delete_tokens()


async def access_token(
    url: str, client: OAuthClient, store: TokenStore, refusal: Refusal | None
) -> str:
    """With its first three arguments, a `Bearer`. Processes that share the store refresh once."""
    challenge = sdk.Challenge.from_response(refusal.response, url) if refusal else None
    if refusal and not challenge:
        return refusal.token
    if refusal and challenge and challenge.insufficient_scope:
        scopes = [scope for scope in challenge.scopes if refusal.token not in scope][:MAX_SCOPES]
        wanted = f": {', '.join(scopes)}" if scopes else ""
        raise SignInNeeded(f"The server asks for more access{wanted}.", scopes)
    if refusal and refusal.is_second:
        raise SignInNeeded("The server refuses the sign-in's tokens.")
    try:
        auth = _auth(url, client, store)
        return await auth.get_access_token(
            rejected_token=refusal.token if refusal else None, challenge=challenge
        )
    except sdk.OAuthUnavailableError as error:
        raise _outage(error, url) from None
    except sdk.OAuthError as error:
        is_expired = error.error_code == "invalid_grant" or error.reason not in PROBLEMS
        raise SignInNeeded(EXPIRED if is_expired else _problem(error)) from None


async def _granted(auth: sdk.UserAuth, client: OAuthClient, records: Records) -> Granted:
    tokens = cast(sdk.Tokens, await auth.get_tokens())
    is_renewed = tokens.refresh_token or client.grant == "client_credentials"
    return Granted(
        tokens.authorization_server.issuer,
        tokens.scopes,
        None if is_renewed else tokens.expires_at,
        {name: value for name, value in records.values.items() if "tokens/" in name},
    )


def _auth(
    url: str, client: OAuthClient, store: TokenStore, back: Return | None = None
) -> sdk.UserAuth:
    is_alone = client.grant == "client_credentials"
    registration = back.registration if back and not client.client_id else "auto"
    settings = sdk.ServerSettings(
        client=_registered(client) if client.client_id else None,
        client_registration=registration,
        allow_fixed_redirect_uri=registration == "metadata_document",
        redirect_uri=back.redirect_uri if back else None,
        grant=sdk.client_credentials if is_alone else None,
        scopes=client.scope.split() if client.scope or is_alone else None,
        resource=client.resource or None,
    )
    app = sdk.OAuthApp(
        CLIENT_NAME,
        store=_Store(store),
        client_metadata_url=(back and back.metadata_url) or None,
        server_settings={url: settings},
        steps=_GuardedSteps(),
        http_client_factory=lambda: http_client(GuardedTransport(None)),
    )
    return app.auth(url, user_id=ACCOUNT)


def _registered(client: OAuthClient) -> sdk.RegisteredClient:
    signer = None
    if client.private_key:
        key = load_pem_private_key(
            client.private_key.encode(), None, unsafe_skip_rsa_key_validation=True
        )  # It was checked when it was given, and checking takes long.
        signer = SignedJWTParameters(
            issuer=client.client_id,
            subject=client.client_id,
            signing_key=client.private_key,
            signing_algorithm="RS256" if isinstance(key, RSAPrivateKey) else "ES256",
        ).create_assertion_provider()
    return sdk.RegisteredClient(
        issuer=client.issuer,
        client_id=client.client_id,
        client_secret=client.client_secret or None,
        assertion_provider=signer,
    )


class _GuardedSteps(sdk.OAuthSteps):
    async def discover(self, ctx: sdk.StepContext, /) -> sdk.Discovery:
        """Our own requests meet the guard anyway, but a browser goes to the first of these."""
        found = await self._discover(ctx)
        server = found.authorization_server
        for endpoint in filter(None, [server.authorization_endpoint, server.token_endpoint]):
            try:
                url = parse_url(endpoint)
                await reachable_addresses(url.host, url.port or 0)
            except OutboundError as refusal:
                raise sdk.OAuthUnavailableError from refusal
        return found

    async def _discover(self, ctx: sdk.StepContext) -> sdk.Discovery:
        """A server of 2025-03-26 may misname its issuer: harmless while all is on its origin."""
        try:
            return await super().discover(ctx)
        except sdk.OAuthError as error:
            if error.reason != "issuer_mismatch":
                raise
            lenient = replace(ctx.settings, skip_issuer_metadata_validation=True)
            found = await super().discover(replace(ctx, settings=lenient))
            server, own = found.authorization_server, parse_url(ctx.server_url).origin
            named = [server.issuer, server.token_endpoint, server.authorization_endpoint]
            if any(parse_url(url).origin != own for url in named if url):
                raise
            return found


@dataclass
class _Store:
    """A record's time to live is ignored: the tokens in it carry their own expiry."""

    store: TokenStore

    async def get(self, key: sdk.StoreKey, /) -> str | None:
        return await self.store.get(str(key))

    async def compare_and_set(
        self, key: sdk.StoreKey, expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        return await self.store.swap(str(key), expected, value)


@contextmanager
def _explained(url: str) -> Iterator[None]:
    try:
        yield
    except sdk.OAuthUnavailableError as error:
        raise _outage(error, url) from None
    except sdk.PreRegistrationRequiredError as error:
        raise OutboundError(
            "mcp.authorization_failed",
            f"{place(parse_url(error.issuer))} takes only clients that were registered with it. "
            f"Register one there with the redirect URI {error.redirect_uri}, and give its ID.",
        ) from None
    except sdk.OAuthError as error:
        raise OutboundError("mcp.authorization_failed", _problem(error)) from None


def _problem(error: sdk.OAuthError) -> str:
    """The SDK has checked that an error code is only a word."""
    problem = PROBLEMS.get(error.reason, f"The sign-in failed ({error.reason}).")
    says_more = error.error_code not in (None, error.reason)
    return f"{problem} It answered {error.error_code}." if says_more else problem


def _outage(error: sdk.OAuthError, url: str) -> OutboundError:
    match error.__cause__:
        case OutboundError() as cause:
            message = cause.message
        case httpx2.RequestError() as cause:
            message = str(explain(cause, cause.request.url))
        case _:
            message = f"The sign-in service of {place(parse_url(url))} is unavailable."
    return OutboundError("mcp.unreachable", message)
