"""What the engine needs from the shared sections."""

import posixpath
import re
from collections.abc import Iterator

from hora.spec import wording
from hora.spec.blocks import Bullet, Prose, Table
from hora.spec.comments import split_names
from hora.spec.features import not_a_bullet
from hora.spec.model import Item, Place, Problem, Repository
from hora.spec.names import directory_fault, name_fault
from hora.spec.normal import bare, folded, is_nothing, item_id
from hora.spec.outline import Chapter, Part, in_force

_SPANS = re.compile(r"(?<![A-Za-z])spans ?[:：]", re.IGNORECASE)
_SPAN_NAMES = re.compile(r"#|[^\s,]+(?:, ?[^\s,]+)*$")


def project_name(written: list[Chapter]) -> tuple[str, Place] | None:
    parts = [part for chapter in written if chapter.kind != "feature" for part in chapter.parts]
    for part in parts:
        if marked := part.annotations.get("project"):
            return marked.value, marked.place
    return next((found for part in parts for found in _stated_names(part)), None)


def _stated_names(part: Part) -> Iterator[tuple[str, Place]]:
    for block in part.blocks:
        if isinstance(block, Table):
            for row in block.rows:
                if len(row.cells) > 1 and folded(row.cells[0]) in ("project name", "プロジェクト名"):
                    yield bare(row.cells[1]).lower(), row.place
        elif isinstance(block, Prose | Bullet) and (found := wording.PROJECT_NAME.search(block.text)):
            yield bare(found[1]).lower(), block.place


def _main_table(chapter: Chapter) -> Table | None:
    found = [table for part in chapter.parts for table in part.tables]
    shaped = (table for table in found if wording.table_shape(table) == chapter.kind)
    return next(shaped, found[0] if found else None)


def repositories(chapter: Chapter | None, project: str, start: Place, problems: list[Problem]) -> list[Repository]:
    table = _main_table(chapter) if chapter else None
    if table is None or not table.rows:
        cause = "The spec has no repository layout. Add a `Repository | Origin | Role` table to a section"
        place = chapter.head.place if chapter else start
        problems.append(Problem(place, f"{cause} marked `<!-- section: repositories -->`."))
        return []
    names = wording.columns(table)
    order = ("repository", "origin", "role", "directory")
    if not {"repository", "origin", "role"} <= set(names) or "" in names[3:4]:
        # Unfamiliar columns count by position, though a fourth of an unmarked table could be anything.
        known = order if chapter and chapter.head.value("section") else order[:3]
        spare = iter(name for name in known if name not in names)
        names = [name if name in order else next(spare, "") for name in names]
    found: list[Repository] = []
    for row in table.rows:
        cells = {name: cell for name, cell in zip(names, row.cells, strict=True) if not is_nothing(cell)}
        name = bare(cells.get("repository", "")).lower()
        name = name.removeprefix(f"{project}-") if project else name
        directory = posixpath.normpath(bare(cells.get("directory", name)))
        repository = Repository(name, bare(cells.get("origin", "")), cells.get("role", ""), directory, row.place)
        if fault := _repository_fault(repository, found):
            problems.append(Problem(row.place, fault))
        else:
            found.append(repository)
    return found


def _repository_fault(new: Repository, earlier: list[Repository]) -> str:
    if fault := "`app` means the project itself" if new.name == "app" else name_fault(new.name):
        return f"`{new.name}` cannot name a repository: {fault}. Rename it."
    if fault := directory_fault(new.directory):
        return f"`{new.directory}` cannot be a repository's directory: {fault}. Choose another."
    for other in earlier:
        if other.name == new.name:
            return f"The repository `{new.name}` is already declared at {other.place}. Keep one row."
        outer, inner = sorted(f"{each.directory.lower()}/" for each in (new, other))
        if inner.startswith(outer) and (new.directory != other.directory or new.origin == other.origin):
            return f"`{new.directory}` overlaps the directory of `{other.name}`. Give each its own."
    return ""


def terms(chapter: Chapter | None) -> list[tuple[str, str]]:
    main = _main_table(chapter) if chapter else None
    if chapter is None or main is None or len(main.header) < 2:
        return []
    alike = (table for part in chapter.parts for table in part.tables if table.header == main.header)
    return [(bare(row.cells[0]), row.cells[1]) for table in alike for row in table.rows]


def version_criteria(chapter: Chapter | None, problems: list[Problem]) -> list[Item]:
    found = []
    for part in in_force(chapter.parts) if chapter else []:
        for block in part.blocks:
            if isinstance(block, Bullet):
                text, spans = _split_spans(block.text)
                found.append(Item(item_id("ac", "", text), text, block.place, spans))
            elif isinstance(block, Prose) and _SPANS.match(block.text):
                problems.append(Problem(block.place, "`spans` belongs to no criterion. Indent it under one."))
            else:
                problems += not_a_bullet(block)
    return found


def _split_spans(text: str) -> tuple[str, tuple[str, ...]]:
    # Not tied to a line of its own, which rewrapping would take away.
    *_, last = None, *_SPANS.finditer(text)
    if last is None or not _SPAN_NAMES.match(names := text[last.end() :].replace("`", "").strip()):
        return text, ()
    return text[: last.start()].rstrip().removesuffix(" -"), split_names(names.rstrip(".。"))
