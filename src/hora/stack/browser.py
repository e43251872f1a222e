"""Finding Chromium: the one on PATH, else Playwright's."""

import os
import shutil
from functools import cache
from pathlib import Path

REMEDY = "Install Chromium with your system's packages, or run `playwright install chromium`."
# The headless shell is the same engine without the windows, and opens a page in a third of the time.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


@cache
def find_browser() -> str | None:
    if found := os.environ.get("HORA_BROWSER") or next(filter(None, map(shutil.which, _NAMES)), None):
        return found
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = playwright.chromium.executable_path
    return path if Path(path).exists() else None
