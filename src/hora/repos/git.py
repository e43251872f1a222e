"""One repository, driven through git's command line whatever the person's own configuration is."""

import os
import subprocess
import sys
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hora.base.errors import HoraError
from hora.repos.memo import OBJECT_ID, Memo, is_timeless

_TRANSPORT = ("GIT_SSH", "GIT_ASKPASS", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_EXEC_PATH")
_SETTINGS = (
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.quotePath=false",
    "commit.gpgSign=false",
    "tag.gpgSign=false",
    "color.ui=false",
    "gc.auto=0",
    "maintenance.auto=false",
)
_PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/")
_ABSENT = "0 " + "0" * 40


@dataclass(frozen=True)
class Merge:
    tree: str  # With conflict markers in the files that conflict.
    conflicts: tuple[str, ...]


@dataclass(frozen=True)
class Repo:
    path: Path

    @cached_property
    def _answers(self) -> Memo[subprocess.CompletedProcess[str]]:
        return Memo(8_000_000)  # Characters.

    @cached_property
    def _listings(self) -> Memo[dict[str, str]]:
        return Memo(300_000)  # Paths.

    @cached_property
    def _made(self) -> dict[str, tuple[str, tuple[str, ...]]]:
        """The tree and parents of each commit that was made here."""
        return {}

    def run(
        self, *args: str, stdin: str = "", env: Mapping[str, str] | None = None, allow: Collection[int] = (0,)
    ) -> subprocess.CompletedProcess[str]:
        if (known := self._answers.get(args)) and known.returncode in allow:
            return known
        # An editor's git, or that of a run which was just killed, holds its locks for a moment.
        for pause in (0.05, 0.2, 0.5, 1, 0):
            done = self._run(args, stdin, env or {})
            if not done.returncode or ".lock': File exists" not in done.stderr:
                break
            time.sleep(pause)
        if done.returncode not in allow:
            command = next((word for word in args if word[0] != "-" and "=" not in word), args[0])
            raise HoraError(f"`git {command}` failed in {self.path}: {(done.stderr or done.stdout).strip()}")
        # An object that is missing now may be fetched later.
        if is_timeless(args) and not env and done.returncode <= (args[0] != "rev-parse"):
            self._answers.keep(args, done, 500 + len(done.stdout))
        return done

    def _run(self, args: Sequence[str], stdin: str, env: Mapping[str, str]) -> subprocess.CompletedProcess[str]:
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(_TRANSPORT)}
        # Without the ceiling, a folder that is not a repository would stand for the one around it.
        inherited |= {"GIT_CEILING_DIRECTORIES": str(self.path.parent), "GIT_LITERAL_PATHSPECS": "1"}
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        try:
            done = subprocess.run(
                ["git", "-C", str(self.path), *settings, *args],
                input=stdin.encode(errors="surrogateescape"),
                capture_output=True,
                env=inherited | {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"} | dict(env),
                timeout=600,
                start_new_session=True,  # Git finishes its write even if we are killed.
            )
        except FileNotFoundError:
            raise HoraError("git is not on PATH. Install git 2.38 or later.") from None
        except subprocess.TimeoutExpired:
            raise HoraError(f"`git {args[0]}` in {self.path} did not finish in 10 minutes.") from None
        out, err = (stream.decode(errors="surrogateescape") for stream in (done.stdout, done.stderr))
        return subprocess.CompletedProcess(args, done.returncode, out, err)

    def git(self, *args: str, stdin: str = "", env: Mapping[str, str] | None = None) -> str:
        return self.run(*args, stdin=stdin, env=env).stdout.strip()

    @property
    def exists(self) -> bool:
        return (self.path / ".git").exists()

    @cached_property
    def git_dir(self) -> Path:
        return Path(self.git("rev-parse", "--path-format=absolute", "--git-common-dir"))

    def setting(self, name: str) -> str:
        return self.run("config", "--get", name, allow=(0, 1)).stdout.strip()

    @cached_property
    def _identity(self) -> dict[str, str]:
        name, email = self.setting("user.name") or "Hora", self.setting("user.email") or "hora@localhost"
        return {f"GIT_{who}_{k}": v for who in ("AUTHOR", "COMMITTER") for k, v in (("NAME", name), ("EMAIL", email))}

    def resolve(self, revision: str) -> str:
        """The object's id, or nothing if there is no such object."""
        return self.run("rev-parse", "--verify", "--quiet", revision, allow=(0, 1)).stdout.strip()

    def tip(self, branch: str) -> str:
        # A branch that has moved lately is a file, which outranks the packed list. Git is asked about the others.
        with suppress(OSError, UnicodeDecodeError):
            if OBJECT_ID.fullmatch(found := (self.path / f".git/refs/heads/{branch}").read_text("ascii").strip()):
                return found
        return self.resolve(f"refs/heads/{branch}")

    def tree(self, commit: str) -> str:
        return self._made[commit][0] if commit in self._made else self.git("rev-parse", f"{commit}^{{tree}}")

    def current_branch(self) -> str:
        return self.run("symbolic-ref", "--quiet", "--short", "HEAD", allow=(0, 1)).stdout.strip()

    def move(self, branch: str, new: str, old: str) -> None:
        """Moves the branch only if it is still at `old`. With no `old`, it must not exist yet."""
        self.git("update-ref", f"refs/heads/{branch}", new, old)

    def contains(self, commit: str, ancestor: str) -> bool:
        if commit in self._made and ancestor in (commit, *self._made[commit][1]):
            return True
        if ancestor in self._made and commit in self._made[ancestor][1]:
            return False
        return self.run("merge-base", "--is-ancestor", ancestor, commit, allow=(0, 1, 128)).returncode == 0

    def merge_base(self, one: str, other: str) -> str:
        return self.git("merge-base", one, other)

    def merge(self, ours: str, theirs: str) -> Merge:
        args = ("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
        tree, *conflicts = filter(None, self.run(*args, allow=(0, 1)).stdout.split("\0"))
        return Merge(tree, tuple(dict.fromkeys(conflicts)))

    def commit(self, tree: str, parents: Iterable[str], message: str) -> str:
        parents = tuple(dict.fromkeys(parents))
        flags = [word for parent in parents for word in ("-p", parent)]
        commit = self.git("commit-tree", tree, *flags, stdin=message, env=self._identity)
        if all(map(OBJECT_ID.fullmatch, (tree, *parents))):
            self._made[commit] = (tree, parents)
        return commit

    def files(self, commit: str) -> Mapping[str, str]:
        """Each path with its mode and blob."""
        if (known := self._listings.get(commit)) is not None:
            return known
        rows = (row.split("\t", 1) for row in self.run("ls-tree", "-rz", commit).stdout.split("\0") if row)
        # Commits share most of their files, so their listings share the strings.
        files = {sys.intern(path): sys.intern(meta[:7] + meta.rpartition(" ")[2]) for meta, path in rows}
        return self._listings.keep(commit, files, len(files) + 1) if OBJECT_ID.fullmatch(commit) else files

    def changes(self, old: str, new: str) -> dict[str, str]:
        """Each changed path with `A`, `M`, `T` or `D`."""
        if old in self._made and self._made[old][0] == new:
            return {}
        words = self.run("diff-tree", "-r", "-z", "--no-renames", "--name-status", old, new, "--").stdout.split("\0")
        return dict(zip(words[1::2], words[0::2], strict=False))

    def diff(self, old: str, new: str, paths: Sequence[str], *options: str) -> str:
        if not paths:
            return ""
        return self.run("diff-tree", "-r", "-p", *_PLAIN_DIFF, *options, old, new, "--", *paths).stdout

    def added_lines(self, old: str, new: str, paths: Sequence[str], *options: str) -> Iterator[tuple[str, str]]:
        """Each with its file. They get a mark of their own, so that none can pass for a file's header."""
        path = ""
        for line in self.diff(old, new, paths, "-U0", "--text", "--output-indicator-new=>", *options).split("\n"):
            if line.startswith("+++ "):
                path = line[4:].rstrip("\t").strip('"').removeprefix("b/")
            elif line.startswith(">"):
                yield path, line[1:]

    def take(self, tree: str, source: str, paths: Collection[str]) -> str:
        """`tree`, with `paths` as `source` has them."""
        if not paths:
            return tree
        index = self.git_dir / f"hora-{os.getpid()}.index"
        env = {"GIT_INDEX_FILE": str(index)}
        wanted = self.files(source)
        try:
            self.git("read-tree", tree, env=env)
            rows = "".join(f"{wanted.get(path, _ABSENT)}\t{path}\0" for path in paths)
            self.git("update-index", "-z", "--index-info", stdin=rows, env=env)
            return self.git("write-tree", env=env)
        finally:
            index.unlink(missing_ok=True)

    def uncommitted(self) -> list[str]:
        rows = self.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no").stdout.split("\0")
        return [row[3:] for row in rows if row]

    def commit_paths(self, paths: Sequence[str], message: str) -> None:
        """Commits these paths of the checkout, and nothing else that is changed or staged."""
        self.git("add", "--all", "--", *paths)
        if self.run("diff", "--cached", "--quiet", "--", *paths, allow=(0, 1)).returncode:
            self.git("commit", "--quiet", "--no-verify", "-F", "-", "--", *paths, stdin=message, env=self._identity)
