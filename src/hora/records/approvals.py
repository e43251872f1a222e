"""`.hora/spec/<version>/_stages.md`: how far the interview is, and who approved which exact text, and how."""

from datetime import date

from hora.records.page import Entry, Part
from hora.records.store import Store

REMOVED = "removed"  # Stands for the digest of a section that was deleted.
_APPROVALS = "Approvals"


class Approvals:
    def __init__(self, store: Store, version: str) -> None:
        self.store, self.version, self.name = store, version, f"spec/{version}/_stages.md"
        self.page = store.page(self.name)
        self._texts = f"spec/{version}/approved.json"

    def digests(self) -> dict[str, str]:
        """The latest approved digest of each section."""
        entries = self.page.entries(_APPROVALS)
        latest = {entry["section"]: entry["digest"] for entry in entries if entry.checked and entry["by"]}
        return {key: digest for key, digest in latest.items() if digest != REMOVED}

    def texts(self) -> dict[str, str]:
        """The latest approved text of each section, kept to show what an edit changes."""
        with self.store.parsing(self._texts) as kept:
            return dict(kept or {})

    def add(self, key: str, title: str, digest: str, by: str, how: str, text: str = "") -> None:
        self.store.write_json(self._texts, self.texts() | {key: text})
        fields = {"section": key, "digest": digest, "by": by, "how": how, "on": date.today().isoformat()}
        self._part(_APPROVALS).add(Entry(title or "(opening)", fields, True))
        self.store.save(self.name)

    def stages(self) -> dict[str, str]:
        """The state of each stage that is settled."""
        return {e.text: "not-applicable" if e["n/a"] else "passed" for e in self.page.entries("Stages") if e.checked}

    def tick_stage(self, title: str, not_applicable: str = "") -> bool:
        """Whether this is news."""
        part = self._part("Stages")
        if any(entry.text == title for entry in part.entries):
            return False
        part.add(Entry(title, {"n/a": not_applicable}, True))
        self.store.save(self.name)
        return True

    def _part(self, title: str) -> Part:
        if not self.page.parts[0].blocks:
            self.page.parts[0].blocks.append(f"# Spec {self.version}\n")
        return self.page.part(title)
