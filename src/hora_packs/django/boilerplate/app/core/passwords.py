"""Password hashing, by Django's Argon2id hasher."""

from django.contrib.auth.hashers import Argon2PasswordHasher, check_password, make_password


class CheapHasher(Argon2PasswordHasher):
    """For seeds and tests. A hash records its cost, so the ordinary hasher can verify these."""

    time_cost = 1
    memory_cost = 8
    parallelism = 1


def hash_password(password: str) -> str:
    return make_password(password)


def verify_password(password: str, stored: str | None) -> bool:
    """Pass None for an unknown user: it takes as long, so timing does not reveal who has an account."""
    return check_password(password, stored or "")
