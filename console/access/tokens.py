import hashlib


def hash_token(token: str) -> str:
    """Tokens are long and random, so a fast hash gives nothing away."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
