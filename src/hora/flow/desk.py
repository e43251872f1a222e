"""Handing a work order to an agent: its bench, its budget, its record, and never paying for it twice."""

import json
import shutil
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from hora.agents.order import Order, Reply, Role, Usage, WorkerFailed
from hora.agents.reports import Report, schema_of
from hora.base.errors import CheckFailed, NeedsPerson, Paused
from hora.base.files import read_text, write_text
from hora.base.text import digest
from hora.flow.replies import REPLIES, withdraw
from hora.flow.run import Closed, Rejected, Session
from hora.gates.lab import Lab
from hora.records.page import Entry
from hora.records.questions import Questions
from hora.records.task import Task
from hora.repos.bench import Bench, Claims
from hora.stack import skills
from hora.stack.handbook import explain

R = TypeVar("R", bound=Report)


@dataclass(frozen=True)
class Brief(Generic[R]):
    name: str  # Unique within its task, and the same in every run.
    role: Role
    title: str
    report: type[R]
    write: Callable[[Bench], tuple[str, str]]  # Furnishes the bench, and gives the standing text and the task.
    basis: str = ""  # What the order rests on. When this changes, an earlier reply is no longer wanted.
    commits: Mapping[str, str] = field(default_factory=dict)
    repository: str = ""
    message: str = ""  # For the commit of the work.


@dataclass(frozen=True)
class _Outcome:
    report: Any
    failure: str
    base: dict[str, str]
    work: dict[str, str]  # A commit on top of the base, for each repository that was changed.
    call: dict[str, Any] = field(default_factory=dict)  # Its line in the task file.
    earlier_calls: int = -1  # How many lines of that name there were before it.


@dataclass(frozen=True)
class Work(Generic[R]):
    report: R
    base: Mapping[str, str]
    commits: Mapping[str, str]


def _times_called(task: Task, name: str) -> int:
    return sum(call.text == name for call in task.calls())


class Desk:
    def __init__(self, session: Session, version: str, lab: Lab | None = None) -> None:
        self.session, self.store, self.version = session, session.store, version
        self.lab = lab or Lab(self.store.cache / "gates", {}, {}, 0)
        self.claims = Claims(self.store.cache / "workers")
        names = (path.stem for path in self.store.path(f"tasks/{version}").glob("*.md"))
        self.calls: list[Entry] = []  # All that the version has paid for.
        self.closed = False
        self._spent, self._unpriced_tokens = 0.0, 0
        for call in (call for name in names for call in Task(self.store, version, name).calls()):
            self._count(call)

    async def commission(self, task: Task, brief: Brief[R]) -> Work[R]:
        """Raises `Rejected` if the worker failed, gave a malformed report, or wrote though it may only read."""
        order_id = f"{task.feature}.{brief.name}.{digest(self.version, brief.basis, length=6)}"
        journal = self.store.cache / REPLIES / f"{order_id}.json"
        if not journal.exists():
            async with self.session.calls:
                await self._carry_out(task, brief, order_id, journal)
        outcome = _Outcome(**json.loads(read_text(journal)))
        self._settle(task, brief.name, order_id, outcome)
        if outcome.failure:
            raise Rejected(outcome.failure)
        if outcome.work and brief.role in ("planner", "reviewer"):
            repos = self.lab.repos
            files = [
                f"{n}/{p}" for n, commit in outcome.work.items() for p in repos[n].changes(outcome.base[n], commit)
            ]
            raise Rejected(
                f"A {brief.role} only reads, and this one changed {', '.join(files[:10])}. Its report is void."
            )
        try:
            return Work(brief.report.model_validate(outcome.report), outcome.base, outcome.work)
        except ValidationError as error:
            raise Rejected(f"The report does not fit its schema:\n{explain(error)}") from None

    async def consult(
        self, task: Task, brief: Callable[[int, str], Brief[R]], check: Callable[[R], None] = lambda _: None
    ) -> R:
        """For work outside the checkpoints: asks until `check` raises no `Rejected`. `brief` gets the attempt's
        number and the last failure."""
        failure, used = "", []
        for attempt in range(1, self.session.settings.attempts + 1):
            used.append(brief(attempt, failure))
            try:
                report = (await self.commission(task, used[-1])).report
                check(report)
            except Rejected as rejection:
                failure = str(rejection)
            else:
                return report
        for each in used:
            self.withdraw(f"{task.feature}.{each.name}.")
        raise CheckFailed(f"{used[-1].title} failed {len(used)} times. Run `hora` to try again.\n{failure}")

    async def _carry_out(self, task: Task, brief: Brief[R], order_id: str, journal: Path) -> None:
        agent = self.session.agent
        if self.closed:
            raise Closed
        self._require_budget()
        bench, base = self.claims.find(order_id) or self._claim(order_id, brief.commits)
        if agent.live and brief.role not in ("planner", "reviewer"):
            await self.lab.install(bench, base)
        standing, text = brief.write(bench)
        key, schema = f"{task.feature}/{brief.name}", schema_of(brief.report)
        readable = (self.store.root / skills.FOLDER, *(self.lab.repos[name].git_dir / "objects" for name in base))
        folder = bench.path / brief.repository
        by, started, failure = self.session.settings.agents.get(brief.role, agent.name), time.monotonic(), ""

        def facts(usage: Usage, seconds: float | None = None) -> dict[str, Any]:
            seconds = round(time.monotonic() - started if seconds is None else seconds)
            return {"role": brief.role, "seconds": seconds, "bytes": len((standing + text).encode()), **asdict(usage)}

        def charge(usage: Usage) -> None:
            nonlocal started
            self._enter(task, brief.name, {"agent": by} | facts(usage))
            started = time.monotonic()
            self._require_budget()

        order = Order(
            key, order_id, brief.role, brief.title, standing, text, schema, folder, bench.path, readable, charge
        )
        try:
            reply = await agent.run(order)
        except WorkerFailed as failed:
            reply, failure = Reply(None, failed.usage), f"The worker did not finish: {failed}"
        work, call = self._collect(bench, base, brief.message), facts(reply.usage, reply.seconds)
        entry = {"agent": "replay" if reply.replayed else by} | call
        outcome = _Outcome(reply.report, failure, base, work, entry, _times_called(task, brief.name))
        write_text(journal, json.dumps(asdict(outcome)))
        self._settle(task, brief.name, order_id, outcome)
        if self.session.recording and not reply.replayed:
            self.session.recording.save(order, reply, self._patches(base, work), call)
        self.watch()

    def _settle(self, task: Task, name: str, order_id: str, outcome: _Outcome) -> None:
        """What follows a reply. The next run does it, if this one ends as soon as the reply is kept."""
        if _times_called(task, name) != outcome.earlier_calls:
            return
        if claim := self.claims.find(order_id):
            self.claims.release(claim[0])
        self.session.mailbox.withdraw(order_id)
        self._enter(task, name, outcome.call)

    def _enter(self, task: Task, name: str, call: Mapping[str, Any]) -> None:
        task.add_call(name, **{key: "" if value is None else str(value) for key, value in call.items()})
        task.save()
        self._count(task.calls()[-1])

    def _count(self, call: Entry) -> None:
        self.calls.append(call)
        self._spent += float(call["dollars"] or 0)
        self._unpriced_tokens += 0 if call["dollars"] else int(call["tokens"] or 0)

    def _require_budget(self) -> None:
        settings = self.session.settings
        if self._spent >= settings.budget:
            raise Paused(
                f"Version {self.version} has cost ${self._spent:.2f}, and the budget is ${settings.budget:.2f}. "
                "Go on with a higher `--budget`."
            )
        if self._unpriced_tokens >= settings.token_budget:
            raise Paused(
                f"Version {self.version} has used {self._unpriced_tokens:,} tokens of unknown cost, and the limit is "
                f"{settings.token_budget:,}. Go on with a higher `token_budget` in .hora/settings.toml."
            )

    def _claim(self, order_id: str, commits: Mapping[str, str]) -> tuple[Bench, dict[str, str]]:
        bench = self.claims.free()
        self.lab.reset(bench, commits)
        self.claims.claim(bench, order_id, commits)
        return bench, dict(commits)

    def _collect(self, bench: Bench, base: Mapping[str, str], message: str) -> dict[str, str]:
        work = {}
        for name, commit in base.items():
            repo, origin = self.lab.repos[name], self.lab.origins[name]
            tree = bench.snapshot(name, repo)
            changes = repo.changes(commit, tree)
            generated = [path for path in changes if origin.holds(path, "generated")]
            if len(changes) > len(generated):
                work[name] = repo.commit(repo.take(tree, commit, generated), [commit], message or "Void work\n")
        return work

    def _patches(self, base: Mapping[str, str], work: Mapping[str, str]) -> dict[str, str]:
        return {name: self.lab.repos[name].diff(base[name], commit, ["."], "--binary") for name, commit in work.items()}

    def watch(self) -> None:
        """A change to the spec or records from outside may be the person's, so it is neither undone nor trusted."""
        if changed := self.store.changed_outside():
            question = Questions(self.store, self.version).ask(
                "Files changed while Hora was running. Are the changes yours?",
                "\n".join(
                    [
                        *changed[:20],
                        "",
                        "Look at them with `git diff`, and restore what is not yours before you answer. "
                        "Where Hora had to write one of them, the other version is in .hora/cache/outside/.",
                    ]
                ),
                feature="",
                category="outside change",
                options=["What is there now is right"],
            )
            self.store.changed_outside()
            raise NeedsPerson(f"{', '.join(changed[:5])} changed during the run. See {question.id} in `hora status`.")

    def withdraw(self, prefix: str) -> None:
        withdraw(self.store, prefix)

    def tidy(self) -> None:
        """For when no order is in flight."""
        self.claims.drop_abandoned()
        self.session.mailbox.withdraw("")
        shutil.rmtree(self.store.cache / REPLIES, ignore_errors=True)
