"""A person's decisions on their way to the run that holds the project. Posting one needs no lock."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from hora.base.files import read_text, write_text
from hora.records.store import Store


@dataclass(frozen=True)
class Decision:
    subject: str  # A question's id, that of what is waived, or a new finding's.
    text: str  # The answer, or the reason.
    by: str
    how: str  # `typed`, or `relayed` by an editor.
    waives: str = ""  # For a waiver: the risk, as the person was shown it.
    until: str = ""
    feedback: str = ""  # For what a person dislikes in the product: what it is about.
    feature: str = ""


def post(store: Store, decision: Decision) -> None:
    write_text(store.cache / "inbox" / f"{time.time_ns()}.json", json.dumps(asdict(decision)))


def _paths(store: Store) -> list[Path]:
    return sorted((store.cache / "inbox").glob("*.json"))


def pending(store: Store) -> list[Decision]:
    """A run may take one out while this reads."""
    found = []
    for path in _paths(store):
        with suppress(FileNotFoundError):
            found.append(Decision(**json.loads(path.read_bytes())))
    return found


def collect(store: Store) -> Iterator[Decision]:
    """Each stays in the inbox until the caller has recorded it and asks for the next."""
    for path in _paths(store):
        yield Decision(**json.loads(read_text(path)))
        path.unlink()
