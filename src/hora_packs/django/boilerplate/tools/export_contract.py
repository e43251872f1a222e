"""Write the server's SDL to $HORA_OUT. Fails if the server has an address that the SDL does not describe."""

import os
from pathlib import Path

import django
from django.urls import get_resolver

from app.core.environment import allow_no_database

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "app.settings"
    allow_no_database()
    django.setup()
    from app.schema import schema

    addresses = sorted(str(url.pattern) for url in get_resolver().url_patterns)
    if addresses != ["api/graphql", "api/health"]:
        raise SystemExit(f"The server must have only api/graphql and api/health, and it has {addresses}.")
    Path(os.environ["HORA_OUT"]).write_text(schema.as_str() + "\n", encoding="utf-8")
