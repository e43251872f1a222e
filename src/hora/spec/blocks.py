"""The pieces of a Markdown file that a spec is made of."""

from dataclasses import dataclass, field

from hora.spec.comments import Annotation
from hora.spec.model import Place, Problem


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    text: str
    place: Place


@dataclass(frozen=True, slots=True)
class Bullet:
    text: str  # With whatever is nested in it.
    place: Place


@dataclass(frozen=True, slots=True)
class Row:
    cells: tuple[str, ...]
    place: Place


@dataclass(frozen=True, slots=True)
class Table:
    header: tuple[str, ...]
    rows: tuple[Row, ...]  # None is blank.
    place: Place


@dataclass(frozen=True, slots=True)
class Prose:
    text: str
    place: Place


@dataclass(frozen=True, slots=True)
class Code:
    text: str
    place: Place
    indented: bool  # As against fenced, which nobody does by accident.


@dataclass(frozen=True, slots=True)
class Link:
    target: str
    place: Place
    quoted: bool = False  # A path in a code span, which may be no more than an example.


Content = Bullet | Table | Prose | Code
Block = Heading | Annotation | Problem | Content


@dataclass
class Document:
    file: str
    lines: list[str]
    blocks: list[Block] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    annotation_lines: set[int] = field(default_factory=set)  # Those that hold an annotation and nothing else.
    # Faults that may hide whole sections, so that they count even if a later version replaces theirs.
    problems: list[Problem] = field(default_factory=list)
