"""Fetching a repository, and saying where from without giving away a secret."""

import re
import shutil
from pathlib import Path

from hora.repos.git import Repo

_URL = re.compile(r"([a-z][a-z0-9+.-]*)://(?:([^/]*)@)?([^?#]*).*", re.IGNORECASE | re.DOTALL)


def without_credentials(url: str) -> str:
    """Over HTTP even a lone user name tends to be a token. Over SSH it is needed, and no secret."""
    if not (found := _URL.fullmatch(url)):
        return url
    scheme, user = found[1], (found[2] or "").partition(":")[0]
    return f"{scheme}://{f'{user}@' if user and 'ssh' in scheme else ''}{found[3]}"


def address_of(repo: Repo) -> str:
    names = repo.git("remote").split()
    name = "origin" if "origin" in names else next(iter(names), "")
    return without_credentials(repo.setting(f"remote.{name}.url")) if name else ""


def clone(url: str, draft: Path) -> Repo:
    """Into a scratch folder, to be moved to its place once it is whole."""
    shutil.rmtree(draft, ignore_errors=True)
    draft.parent.mkdir(parents=True, exist_ok=True)
    Repo(draft.parent).git("clone", "--quiet", "--no-hardlinks", "--origin=origin", "--", url, str(draft))
    return Repo(draft)
