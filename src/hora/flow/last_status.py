"""A run leaves its last status in the cache, and `hora status` uses it for as long as nothing it rests on changes.

It rests on the spec, the records, the handbook, today's date and Hora's own code. Reading it writes nothing.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from hora.base.errors import HoraError
from hora.base.files import write_text
from hora.base.text import digest
from hora.records.store import Store

_KEPT = "status.json"
_CODE = Path(__file__).parents[1]


def _stamps(folder: str, skipped: str) -> Iterator[str]:
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in sorted(entries, key=lambda entry: entry.name):
            if not entry.is_dir():
                status = entry.stat() if entry.is_file() else entry.stat(follow_symlinks=False)
                yield f"{entry.path} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            elif entry.path != skipped and entry.name != "__pycache__":
                yield entry.path
                yield from _stamps(entry.path, skipped)


def _grounds(store: Store) -> str:
    folders = [store.root / name for name in ("specs", ".hora", "docs/stack")]
    folders += [_CODE / name for name in ("flow", "spec", "records")]
    stamps = (stamp for folder in folders for stamp in _stamps(str(folder), str(store.cache)))
    return digest(date.today().isoformat(), os.fsencode("\n".join(stamps)), length=64)


def _worked_out(store: Store) -> dict[str, Any]:
    from hora.flow.interview.progress import full_status

    return full_status(store)


def _kept(store: Store) -> dict[str, Any]:
    """Nothing if anything that it rests on has changed."""
    with suppress(OSError, ValueError), (store.cache / _KEPT).open(encoding="utf-8") as kept:
        if kept.readline().strip() == _grounds(store):
            return dict(json.load(kept))
    return {}


def keep_status(root: Path) -> dict[str, Any]:
    store, grounds = Store(root), ""
    if facts := _kept(store):
        return facts
    with suppress(OSError):
        grounds = _grounds(store)  # Before the reading, so that a change during it voids what is kept.
    facts = _worked_out(store)
    with suppress(HoraError):
        write_text(store.cache / _KEPT, f"{grounds}\n{json.dumps(facts)}")
    return facts


def current_status(store: Store) -> dict[str, Any]:
    return _kept(store) or _worked_out(store)
