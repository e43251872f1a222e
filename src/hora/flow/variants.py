"""How a row of the checkpoint table changes for code with no HTTP API, and for code that is already built."""

from dataclasses import replace
from functools import cache

from hora.flow.checkpoints import CHECKPOINTS, WHOLE_PRODUCT, Checkpoint, Stage

SERVER_ONLY = (3, 4, 7)
_TITLES = {5: "Interface and modules", 6: "Implementation", 9: "Use cases as tests"}
_BESIDES = ("seen_to_fail.fails_on_stub", "seen_to_fail.catches_breaks")


def _serverless(stage: Stage) -> Stage:
    gates = ("tests" if gate == "tests.live_tests" else gate for gate in stage.gates)
    kept = tuple(gate for gate in gates if gate in (*WHOLE_PRODUCT["code"], *_BESIDES))
    return replace(stage, gates=kept, units="", judge="findings" if stage.judge == "audit" else stage.judge)


def _plain(row: Checkpoint) -> Checkpoint:
    row = replace(row, title=_TITLES.get(row.number, row.title), stages=tuple(map(_serverless, row.stages)))
    if wanted := {6: ("ac_", "criterion"), 9: ("uc_", "use case")}.get(row.number):
        prefix, noun = wanted
        return replace(
            row,
            applies=lambda subject: any(item.startswith(prefix) for item in subject.proves),
            otherwise=f"no {noun} is proved here",
        )
    return row


def _built(row: Checkpoint, *, as_built: bool) -> Checkpoint:
    """An implementer is called only if the tests fail. Where the code is the authority, the test writer must leave
    them passing, so a difference from the spec goes to a person."""
    writer, implementer, *rest = row.stages
    if as_built:
        writer = replace(writer, gates=tuple(dict.fromkeys([*writer.gates, *implementer.gates])))
    return replace(row, stages=(writer, replace(implementer, lazy=True), *rest))


@cache
def variant(number: int, *, plain: bool, built: bool, as_built: bool) -> Checkpoint:
    row = CHECKPOINTS[number - 1]
    row = _plain(row) if plain and row.side == "backend" else row
    return _built(row, as_built=as_built) if built and row.reads == "criteria" else row
