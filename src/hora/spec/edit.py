"""Changing one section of a spec file's text and no other byte. Nothing here touches the disk."""

import re

from hora.base.errors import HoraError
from hora.spec import digests, markdown
from hora.spec.model import Section
from hora.spec.outline import PREAMBLE, chapters

_ORDER = (
    *(PREAMBLE, "document", "repositories", "actors", "scope", "assets", "terms", "non-functional"),
    *("middleware", "feature", "plan", "version-criteria", "other"),
)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def sections(text: str, file: str = "spec.md") -> list[Section]:
    """With the keys and digests that `load` gives in `Spec.written`. The text before them is `preamble`."""
    return [digests.section(chapter) for chapter in chapters(markdown.parse(text, file))]


def put_section(text: str, key: str, section: str) -> str:
    """Replace the section with this key, or insert it after the last one that usually comes before it."""
    given = sections(section)
    if [each.key for each in given] != [key]:
        found = ", ".join(f"`{each.key}`" for each in given) or "nothing"
        raise HoraError(f"The text for `{key}` must be that one section, with its id or marker, but holds {found}.")
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    lines = _LINE.findall(text.removeprefix(mark))
    existing = sections(text)
    start, end = _range(existing, given[0], lines)
    newline = "\r\n" if "\r\n" in text else "\n"
    before, after = "".join(lines[:start]), "".join(lines[end:])
    body = newline.join(line.rstrip("\r\n") for line in _LINE.findall(section.strip("\ufeff\r\n"))) + newline
    if start == end:
        if before and not before.endswith(("\r", "\n")):
            before += newline
        body = (newline if before and lines[start - 1].strip() else "") + body + (newline if after else "")
    result = mark + before + body + after
    if len(sections(result)) != len(existing) + (start == end):
        raise HoraError(f"An open comment or code fence would hide a section once `{key}` is written. Close it.")
    return result


def _range(existing: list[Section], new: Section, lines: list[str]) -> tuple[int, int]:
    """The lines to replace: none for an insertion, and never the blank ones between sections."""
    starts = [each.place.line - 1 for each in existing] + [len(lines)]
    for index, each in enumerate(existing):
        if each.key == new.key:
            end = starts[index + 1]
            while end - 1 > starts[index] and not lines[end - 1].strip():
                end -= 1
            return starts[index], end
    index = max((index for index, each in enumerate(existing, 1) if _rank(each) <= _rank(new)), default=0)
    return starts[index], starts[index]


def _rank(section: Section) -> int:
    return _ORDER.index(PREAMBLE if section.key == PREAMBLE else section.kind)
