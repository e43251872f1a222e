"""`.hora/waivers.md`: the risks that a person has accepted. They hold across features and versions."""

from dataclasses import dataclass
from datetime import date

from hora.records.page import Entry
from hora.records.store import Store

_RECORD, _PART = "waivers.md", "Accepted risks"
_FIELDS = ("id", "reason", "by", "how", "on", "until")


@dataclass(frozen=True)
class Waiver:
    what: str
    id: str
    reason: str
    by: str
    how: str
    on: str
    until: str  # The last day on which it holds, or nothing.

    @property
    def expired(self) -> bool:
        try:
            return bool(self.until) and date.fromisoformat(self.until) < date.today()
        except ValueError:
            return True  # A date that was mistyped by hand must not mean "for ever".

    @property
    def terms(self) -> str:
        return f"{self.by} ({self.reason}{f'; until {self.until}' if self.until else ''})"


def waivers(store: Store) -> dict[str, Waiver]:
    """The latest for each id. One without a name and a reason is no waiver."""
    entries = (entry for entry in store.page(_RECORD).entries(_PART) if entry["id"] and entry["by"] and entry["reason"])
    return {entry["id"]: Waiver(entry.text, *(entry[name] for name in _FIELDS)) for entry in entries}


def in_force(store: Store) -> dict[str, Waiver]:
    return {key: waiver for key, waiver in waivers(store).items() if not waiver.expired}


def add_waiver(store: Store, waiver: Waiver) -> None:
    page = store.page(_RECORD)
    if not page.parts[0].blocks:
        page.parts[0].blocks.append("# Waivers\n")
    if waivers(store).get(waiver.id) != waiver:
        page.part(_PART).add(Entry(waiver.what, {name: getattr(waiver, name) for name in _FIELDS}))
    store.save(_RECORD)
