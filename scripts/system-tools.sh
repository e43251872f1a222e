#!/bin/sh
# Installs Chromium if there is none: Playwright's download, else the system's package.
# On Linux it also tries for bubblewrap, the sandbox, which Hora can do without.
set -eu
bin=$1

system_install() {
    if [ "$(id -u)" = 0 ]; then as_root=""; else as_root="sudo $2"; fi
    if command -v apt-get >/dev/null; then
        $as_root apt-get update -qq && $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$1" >/dev/null
    elif command -v dnf >/dev/null; then
        $as_root dnf install -y -q "$1"
    elif command -v pacman >/dev/null; then
        $as_root pacman -S --noconfirm --needed "$1"
    else
        return 1
    fi
}

has_browser() {
    "$bin/python" -c 'import sys; from hora.stack.browser import find_browser; sys.exit(not find_browser())'
}

# Where it can be had without a password, the headless shell is preferred: browser gates are much quicker in it.
if command -v apt-get >/dev/null && ! command -v chromium-headless-shell >/dev/null && [ ! -e .venv/shell-tried ]; then
    touch .venv/shell-tried
    system_install chromium-headless-shell -n 2>/dev/null || true
fi

if ! has_browser; then
    echo "Installing Chromium…"
    if ! "$bin/playwright" install --with-deps --no-shell chromium >.venv/playwright.log 2>&1; then
        echo "Playwright's download failed (see .venv/playwright.log). Trying the system's package."
        system_install chromium "" || true
    fi
    has_browser || { echo "Chromium could not be installed. Install it, and put it on PATH." >&2; exit 2; }
fi

if [ "$(uname)" = Linux ] && ! command -v bwrap >/dev/null; then
    system_install bubblewrap -n 2>/dev/null || echo "Going on without a sandbox. To have one, install bubblewrap."
fi

# The tests run both backends against PostgreSQL. The demo does not need it.
if [ "${2:-}" = test ] && ! command -v initdb >/dev/null && ! ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1; then
    echo "Installing PostgreSQL…"
    system_install postgresql "" || { echo "Install PostgreSQL, and put initdb on PATH." >&2; exit 2; }
fi
