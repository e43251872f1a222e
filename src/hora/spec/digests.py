"""Digests that follow a section's meaning and not its layout."""

from collections.abc import Iterable, Iterator

from hora.base.text import digest, plain
from hora.spec.blocks import Bullet, Code, Content, Table
from hora.spec.comments import Annotation
from hora.spec.model import Section
from hora.spec.normal import is_nothing, normalised
from hora.spec.outline import Chapter, Part, nested

LIST_ASPECTS = {"usecases": "use_cases", "acceptance": "criteria"}


def listed(path: list[Part]) -> Iterator[tuple[str, Content | Annotation]]:
    """Each block of the path's last part, with the list marker that governs it, if any."""
    marker = ""
    for part in path:
        for block in part.blocks:
            if isinstance(block, Annotation):
                marker = block.key if block.key in LIST_ASPECTS else ""
            if part is path[-1]:
                yield marker, block


def tokens(path: list[Part], *, unordered: bool = False) -> list[tuple[str, str]]:
    """What the path's last part says, each piece with the list marker that governs it."""
    part = path[-1]
    blocks = list(listed(path))
    own = blocks[0][0] if blocks and len(path) > 1 else ""
    found = [(own, f"h{part.level} {normalised(part.title)}")]
    found += sorted((own, f"@{key} {sorted(note.values)}") for key, note in part.annotations.items())
    bullets = []
    for marker, block in blocks:
        if isinstance(block, Bullet) and (marker or unordered):
            bullets.append((marker, f"{marker}{_token(block)}"))
        else:
            found.append((marker, _token(block)))
    return found + sorted(bullets)


def of_tokens(pieces: Iterable[str]) -> str:
    return digest("\0".join(pieces))


def section(chapter: Chapter) -> Section:
    unordered = chapter.kind == "version-criteria"
    # A comment above the title is a part with nothing to say.
    parts = [part for part in chapter.parts if part.level or part.blocks or part.annotations]
    said = (token for path in nested(parts) for _, token in tokens(path, unordered=unordered))
    head = chapter.head
    title = head.title or next((part.title for part in chapter.parts if part.title), "")
    return Section(chapter.key, title, plain(chapter.text), of_tokens(said), chapter.kind, head.place)


def _token(block: Content | Annotation) -> str:
    if isinstance(block, Annotation):
        return f"@{block.key}"
    if isinstance(block, Table):
        rows = [block.header, *(row.cells for row in block.rows)]
        return "|" + "\n".join("\t".join(map(_cell, row)) for row in rows)
    if isinstance(block, Code):
        return f"`{block.text}"
    return ("-" if isinstance(block, Bullet) else "p") + normalised(block.text)


def _cell(text: str) -> str:
    return "" if is_nothing(text) and not any(map(str.isalpha, text.replace("ー", ""))) else normalised(text)
