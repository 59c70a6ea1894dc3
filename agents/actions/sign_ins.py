"""Connecting an MCP server by OAuth, wherever its headers can be sealed.

Servers are asked first, with nothing locked. What came of it is then saved in one transaction.
"""

import asyncio
import hashlib
import json
from collections.abc import Coroutine
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import unquote

from django.db import transaction
from django.utils import timezone

from agents.actions.sites import Site, find_site
from agents.mcp.models import SignIn
from agents.mcp.shapes import McpOAuthRequest
from agents.mcp.sign_ins import client_of, forget, keep_client, tokens_of
from console.access.actor import Actor
from console.errors import Invalid, NotFound, Unprocessable
from console.models import Secret
from console.outbound import OutboundError
from console.outbound.mcp.types import OAuthClient, Records, Return
from console.sealing.masking import Masker
from console.sealing.values import Place
from console.validation.text import storable

if TYPE_CHECKING:
    from console.outbound.mcp.oauth import Granted, Link

ATTEMPTS = "MCP sign-ins under way"
ATTEMPT_LIFETIME = timedelta(hours=1)
T = TypeVar("T")


@dataclass(frozen=True, repr=False)
class Attempt:
    """Sealed under the member who began it, until their browser comes back to any process."""

    project_id: str
    holder_id: str
    server: str
    url: str
    client: dict[str, Any]
    back: dict[str, Any]
    records: dict[str, str]


def set_client(*, actor: Actor, site: Site, write: McpOAuthRequest) -> SignIn:
    """With client credentials this signs in, so that a wrong secret replaces nothing."""
    from console.outbound.mcp import oauth  # Slow to import.

    site.guard(actor, connecting=True)
    client = _client(site, write)
    if client.grant == "client_credentials":
        return _save(actor, site, client, _asked(oauth.sign_in_as_client(site.filled_url, client)))
    return _save(actor, site, client, None)


def start_sign_in(*, actor: Actor, site: Site, write: McpOAuthRequest, back: Return) -> "Link":
    """Nothing changes for the server until the member has signed in."""
    from console.outbound.mcp import oauth

    site.guard(actor, connecting=True)
    client, records, before = _client(site, write), Records(), site.sign_in()
    more = before.needed_scopes if before and before.scope == client.scope else []
    link = _asked(oauth.start(site.filled_url, client, records, back, by=actor.id, more=more))
    (masker := Masker()).learn(site.url_secrets.values())
    if masker.mask(shown := unquote(link.url)) != shown:
        raise Invalid({"": "Signing in would show you the secret in this server's URL."})
    where = actor.project.id, site.holder.id, site.server, site.url
    attempt = Attempt(*where, asdict(client), asdict(back), records.values)
    long_ago = timezone.now() - ATTEMPT_LIFETIME
    Secret.objects.filter(scope=ATTEMPTS, sealed_at__lt=long_ago).delete()
    _attempt_place(actor.id, link.state).seal(
        {"attempt": json.dumps(asdict(attempt))}, by=actor.name
    )
    return link


def claim_attempt(user_id: str, state: str) -> Attempt:
    """Once, and only for the member who began it."""
    place = _attempt_place(user_id, state)
    if (sealed := place.unseal()) and place.rows().delete()[0]:
        return Attempt(**json.loads(sealed["attempt"]))
    raise NotFound(
        "mcp.authorization_failed",
        "This sign-in is over, or another member began it. Press Connect again.",
    )


def finish_sign_in(*, actor: Actor, attempt: Attempt, callback_url: str) -> SignIn:
    from console.outbound.mcp import oauth

    site = find_site(actor, attempt.holder_id, attempt.server, attempt.url)
    client, back = OAuthClient(**attempt.client), Return(**attempt.back)
    exchange = oauth.finish(
        site.filled_url,
        client,
        Records(attempt.records),
        back,
        by=actor.id,
        callback_url=callback_url,
    )
    return _save(actor, site, client, _asked(exchange))


def disconnect(*, actor: Actor, site: Site) -> None:
    from console.outbound.mcp import oauth

    if not (sign_in := site.sign_in()):
        return
    site.guard(actor, connecting=False)
    records = Records(tokens_of(sign_in).unseal())
    _asked(oauth.revoke(site.url_as_far_as_filled, client_of(sign_in), records))
    with transaction.atomic():
        site = site.locked(actor)
        site.guard(actor, connecting=False)
        forget(site.sign_ins())
        site.record_change(actor, f"{site.kind}.disconnected")


def _client(site: Site, write: McpOAuthRequest) -> OAuthClient:
    from console.outbound.mcp import oauth

    client = OAuthClient(
        scope=" ".join(write.scope.split()),
        client_id=write.client_id or "",
        client_secret=write.client_secret or "",
        private_key=write.private_key or "",
    )
    if not client.client_id:
        return client
    before = client_of(sign_in) if (sign_in := site.sign_in()) else OAuthClient()
    is_kept = before.client_id == client.client_id and not (
        write.client_secret or write.private_key
    )
    if is_kept:
        client = replace(client, client_secret=before.client_secret, private_key=before.private_key)
    if write.grant == "client_credentials" and not (client.client_secret or client.private_key):
        raise Invalid({"clientSecret": "Client credentials need a secret or a private key."})
    grant = write.grant or (before.grant if before.client_id == client.client_id else None)
    client = _asked(oauth.identify(site.filled_url, client, grant))
    if is_kept and client.issuer != before.issuer and (client.client_secret or client.private_key):
        raise Invalid({"clientSecret": "The server has another issuer now. Give the secret again."})
    return client


@transaction.atomic
def _save(actor: Actor, site: Site, client: OAuthClient, granted: "Granted | None") -> SignIn:
    site = site.locked(actor)
    site.guard(actor, connecting=True)
    sign_in = site.sign_ins().select_for_update().first() or SignIn(
        project=actor.project, holder=site.holder.id, server=site.server, url=site.url
    )
    # The same client with a new secret goes on refreshing the tokens that it has.
    if granted or (sign_in.client_id, sign_in.grant) != (client.client_id, client.grant):
        tokens_of(sign_in).wipe()
        sign_in.connected_by = sign_in.granted_scope = sign_in.wanted_scope = sign_in.trouble = ""
        sign_in.connected_at = sign_in.ends_at = None
    if granted:
        tokens_of(sign_in).seal(granted.records, by=actor.name)
        sign_in.connected_by, sign_in.connected_at = actor.name, timezone.now()
        sign_in.issuer, sign_in.granted_scope = granted.issuer, storable(" ".join(granted.scopes))
        if granted.ends_at and granted.ends_at < 2**33:
            sign_in.ends_at = datetime.fromtimestamp(max(granted.ends_at, 0), UTC)
    keep_client(sign_in, client, by=actor.name)
    deed = "connected" if granted else "client_set"
    scope = sign_in.granted_scope or client.scope
    site.record_change(actor, f"{site.kind}.{deed}", clientId=client.client_id, scope=scope)
    return sign_in


def _attempt_place(user_id: str, state: str) -> Place:
    return Place(user_id, ATTEMPTS, hashlib.sha256(state.encode()).hexdigest())


def _asked(question: Coroutine[Any, Any, T]) -> T:
    try:
        return asyncio.run(question)
    except OutboundError as error:
        raise Unprocessable("mcp.authorization_failed", error.message) from None
