"""`.hora/spec/aliases.md`: use cases and criteria that a person reworded, and the ids that they keep."""

from collections.abc import Collection

from hora.records.page import Entry, Page
from hora.records.store import Store

_NAME, _PART = "spec/aliases.md", "Reworded"


def aliases(store: Store, versions: Collection[str]) -> dict[str, str]:
    """From the id that the new words would give, to the id that the tests carry."""
    entries = Page(store.read(_NAME)).entries(_PART)
    return {entry["id"]: entry["keeps"] for entry in entries if entry["version"] in versions and entry["keeps"]}


def add_alias(store: Store, version: str, text: str, new_id: str, kept_id: str, by: str) -> None:
    page = Page(store.read(_NAME) or "# Aliases\n")
    page.part(_PART).add(Entry(text, {"id": new_id, "keeps": kept_id, "version": version, "by": by}))
    store.write(_NAME, str(page))
