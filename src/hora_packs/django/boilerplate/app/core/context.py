"""What a guard or a resolver knows of its request, and how it sets cookies."""

import re
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse


def _credential(text: str) -> str:
    return text if re.fullmatch(r"[!-~]{1,4096}", text) else ""


@dataclass
class Context:
    request: HttpRequest
    caller: Any = None  # What the operation's guard returned.
    _cookies: dict[str, tuple[str, timedelta]] = field(default_factory=dict, repr=False)

    def bearer_token(self) -> str:
        """From `Authorization: Bearer ...`. Empty if there is none, or it is not plain text."""
        scheme, _, token = self.request.headers.get("Authorization", "").partition(" ")
        return _credential(token) if scheme.lower() == "bearer" else ""

    def cookie(self, name: str) -> str:
        """Empty if there is none, or it is not plain text."""
        return _credential(self.request.COOKIES.get(name, ""))

    def set_cookie(self, name: str, value: str, lifetime: timedelta) -> None:
        """It is sent unless the operation is rolled back."""
        self._cookies[name] = value, lifetime

    def clear_cookie(self, name: str) -> None:
        self.set_cookie(name, "", timedelta(0))

    def send_cookies(self, response: HttpResponse) -> None:
        for name, (value, lifetime) in self._cookies.items():
            response.set_cookie(
                name,
                value,
                max_age=lifetime,
                httponly=True,
                samesite=settings.COOKIE_SAMESITE,
                secure=settings.COOKIE_SECURE,
            )
