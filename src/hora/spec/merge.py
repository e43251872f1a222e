"""Applying one version's sections, as a diff, to what the earlier versions left."""

from dataclasses import replace

from hora.spec.model import Problem
from hora.spec.names import is_version
from hora.spec.outline import Chapter, Part

_Run = list[Part]  # A heading with everything beneath it.


def apply(resolved: dict[str, Chapter], written: list[Chapter]) -> None:
    for new in written:
        old = resolved.get(new.key)
        if old is None:
            resolved[new.key] = _first(new)
        elif new.kind == "version-criteria":
            resolved[new.key] = replace(new, parts=_accumulated(old.parts, new.parts))
        else:
            resolved[new.key] = replace(new, parts=_overlaid(old.parts, new.parts))


def _first(new: Chapter) -> Chapter:
    if new.kind != "feature" or new.head.value("kicked") != "yes" or not all(p.is_empty for p in new.parts):
        return new
    cause = f"No earlier version has `{new.key}`, so there is nothing to withdraw. Correct the id."
    return replace(new, parts=[_flagged(new.head, cause), *new.parts[1:]])


def _flagged(part: Part, cause: str) -> Part:
    return replace(part, problems=[*part.problems, Problem(part.place, cause)])


def _runs(parts: list[Part]) -> list[_Run]:
    """The direct subsections of the first part."""
    runs: list[_Run] = []
    for part in parts[1:]:
        if runs and part.level > runs[-1][0].level:
            runs[-1].append(part)
        else:
            runs.append([part])
    return runs


def _overlaid(old: _Run, new: _Run) -> _Run:
    """Recurses once per heading level, so six times at most."""
    earlier = {run[0].value("id"): run for run in _runs(old) if run[0].value("id")}
    runs = _runs(new)
    if all(part.is_empty for part in new) and all(run[0].value("id") in earlier for run in runs):
        touched = {run[0].value("id"): run for run in runs}
        parts = [_restated(old[0], new[0], inherit=True)]
        for run in _runs(old):
            change = touched.get(run[0].value("id"))
            parts += _overlaid(run, change) if change else run
        return parts
    parts = [_restated(old[0], new[0], inherit=False)]
    if old[0].value("kicked") == "yes" and "kicked" not in new[0].annotations:
        cause = "An earlier version withdrew this section, so its new text is ignored. Add `<!-- kicked: no -->`."
        parts = [_flagged(parts[0], cause)]
    for run in runs:
        before = earlier.get(run[0].value("id"))
        parts += _overlaid(before, run) if before else run
    return parts


def _restated(old: Part, new: Part, *, inherit: bool) -> Part:
    annotations = old.annotations | new.annotations
    if not inherit and "built" not in new.annotations:
        annotations.pop("built", None)  # It vouched for the old text, and would let the new go unbuilt.
    if not inherit and annotations == new.annotations:
        return new
    source = old if inherit else new
    heading = "\n".join([f"{'#' * source.level} {new.title}", *map(str, annotations.values())])
    return replace(
        source,
        title=new.title,
        place=new.place,
        annotations=annotations,
        problems=[*old.problems, *new.problems] if inherit else new.problems,
        text=f"{heading}\n\n{source.body}".rstrip(),
    )


def _accumulated(old: _Run, new: _Run) -> _Run:
    """Version criteria add up. Only a subsection with the same id or version replaces an earlier one."""
    if new[0].value("id") and new[0].value("id") == old[0].value("id") and len(old) == len(new) == 1:
        return _overlaid(old, new)
    runs = _runs(old)
    positions = {name: index for index, run in enumerate(runs) for name in _names(run[0])}
    for run in _runs(new):
        position = next((positions[name] for name in _names(run[0]) if name in positions), None)
        if position is None:
            runs.append(run)
        else:
            runs[position] = _overlaid(runs[position], run)
    head = replace(
        old[0],
        place=new[0].place,
        blocks=[*old[0].blocks, *new[0].blocks],
        problems=[*old[0].problems, *new[0].problems],
        text=f"{old[0].text}\n\n{new[0].body}".rstrip(),
    )
    return [head, *(part for run in runs for part in run)]


def _names(part: Part) -> list[str]:
    return [name for name in (part.value("id"), part.title if is_version(part.title) else "") if name]
