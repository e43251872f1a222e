"""A version's text with some sections changed, to be looked at before any of it is written."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from hora.base.errors import HoraError
from hora.base.files import read_text, write_text
from hora.flow.standing import Standing, is_released, open_version
from hora.records.questions import Questions
from hora.records.store import Store
from hora.spec import edit
from hora.spec.model import Section, Spec
from hora.spec.resolve import load, versions


class Draft:
    def __init__(self, store: Store, version: str, files: Mapping[str, str] | None = None) -> None:
        self.store, self.version, self.main = store, version, f"specs/{version}/spec.md"
        self._files = dict(files or {})

    @classmethod
    def of(cls, standing: Standing) -> "Draft":
        """Unchanged, and with the spec that has been read already."""
        draft = cls(standing.store, standing.version)
        draft.spec = standing.whole_spec
        return draft

    def text(self, file: str = "") -> str:
        """With the file's own line ends, so that writing one section changes no other byte."""
        file = file or self.main
        if file in self._files:
            return self._files[file]
        path = self.store.root / file
        return path.read_bytes().decode() if path.exists() and read_text(path) else ""

    @cached_property
    def spec(self) -> Spec:
        if self._files.keys() <= {self.main}:
            return load(self.store.root, self.version, self.text())
        import shutil
        import tempfile  # Slow to import, and `hora status` never needs it.

        with tempfile.TemporaryDirectory() as folder:  # `load` takes a stand-in for spec.md only.
            for name in ("specs", ".hora/spec"):
                if (self.store.root / name).exists():
                    shutil.copytree(self.store.root / name, Path(folder, name), symlinks=True)
            for file, text in self._files.items():
                write_text(Path(folder, file), text)
            return load(Path(folder), self.version)

    @cached_property
    def _written(self) -> dict[str, Section]:
        return {section.key: section for section in self.spec.written}

    def section(self, key: str) -> Section | None:
        return self._written.get(key)

    def digest_of(self, key: str) -> str:
        return section.digest if (section := self.section(key)) else ""

    def changed(self, sections: Mapping[str, str]) -> "Draft":
        """With these texts for these keys. No text removes a section."""
        draft = Draft(self.store, self.version, self._files)
        by_file: dict[str, dict[str, str]] = {}
        for key, text in sections.items():
            by_file.setdefault(section.place.file if (section := self.section(key)) else self.main, {})[key] = text
        draft._files |= {file: edit.put_sections(self.text(file), texts, file) for file, texts in by_file.items()}
        return draft

    def save(self) -> None:
        require_open(self.store, self.version)
        for file, text in self._files.items():
            self.store.put(self.store.root / file, text)


def one_section(text: str) -> Section:
    found = edit.sections(text)
    if len(found) != 1:
        titles = ", ".join(section.title or "text before the heading" for section in found) or "nothing"
        raise HoraError(f"This must be one section, under one `## ` heading, but it holds: {titles}.")
    return found[0]


def require_open(store: Store, version: str) -> None:
    if is_released(store, version):
        raise HoraError(f"{version} is released, so its spec is frozen. Put the change in a new folder of specs/.")


def in_doubt(store: Store, version: str) -> bool:
    """Whether files changed during a worker's order, and the person has yet to say that they are right."""
    return any(question.category == "outside change" for question in Questions(store, version).open())


def standing_of(store: Store) -> Standing:
    """Also where the open version has no spec.md yet."""
    return Standing(store, Draft(store, open_version(store)).spec)


def earlier_spec(store: Store, version: str) -> Spec | None:
    known = versions(store.root)
    written = [name for name in known[: known.index(version)] if Draft(store, name).text()]
    return load(store.root, written[-1]) if written else None
