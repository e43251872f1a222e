"""The project's folder: where each record lives, and the only way that one is written."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hora.base.errors import HoraError
from hora.base.files import read_text, write_text
from hora.records.page import Page
from hora.repos.git import Repo

_WATCHED = ("specs", ".hora", "docs/stack", ".claude/skills")


class Busy(HoraError):
    """Another run holds the project."""


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._folder, self.cache = root / ".hora", root / ".hora/cache"
        self.repo = Repo(root)
        self._pages: dict[str, Page] = {}
        self._seen: dict[str, tuple[int, int]] | None = None
        self._overwritten: list[str] = []

    def path(self, name: str) -> Path:
        return self._folder / name

    def read(self, name: str) -> str:
        return read_text(path) if (path := self.path(name)).exists() else ""

    @contextmanager
    def parsing(self, name: str) -> Iterator[Any]:
        """A JSON record, or nothing if there is none. A shape that the block cannot use counts as damage."""
        try:
            yield json.loads(self.read(name) or "null")
        except (ValueError, TypeError, AttributeError) as error:
            raise HoraError(f".hora/{name} is damaged ({error}). Restore it with git.") from None

    def write_json(self, name: str, value: Any) -> None:
        self.write(name, json.dumps(value, indent=1, ensure_ascii=False) + "\n")

    def page(self, name: str) -> Page:
        """Read once: while a run holds the project, its own copy is the truth."""
        if name not in self._pages:
            self._pages[name] = Page(self.read(name))
        return self._pages[name]

    def save(self, name: str) -> None:
        self.write(name, str(self._pages[name]))

    def write(self, name: str, text: str | None) -> None:
        """No text deletes the record."""
        self.put(self.path(name), text)

    def put(self, path: Path, text: str | None) -> None:
        key = str(path)
        if self._seen is not None and path.exists() and self._seen.get(key) != _stamp(key):
            # The change may be a person's, so it is kept, though it is not trusted.
            write_text(self.cache / "outside" / path.relative_to(self.root), read_text(path))
            self._overwritten.append(key)
        if text is None:
            path.unlink(missing_ok=True)
        elif not path.exists() or read_text(path) != text:
            write_text(path, text)
        if self._seen is not None:
            self._seen.pop(key, None)
            if text is not None:
                self._seen[key] = _stamp(key)

    def commit(self, message: str, *others: str) -> None:
        self.repo.commit_paths([".hora", *others], message + "\n")

    def _stamps(self) -> dict[str, tuple[int, int]]:
        stamps: dict[str, tuple[int, int]] = {}
        for top in _WATCHED:
            for folder, folders, files in os.walk(self.root / top):
                folders[:] = [name for name in folders if f"{folder}/{name}" != str(self.cache)]
                # Editors and file managers leave dot files and backups beside what a person only looked at.
                paths = [f"{folder}/{name}" for name in files if name[0] != "." and name[-1] != "~"]
                stamps.update(zip(paths, map(_stamp, paths), strict=True))
        return stamps

    def changed_outside(self) -> list[str]:
        """The watched files that someone else has changed since the last call."""
        before, self._seen = self._seen, self._stamps()
        if before is None:
            return []
        changed = {key for key, _ in before.items() ^ self._seen.items()} | set(self._overwritten)
        self._overwritten.clear()
        return sorted(str(Path(key).relative_to(self.root)) for key in changed)

    def holder(self) -> int:
        """The process that holds the project, or 0."""
        from filelock import FileLock, Timeout

        try:
            with FileLock(self.cache / "lock", timeout=0):
                return 0
        except Timeout:
            return int(read_text(self.cache / "holder")) if (self.cache / "holder").exists() else -1

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        write_text(self.cache / ".gitignore", "*\n")
        lock = FileLock(self.cache / "lock")
        try:
            lock.acquire(timeout=0.3)
        except Timeout:
            raise Busy(
                f"Another run holds this project (process {self.holder()}). `hora status` shows how far it is."
            ) from None
        try:
            write_text(self.cache / "holder", str(os.getpid()))
            yield
        finally:
            lock.release()


def _stamp(path: str) -> tuple[int, int]:
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return (0, 0)
    return (status.st_mtime_ns, status.st_size)


def find_project(start: Path) -> Path:
    for folder in (start, *start.parents):
        if (folder / "specs").is_dir() and (folder == start or (folder / ".hora").is_dir()):
            return folder
    raise HoraError(f"{start} is not a Hora project: it has no specs/ folder. Start one with `hora init DIR`.")
