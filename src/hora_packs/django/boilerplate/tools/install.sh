#!/bin/sh
# Install exactly the locked dependencies into .venv.
set -eu
[ -x .venv/bin/python ] || uv venv --quiet --clear .venv
uv pip sync --quiet --python .venv/bin/python requirements.lock

# Importing compiles only the modules in use, which is far quicker than compiling every package.
unset PYTHONDONTWRITEBYTECODE
.venv/bin/python -I -c '
import django.core.management.commands.makemigrations, django.core.management.commands.migrate, django.core.wsgi
import django.contrib.auth.hashers, django.db.backends.postgresql.base, django.db.backends.sqlite3.base' &
django=$!
.venv/bin/python -I -c 'import argon2, httpcore, httpx, pytest, strawberry.tools, waitress.runner, _pytest.junitxml'
wait "$django"
