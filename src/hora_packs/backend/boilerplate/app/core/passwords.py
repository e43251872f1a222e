"""Password hashing with Argon2id."""

import secrets
from functools import cache

from argon2 import PasswordHasher, profiles
from argon2.exceptions import InvalidHashError, VerificationError

from app.core.settings import settings


@cache
def _hasher() -> PasswordHasher:
    cheap = settings().cheap_password_hashes
    return PasswordHasher.from_parameters(profiles.CHEAPEST if cheap else profiles.RFC_9106_LOW_MEMORY)


def hash_password(password: str) -> str:
    return _hasher().hash(password)


def verify_password(password: str, stored: str | None) -> bool:
    """Pass None for an unknown user: it takes as long, so timing does not reveal who has an account."""
    if stored is None:
        hash_password(secrets.token_urlsafe())
        return False
    try:
        return _hasher().verify(stored, password)
    except (VerificationError, InvalidHashError):
        return False
