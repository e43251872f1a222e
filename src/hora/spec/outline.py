"""A file's blocks, grouped into level-2 sections and given the keys that versions are merged by."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from hora.spec import wording
from hora.spec.blocks import Content, Document, Heading, Table
from hora.spec.comments import MARKERS, Annotation
from hora.spec.model import Place, Problem
from hora.spec.normal import folded, unnumbered

PREAMBLE = "preamble"


@dataclass
class Part:
    """One heading and what stands under it, up to the next heading of any level."""

    level: int
    title: str
    place: Place
    annotations: dict[str, Annotation] = field(default_factory=dict)
    blocks: list[Content | Annotation] = field(default_factory=list)  # The annotations here are markers.
    problems: list[Problem] = field(default_factory=list)
    text: str = ""
    body: str = ""  # The text without heading and annotations, for a later version to inherit.

    def value(self, key: str) -> str:
        return self.annotations[key].value if key in self.annotations else ""

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]

    @property
    def markers(self) -> list[Annotation]:
        return [block for block in self.blocks if isinstance(block, Annotation)]

    @property
    def is_empty(self) -> bool:
        return all(isinstance(block, Annotation) for block in self.blocks)


@dataclass(frozen=True, eq=False)
class Chapter:
    """A level-2 section: its own heading first, then its subsections in document order.

    Readings of one text share their chapters, so nothing may change one or its parts.
    """

    key: str
    kind: str
    parts: list[Part]

    @property
    def head(self) -> Part:
        return self.parts[0]

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts) + "\n"


def chapters(document: Document, *, linked: str = "") -> list[Chapter]:
    """`linked` is the file's path within its version, unless it is that version's `spec.md`."""
    parts = _parts(document)
    if linked and any(part.level == 1 and part.value("id") for part in parts):
        for part in parts[1:]:  # A file that holds one feature may use its title as the feature's heading.
            part.level += 1
    groups = [[parts[0]]]
    for part in parts[1:]:
        opens = part.level == 2 or (part.level == 1 and len(groups) > 1)
        if opens:
            groups.append([])
        groups[-1].append(part)
    opening = [part for part in groups[0] if part.text]
    found = [Chapter(linked or PREAMBLE, "other", opening)] if opening else []
    return found + list(_keyed(groups[1:], linked))


def nested(parts: Sequence[Part]) -> Iterator[list[Part]]:
    """For each part, the path to it from the section's heading."""
    path: list[Part] = []
    for part in parts:
        path = [*(above for above in path if above.level < part.level), part]
        yield path


def in_force(parts: Sequence[Part]) -> list[Part]:
    """The parts that are not in a withdrawn subsection."""
    return [path[-1] for path in nested(parts) if all(part.value("kicked") != "yes" for part in path[1:])]


def _parts(document: Document) -> list[Part]:
    parts = [Part(0, "", Place(document.file, 1))]
    for block in document.blocks:
        part = parts[-1]
        if isinstance(block, Heading):
            parts.append(Part(block.level, unnumbered(block.text), block.place))
        elif isinstance(block, Problem):
            part.problems.append(block)
        elif not isinstance(block, Annotation) or block.key in MARKERS:
            part.blocks.append(block)
        elif (first := part.annotations.setdefault(block.key, block)) is not block:
            cause = f"This heading already has `{block.key}` at line {first.place.line}."
            part.problems.append(Problem(block.place, f"{cause} Keep one, or add the missing `## ` heading."))
    ends = [part.place.line for part in parts[1:]] + [len(document.lines) + 1]
    for part, end in zip(parts, ends, strict=True):
        lines = document.lines[part.place.line - 1 : end - 1]
        part.text = "\n".join(lines).rstrip()
        skip = 2 if lines and part.level and not lines[0].lstrip().startswith("#") else 1  # Underlined.
        numbered = enumerate(lines[skip:], part.place.line + skip)
        body = (line for number, line in numbered if number not in document.annotation_lines)
        part.body = "\n".join(body).strip("\n")
    return parts


def _keyed(groups: list[list[Part]], linked: str) -> Iterator[Chapter]:
    # A marker is the author's word, so it wins over a guess about any other section.
    taken = {group[0].value("section") for group in groups}
    titles = Counter([PREAMBLE])
    for group in groups:
        head = group[0]
        kind = _stated_kind(head)
        if not kind:
            kind = "" if linked else _guessed_kind(group)
            kind = kind if kind and kind not in taken else "other"
        taken.add(kind)
        key = f"#{head.value('id')}" if kind == "feature" else kind
        if kind == "other":
            key = folded(head.title).lstrip("# ") or "untitled"
            titles[key] += 1
            repeat = titles[key] + (wording.section_kind(key) == key)
            key = (f"{linked}: " if linked else "") + (key if repeat == 1 else f"{key} ({repeat})")
        yield Chapter(key, kind, group)


def _stated_kind(head: Part) -> str:
    if head.value("section"):
        return head.value("section")
    if head.value("id").startswith("version-acceptance"):
        return "version-criteria"
    return "feature" if "id" in head.annotations and head.level == 2 else ""


def _guessed_kind(group: list[Part]) -> str:
    if kind := wording.section_kind(group[0].title):
        return kind
    if any(part.value("id").startswith("version-acceptance") for part in group):
        return "version-criteria"
    shapes = (wording.table_shape(table) for table in group[0].tables)
    return next((shape for shape in shapes if shape and shape not in MARKERS), "")
