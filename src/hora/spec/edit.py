"""Changing one section of a spec file's text and no other byte. Nothing here touches the disk."""

import re
from collections.abc import Mapping
from functools import lru_cache

from hora.base.errors import HoraError
from hora.spec import digests, markdown
from hora.spec.model import Section
from hora.spec.outline import PREAMBLE, chapters
from hora.spec.sources import read_file

_ORDER = (
    *(PREAMBLE, "document", "repositories", "actors", "scope", "assets", "terms", "non-functional"),
    *("middleware", "feature", "plan", "version-criteria", "other"),
)
_HIDDEN = "An open comment or code fence would hide a section once {} is written. Close it."
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def sections(text: str, file: str = "spec.md") -> list[Section]:
    """With the keys and digests that `load` gives in `Spec.written`. The text before them is `preamble`."""
    return [digests.section(chapter) for chapter in chapters(markdown.parse(text, file))]


def put_sections(text: str, changes: Mapping[str, str], file: str = "spec.md") -> str:
    """Replaces the section of each key, or inserts it. No text removes a section."""
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    lines, existing = _LINE.findall(text.removeprefix(mark)), read_file(text, file)[1]
    starts = [each.head.place.line - 1 for each in existing] + [len(lines)]
    newline = "\r\n" if "\r\n" in text else "\n"
    first = {each.key: index for index, each in reversed(list(enumerate(existing)))}
    found = sorted(changes.keys() & first.keys(), key=first.__getitem__, reverse=True)
    for key in found:
        start, end = starts[first[key]], min(starts[first[key] + 1], len(lines))
        if changes[key]:
            _require_one(key, changes[key])
            lines[start : _body_end(lines, start, end)] = [_body(changes[key], newline)]
        else:
            while end == len(lines) and start and not lines[start - 1].strip():
                start -= 1  # The last section takes the blank lines before it along.
            del lines[start:end]
    result, replaced = mark + "".join(lines), [key for key in found if changes[key]]
    if replaced and len(read_file(result, file)[1]) != len(existing) - len(found) + len(replaced):
        raise HoraError(_HIDDEN.format(", ".join(f"`{key}`" for key in replaced[:5])))
    for key, section in changes.items():
        result = _insert(result, key, section, newline) if section and key not in first else result
    return result


def _insert(text: str, key: str, section: str, newline: str) -> str:
    """After the last section that usually comes before it."""
    rank, existing = _rank(_require_one(key, section)), sections(text)
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    lines = _LINE.findall(text.removeprefix(mark))
    starts = [each.place.line - 1 for each in existing] + [len(lines)]
    start = starts[max((index for index, each in enumerate(existing, 1) if _rank(each) <= rank), default=0)]
    before, after = "".join(lines[:start]), "".join(lines[start:])
    if before and not before.endswith(("\r", "\n")):
        before += newline
    if before and lines[start - 1].strip():
        before += newline
    result = mark + before + _body(section, newline) + (newline if after else "") + after
    if len(sections(result)) != len(existing) + 1:
        raise HoraError(_HIDDEN.format(f"`{key}`"))
    return result


@lru_cache(1000)
def _require_one(key: str, section: str) -> Section:
    given = sections(section)
    if [each.key for each in given] != [key]:
        found = ", ".join(f"`{each.key}`" for each in given) or "nothing"
        raise HoraError(f"The text for `{key}` must be that one section, with its id or marker, but holds {found}.")
    return given[0]


def _body(section: str, newline: str) -> str:
    return newline.join(line.rstrip("\r\n") for line in _LINE.findall(section.strip("\ufeff\r\n"))) + newline


def _body_end(lines: list[str], start: int, end: int) -> int:
    while end - 1 > start and not lines[end - 1].strip():
        end -= 1
    return end


def _rank(section: Section) -> int:
    return _ORDER.index(PREAMBLE if section.key == PREAMBLE else section.kind)
