"""Checks over the whole resolved document that produce nothing but problems."""

from collections.abc import Iterable, Iterator

from hora.base.text import one_line
from hora.spec import wording
from hora.spec.blocks import Bullet
from hora.spec.model import Item, Place, Problem
from hora.spec.names import name_fault
from hora.spec.normal import normalised
from hora.spec.outline import Chapter, Part
from hora.spec.sources import duplicate_id


def ids(chapters: Iterable[Chapter]) -> Iterator[Problem]:
    seen: dict[str, Place] = {}
    for note in (part.annotations.get("id") for chapter in chapters for part in chapter.parts):
        if note is None:
            continue
        if fault := name_fault(note.value):
            yield Problem(note.place, f"`{one_line(note.value, 60)}` cannot be an id: {fault}. Rename it.")
        elif (first := seen.setdefault(note.value, note.place)) != note.place:
            yield duplicate_id(note.value, note.place, first)


def misplaced(chapter: Chapter) -> Iterator[Problem]:
    """Annotations and requirements that stand where nothing reads them."""
    for part in chapter.parts:
        yield from part.problems
        unread = [] if part.level == 2 else ["section", "built", "authority", "baseline"]
        for key in unread:
            if key in part.annotations and (chapter.kind == "feature" or key == "section"):
                yield Problem(part.annotations[key].place, f"`{key}` counts only under a `## ` heading. Move it.")
    if chapter.kind in ("feature", "version-criteria"):
        return
    if any(map(_looks_like_feature, chapter.parts)):
        cause = "This section reads like a feature but is not one, so it would not be built."
        remedy = "Give it a `## ` heading with `<!-- id: … -->` and no `section` marker."
        yield Problem(chapter.head.place, f"{cause} {remedy}")


def _looks_like_feature(part: Part) -> bool:
    if part.markers or part.value("depends") or (part.level < 2 and part.value("id")):
        return True
    if wording.list_marker(part.title) == "acceptance":
        return any(isinstance(block, Bullet) for block in part.blocks)
    return any(table.rows and wording.table_shape(table) in ("operations", "screen") for table in part.tables)


def repeated(items: Iterable[Item]) -> Iterator[Problem]:
    """A test backs an id, so two items with one id would pass on each other's evidence."""
    seen: dict[str, Item] = {}
    for item in items:
        first = seen.setdefault(item.id, item)
        if first is item:
            continue
        if normalised(first.text) == normalised(item.text) or item.id.startswith("job_"):
            yield Problem(item.place, f"This is a duplicate of the entry at {first.place}. Delete or rename one.")
        else:
            cause = f"By chance the entry at {first.place} has the same id, {item.id}. Reword this one."
            yield Problem(item.place, cause)
