"""One run of the real engine on a project, with the stand-ins and the skipping clock."""

import asyncio
import resource
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from unittest import mock

from fixture import specs
from fixture.project import Project

from benchmarks.clock import Clock
from benchmarks.stand_ins import SimulatedAgent, SimulatedLab, Waits
from hora.flow import build, conductor, preflight, run
from hora.flow.settings import Settings
from hora.flow.standing import SWEEP, Standing
from hora.gates import lab

Graph = Mapping[str, Sequence[str]]  # Each feature's dependencies, which come before it.


@dataclass
class Outcome:
    seconds: float = 0  # Simulated, from setup to the sweep.
    building: float = 0  # Simulated, from the first checkpoint to the last.
    idle: float = 0  # Simulated seconds in which a lane was free and a feature was ready for it.
    real: float = 0  # Of `building`, what the engine really took.
    cpu: float = 0  # The same in processor time, git's included.
    checkpoints: int = 0  # That passed. Those that do not apply take time too, but are not counted.
    spent: dict[tuple[str, int], float] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)


def spec_of(graph: Graph, prose: str = "") -> str:
    features = (specs.feature(name, depends=", ".join(on) or "none", screen=True) for name, on in graph.items())
    return specs.spec(*features).replace("are kept for good.", f"are kept for good.{prose}")


def _cpu() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def a_lane_idles(builder: build.Builder) -> bool:
    """Worked out from the records, apart from the scheduler's own reckoning."""
    standing = builder.standing
    busy = {step.feature for step in builder.running.values() if step.number > 2}

    def state(name: str, key: str) -> bool:
        return standing.task(name).state(key) == "passed"

    return len(busy) < builder.run.settings.lanes and any(
        state(f.id, "2") and not state(f.id, "18") and all(state(other, "18") for other in f.depends)
        for f in standing.spec.features
        if f.id not in busy
    )


def simulate(
    root: Path, waits: Waits, lanes: int, *, overlap: bool = True, watch: bool = False, phases: Collection[str] = ()
) -> Outcome:
    project, clock, outcome = Project(root), Clock(), Outcome()
    project.agent = SimulatedAgent(project.standing.spec, waits)

    class Timed(build.Builder):
        async def build(self) -> None:
            def note(seconds: float) -> None:
                outcome.idle += seconds if watch and a_lane_idles(self) else 0

            clock.on_wait, started, real, cpu = note, clock.now(), time.monotonic(), _cpu()
            await super().build()
            outcome.building, outcome.real, outcome.cpu = clock.now() - started, time.monotonic() - real, _cpu() - cpu

    patches = [
        (run, "Lab", type("Lab", (SimulatedLab,), {"waits": waits})),
        (conductor, "Builder", Timed),
        (conductor, "load_settings", lambda _: Settings(gates=2)),  # The default depends on the machine.
        (preflight, "probe_machine", lambda _: ()),
        (lab, "find_browser", lambda: ""),
        (build, "INBOX_SECONDS", 3600),  # Nobody answers, and hours of looking would pass for work on checkpoints.
    ]
    if not overlap:
        steps = Standing.next_steps
        patches.append((Standing, "next_steps", lambda self, feature: islice(steps(self, feature), 1)))
    with ExitStack() as stack:
        for patch in patches:
            stack.enter_context(mock.patch.object(*patch))
        stack.callback(asyncio.set_event_loop_policy, None)
        asyncio.set_event_loop_policy(clock)
        started = clock.now()
        project.run(lanes=lanes, phases=phases or conductor.PHASES)
        outcome.seconds = clock.now() - started
    assert not [event for event in project.events if event.kind in ("failed", "sent back", "asked")]
    assert set(project.accepted()) >= project.standing.features.keys() - {SWEEP}
    outcome.checkpoints = sum(event.kind == "passed" and event.step[:1].isdigit() for event in project.events)
    outcome.spent, outcome.sizes = dict(waits.spent), project.agent.sizes
    return outcome
