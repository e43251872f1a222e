"""Records that a model typed, before Hora ran here. Their ticks are claims, and none of their text is lost."""

import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass

from hora.records.store import Store

ORIGINALS = "imported"
_REWRITTEN = ("tasks", "tree", "digests")
_FEATURE = re.compile(r"[*`\[]*#([\w-]+)")
_SWEEP = re.compile(r"\bsweep\b", re.IGNORECASE)


@dataclass(frozen=True)
class ClaimedPlan:
    features: dict[str, bool]
    swept: bool


def claimed_plan(store: Store, version: str) -> ClaimedPlan | None:
    """Nothing once Hora has planned the version. The sweep's task is the last that it lays out."""
    if store.path(f"tasks/{version}/_sweep.md").exists() or not store.path(f"tasks/{version}").is_dir():
        return None
    parts = [part for part in store.page(f"tasks/{version}/_plan.md").parts if part.title != "Withdrawn"]
    features: dict[str, bool] = {}
    sweeps: list[bool] = []
    for entry in (entry for part in parts for entry in part.entries if entry.checked is not None):
        if named := _FEATURE.match(entry.text):
            features.setdefault(named[1], bool(entry.checked))
        elif _SWEEP.search(entry.text):
            sweeps.append(bool(entry.checked))
    return ClaimedPlan(features, bool(sweeps) and all(sweeps))


def claims_finished(store: Store, version: str, following: str) -> bool:
    """Whether work had moved on to the following version before Hora came."""
    plan = claimed_plan(store, version)
    return bool(plan and plan.features and (plan.swept or store.path(f"tasks/{following}/_plan.md").exists()))


def keep_originals(store: Store, versions: Iterable[str], repositories: Iterable[str]) -> bool:
    """Copies the kinds of record that Hora rewrites, once. Returns whether it did so now."""

    def typed(version: str) -> bool:
        names = {path.name for path in store.path(f"tasks/{version}").glob("*.md")} - {"_project.md"}
        return "_sweep.md" not in names and ("_plan.md" in names or bool(names and not store.path("tests").exists()))

    if due := not store.path(ORIGINALS).exists() and any(map(typed, versions)):
        shutil.rmtree(draft := store.cache / ORIGINALS, ignore_errors=True)
        for name in (name for name in _REWRITTEN if store.path(name).is_dir()):
            shutil.copytree(store.path(name), draft / name, symlinks=True)
        draft.rename(store.path(ORIGINALS))
        store.changed_outside()  # The copies are the run's own.
    for note in (f"tree/{name}.md" for name in repositories):
        # Left in place, it would stand for a baseline that was never measured.
        if (text := store.read(f"{ORIGINALS}/{note}")) and text == store.read(note) and "\nMeasured at " not in text:
            store.write(note, None)
    return due


def prose_contracts(store: Store, versions: Iterable[str]) -> dict[str, str]:
    """Whatever `contracts/` holds beside Hora's own fragments, by its path there."""
    paths = (path for version in versions for path in sorted(store.path(f"contracts/{version}").rglob("*")))
    return {
        path.relative_to(store.path("contracts")).as_posix(): path.read_text(encoding="utf-8", errors="replace")
        for path in paths
        if path.is_file() and not path.is_symlink() and path.suffix != ".json"
    }
