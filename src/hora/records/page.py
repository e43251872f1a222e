"""A Markdown record: list entries under headings, with fields in comments. Other text is kept as it is."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from urllib.parse import quote, unquote

from hora.base.text import one_line

_INSIDE = r"[^-]*(?:-(?!->)[^-]*)*"  # Up to the next `-->`, three times as fast as `.*?`.
_BLOCK = re.compile(
    rf"""^[ ]{{0,3}}(?P<fence>`{{3,}}|~{{3,}}).*?(?:^[ ]{{0,3}}(?P=fence)[`~]*[ \t]*$\n?|\Z)
      | (?:[^\n`<]+|`[^`\n]*`|<!--{_INSIDE}(?:-->|\Z)|[`<])*\n?""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
_COMMENT = re.compile(rf"<!--({_INSIDE})-->")
_ENTRY = re.compile(r"\s{0,3}(?:[-*+]|\d+[.)])[^\S\n]+(?:\[([\sxX])\]\s+)?(.*)", re.DOTALL)
_UNSAFE = re.compile(r"[%;<>\s]|-(?=-)")


@cache  # Most fields recur, from entry to entry and from file to file.
def _field(text: str) -> tuple[str, str] | None:
    key, colon, value = text.partition(":")
    return (key.strip().lower(), unquote(value.strip())) if colon else None


def _fields(text: str) -> dict[str, str]:
    return dict(filter(None, map(_field, ";".join(_COMMENT.findall(text)).split(";"))))


def comment(fields: dict[str, str]) -> str:
    def escape(found: re.Match[str]) -> str:
        return {" ": " ", "-": "%2D"}.get(found[0]) or quote(found[0])

    return f"<!-- {'; '.join(f'{key}: {_UNSAFE.sub(escape, value)}' for key, value in fields.items())} -->"


def as_text(text: str) -> str:
    """One line that neither we nor a git host will take for structure."""
    line = html.escape(one_line(text), quote=False).replace("](", "&#93;(")
    return "&#91;" + line[1:] if line.startswith("[") else line


@dataclass
class Entry:
    text: str
    fields: dict[str, str] = field(default_factory=dict)
    checked: bool | None = None
    raw: str = field(default="", compare=False)  # As it was read, until it changes.

    def __getitem__(self, key: str) -> str:
        return self.fields.get(key, "")

    def set(self, text: str, fields: dict[str, str], checked: bool | None) -> None:
        self.text, self.fields, self.checked, self.raw = text, fields, checked, ""

    def update(self, checked: bool | None, **fields: str) -> None:
        self.set(self.text, self.fields | fields, checked)

    def __str__(self) -> str:
        if self.raw:
            return self.raw
        box = {None: "", True: "[x] ", False: "[ ] "}[self.checked]
        fields = {key: value for key, value in self.fields.items() if value}
        return f"- {box}{as_text(self.text)}{'  ' + comment(fields) if fields else ''}\n"


def _parsed(block: str) -> str | Entry:
    if not (item := _ENTRY.match(block)):
        return block
    said = html.unescape(_COMMENT.sub("", item[2]).strip())
    return Entry(said, _fields(block), item[1] in "xX" if item[1] else None, block)


class Part:
    """A level-2 heading and what follows it. The first part of a page has no heading."""

    def __init__(self, title: str, written: list[str]) -> None:
        self.title, self._written = title, written

    @cached_property
    def blocks(self) -> list[str | Entry]:
        """Parsed when first needed: most of a task file is history, which most commands never look at."""
        return list(map(_parsed, self._written))

    @property
    def entries(self) -> list[Entry]:
        return [block for block in self.blocks if isinstance(block, Entry)]

    @property
    def fields(self) -> dict[str, str]:
        """From the comments that stand on lines of their own."""
        return _fields("".join(b for b in self.blocks if isinstance(b, str) and b.lstrip().startswith("<!--")))

    def add(self, entry: Entry) -> Entry:
        position = len(self.blocks)
        while position and not str(self.blocks[position - 1]).strip():
            position -= 1
        self.blocks.insert(position, entry)
        return entry


class Page:
    def __init__(self, text: str) -> None:
        written: list[str] = []
        self.parts = [Part("", written)]
        for found in _BLOCK.finditer(text if text.endswith("\n") or not text else text + "\n"):
            block = found[0]
            if block.startswith("##") and block[2:3].isspace():
                self.parts.append(Part(html.unescape(block[3:].strip()), written := []))
            if block:
                written.append(block)

    def entries(self, title: str) -> Iterator[Entry]:
        return (entry for part in self.parts if part.title == title for entry in part.entries)

    def part(self, title: str) -> Part:
        """The part with this title. It is added at the end if there is none."""
        if found := next((part for part in self.parts if part.title == title), None):
            return found
        last = self.parts[-1].blocks
        if last and str(last[-1]).strip():
            last.append("\n")
        self.parts.append(Part(title, [f"## {as_text(title)}\n"]))
        return self.parts[-1]

    def __str__(self) -> str:
        return "".join(str(block) for part in self.parts for block in part.blocks)
