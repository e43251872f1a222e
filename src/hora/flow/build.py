"""Building: every checkpoint that has what it needs runs, until all are passed or wait for a person."""

import asyncio
from collections.abc import Collection, Iterator

from hora.base.errors import HoraError
from hora.flow.accept import accept
from hora.flow.attempts import evidence_of, require_audited, run_stages
from hora.flow.decisions import apply_decisions, revisions_due
from hora.flow.desk import Desk
from hora.flow.going_back import send_back, steps_at
from hora.flow.lane import Lane
from hora.flow.merging import catch_up
from hora.flow.needs import ask
from hora.flow.plan import plan_feature, planning, write_plan
from hora.flow.run import Closed, Event, Parked, Run, SendBack
from hora.flow.standing import SWEEP, WITHDRAWAL, Step

INBOX_SECONDS = 0.5  # How often a run looks for a person's answers.


def _called_for(lane: Lane, step: Step) -> bool:
    """Whatever the spec says, a checkpoint runs when work is sent back to it, and the audit after any backend code."""
    name = step.repository
    if name and step.number == 8 and lane.head(name):
        written = lane.changed(name, lane.base(name))
        if any(not lane.run.origins[name].holds(path, "tests") for path in written):
            return True
    return bool(name and lane.task.tick(step.key)["back"])


def _require_allowance(lane: Lane) -> None:
    history = lane.task.since_allowed()
    received = [entry for entry in history if entry["outcome"] == "sent back" and entry["step"] != "spec"]
    caused = [entry for entry in history if entry["outcome"] == "stopped"]
    if len(times := max(received, caused, key=len)) >= lane.run.settings.send_backs:
        if lane.feature.id in lane.run.standing.parked():
            raise Parked  # A checkpoint beside this one has just asked.
        title = f"#{lane.feature.id} has gone back {len(times)} times. How should it go on?"
        ask(lane, "stuck", title, times[-1].text, ["Try again"])


async def pass_checkpoint(lane: Lane, step: Step) -> None:
    run, tick = lane.run, lane.task.tick(step.key)
    if (reason := run.standing.exemption(step)) and not _called_for(lane, step):
        require_audited(lane, step)
        tick.set(f"{step.title} — not applicable: {reason}", {"n/a": reason, "spec": run.standing.digest(step)}, True)
        lane.task.save()
        run.tell(Event("skipped", reason, step.feature, step.title))
        return
    if step.number == 18:
        await accept(lane, step)
        write_plan(run.standing)
    else:
        if step.number > 2:
            async with lane.opening:
                if not lane.landed:
                    await catch_up(lane, step)
        await run_stages(lane, step)
        lane.desk.watch()
        evidence, fields = evidence_of(lane, step)
        tick.set(f"{step.title} — {evidence}", fields, True)
        lane.task.save()
    run.store.commit(f"Pass {step.title} of #{step.feature}")
    run.tell(Event("passed", tick.text.partition(" — ")[2], step.feature, step.title))


class Builder:
    def __init__(self, run: Run, desk: Desk, features: Collection[str], unplanned: Collection[str] = ()) -> None:
        self.run, self.desk, self.standing = run, desk, run.standing
        self.lanes = {name: Lane(run, desk, name) for name in self.standing.features}
        self.running, self.unplanned = run.running, set(unplanned)
        self.stopping: set[asyncio.Task[None]] = set()
        self.errors: list[BaseException] = []
        # Longest remaining path first. Dependencies come first in the spec, so one backward pass finds it.
        depth = dict.fromkeys(self.standing.features, 0)
        for feature in reversed(self.standing.features.values()):
            for name in feature.depends:
                depth[name] = max(depth[name], depth[feature.id] + 1)
        features = [*({WITHDRAWAL} & self.standing.features.keys() if features else ()), *features]
        self.order = sorted(features, key=lambda name: -depth[name]) if run.settings.lanes > 1 else list(features)
        self.accepted = {name for name in self.standing.features if self.standing.accepted(name)}

    def _awaited(self, name: str) -> list[str]:
        """Its dependencies, and the features that must mend a finding of its reviews, unless those wait for it."""
        standing = self.standing
        blamed = {finding["feature"] for finding in standing.task(name).open_findings()} & standing.features.keys()
        free = (other for other in blamed - {name} if standing.features[name] not in standing.ancestors(other))
        return [*standing.features[name].depends, *free, *({WITHDRAWAL} & standing.features.keys() - {name})]

    def _ready(self) -> Iterator[Step]:
        """The spec gate needs no lane, so every feature's questions are asked early. It takes no more features
        at once than there are workers, or its orders would queue ahead of all the lanes'."""
        settings, standing, parked = self.run.settings, self.standing, self.standing.parked()
        running = set(self.running.values())
        busy = {step.feature for step in running if step.number > 2}
        reading = sum(step.number <= 2 for step in running)
        waiting = [name for name in self.order if name not in self.accepted and name not in parked]
        for name in (name for name in waiting if name in self.unplanned and planning(name) not in running):
            # A contract is drafted with those of its dependencies in view.
            if reading < settings.workers and self.unplanned.isdisjoint(standing.features[name].depends):
                reading += 1
                yield planning(name)
        for name in sorted(waiting, key=lambda name: self.lanes[name].landed is None):
            may_build = (name in busy or len(busy) < settings.lanes) and self.accepted.issuperset(self._awaited(name))
            confirmed = standing.task(name).state("1") == standing.task(name).state("2") == "passed"
            if not (may_build if confirmed else reading < settings.workers and (may_build or settings.lanes > 1)):
                continue
            for step in standing.next_steps(name):
                if settings.lanes == 1 and self.running:
                    return
                if step.number <= 2 and step not in running and reading < settings.workers:
                    reading += 1
                    yield step
                elif step.number > 2 and step not in running and may_build:
                    busy.add(name)
                    yield step

    async def _work(self, step: Step) -> None:
        lane = self.lanes[step.feature]
        try:
            _require_allowance(lane)
            if step.number not in (1, 2):
                await plan_feature(lane)  # It does nothing once it is done.
                self.unplanned.discard(step.feature)
            if step.number:
                await pass_checkpoint(lane, step)
            if step.number == 18:
                self.accepted.add(step.feature)
        except Parked:
            self.run.store.commit(f"Ask about #{step.feature}")
        except SendBack as back:
            self._go_back(step, back)
        except Closed:
            pass

    def _stop(self, steps: Collection[Step], source: Step | None = None) -> None:
        for task, step in self.running.items():
            if step in steps and step != source:
                task.cancel()
                self.stopping.add(task)

    def _go_back(self, source: Step, back: SendBack) -> None:
        lane = self.lanes[source.feature]
        for name in dict.fromkeys(name or source.feature for name, _ in back.targets):
            numbers = (number for other, number in back.targets if (other or source.feature) == name)
            targets = [step for number in numbers for step in steps_at(self.standing, name, number, back.repository)]
            cleared = send_back(self.run, list(dict.fromkeys(targets)), str(back), source=source.key, quiet=back.quiet)
            self.accepted -= {step.feature for step in cleared}
            self.order += [] if name in self.order else [name]
            self._stop(cleared, source)
        if source.number == 18 or any(name not in ("", source.feature) for name, _ in back.targets):
            # It catches up again, to see what it was tested with, or what the other feature mends.
            self._stop(self.standing.steps(source.feature), source)
            lane.landed = None
        write_plan(self.standing)
        self.run.store.commit(f"Send #{source.feature} back from {source.title}")

    def _reopened(self, cleared: list[Step], text: str) -> None:
        """By a person. A sweep in progress stops too, and will catch up with the mended feature."""
        name = cleared[0].feature
        self.accepted.discard(name)
        self.order += [] if name in self.order else [name]
        self._stop([*cleared, *self.standing.steps(SWEEP)])
        self.lanes[SWEEP].landed = None
        self.run.tell(Event("sent back", text, name))

    async def build(self) -> None:
        """After an error no more is started, but what is running may finish, so that no paid work is lost.

        The spec must not change under a worker. So an answer that may change it closes the desk, and this returns
        once the orders that are out have come back."""
        changed = True
        try:
            while True:
                changed = apply_decisions(self.standing, self._reopened) or changed
                if changed and not self.desk.closed and revisions_due(self.standing):
                    self.desk.closed = True
                    self.run.tell(Event("note", "The answer goes into the spec once the orders that are out are back."))
                if changed and not (self.errors or self.stopping or self.desk.closed):
                    for step in self._ready():
                        self.running[asyncio.create_task(self._work(step))] = step
                if not self.running:
                    break
                done, _ = await asyncio.wait(self.running, timeout=INBOX_SECONDS, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    del self.running[task]
                    self.stopping.discard(task)
                    if not task.cancelled() and (error := task.exception()):
                        self.errors.append(error)
                        if not isinstance(error, HoraError) or error.exit_code == 2:
                            raise error
                changed = bool(done)
        finally:
            for task in self.running:
                task.cancel()
            await asyncio.gather(*self.running, return_exceptions=True)
        if self.errors:
            raise self.errors[0]
