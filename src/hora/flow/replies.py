"""Workers' replies wait in the cache until their stage ends, so that none is paid for twice."""

from hora.agents.mailbox import Mailbox
from hora.records.store import Store

REPLIES = "replies"


def withdraw(store: Store, prefix: str) -> None:
    """Refuses the late reports of these orders."""
    Mailbox(store.cache / "mailbox").withdraw(prefix)
    for path in (store.cache / REPLIES).glob("*.json"):
        if path.name.startswith(prefix):
            path.unlink()
