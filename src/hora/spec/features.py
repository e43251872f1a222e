"""One resolved section to one feature. What needs the other features is left to `references`."""

import re
from dataclasses import dataclass, field

from hora.base.text import plain
from hora.spec import digests, tables, wording
from hora.spec.blocks import Bullet, Code, Content, Prose, Table
from hora.spec.comments import Annotation
from hora.spec.model import Feature, Item, Operation, Place, Problem, Screen
from hora.spec.normal import bare, is_nothing, item_id
from hora.spec.outline import Chapter, Part, in_force, nested

_FALSE_BULLET = re.compile(r"[・•●◦－＊]|[-+](?=\w)|\d+[．）]")
_INDENTED_BULLET = re.compile(r"([-*+]|\d+[.)]) ")


@dataclass
class Reading:
    """A feature whose targets, dependencies and calls are still as written."""

    feature: Feature
    parts: list[Part]
    calls: list[tuple[str, Place]]
    problems: list[Problem]


@dataclass
class _Found:
    id: str
    problems: list[Problem] = field(default_factory=list)
    items: dict[str, list[Item]] = field(default_factory=lambda: {"usecases": [], "acceptance": []})
    jobs: list[Item] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    operations: list[Operation] = field(default_factory=list)
    screens: dict[Place, tuple[list[Part], list[tuple[str, Place]]]] = field(default_factory=dict)
    tokens: list[tuple[str, str]] = field(default_factory=list)


def read_feature(chapter: Chapter) -> Reading:
    head, parts = chapter.head, in_force(chapter.parts)
    found = _Found(head.value("id"))
    paths = list(nested(parts))
    for path in paths:
        _read_bullets(path, found)
        _read_tables(path, found)
        _read_tokens(path, found)
    found.problems += _empty_markers(paths)
    if not found.items["acceptance"] and head.value("baseline") != "inventoried":
        cause = f"`#{found.id}` has no acceptance criteria. List them as bullets under `<!-- acceptance -->`."
        found.problems.append(Problem(head.place, cause))
    by_aspect = {"all": digests.of_tokens(token for _, token in found.tokens)}
    for aspect in ("use_cases", "api", "screens", "criteria"):
        by_aspect[aspect] = digests.of_tokens(token for owner, token in found.tokens if owner == aspect)
    feature = Feature(
        id=found.id,
        title=head.title,
        text=plain(Chapter(chapter.key, chapter.kind, parts).text),
        use_cases=tuple(found.items["usecases"]),
        criteria=tuple(found.items["acceptance"]),
        jobs=tuple(found.jobs),
        tables=tuple(dict.fromkeys(found.tables)),
        operations=tuple(found.operations),
        screens=tuple(_screen(path, calls) for path, calls in found.screens.values()),
        built="" if head.value("built") in ("no", "none") else head.value("built"),
        authority=head.value("authority"),
        baseline=head.value("baseline"),
        digests=by_aspect,
        place=head.place,
    )
    return Reading(feature, parts, [call for _, calls in found.screens.values() for call in calls], found.problems)


def _read_bullets(path: list[Part], found: _Found) -> None:
    implied = next(filter(None, (wording.list_marker(part.title) for part in path[1:])), "")
    for marker, block in digests.listed(path):
        if marker and isinstance(block, Bullet):
            prefix = "uc" if marker == "usecases" else "ac"
            found.items[marker].append(Item(item_id(prefix, found.id, block.text), block.text, block.place))
        elif marker:
            found.problems += not_a_bullet(block)
        elif implied and isinstance(block, Bullet):
            cause = f"These bullets are not read, as no marker comes first. Put `<!-- {implied} -->` above them."
            found.problems.append(Problem(block.place, cause))
            implied = ""
        elif isinstance(block, Prose) and len(block.text) < 40:  # A bold line standing in for a heading.
            implied = implied or wording.list_marker(block.text)


def not_a_bullet(block: Content | Annotation) -> list[Problem]:
    """For a block that stands among use cases or criteria and looks meant as some."""
    if (
        (isinstance(block, Table) and block.rows)
        or (isinstance(block, Prose) and _FALSE_BULLET.match(block.text))
        or (isinstance(block, Code) and _INDENTED_BULLET.match(block.text) and block.indented)
    ):
        cause = "Only bullets are read here. Start each entry with `- `, unindented, or move this elsewhere."
        return [Problem(block.place, cause)]
    return []


def _empty_markers(paths: list[list[Part]]) -> list[Problem]:
    waiting: dict[Place, Annotation] = {}
    for path in paths:
        above = [marker for part in path[:-1] for marker in part.markers]
        latest = above[-1] if above else None
        for block in path[-1].blocks:
            if isinstance(block, Annotation):
                latest = waiting[block.place] = block
            elif latest and (
                isinstance(block, Bullet if latest.key in digests.LIST_ASPECTS else Table)
                or (isinstance(block, Prose) and is_nothing(block.text))
            ):
                waiting.pop(latest.place, None)
    return [
        Problem(place, f"`{marker}` has no {what} under it. Add some, or delete the marker.")
        for place, marker in waiting.items()
        if marker.key != "screen"
        for what in ["bullets" if marker.key in digests.LIST_ASPECTS else "table rows"]
    ]


def _read_tables(path: list[Part], found: _Found) -> None:
    part = path[-1]
    if any(marker.key == "screen" for marker in part.markers):
        found.screens[part.place] = (path, [])
    for table, holds, marked in tables.classified(part):
        if holds == "operations":
            found.operations += tables.operations(table, found.problems, marked=marked)
        elif holds == "jobs":
            found.jobs += tables.jobs(table, found.id, found.problems)
        elif holds == "table" and table.rows:
            found.tables.append(bare(part.title))
        elif holds == "screen":
            owner = next((above for above in reversed(path[1:]) if above.place in found.screens), part)
            found.screens.setdefault(owner.place, (path, []))[1].extend(tables.calls(table))


def _read_tokens(path: list[Part], found: _Found) -> None:
    on_screen = any(part.place in found.screens for part in path[1:])
    for marker, token in digests.tokens(path):
        if token.startswith("@kicked"):
            continue  # A revived feature is the feature that it was.
        aspect = digests.LIST_ASPECTS.get(marker, "screens" if on_screen else "api")
        found.tokens.append((aspect, token))
        if len(path) == 1 and path[0].place in found.screens and aspect == "api":
            found.tokens.append(("screens", token))  # With no subsection, the two can't be told apart.


def _screen(path: list[Part], calls: list[tuple[str, Place]]) -> Screen:
    stated = [part.annotations["target"].values for part in path if "target" in part.annotations]
    names = tuple(name for name, _ in calls)
    title = bare(path[-1].title)
    name = bare(path[0].title) if wording.UNNAMED_SCREEN.fullmatch(title) else title
    return Screen(name, names, stated[-1] if stated else (), path[-1].place)
