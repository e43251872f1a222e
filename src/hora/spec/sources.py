"""The files that make up one version: its `spec.md` and the feature files that it links to."""

import os
import posixpath
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import unquote

from hora.base.files import read_text
from hora.spec import markdown, wording
from hora.spec.blocks import Document, Link
from hora.spec.model import Place, Problem
from hora.spec.names import is_version
from hora.spec.outline import Chapter, chapters

_BACKGROUND = ("annex", "request")  # Binds nothing, whatever it holds.


@cache
def _reader(file: str, linked: str) -> Callable[[str], tuple[Document, tuple[Chapter, ...]]]:
    @lru_cache(3)  # The file as it is, and as it would be without and with an edit.
    def read(text: str) -> tuple[Document, tuple[Chapter, ...]]:
        document = markdown.parse(text, file)
        return document, tuple(chapters(document, linked=linked))

    return read


def read_file(text: str, file: str, linked: str = "") -> tuple[Document, tuple[Chapter, ...]]:
    """A text that was read lately gives the very same chapters."""
    return _reader(file, linked)(text)


def read_version(root: Path, version: str, draft: str | None, problems: list[Problem]) -> list[Chapter]:
    folder, prefix = root / "specs" / version, f"specs/{version}"
    main, own = read_file(read_text(folder / "spec.md") if draft is None else draft, f"{prefix}/spec.md")
    problems += main.problems
    found = list(own)
    seen = {"spec.md"}
    inside = os.path.realpath(folder)
    for path, link in _feature_links(main.links, own):
        if path in seen:
            continue
        if fault := _fault(folder / path, inside):
            if not link.quoted:
                problems.append(Problem(link.place, f"The linked file `{path}` {fault}"))
            continue
        seen.add(path)
        document, linked = read_file(read_text(folder / path), f"{prefix}/{path}", path)
        if path.endswith("/spec.md") or any(chapter.kind == "feature" for chapter in linked):
            problems += document.problems
            found += linked
    for file in sorted(folder.glob("*/spec.md")):
        path = f"{file.parent.name}/spec.md"
        if path not in seen and file.parent.name not in (*_BACKGROUND, "sources"):
            cause = "Nothing links to this file, so it is not read. Link it from the version's spec.md."
            problems.append(Problem(Place(f"{prefix}/{path}", 1), cause))
    return _without_repeats(found, problems)


def _feature_links(links: list[Link], found: Sequence[Chapter]) -> Iterator[tuple[str, Link]]:
    parts = [part for chapter in found for part in chapter.parts]
    titles = [(chapter.head.title, part.title) for chapter in found for part in chapter.parts]
    starts = [part.place.line for part in parts]
    for link in links:
        path = posixpath.normpath(unquote(link.target.partition("#")[0]))
        steps = path.split("/")
        if not path.endswith(".md") or ":" in path or "\0" in path or steps[0] in _BACKGROUND:
            continue
        if len(steps) == 3 and steps[0] == ".." and is_version(steps[1]) and steps[2] == "spec.md":
            continue  # A pointer to the version that this one changes.
        listed = any(map(wording.names_sources, titles[bisect_right(starts, link.place.line) - 1]))
        if listed or (steps[-1] == "spec.md" and not link.quoted):
            yield path, link


def _fault(file: Path, inside: str) -> str:
    if not Path(os.path.realpath(file)).is_relative_to(inside):
        return "is outside this version's folder. Copy it in, or remove the link."
    # Unlike Path.is_file, this does not raise on a name that is too long.
    return "" if os.path.isfile(file) else "does not exist. Create it, or correct the link."  # noqa: PTH113


def _without_repeats(found: list[Chapter], problems: list[Problem]) -> list[Chapter]:
    unique: dict[str, Chapter] = {}
    for chapter in found:
        first = unique.setdefault(chapter.key, chapter)
        if first is chapter:
            continue
        if chapter.kind == "feature":
            problems.append(duplicate_id(chapter.key[1:], chapter.head.annotations["id"].place, first.head.place))
        else:
            cause = f"There is already a `{chapter.key}` section at {first.head.place}. Join the two."
            problems.append(Problem(chapter.head.place, cause))
    return list(unique.values())


def duplicate_id(name: str, place: Place, first: Place) -> Problem:
    return Problem(place, f"Duplicate id `{name}`, also used at {first} (case does not count). Rename one.")
