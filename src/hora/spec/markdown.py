"""Markdown to blocks, noting each place where Markdown's own rules would drop what a person wrote."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import pyromark

from hora.base.errors import HoraError
from hora.base.files import MAX_BYTES
from hora.spec.blocks import Block, Bullet, Code, Document, Heading, Link, Prose, Row, Table
from hora.spec.comments import MARKERS, Annotation, outer_ends, read_comment
from hora.spec.model import Place, Problem
from hora.spec.normal import is_nothing, unwrapped

MAX_DEPTH = 64
_CONFLICT = re.compile(r"(<{7}|>{7}|\|{7})( |$)")
_CHECKBOX = re.compile(r"\[[ xX]\]( |$)")
_COMMENT = re.compile(r"<!--(.*?)(-->|\Z)", re.DOTALL)
_STRUCTURE = re.compile(r"^ {0,3}(#{1,6}|[-*+]|\d+\.) ", re.MULTILINE)
# Japanese keyboards and pasted text put these spaces where Markdown accepts only a plain one.
_ODD_SPACE = re.compile(r"^( *(?:[-*+]|#{1,6}|\d+[.)]))[\u00a0\u3000]", re.MULTILINE)
_TIGHT_HEADING = re.compile(r"#{2,6}[^#\s]")
_FENCE = re.compile(r"`{3,}|~{3,}")
_Event = tuple[str, Any, int, int]  # Name, payload, and the range in UTF-8 bytes, not characters.


def parse(text: str, file: str) -> Document:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    source = _ODD_SPACE.sub(r"\1 ", text).encode(errors="replace")
    if len(source) > MAX_BYTES:
        raise HoraError(f"{file} is larger than {MAX_BYTES // 1_000_000} MB. Split it into smaller files.")
    return _Reader(_flatten_comments(source), Document(file, text.split("\n"))).read()


def _events(source: bytes) -> Iterator[_Event]:
    events: Iterator[Any] = pyromark.events_with_range(source.decode(), options=pyromark.Options.ENABLE_TABLES)
    for event, span in events:
        name, payload = (event, None) if isinstance(event, str) else event.popitem()
        yield name, payload, span["start"], span["end"]


def _tag(payload: Any) -> tuple[str, Any]:
    return (payload, None) if isinstance(payload, str) else next(iter(payload.items()))


def _flatten_comments(source: bytes) -> bytes:
    """Spoil the delimiters of comments inside comments, keeping every offset."""
    ends = outer_ends(source)
    if not ends:
        return source
    flat, done = bytearray(source), 0
    for name, _, start, end in _events(source):
        if name not in ("Html", "InlineHtml"):
            continue
        opening = source.find(b"<!--", max(start, done), end)
        if opening in ends:
            done = ends[opening]
            inside = slice(opening + 4, done - 3)
            flat[inside] = source[inside].replace(b"<!--", b"(!--").replace(b"-->", b"--)")
    return bytes(flat)


class _Reader:
    def __init__(self, source: bytes, document: Document) -> None:
        self.source = source
        self.document = document
        self.events = _events(source)
        self.line_starts = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]
        self.code_lines: set[int] = set()
        self.asides: list[Block] = []  # Found inside a block, and listed after it.

    def read(self) -> Document:
        blocks = self.document.blocks
        for name, payload, start, end in self.events:
            if name == "Start" and (block := self.block(*_tag(payload), start, end)):
                blocks.append(block)
            blocks += self.asides
            self.asides.clear()
        for number, line in enumerate(self.document.lines, 1):
            if _CONFLICT.match(line) and number not in self.code_lines:
                cause = "A merge-conflict marker is left here. Finish the merge and delete it."
                self.document.problems.append(Problem(Place(self.document.file, number), cause))
        return self.document

    def place(self, offset: int) -> Place:
        return Place(self.document.file, bisect_right(self.line_starts, offset))

    def block(self, tag: str, detail: Any, start: int, end: int) -> Block | None:
        place = self.place(start)
        match tag:
            case "List":
                return None  # Its items follow as blocks of their own.
            case "Heading":
                return Heading(int(detail["level"][1]), self.text(), place)
            case "Item":
                text = self.text()
                text = text[4:] if _CHECKBOX.match(text) else text
                return None if is_nothing(text) else Bullet(text, place)
            case "Table":
                return self.table(place)
            case "CodeBlock":
                return Code(self.code(detail, start, end), place, indented=detail == "Indented")
            case "HtmlBlock":
                text = unwrapped(self.html(start, end))
            case _:
                text = self.text(quoted=tag == "BlockQuote")
        if text.startswith("|") and text.count("|") > 2:
            cause = "These rows are not read as a table. Put them right under a header and a `|---|` line"
            self.asides.append(Problem(place, f"{cause} with as many columns."))
        elif _TIGHT_HEADING.match(text):
            self.asides.append(Problem(place, "This is not read as a heading. Put a space after the `#`s."))
        return Prose(text, place) if text else None

    def text(self, *, quoted: bool = False) -> str:
        """The element that has just started, on one line, with its inline marks and without comments."""
        pieces: list[str] = []
        closers: list[str] = []
        for name, payload, start, end in self.events:
            if name == "Text":
                if payload == "<" and self.source.startswith(b"<!--", start):
                    self.unclosed("comment", "-->", self.place(start))
                pieces.append(payload)
            elif name == "End":
                if not closers:
                    break
                pieces.append(closers.pop())
            elif name == "Code":
                pieces.append(f"`{payload}`")
                if payload.endswith(".md"):
                    self.document.links.append(Link(payload, self.place(start), quoted=True))
            elif name == "InlineHtml":
                pieces.append(self.uncommented(payload, self.place(start), quoted=quoted))
            elif name != "Start":
                pieces.append("\n")
            elif (tag := _tag(payload))[0] == "CodeBlock":
                pieces.append(f" `{self.code(tag[1], start, end)}` ")
            elif tag[0] == "HtmlBlock":
                pieces.append(f"\n{self.html(start, end, quoted=quoted)}\n")
            else:
                opener, closer = self.marks(*tag, start)
                pieces.append(opener)
                closers.append(closer)
                if len(closers) > MAX_DEPTH:
                    raise HoraError(f"{self.place(start)} nests more than {MAX_DEPTH} levels deep. Flatten it.")
        return unwrapped("".join(pieces))

    def marks(self, tag: str, detail: Any, start: int) -> tuple[str, str]:
        if tag in ("Emphasis", "Strong"):
            # As written, since a wrap next to Japanese punctuation decides whether it counts as emphasis.
            mark = chr(self.source[start]) * (1 if tag == "Emphasis" else 2)
            return mark, mark
        if tag in ("Link", "Image"):
            self.document.links.append(Link(detail["dest_url"], self.place(start)))
            return "[", f"]({detail['dest_url']})"
        return (" - ", " ") if tag == "Item" else (" ", " ")

    def table(self, place: Place) -> Table:
        rows: list[Row] = []
        cells: list[str] = []
        cell_end = 0
        for name, payload, start, end in self.events:
            if name == "Start":
                if payload == "TableCell":
                    cells.append(self.text())
                    cell_end = end
                continue
            if payload == "Table":
                break
            if self.source[cell_end:end].split(b"<!--")[0].strip(b"| \t\n"):
                cause = "This row has more cells than its header. Add a column, or write `\\|` for a bar."
                self.asides.append(Problem(self.place(start), cause))
            if not rows or not all(map(is_nothing, cells)):
                rows.append(Row(tuple(cells), self.place(start)))
            cells = []
        return Table(rows[0].cells, tuple(rows[1:]), place)

    def raw(self) -> str:
        pieces = []
        for name, payload, _, _ in self.events:
            if name == "End":
                break
            pieces.append(payload)
        return "".join(pieces)

    def code(self, kind: Any, start: int, end: int) -> str:
        place, lines = self.place(start), [line.rstrip() for line in self.raw().splitlines()]
        self.code_lines.update(range(place.line, self.place(end - 1).line + 1))
        written = self.source[start:end].decode().strip()
        if kind == "Indented":
            found = _COMMENT.match(written)
            if found and isinstance(read_comment(found[1], place), Annotation):
                self.asides.append(Problem(place, "An annotation indented this far is code. Unindent it."))
        elif fence := _FENCE.match(written):
            last = written.partition("\n")[2].rpartition("\n")[2].strip("> \t")
            closed = last.startswith(fence[0]) and not last.strip(fence[0][0])
            # A fence left open is closed by the end of the next one, whose start then shows inside it.
            if not closed or any(re.match(rf"{fence[0]}\w", line) for line in lines):
                self.unclosed("code fence", fence[0], place)
        return "\n".join(lines)

    def html(self, start: int, end: int, *, quoted: bool = False) -> str:
        place = self.place(start)
        rest = self.uncommented(self.raw(), place, quoted=quoted)
        if _STRUCTURE.search(rest):
            cause = "A heading or bullet that touches this HTML is not read. Put a blank line between them."
            self.document.problems.append(Problem(place, cause))
        elif not rest.strip() and self.asides:
            aside = self.asides[-1]
            if isinstance(aside, Annotation) and aside.key not in MARKERS:
                self.document.annotation_lines.update(range(place.line, self.place(end - 1).line + 1))
        return rest

    def uncommented(self, html: str, place: Place, *, quoted: bool) -> str:
        line, counted = place.line, 0
        for found in _COMMENT.finditer(html):
            line, counted = line + html.count("\n", counted, found.start()), found.start()
            here = Place(place.file, line)
            if not found[2] or "<!--" in found[1].partition("\n")[2]:
                self.unclosed("comment", "-->", here)
            elif not quoted and "!--" not in found[1] and (aside := read_comment(found[1], here)):
                self.asides.append(aside)
        return _COMMENT.sub("", html)

    def unclosed(self, what: str, closer: str, place: Place) -> None:
        cause = f"This {what} is not closed, so the text after it is misread. End it with {closer}"
        self.document.problems.append(Problem(place, cause))
