#!/bin/sh
# Install exactly the locked dependencies into .venv.
set -eu
[ -x .venv/bin/python ] || uv venv --quiet --clear .venv
uv pip sync --quiet --python .venv/bin/python requirements.lock

# Importing compiles only the modules in use, which is far quicker than compiling every package.
unset PYTHONDONTWRITEBYTECODE
.venv/bin/python -I -c 'import alembic.command, alembic.config, sqlalchemy.orm, sqlalchemy.dialects.sqlite' &
database=$!
.venv/bin/python -I -c '
import anyio._backends._asyncio, argon2, email_validator, fastapi.security, httpcore, httpx, pytest
import uvicorn.protocols.http.h11_impl, _pytest.junitxml
from fastapi import FastAPI'
wait "$database"
