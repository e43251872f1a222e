"""`.hora/spec/<version>/_stages.md`: who approved which exact text, and how."""

from datetime import date

from hora.records.page import Entry
from hora.records.store import Store

_APPROVALS = "Approvals"


class Approvals:
    def __init__(self, store: Store, version: str) -> None:
        self.store, self.version, self.name = store, version, f"spec/{version}/_stages.md"
        self.page = store.page(self.name)

    def digests(self) -> dict[str, str]:
        """The latest approved digest of each section."""
        entries = self.page.entries(_APPROVALS)
        return {entry["section"]: entry["digest"] for entry in entries if entry.checked and entry["by"]}

    def add(self, key: str, title: str, digest: str, by: str, how: str) -> None:
        if not self.page.parts[0].blocks:
            self.page.parts[0].blocks.append(f"# Spec {self.version}\n")
        fields = {"section": key, "digest": digest, "by": by, "how": how, "on": date.today().isoformat()}
        self.page.part(_APPROVALS).add(Entry(title or "(opening)", fields, True))
        self.store.save(self.name)
