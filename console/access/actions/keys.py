import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from console.access.actor import Actor
from console.access.models import ApiKey
from console.access.roles import Role
from console.access.tokens import hash_token
from console.audit.log import record
from console.errors import Invalid, NotFound
from console.statements import Lookup

MAX_SERVICE_LENGTH = 100
MAX_RATE_LIMIT = 1_000_000
# Noting every use would turn each read into a write.
LAST_USE_PRECISION = timedelta(minutes=1)

_keys_by_hash = Lookup(
    lambda hashed: ApiKey.objects.select_related("project").filter(token_hash=hashed)
)


@transaction.atomic
def create_key(
    *, actor: Actor, service: str, role: Role, rate_limit: int | None = None
) -> tuple[ApiKey, str]:
    """The key, and its token, which can't be had again."""
    if not 0 < len(service := service.strip()) <= MAX_SERVICE_LENGTH:
        raise Invalid({"service": f"Name the service in 1 to {MAX_SERVICE_LENGTH} characters."})
    if rate_limit is not None and not 0 < rate_limit <= MAX_RATE_LIMIT:
        raise Invalid({"rateLimit": f"Allow 1 to {MAX_RATE_LIMIT:,} requests a minute."})
    token = f"grk_{secrets.token_hex(24)}"
    key = ApiKey.objects.create(
        project=actor.project,
        service=service,
        role=role,
        rate_limit=rate_limit,
        token_hash=hash_token(token),
        hint=token[-4:],
        created_by=actor.name,
    )
    record(actor, "key.created", key, role=role)
    return key, token


@transaction.atomic
def revoke_key(*, actor: Actor, key_id: str) -> ApiKey:
    if not (key := actor.project.keys.select_for_update().filter(pk=key_id).first()):
        raise NotFound("key.not_found")
    if key.revoked_at is None:
        key.revoked_at = timezone.now()
        key.save(update_fields=["revoked_at"])
        record(actor, "key.revoked", key)
    return key


def use_key(token: str) -> ApiKey | None:
    """The live key with this token. Never cached, so that revoking holds at once."""
    key = _keys_by_hash.first(hash_token(token))
    if key is None or key.revoked_at:
        return None
    now = timezone.now()
    if key.last_used_at is None or now - key.last_used_at > LAST_USE_PRECISION:
        ApiKey.objects.filter(pk=key.pk).update(last_used_at=now)
    return key
