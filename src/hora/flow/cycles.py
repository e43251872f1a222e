"""An import cycle that a landing would bring is a finding, for as long as the cycle is there."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from hora.base.cycles import Graph, cycle_through, cyclic_edges
from hora.base.text import digest
from hora.flow.lane import Lane
from hora.flow.run import Run
from hora.gates.verdict import Scope, Verdict
from hora.records.task import Task

_SOURCE = "imports of "  # In a finding's `scanner`, before the repository.
_ARROW = " → "


def import_graph(verdicts: Sequence[Verdict], name: str) -> Graph | None:
    return next((v.facts["imports"] for v in verdicts if v.repository == name and "imports" in v.facts), None)


def standing_cycles(tasks: Iterable[Task], name: str, graph: Graph) -> dict[str, str]:
    """The id and text of each cycle that was ever a finding, and that the graph still has."""
    return {
        finding["id"]: finding.text
        for task in tasks
        for finding in task.findings()
        if finding["scanner"] == _SOURCE + name
        and all(new in graph.get(old, ()) for old, new in pairwise(finding.text.partition(": ")[2].split(_ARROW)))
    }


async def _new_cycles(run: Run, scope: Scope, name: str, graph: Graph, tip: str) -> set[tuple[str, ...]]:
    if edges := cyclic_edges(graph):
        async with run.lab.bench({name: tip}) as bench:
            alone = replace(scope, origins={name: run.origins[name]})
            verdicts = await run.lab.measure(bench, alone, [("quality.imports", name)])
        edges -= cyclic_edges(import_graph(verdicts, name) or {})
    return {cycle_through(graph, *edge) for edge in edges}


async def judge_cycles(lane: Lane, scope: Scope, verdicts: Sequence[Verdict], tips: Mapping[str, str]) -> list[Verdict]:
    """A cycle that is on the release branch counts only against the feature that brought it, under a waiver."""
    judged = []
    for name, tip in tips.items():
        if (graph := import_graph(verdicts, name)) is None:
            continue
        found = standing_cycles([lane.task], name, graph)
        for cycle in sorted(await _new_cycles(lane.run, scope, name, graph, tip)):
            text = f"New import cycle in {name}: {_ARROW.join([*cycle, cycle[0]])}"
            found["f_" + digest(text, length=6)] = text
        for entry in lane.task.open_findings():
            if entry["scanner"] == _SOURCE + name and entry["id"] not in found:
                entry.update(True, settled="the cycle is gone")
        for key, text in found.items():
            lane.task.add_finding(text, True, key, severity="medium", scanner=_SOURCE + name)
        fault = "\n".join([f"{key} {text}" for key, text in found.items() if key not in scope.waived][:20])
        evidence = f"no new import cycle but {len(found)} waived" if found else "no new import cycle"
        own = next(verdict for verdict in verdicts if verdict.repository == name)  # For the facts, which all share.
        judged.append(replace(own, gate="cycles", evidence="" if fault else evidence, fault=fault))
    return judged
