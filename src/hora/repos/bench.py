"""Benches: reusable folders in which one worker or one gate has the repositories to itself.

A bench is not a git worktree. Its `.git` is a throwaway that borrows the real repository's objects, and the
engine keeps its own index elsewhere. So nothing that a worker does with git reaches a real branch, and nothing
that it does to its index hides a change.
"""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from hora.base.files import read_text, write_text
from hora.repos.git import Repo

_EXACT = ("-c", "core.autocrlf=false", "-c", "core.sparseCheckout=false")


@dataclass(frozen=True)
class Bench:
    path: Path

    @property
    def notes(self) -> Path:
        """The engine's own files about this bench, out of its user's reach."""
        return self.path.with_suffix(".notes")

    def _git(self, name: str, repo: Repo, *args: str, allow: Sequence[int] = (0,)) -> str:
        env = {
            "GIT_DIR": str(repo.git_dir),
            "GIT_WORK_TREE": str(self.path / name),
            "GIT_INDEX_FILE": str(self.notes / f"{name}.index"),
        }
        ignored = ("-c", f"core.excludesFile={self.notes / f'{name}.exclude'}")
        return Repo(self.path / name).run(*_EXACT, *ignored, *args, env=env, allow=allow).stdout.strip()

    def check_out(self, name: str, repo: Repo, commit: str, keep: Sequence[str], ignore: Sequence[str] = ()) -> None:
        """Makes the folder exactly the commit. Only paths that match `keep` survive besides. `ignore` adds to what
        the repository itself ignores."""
        own = self.path / name / ".git"
        own.unlink() if own.is_file() or own.is_symlink() else shutil.rmtree(own, ignore_errors=True)
        for folder in (own / "refs", own / "objects/info", own / "info", self.notes):
            folder.mkdir(parents=True, exist_ok=True)
        for path in (own / "info/exclude", self.notes / f"{name}.exclude"):
            path.write_text("".join(f"{pattern}\n" for pattern in ignore), encoding="utf-8")
        (self.notes / f"{name}.index.lock").unlink(missing_ok=True)
        self._git(name, repo, "read-tree", "--reset", "-u", commit)
        self._git(name, repo, "clean", "-ffdxq", *(f"--exclude={pattern}" for pattern in keep))
        (own / "objects/info/alternates").write_text(f"{repo.git_dir / 'objects'}\n", encoding="utf-8")
        (own / "HEAD").write_text(f"{commit}\n", encoding="utf-8")
        shutil.copy2(self.notes / f"{name}.index", own / "index")

    def snapshot(self, name: str, repo: Repo) -> str:
        """The tree of everything in the folder that git does not ignore."""
        (self.path / name).mkdir(exist_ok=True)
        (self.notes / f"{name}.index.lock").unlink(missing_ok=True)
        # What git cannot hold, such as an empty repository of a worker's own, is left out like an ignored file.
        self._git(name, repo, "add", "--all", "--ignore-errors", "--", ".", allow=(0, 1))
        return self._git(name, repo, "write-tree")

    def clear_scratch(self, repositories: Sequence[str]) -> None:
        for entry in self.path.glob("*"):
            if entry.name not in repositories:
                shutil.rmtree(entry) if entry.is_dir() and not entry.is_symlink() else entry.unlink()
                (self.notes / f"{entry.name}.installed").unlink(missing_ok=True)


@dataclass(frozen=True)
class Claims:
    """Which order holds which worker's bench. A claim outlives the run, as an editor's worker may."""

    root: Path

    def _all(self) -> list[Path]:
        return sorted(self.root.glob("*.notes/claim.json"))

    def find(self, order_id: str) -> tuple[Bench, dict[str, str]] | None:
        for path in self._all():
            claim = json.loads(read_text(path))
            if claim["order"] == order_id:
                return Bench(path.parent.with_suffix("")), claim["commits"]
        return None

    def free(self) -> Bench:
        benches = (Bench(self.root / str(number)) for number in count(1))
        return next(bench for bench in benches if not (bench.notes / "claim.json").exists())

    def claim(self, bench: Bench, order_id: str, commits: Mapping[str, str]) -> None:
        write_text(bench.notes / "claim.json", json.dumps({"order": order_id, "commits": dict(commits)}))

    def release(self, bench: Bench) -> None:
        (bench.notes / "claim.json").unlink(missing_ok=True)

    def drop_abandoned(self) -> None:
        """A withdrawn order's worker may still be writing, so its bench is deleted instead of reused."""
        for path in self._all():
            shutil.rmtree(path.parent.with_suffix(""), ignore_errors=True)
            shutil.rmtree(path.parent, ignore_errors=True)
