"""Reading a feature's tables: operations, jobs and the calls of a screen."""

import re
from collections.abc import Iterator

from hora.spec import wording
from hora.spec.blocks import Row, Table
from hora.spec.comments import Annotation
from hora.spec.model import Item, Operation, Place, Problem
from hora.spec.normal import bare, is_nothing, item_id
from hora.spec.outline import Part

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
KINDS = ("query", "mutation", "subscription")
TABLE_MARKERS = ("operations", "jobs", "table", "screen")
_ROUTE = re.compile(rf"\b({'|'.join(METHODS)}) +(/[^\s,、]*)", re.IGNORECASE)


def classified(part: Part) -> Iterator[tuple[Table, str, bool]]:
    """Each table, what it holds, and whether a marker said so. A marker speaks for the next table."""
    # A screen may describe its fields in a table before the one with its calls.
    has_calls = any(wording.table_shape(table) == "screen" for table in part.tables)
    marker = ""
    for block in part.blocks:
        if isinstance(block, Annotation) and block.key in TABLE_MARKERS:
            marker = "" if block.key == "screen" and has_calls else block.key
        elif isinstance(block, Table):
            yield block, marker or wording.table_shape(block), bool(marker)
            marker = ""


def operations(table: Table, problems: list[Problem], *, marked: bool) -> Iterator[Operation]:
    names = [] if marked else wording.columns(table)
    for row in table.rows:
        cells = dict(zip(names, row.cells, strict=True)) if names else _by_position(row)
        if "path" in cells:
            kind, path = bare(cells.get("method", "")).upper(), bare(cells["path"])
            name, known = route(kind, path), ", ".join(METHODS)
            named, kind = path.startswith("/") and " " not in path, kind if kind in METHODS else ""
        else:
            kind, name, known = bare(cells.get("kind", "")).lower(), bare(cells["schema"]), ", ".join(KINDS)
            named, kind = not is_nothing(name), kind if kind in KINDS else ""
        if not named:
            cause = "This operation has no name. Give its schema name, or a path that starts with `/`."
            problems.append(Problem(row.place, cause))
            continue
        caller = "" if is_nothing(cells.get("caller", "")) else cells["caller"]
        if not kind:
            problems.append(Problem(row.place, f"The operation `{name}` has no kind. Write one of: {known}."))
        if not caller:
            problems.append(Problem(row.place, f"The operation `{name}` has no caller. Say who may call it."))
        yield Operation(name, kind, caller, row.place)


def _by_position(row: Row) -> dict[str, str]:
    cells = row.cells
    if found := _ROUTE.fullmatch(bare(cells[0])):
        return {"method": found[1], "path": found[2], "caller": cells[-1] if len(cells) > 1 else ""}
    caller = cells[-1] if len(cells) > 2 else ""
    if len(cells) > 1 and (bare(cells[0]).upper() in METHODS or bare(cells[1]).startswith("/")):
        return {"method": cells[0], "path": cells[1], "caller": caller}
    if bare(cells[-1]).lower() in KINDS:
        return {"schema": cells[0], "kind": cells[-1]}
    return {"schema": cells[0], "kind": cells[-2] if len(cells) > 2 else "", "caller": caller}


def route(method: str, path: str) -> str:
    path = re.sub(r"(?<=/):(\w+)", r"{\1}", path.partition("?")[0])
    return path if is_nothing(method) else f"{method.upper()} {path}"


def signature(name: str) -> str:
    """The same for two routes that a server could not tell apart."""
    return re.sub(r"\{[^{}]*\}", "{}", name).rstrip("/")


def calls(table: Table) -> Iterator[tuple[str, Place]]:
    for row in table.rows:
        cell, kind = row.cells[0], bare(row.cells[1]) if len(row.cells) > 1 else ""
        if routes := _ROUTE.findall(re.sub(r"`(?= ?/)|(?<=[A-Z])`(?= `?/)", "", cell).replace("`", " ")):
            yield from ((route(method, path), row.place) for method, path in routes)
            continue
        for name in map(bare, re.findall("`([^`]+)`", cell) or re.split("[,、]", cell)):
            if not is_nothing(name):
                yield (route(kind, name) if kind.upper() in METHODS and name[0] == "/" else name), row.place


def jobs(table: Table, feature_id: str, problems: list[Problem]) -> Iterator[Item]:
    for row in table.rows:
        name = bare(row.cells[0])
        if not is_nothing(name):
            pairs = zip(table.header[1:], row.cells[1:], strict=True)
            details = "; ".join(f"{column}: {cell}" for column, cell in pairs if not is_nothing(cell))
            yield Item(item_id("job", feature_id, name), f"{name} ({details})" if details else name, row.place)
        elif not any(map(str.isalpha, name)):  # "None" with a reason beside it is an answer.
            problems.append(Problem(row.place, "This job has no name. Name it in the first column."))
