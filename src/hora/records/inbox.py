"""A person's decisions on their way to the run that holds the project. Posting one needs no lock."""

import json
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from hora.base.files import read_text, write_text
from hora.records.store import Store


@dataclass(frozen=True)
class Decision:
    subject: str  # A question's id, or that of what is waived.
    text: str  # The answer, or the reason.
    by: str
    how: str  # `typed`, or `relayed` by an editor.
    waives: str = ""  # For a waiver: the risk, as the person was shown it.
    until: str = ""


def post(store: Store, decision: Decision) -> None:
    write_text(store.cache / "inbox" / f"{time.time_ns()}.json", json.dumps(asdict(decision)))


def collect(store: Store) -> Iterator[Decision]:
    """Each stays in the inbox until the caller has recorded it and asks for the next."""
    for path in sorted((store.cache / "inbox").glob("*.json")):
        yield Decision(**json.loads(read_text(path)))
        path.unlink()
