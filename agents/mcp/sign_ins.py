"""OAuth sign-ins as they are kept and used. Each serves one holder, at one URL."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib import import_module

from django.db import transaction
from django.db.models import Q, QuerySet

from agents.mcp.models import SignIn
from console.db.threads import in_thread
from console.models import Secret
from console.outbound.mcp.types import Bearer, OAuthClient, Refusal, SignInNeeded
from console.sealing.values import Place
from console.validation.urls import origin_of

OAUTH_MODULE = "console.outbound.mcp.oauth"  # Slow to import.


def sign_ins_of(holder: str) -> QuerySet[SignIn]:
    return SignIn.objects.filter(holder=holder).order_by("server", "id")


def sign_in_for(
    holder: str, server: str, url: str, *, own_headers: Mapping[str, str], vault_ids: Sequence[str]
) -> SignIn | None:
    """The server's own. Else the first vault's, unless it has an Authorization header itself."""
    is_authorized = "authorization" in map(str.lower, own_headers)
    holders = [holder, *([] if is_authorized else vault_ids)]
    whose = Q(holder=holder, server=server) | Q(holder__in=holders[1:])
    found = SignIn.objects.filter(whose, url=url)
    return min(found, key=lambda sign_in: holders.index(sign_in.holder), default=None)


def tokens_of(sign_in: SignIn) -> Place:
    return Place(sign_in.id, "tokens", origin_of(sign_in.url))


def client_of(sign_in: SignIn) -> OAuthClient:
    return OAuthClient(**json.loads(Place(sign_in.id, "client").unseal().get("client", "{}")))


def keep_client(sign_in: SignIn, client: OAuthClient, *, by: str) -> None:
    sign_in.grant, sign_in.scope = client.grant, client.scope
    sign_in.client_id, sign_in.issuer = client.client_id, client.issuer or sign_in.issuer
    Place(sign_in.id, "client").seal({"client": json.dumps(asdict(client))}, by=by)
    sign_in.save()


def copy_sign_in(source: SignIn, holder: str, url: str, *, by: str) -> None:
    """Without the tokens: two copies would each spend a refresh token that works only once."""
    copy = SignIn(project_id=source.project_id, holder=holder, server=source.server, url=url)
    if source.grant == "client_credentials":  # It gets tokens of its own.
        copy.connected_by, copy.connected_at = source.connected_by, source.connected_at
        copy.granted_scope = source.granted_scope
    keep_client(copy, client_of(source), by=by)


def forget(sign_ins: QuerySet[SignIn]) -> None:
    """Locked first, so that a refresh which is under way leaves no token behind."""
    ids = list(sign_ins.select_for_update().values_list("id", flat=True))
    Secret.objects.filter(holder__in=ids).delete()
    SignIn.objects.filter(id__in=ids).delete()


def bearer_of(sign_in: SignIn | None, url: str) -> Bearer | None:
    """`url` is the sign-in's, with its secrets filled in."""
    return _Tokens(sign_in, url).access_token if sign_in else None


def mark_as_working(sign_in: SignIn | None) -> None:
    """After the server took its token. A scope that some tool lacks is lacking still."""
    if sign_in and sign_in.trouble and not sign_in.wanted_scope:
        _unchanged(sign_in).filter(wanted_scope="").update(trouble="")


def _unchanged(sign_in: SignIn) -> QuerySet[SignIn]:
    """Unless somebody has connected it again since it was read."""
    return SignIn.objects.filter(id=sign_in.id, connected_at=sign_in.connected_at)


@dataclass(repr=False)
class _Tokens:
    """Commits each write at once and by itself, since a refresh can't be taken back."""

    sign_in: SignIn
    url: str

    async def access_token(self, refusal: Refusal | None) -> str:
        oauth = await asyncio.to_thread(import_module, OAUTH_MODULE)
        client = await in_thread(client_of, self.sign_in)
        try:
            token: str = await oauth.access_token(self.url, client, self, refusal)
        except SignInNeeded as needed:
            await in_thread(self._note, needed)
            raise SignInNeeded(f"{needed} An editor must connect it.", needed.scopes) from None
        return token

    async def get(self, name: str) -> str | None:
        return (await in_thread(tokens_of(self.sign_in).unseal)).get(name)

    async def swap(self, name: str, expected: str | None, value: str | None) -> bool:
        return await in_thread(self._swap, name, expected, value)

    @transaction.atomic
    def _swap(self, name: str, expected: str | None, value: str | None) -> bool:
        if not SignIn.objects.filter(id=self.sign_in.id).select_for_update().exists():
            raise SignInNeeded("The server was disconnected.")
        place = tokens_of(self.sign_in)
        if place.unseal().get(name) != expected:
            return False
        if value is None:
            place.wipe([name])
        else:
            place.seal({name: value}, by="")
        return True

    @transaction.atomic
    def _note(self, needed: SignInNeeded) -> None:
        for sign_in in _unchanged(self.sign_in).select_for_update():
            wanted = dict.fromkeys([*sign_in.wanted_scope.split(), *needed.scopes])
            sign_in.trouble, sign_in.wanted_scope = needed.message, " ".join(wanted)
            sign_in.save(update_fields=["trouble", "wanted_scope"])
