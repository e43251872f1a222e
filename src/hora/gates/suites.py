"""Running a repository's two suites of tests, in the surroundings that each needs."""

import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Literal

from hora.gates.api.proxy import Call
from hora.gates.baseline import sift
from hora.gates.junit import Case, read_cases
from hora.gates.site import Site
from hora.gates.verdict import Fault
from hora.spec.model import Item
from hora.stack import processes
from hora.stack.processes import Checkout

Suite = Literal["test", "live_test"]


@dataclass(frozen=True)
class Results:
    cases: Sequence[Case]
    calls: Sequence[Call]
    breach: str = ""  # How the server broke its contract meanwhile.
    excused: Sequence[Case] = ()  # They did not pass in the baseline either, and are not among the cases.

    def of(self, item_id: str) -> list[Case]:
        return [case for case in self.cases if item_id in case.ids]

    def failures(self) -> list[str]:
        return [*(str(case) for case in self.cases if case.outcome != "passed"), *filter(None, [self.breach])]


def _key(case: Case) -> str:
    return f"{'skipped' if case.outcome == 'was skipped' else 'fails'} {case.group} {case.name}"


def walking_suite(checkout: Checkout) -> Suite:
    """Where use cases run."""
    return "live_test" if "live_test" in checkout.origin.commands else "test"


def run_suite(
    site: Site, checkout: Checkout, suite: Suite, *, only: Iterable[str] = (), stub: bool = False, worker: bool = True
) -> Results:
    frontend, select = checkout.origin.kind == "frontend", "|".join(only)
    cases: list[Case] | None = None
    calls: Sequence[Call] = ()
    excused: list[Case] = []
    try:
        with ExitStack() as stack:
            if frontend or suite == "live_test":
                api = stack.enter_context(site.stub() if stub or suite == "test" else site.live(worker=worker))
                calls = api.traffic.calls
                env = stack.enter_context(site.app(checkout, api)) if frontend and suite == "live_test" else api.env
            else:
                env = {**site.empty_data(), **({"HORA_STUB": site.write(site.own.fragment)} if stub else {})}
            hints = {"HORA_SELECT": select, "HORA_NO_WORKER": "" if worker else "1"}
            report, process = processes.produce(checkout, suite, {**env, **{k: v for k, v in hints.items() if v}})
            read = read_cases(report, checkout.origin.assertion)
            # Some runners list the tests that a selection leaves out as skipped.
            read = [c for c in read if not select or c.outcome != "was skipped" or set(c.ids) & set(select.split("|"))]
            if process.code and all(case.outcome == "passed" for case in read):
                raise process.failure(f"exited with {process.code}, though its report has no failure")
            # A test that backs a criterion or a use case is never excused.
            new, excused = sift(site, checkout, suite, (c for c in read if c.outcome != "passed" and not c.ids), _key)
            # A command may ignore the selection, and the other tests that pass are then of no interest.
            read = [*(c for c in read if c.ids or (c.outcome == "passed" and re.search(select, c.name))), *new]
            cases = [case for case in read if not case.ids or not site.scope.not_due.issuperset(case.ids)]
    except Fault as fault:
        if cases is None:
            raise
        return Results(cases, calls, str(fault), excused)
    return Results(cases, calls, excused=excused)


def live_items(site: Site, checkout: Checkout) -> list[Item]:
    """What the feature's own live tests in this repository must back."""
    criteria = site.own.criteria(checkout.name) if checkout.origin.kind == "frontend" else []
    return [*site.own.use_cases(checkout.name, checkout.origin), *criteria]


def results(site: Site, checkout: Checkout, suite: Suite) -> Results:
    """One run for all the gates that read it."""
    narrow = suite == "live_test" and not site.scope.whole
    only = [item.id for item in live_items(site, checkout)] if narrow else []
    return site.once((suite, checkout.name), lambda: run_suite(site, checkout, suite, only=only))


def criterion_suites(checkout: Checkout) -> tuple[Suite, ...]:
    """Where a criterion's tests may be."""
    return (
        ("test", "live_test") if checkout.origin.kind == "frontend" and walking_suite(checkout) != "test" else ("test",)
    )


def untested(items: Iterable[Item], cases: Iterable[Case], where: str) -> list[str]:
    carried = {item_id for case in cases for item_id in case.ids}
    return [f"No {where} carries {item.id} in its name: {item.text}" for item in items if item.id not in carried]
