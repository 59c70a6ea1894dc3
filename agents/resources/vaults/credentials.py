"""A vault's credentials. They are read at each request, so a rotation holds at once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from console.models import Secret
from console.sealing import Place, unseal
from console.urls_text import origin_of

CredentialType = Literal["headers", "login"]


@dataclass(frozen=True)
class Login:
    username: str = field(repr=False)
    password: str = field(repr=False)


@dataclass(frozen=True)
class Credential:
    """What may be shown of one."""

    origin: str
    type: str
    header_keys: list[str]
    rotated_at: datetime
    rotated_by: str


def credential_place(vault_id: str, type: CredentialType, origin: str) -> Place:
    return Place(vault_id, type, origin_of(origin))


def vault_headers(vault_ids: Sequence[str], origin: str) -> dict[str, str]:
    """The headers of the first vault that has any for this origin, or for this URL's."""
    return _first(vault_ids, "headers", origin)


def vault_login(vault_ids: Sequence[str], origin: str) -> Login | None:
    values = _first(vault_ids, "login", origin)
    return Login(**values) if values else None


def _first(vault_ids: Sequence[str], type: CredentialType, origin: str) -> dict[str, str]:
    found = list(Secret.objects.filter(holder__in=vault_ids, scope=type, origin=origin_of(origin)))
    first = min((secret.holder for secret in found), key=vault_ids.index, default=None)
    return {secret.name: unseal(secret) for secret in found if secret.holder == first}


def credentials_of(vault_id: str) -> list[Credential]:
    secrets = Secret.objects.filter(holder=vault_id).defer("ciphertext")
    by_place = defaultdict(list)
    for secret in secrets.order_by("origin", "scope", "sealed_at"):
        by_place[Place.of(secret)].append(secret)
    return [_describe(place, found) for place, found in by_place.items()]


def _describe(place: Place, secrets: list[Secret]) -> Credential:
    names = [secret.name for secret in secrets] if place.scope == "headers" else []
    latest = secrets[-1]
    return Credential(
        place.origin, place.scope, sorted(names, key=str.lower), latest.sealed_at, latest.sealed_by
    )
