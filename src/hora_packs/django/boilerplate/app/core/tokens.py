"""Random credentials. Store the digest, and a copy of the database signs nobody in."""

import hashlib
import secrets


def new_token() -> str:
    return secrets.token_urlsafe(32)


def digest(token: str) -> str:
    """64 characters."""
    return hashlib.sha256(token.encode()).hexdigest()
