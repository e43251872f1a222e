"""The few files that are still worth a person's eye, each with the reason."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from hora.report.sources import Commit, Sources, commits, label
from hora.report.words import prose

KINDS = {
    "outside": ("Changed outside a feature", "By hand, or by a hotfix. No feature's review covered these changes."),
    "frozen": ("Changed frozen tests", "A model ruled that the change fits the spec. A weakened test proves less."),
    "access": ("Authorisation", "Chosen by file name. A mistake here gives away what is someone else's."),
    "migrations": ("Migrations", "Hora has not tried them on your data, and they may not be undoable."),
    "dependencies": ("New dependencies", "Other people's code, which will run with the product's rights."),
}
_ACCESS = re.compile(r"auth(?!or(?!i))|session|permission|role|guard|polic|token|password|credential", re.IGNORECASE)
_MIGRATION = re.compile(r"(^|/)migrat[^/]*/(?!(.*/)?__)", re.IGNORECASE)
_NO_CODE = (".md", ".css")
_VERBS = {"A": "Added", "D": "Deleted"}


@dataclass(frozen=True)
class Place:
    file: str
    reason: str


def _kind(sources: Sources, name: str, path: str) -> str:
    origin = sources.product.origins.get(name)
    if origin and origin.holds(path, "dependencies"):
        return "dependencies"
    kind = "migrations" if _MIGRATION.search(path) else "access" if _ACCESS.search(path.rpartition("/")[2]) else ""
    return "" if not kind or path.endswith(_NO_CODE) or (origin and origin.holds(path, "tests", "generated")) else kind


def _packages(sources: Sources, name: str, landing: Commit, path: str) -> str:
    """The engine adds each in a commit of its own."""
    added = commits(sources.product.repos[name], "--no-merges", f"{landing.id}^..{landing.id}", "--", path)
    names = [commit.subject.removeprefix("Add ") for commit in added if commit.subject.startswith("Add ")]
    return f", for {prose(', '.join(names))}" if names else ""


def _of_this_version(sources: Sources, name: str) -> list[Commit]:
    history = sources.since_baseline(name) or []
    versions = [sources.landings.get((name, commit.id), (sources.version,))[0] for commit in history]
    return history[max((n + 1 for n, version in enumerate(versions) if version != sources.version), default=0) :]


def _reasons(sources: Sources) -> Iterator[tuple[str, str, str]]:
    for name in sources.history:
        folder = sources.product.repos[name].path.name
        for commit in _of_this_version(sources, name):
            landed = sources.landings.get((name, commit.id))
            for path, how in commit.changes.items():
                verb, kind = _VERBS.get(how, "Changed"), _kind(sources, name, path)
                said = f"{verb} by {label(landed[1].feature)}" if landed else f"{verb} in commit {commit.id[:7]}"
                if not landed:
                    yield "outside", f"{folder}/{path}", said
                if kind:
                    packages = _packages(sources, name, commit, path) if kind == "dependencies" else ""
                    yield kind, f"{folder}/{path}", said + packages
    for task in (task for version, task in sources.tasks if version == sources.version):
        for ruling in task.rulings():
            for file in ruling["files"].split(", "):
                yield "frozen", file, f"Changed by {label(task.feature)}: {prose(ruling.text, 400).rstrip('.')}"


def places(sources: Sources) -> dict[str, list[Place]]:
    found: dict[str, dict[str, list[str]]] = {kind: {} for kind in KINDS}
    for kind, file, said in _reasons(sources):
        if said not in (known := found[kind].setdefault(file, [])):  # Two parts may share one git repository.
            known.append(said)
    return {
        kind: [
            Place(file, ". ".join(said[:4]) + (f", and {len(said) - 4} more times." if said[4:] else "."))
            for file, said in sorted(files.items())
        ]
        for kind, files in found.items()
    }
