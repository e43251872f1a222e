"""What accepted features have put on record: their contracts, their tests and their acceptance runs."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

from hora.records.page import as_text
from hora.records.store import Store

Fragment = dict[str, Any]


class Contracts:
    """A fragment is a draft until its feature lands."""

    def __init__(self, store: Store, versions: Sequence[str]) -> None:
        """`versions` ascend to the one being built."""
        self.store, self.versions = store, versions

    def _read(self, name: str) -> Fragment | None:
        with self.store.parsing(name) as fragment:
            return dict(fragment) if fragment else None

    def _draft(self, feature: str) -> str:
        return f"contracts/{self.versions[-1]}/{feature}.draft.json"

    def landed(self, feature: str) -> Fragment | None:
        found = (self._read(f"contracts/{version}/{feature}.json") for version in reversed(self.versions))
        return next(filter(None, found), None)

    def draft(self, feature: str) -> Fragment | None:
        return self._read(self._draft(feature))

    def latest(self, feature: str) -> Fragment | None:
        return self.draft(feature) or self.landed(feature)

    def save_draft(self, feature: str, fragment: Fragment) -> None:
        self.store.write_json(self._draft(feature), fragment)

    def land(self, feature: str) -> None:
        if text := self.store.read(self._draft(feature)):
            self.store.write(f"contracts/{self.versions[-1]}/{feature}.json", text)
            self.store.write(self._draft(feature), None)


def trespasses(store: Store, feature: str) -> tuple[dict[str, Any], ...]:
    with store.parsing(f"trespasses/{feature}.json") as kept:
        return tuple(kept or ())


def save_trespasses(store: Store, feature: str, tried: Sequence[dict[str, Any]]) -> None:
    name = f"trespasses/{feature}.json"
    store.write_json(name, tried) if tried else store.write(name, None)


def accepted_tests(store: Store, repository: str) -> list[str]:
    """`<suite> <name>` of every test that passed when the release branch last moved."""
    return store.read(f"tests/{repository}.txt").splitlines()


def save_accepted_tests(store: Store, repository: str, names: Iterable[str]) -> None:
    store.write(f"tests/{repository}.txt", "".join(f"{name}\n" for name in sorted(set(names))))


def baseline_faults(store: Store, repository: str) -> list[str]:
    """What was wrong with adopted code when Hora first measured it, and still was at the last landing."""
    return store.read(f"baseline/{repository}.txt").splitlines()


def save_baseline_faults(store: Store, repository: str, lines: Iterable[str]) -> None:
    store.write(f"baseline/{repository}.txt", "".join(f"{line}\n" for line in sorted(lines)) or None)


def next_acceptance(store: Store, version: str, feature: str) -> int:
    return 1 + store.read(f"acceptance/{version}/{feature}.md").count("\n## Run ")


def log_acceptance(store: Store, version: str, feature: str, verdict: str, lines: Iterable[str], run: int = 0) -> None:
    """Given the number of its `run`, a block is written only once."""
    number = next_acceptance(store, version, feature)
    if 0 < run < number:
        return
    name = f"acceptance/{version}/{feature}.md"
    text = store.read(name) or f"# Acceptance of #{feature}\n"
    when = datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
    facts = "".join(f"- {as_text(line)}\n" for line in lines)
    store.write(name, f"{text}\n## Run {number}\n\nVerdict: **{verdict}**, {when}\n\n{facts}")
