"""Where comments end, and which of them are annotations."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from hora.spec.model import Place, Problem
from hora.spec.normal import bare, folded, is_nothing, unwrapped

LISTS = ("target", "depends")
CHOICES = {
    "kicked": ("yes", "no"),
    "built": ("spec", "backend", "frontend", "no", "none"),
    "authority": ("as-built", "to-spec"),
    "baseline": ("inventoried", "verified"),
    "section": (
        *("document", "repositories", "actors", "scope", "assets", "terms"),
        *("non-functional", "middleware", "plan", "version-criteria", "other"),
    ),
}
VALUED = ("id", "project", *LISTS, *CHOICES)
MARKERS = ("usecases", "acceptance", "screen", "operations", "jobs", "table")
_MISTAKEN = {
    **dict.fromkeys(("deps", "dependencies", "dependency", "dependson", "requires"), "depends"),
    **dict.fromkeys(("criteria", "acceptancecriteria"), "acceptance"),
    **dict.fromkeys(("di", "ids", "idd"), "id"),
    "withdrawn": "kicked",
}
_FORM = re.compile(r"([A-Za-z][A-Za-z _-]{0,24})(?:[:：](.*))?")
_WORDS = re.compile(r"[^\s,、:：]+(?: ?[,、] ?[^\s,、:：]+)*")
_DELIMITER = re.compile(rb"<!--|-->([ \t]*$)?", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Annotation:
    key: str
    values: tuple[str, ...]  # Empty for a marker, and for `none`.
    place: Place

    @property
    def value(self) -> str:
        return ", ".join(self.values)

    def __str__(self) -> str:
        return f"<!-- {self.key} -->" if self.key in MARKERS else f"<!-- {self.key}: {self.value or 'none'} -->"


def outer_ends(source: bytes) -> dict[int, int]:
    """Start and end of each comment that holds others. Markdown would end it at the first `-->`."""
    ends: dict[int, int] = {}
    opened: list[int] = []
    latest = -1
    for found in _DELIMITER.finditer(source):
        if found[0] == b"<!--":
            latest = found.start()
            opened.append(latest)
        elif opened and opened[-1] == latest:
            opened.pop()
        elif opened and found[1] is not None:  # In mid-line it is more likely an arrow.
            ends[opened.pop()] = found.start() + 3
    return ends


def split_names(value: str) -> tuple[str, ...]:
    names = (bare(name).removeprefix("#") for name in re.split(r"[,、，\s]+", value.lower()))
    return tuple(dict.fromkeys(name for name in names if not is_nothing(name)))


def read_comment(comment: str, place: Place) -> Annotation | Problem | None:
    """An annotation, a failed attempt at one, or nothing for an ordinary remark."""
    lines = comment.strip().split("\n")
    if len(lines) > 1 and all(_is_annotation(line) for line in lines):
        return Problem(place, "This comment holds several annotations. Give each a comment of its own.")
    form = _FORM.fullmatch(unwrapped(comment.replace("\n", " ")))
    if form is None:
        return _without_colon(comment, place)
    key, value = re.sub("[ _-]", "", form[1].lower()), (form[2] or "").strip()
    if value and (len(lines) > 1 or key in MARKERS) and not _WORDS.fullmatch(value):
        return None  # Instructions that happen to begin with an annotation's name.
    if key in MARKERS:
        return Annotation(key, (), place)
    if key in VALUED:
        return _valued(key, value, place)
    if meant := _nearest(key):
        return Problem(place, f"`{form[1].strip()}` is not an annotation. Write `{meant}`, or reword the comment.")
    return _without_colon(comment, place)


def _is_annotation(line: str) -> bool:
    key, _, value = line.partition(":")
    return key.strip().lower() in VALUED and _WORDS.fullmatch(value.strip()) is not None


def _without_colon(comment: str, place: Place) -> Problem | None:
    key, _, value = unwrapped(comment.replace("=", " ")).partition(" ")
    if key.lower() in ("id", "kicked", *LISTS) and _WORDS.fullmatch(value):
        return Problem(place, f"This annotation has no colon. Write `<!-- {key.lower()}: {value} -->`.")
    return None


def _valued(key: str, value: str, place: Place) -> Annotation | Problem:
    if not value:
        return Problem(place, f"`{key}` has no value. Give it one, or delete the comment.")
    if key in LISTS:
        return Annotation(key, split_names(value), place)
    if key not in CHOICES:
        return Annotation(key, (bare(value).lower().removeprefix("#"),), place)
    if folded(value) in CHOICES[key]:
        return Annotation(key, (folded(value),), place)
    return Problem(place, f"`{key}` cannot be `{value}`. Write one of: {', '.join(CHOICES[key])}.")


@lru_cache(maxsize=512)
def _nearest(key: str) -> str:
    return _MISTAKEN.get(key) or next(iter(get_close_matches(key, VALUED + MARKERS, 1, 0.8)), "")
