"""What a pack's signature covers. Its formats are those of `openssl` and `sha256sum`."""

import hashlib
from collections.abc import Mapping

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

MANIFEST, SIGNATURE, ABOUT = "manifest.txt", "manifest.sig", "pack.json"


def write_manifest(digests: Mapping[str, str]) -> bytes:
    return "".join(f"{digest} *{name}\n" for name, digest in sorted(digests.items())).encode()


def read_manifest(manifest: bytes) -> dict[str, str]:
    """Only for one whose signature holds."""
    lines = (line.partition(" *") for line in manifest.decode().splitlines())
    return {name: digest for digest, _, name in lines}


def as_pem(key: Ed25519PublicKey) -> str:
    return key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()


def fingerprint(key: Ed25519PublicKey) -> str:
    der = key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return hashlib.sha256(der).hexdigest()
