"""A feature's task file: its checkpoints, what proves its criteria, its findings and its history."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from hora.base.text import digest, one_line
from hora.records.page import Entry, as_text, comment
from hora.records.store import Store

State = Literal["open", "passed", "not-applicable", "claimed", "blocked"]
Outcome = Literal["passed", "failed", "asked", "stopped", "sent back", "allowed"]
_NUMBERED = re.compile(r"\**(\d+)\. ")
_GATE = re.compile(r"\w+ gate\b", re.IGNORECASE)
_LATER_FRONTEND = re.compile(r" gate: (\S+)$")
_DIGEST = re.compile(r"[0-9a-f]{16}")
_LISTS = _CRITERIA, _FINDINGS, _RULINGS, _HISTORY, _CALLS = ("Criteria", "Findings", "Rulings", "History", "Calls")


def pack_commits(commits: Mapping[str, str]) -> str:
    return ", ".join(f"{name}@{commit[:12]}" for name, commit in commits.items())


def unpack_commits(text: str) -> dict[str, str]:
    return {name: commit for name, _, commit in (pair.rpartition("@") for pair in text.split(", ") if pair)}


@dataclass(frozen=True)
class Line:
    """A checkpoint's place in the file."""

    key: str  # Its number, followed by `@<repository>` for a frontend after the first.
    gate: str
    title: str


class Task:
    def __init__(self, store: Store, version: str, feature: str, name: str = "") -> None:
        self.store, self.feature, self.name = store, feature, name or f"tasks/{version}/{feature}.md"
        self.page = store.page(self.name)
        self._ticks: dict[str, Entry] = {}
        # Prose between the gates may have numbered boxes of its own.
        for part in sorted(self.page.parts, key=lambda part: not _GATE.match(part.title)):
            if part.title in _LISTS:
                continue
            repository = named[1] if (named := _LATER_FRONTEND.search(part.title)) else ""
            for entry in part.entries:
                if entry.checked is not None and (number := _NUMBERED.match(entry.text)):
                    if not _DIGEST.fullmatch(entry["spec"]):
                        entry.fields.pop("spec", None)  # A remark that somebody typed, and no evidence.
                    self._ticks.setdefault(number[1] + (f"@{repository}" if repository else ""), entry)

    def save(self) -> None:
        self.store.save(self.name)

    def _keep_only(self, title: str, wanted: Callable[[Entry], bool]) -> None:
        for part in (part for part in self.page.parts if part.title == title):
            part.blocks = [block for block in part.blocks if isinstance(block, str) or wanted(block)]

    def lay_out(self, title: str, spec_digest: str, repositories: Iterable[str], lines: Iterable[Line]) -> None:
        head = self.page.parts[0]
        others = [b for b in head.blocks if not str(b).startswith(("# ", "<!-- spec:", "<!-- repositories:"))]
        head.blocks = [
            f"# #{self.feature}  {as_text(title)}\n",
            comment({"spec": f"{self.feature} @ sha256:{spec_digest}"}) + "\n",
            comment({"repositories": ", ".join(repositories) or "none"}) + "\n",
            *others,
        ]
        for line in lines:
            if line.key not in self._ticks:
                self._ticks[line.key] = self.page.part(line.gate).add(Entry(line.title, checked=False))

    def tick(self, key: str) -> Entry:
        return self._ticks.get(key) or Entry("", checked=False)

    def state(self, key: str) -> State:
        tick = self.tick(key)
        if not tick.checked:
            return "open"
        if tick["spec"] and tick["n/a"]:
            return "not-applicable"
        return "passed" if tick["spec"] and tick["basis"] else "claimed"

    # Claims: the checkpoints that were ticked before Hora came. Their gates run before any worker is called.

    @property
    def claims(self) -> list[str]:
        return list(filter(None, self.page.parts[0].fields.get("claimed before", "").split(", ")))

    def note_claims(self, keys: Iterable[str]) -> None:
        if (claimed := list(keys)) and not self.claims:
            self.page.parts[0].blocks.insert(3, comment({"claimed before": ", ".join(claimed)}) + "\n")
            for key in (key for key in claimed if not self.tick(key).checked):
                self.tick(key).update(True)

    # History: one line for each attempt and each send-back. Caps are counted from it.

    def log(self, text: str, outcome: Outcome, **fields: str) -> None:
        started = datetime.now(UTC) - timedelta(seconds=int(fields.get("seconds", 0)))
        self.page.part(_HISTORY).add(Entry(text, {"outcome": outcome, **fields, "started": f"{started:%FT%TZ}"}))

    def history(self, **where: str) -> list[Entry]:
        entries = list(self.page.entries(_HISTORY))
        for key, value in where.items():
            entries = [entry for entry in entries if entry[key] == value]
        return entries

    def since_allowed(self) -> list[Entry]:
        """The history since a person last let the feature go past a cap."""
        entries = self.history()
        last = max((n for n, entry in enumerate(entries) if entry["outcome"] == "allowed"), default=-1)
        return entries[last + 1 :]

    # Calls: one line for each work order that was paid for.

    def calls(self) -> list[Entry]:
        return list(self.page.entries(_CALLS))

    def add_call(self, key: str, **fields: str) -> None:
        self.page.part(_CALLS).add(Entry(key, fields))

    # Criteria: which repository proves each, and the digest of its tests when they were seen to fail.

    def criteria(self) -> dict[str, Entry]:
        return {entry["id"]: entry for entry in self.page.entries(_CRITERIA)}

    def assign(self, item_id: str, text: str, repository: str) -> None:
        if known := self.criteria().get(item_id):
            known.set(text, {"id": item_id, "repository": repository}, None)
        else:
            self.page.part(_CRITERIA).add(Entry(text, {"id": item_id, "repository": repository}))

    def forget_criteria(self, keep: Iterable[str]) -> None:
        kept = set(keep)
        self._keep_only(_CRITERIA, lambda entry: not entry["id"] or entry["id"] in kept)

    # Findings and debts: open until a reviewer at the checkpoint in `due` finds them settled.

    def findings(self) -> list[Entry]:
        return [entry for entry in self.page.entries(_FINDINGS) if entry["id"]]

    def open_findings(self) -> list[Entry]:
        return [entry for entry in self.findings() if entry.checked is False]

    def add_finding(self, text: str, blocks: bool, finding_id: str = "", **fields: str) -> Entry:
        """One that is raised again reopens, unless a person has waived it. Raising it as a note settles nothing."""
        finding_id = finding_id or "f_" + digest(self.feature, text, length=6)
        if known := next((entry for entry in self.findings() if entry["id"] == finding_id), None):
            if not known["waived by"]:
                known.update(False if blocks or known.checked is False else None, **fields, settled="")
            return known
        return self.page.part(_FINDINGS).add(Entry(text, {"id": finding_id, **fields}, False if blocks else None))

    def assumptions(self) -> list[Entry]:
        """Notes of what workers chose where the spec is silent, and a user would notice."""
        return [entry for entry in self.findings() if entry["assumed"]]

    def assume(self, about: str, chosen: str, step: str) -> None:
        """A later choice on the same matter takes the earlier one's place."""
        about = about.strip(" .:")
        entry = self.add_finding("", False, "f_" + digest(self.feature, "assumed", about.casefold(), length=6))
        entry.set(one_line(f"{about}: {chosen}", 300), entry.fields | {"assumed": step}, None)

    def forget_readings(self, step: str) -> None:
        """The notes of a checkpoint's last review of the spec, which a new review replaces."""
        self._keep_only(_FINDINGS, lambda entry: entry["reading"] != step)

    # Rulings: a reviewer's leave to change frozen files.

    def rulings(self) -> list[Entry]:
        return list(self.page.entries(_RULINGS))

    def add_ruling(self, reason: str, **fields: str) -> None:
        self.page.part(_RULINGS).add(Entry(reason, fields))
