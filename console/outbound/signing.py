"""Signatures as Standard Webhooks specifies them."""

import base64
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from secrets import token_bytes

from standardwebhooks import Webhook, WebhookVerificationError


def generate_secret() -> str:
    return "whsec_" + base64.b64encode(token_bytes(32)).decode()


def signed_headers(secrets: Iterable[str], message_id: str, body: bytes) -> dict[str, str]:
    """One signature for each secret, so that a receiver may hold either during a rotation."""
    now = datetime.now(UTC)
    signatures = [Webhook(secret).sign(message_id, now, body) for secret in secrets]
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(signatures),
    }


def verify(secret: str, headers: Mapping[str, str], body: bytes) -> bool:
    """Whether this body was signed with the secret, within five minutes of now."""
    try:
        Webhook(secret).verify(body, dict(headers), json_parse=False)
    except WebhookVerificationError:
        return False
    return True
