"""Simulated workers and gates. Workers write the fixture stack's files; gates pass whatever they are given."""

import asyncio
import random
import re
import tomllib
from collections import Counter
from pathlib import Path

from fixture.honest import Worker

from hora.agents.order import Order, Reply, Usage
from hora.flow.checkpoints import CHECKPOINTS, REUSABLE
from hora.gates.lab import Lab
from hora.gates.verdict import Verdict
from hora.spec.model import Spec

TIMES = tomllib.loads((Path(__file__).parent / "times.toml").read_text())


class Waits:
    """A seed gives a piece of work the same time under every schedule."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.spent: Counter[tuple[str, int]] = Counter()  # By feature and checkpoint.

    async def take(self, kind: str, stage: str, feature: str, checkpoint: int) -> None:
        factor = random.Random(f"{self.seed} {kind} {feature} {stage}").lognormvariate(0, TIMES["spread"])
        seconds = TIMES[kind][stage] * factor
        self.spent[feature, checkpoint] += seconds
        await asyncio.sleep(seconds)


class SimulatedAgent:
    name = "simulated"
    live = False

    def __init__(self, spec: Spec, waits: Waits) -> None:
        self.spec, self.waits = spec, waits
        self.sizes: dict[str, int] = {}

    async def run(self, order: Order) -> Reply:
        feature, number, stage = re.fullmatch(r"(.+)/(\d+)-(.+?)(?:-unit\d+)?-\d+", order.key).groups()
        self.sizes[order.key] = len((order.standing + order.task).encode())
        await self.waits.take("workers", stage, feature, int(number))
        return Reply(Worker(order, self.spec).work(), Usage(0, 0))


def _stage_of(gates: set[str], kind: str) -> tuple[str, int]:
    for checkpoint in (each for each in CHECKPOINTS if (each.side == "frontend") == (kind == "frontend")):
        for stage in checkpoint.stages:
            if set(stage.gates) - set(REUSABLE) <= gates <= set(stage.gates):
                return stage.name, checkpoint.number
    # Measuring a version's coverage, and rebuilding the release's data, are given a landing's time too.
    whole = {"tests", "criteria", "scan"} <= gates or gates in ({"quality.coverage"}, {"migrations"})
    assert whole, f"No stage has the gates {gates}."
    return "landing", 18


class SimulatedLab(Lab):
    """Benches are checked out for real. Only the stack's commands and the gate runner are left out."""

    waits: Waits

    async def command(self, bench, name, command, profile, env) -> None:
        """Its time is within the gates'."""

    async def measure(self, bench, scope, checks) -> list[Verdict]:
        if not checks:
            return []
        self._job(bench, scope, checks)  # Packing the job is the engine's work.
        stage, number = _stage_of({gate for gate, _ in checks}, scope.origins[checks[0][1]].kind)
        await self.waits.take("gates", stage, scope.own.feature.id if scope.own else "", number)
        if made := {"ui": "screenshots", "landing": "data"}.get(stage):
            (bench.path / "output" / made).mkdir(parents=True, exist_ok=True)
        seen = {"seen": scope.unproven, "ran": {item: [f"test test_{item}"] for item in scope.unproven}}
        return [
            Verdict(gate, name, "simulated", facts={"test": scope.accepted_tests.get(name, ()), **seen})
            for gate, name in checks
        ]
