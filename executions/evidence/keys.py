import hmac

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from console.access.models import Project
from console.sealing.values import hmac_key


def signing_key(project: Project) -> Ed25519PrivateKey:
    """Each project has its own, so that no pack of another can pass for one of its packs."""
    seed = hmac.digest(hmac_key("evidence"), project.id.encode(), "sha256")
    return Ed25519PrivateKey.from_private_bytes(seed)
