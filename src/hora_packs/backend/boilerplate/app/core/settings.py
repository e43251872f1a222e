"""Everything that the environment decides."""

import os
from dataclasses import dataclass
from functools import cache

from app.core.environment import data_folder


@dataclass(frozen=True)
class Settings:
    database_url: str
    cookie_secure: bool
    cheap_password_hashes: bool


@cache
def settings() -> Settings:
    return Settings(
        database_url=os.environ.get("DATABASE_URL") or f"sqlite:///{data_folder() / 'app.db'}",
        cookie_secure=os.environ.get("COOKIE_SECURE") != "0",
        cheap_password_hashes=os.environ.get("CHEAP_PASSWORD_HASHES") == "1",
    )
