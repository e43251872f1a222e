"""Where the data is kept. No default could be safe: a server that fell back on a file would seem to work."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def data_folder() -> Path:
    """The folder of the SQLite file, for when there is no DATABASE_URL."""
    if not os.environ.get("HORA_DATA"):
        raise SystemExit(
            "No database is named. Set DATABASE_URL to postgresql://user:password@host/name, "
            "or HORA_DATA to a folder for a SQLite file."
        )
    return Path(os.environ["HORA_DATA"])


def allow_no_database() -> None:
    """For tests and tools that keep no data."""
    os.environ.setdefault("HORA_DATA", str(ROOT / ".data"))
