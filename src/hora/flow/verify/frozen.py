"""Frozen tests and runner configuration, against what the baseline and the recorded landings put there.

Each landing is trusted only for its own changes, so one that follows a commit made by hand does not launder it.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from hora.base.errors import HoraError
from hora.flow.run import Product
from hora.flow.standing import tasks_of
from hora.flow.verify.gap import Gap, waivable
from hora.flow.verify.silenced import silenced
from hora.records.hotfixes import hotfixes
from hora.records.task import Task, unpack_commits
from hora.repos.git import Repo
from hora.stack.handbook import FOLDER, Origin

Files = Mapping[str, str]


@dataclass
class _Ledger:
    """What each guarded file of one repository should hold."""

    name: str
    origin: Origin
    expected: dict[str, str]

    def guarded(self, files: Files) -> dict[str, str]:
        holds = self.origin.holds
        return {p: blob for p, blob in files.items() if holds(p, "tests", "runner") and not holds(p, "generated")}

    def adopt(self, files: Files) -> None:
        """Anyone may add a file of tests, or move one unchanged."""
        new = {p: blob for p, blob in files.items() if p not in self.expected and not self.origin.holds(p, "runner")}
        gone = (path for path in self.expected.keys() - files.keys() if not self.origin.holds(path, "runner"))
        for path in [path for path in gone if self.expected[path] in new.values()]:
            del self.expected[path]
        self.expected |= new

    def gaps(self, files: Files, paths: Iterable[str]) -> Iterator[Gap]:
        for path in sorted(path for path in paths if files.get(path) != self.expected.get(path)):
            kind = "runner configuration" if self.origin.holds(path, "runner") else "frozen test"
            how = "deleted" if path not in files else "changed" if path in self.expected else "added"
            text = f"The {kind} {self.name}/{path} was {how} without a ruling."
            yield waivable(text, self.name, path, files.get(path, ""))

    def land(self, before: Files, after: Files, task: Task) -> Iterator[Gap]:
        self.adopt(before)
        ruled = "".join(f", {ruling['files']}, " for ruling in task.rulings())
        changed = (path for path in {*before, *after} if before.get(path) != after.get(path))
        for path in sorted(path for path in changed if f", {self.name}/{path}, " in ruled):
            if after.get(path) != self.expected.get(path):
                yield from self.gaps(before, [path])  # The ruling was on the lane's change alone.
            self.expected.pop(path, None)
            self.expected |= {path: after[path]} if path in after else {}
        self.adopt(after)

    def mend(self, before: Files, after: Files, hotfix: Task) -> Iterator[Gap]:
        """The trunk lacks what the open version has done, so only the hotfix's own changes count."""
        same = {path for path, _ in before.items() & after.items()}
        before, after = ({p: blob for p, blob in files.items() if p not in same} for files in (before, after))
        yield from self.land(before, after, hotfix)


def _landings(product: Product, name: str) -> Iterator[tuple[str, Task]]:
    for task in tasks_of(product.standing):
        for entry in task.history(stage="land", outcome="passed"):
            if commit := unpack_commits(entry["commits"]).get(name):
                yield commit, task


def _require_history(repo: Repo) -> None:
    if repo.git("rev-parse", "--is-shallow-repository") == "true":
        raise HoraError(
            f"{repo.path} is a shallow clone, and its history is needed. Run `git fetch --unshallow` there."
        )


def _repository(product: Product, name: str, tip: str) -> Iterator[Gap]:
    _require_history(repo := product.repos[name])
    rows = repo.git("log", "--topo-order", "--reverse", "--no-show-signature", "--format=%H %s", tip, "--").split("\n")
    subjects = {row[:12]: row.partition(" ")[2] for row in rows}
    baseline = re.search(r"^Measured at ([0-9a-f]{12})", product.store.read(f"tree/{name}.md"), re.MULTILINE)
    if not baseline or baseline[1] not in subjects:
        yield Gap(
            f"{product.release} of {name} does not hold the baseline of .hora/tree/{name}.md. Restore its history."
        )
        return
    landings = list(_landings(product, name))
    mended = {c: h for h in hotfixes(product.store, "landed") if (c := unpack_commits(h.ending["commits"]).get(name))}
    for commit, task in (landing for landing in (*landings, *mended.items()) if landing[0] not in subjects):
        yield waivable(f"{product.release} of {name} does not hold {commit}, where #{task.feature} landed.", commit)
    ledger = _Ledger(name, product.origins[name], {})
    ledger.expected = ledger.guarded(repo.files(baseline[1]))
    trusted = baseline[1]
    for commit, subject in subjects.items():
        if hotfix := mended.get(commit):
            start = repo.resolve(f"{unpack_commits(hotfix.about['from'])[name]}^{{commit}}") or f"{commit}^"
            yield from ledger.mend(ledger.guarded(repo.files(start)), ledger.guarded(repo.files(commit)), hotfix)
        if tasks := [task for landed, task in landings if landed == commit]:
            after = ledger.guarded(repo.files(commit))
            # A landing that changes nothing here records the tip that it found, which may be anyone's commit.
            if author := next((task for task in tasks if subject.startswith(f"Accept #{task.feature}:")), None):
                yield from ledger.land(ledger.guarded(repo.files(f"{commit}^")), after, author)
                yield from silenced(product, name, (trusted, f"{commit}^"), tip)
                trusted = commit
            ledger.adopt(after)
    ledger.adopt(files := ledger.guarded(repo.files(tip)))
    yield from ledger.gaps(files, {*files, *ledger.expected})
    yield from silenced(product, name, (trusted, tip), tip)


def _origin(handbook: str, name: str) -> object:
    """Comments do not count, and nor does an origin that was equipped and never used."""
    try:
        return tomllib.loads(handbook.removeprefix("\ufeff"))["origins"].get(name)
    except (ValueError, LookupError, AttributeError):
        return handbook


def _handbook(product: Product) -> Iterator[Gap]:
    """It names the commands and the frozen paths, so it is runner configuration too."""
    repo, path = product.store.repo, f"{FOLDER}/stack.toml"
    if not repo.exists:
        return
    _require_history(repo)
    now = (product.store.root / path).read_text(encoding="utf-8")
    for each in product.spec.repositories:
        record = f".hora/tree/{each.name}.md"
        setup = repo.git("log", "-1", "--no-show-signature", "--format=%H", "--diff-filter=A", "--", record)
        then = repo.run("show", f"{setup}:{path}", allow=(0, 128)).stdout if setup else ""
        if then and _origin(then, each.origin) != _origin(now, each.origin):
            yield waivable(f"The handbook {path} has changed since the baseline was proved with it.", *now.split())
            return


def frozen_gaps(product: Product, tips: Mapping[str, str]) -> list[Gap]:
    return [*(gap for name, tip in tips.items() for gap in _repository(product, name, tip)), *_handbook(product)]
