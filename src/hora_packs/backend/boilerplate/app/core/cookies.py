"""The session cookie. The sign-in feature stores sessions and decides how long they last."""

import hashlib
import secrets
from datetime import timedelta
from typing import Annotated

from fastapi import Depends, Response
from fastapi.security import APIKeyCookie

from app.core.settings import settings

COOKIE = "session"
_cookie = APIKeyCookie(name=COOKIE, scheme_name="session", auto_error=False)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


async def _session_digest(token: Annotated[str | None, Depends(_cookie)]) -> str | None:
    return _digest(token) if token else None


# The digest of the caller's token, or None if there is no cookie.
SessionDigest = Annotated[str | None, Depends(_session_digest)]


def issue_session_cookie(response: Response, lifetime: timedelta) -> str:
    """Send a new token, and return its digest to store. A copy of the database then signs nobody in."""
    token = secrets.token_urlsafe(32)
    response.set_cookie(
        COOKIE,
        token,
        max_age=int(lifetime.total_seconds()),
        httponly=True,
        samesite="lax",
        secure=settings().cookie_secure,
    )
    return _digest(token)


def clear_session_cookie(response: Response) -> None:
    response.delete_cookie(COOKIE, httponly=True, samesite="lax", secure=settings().cookie_secure)
