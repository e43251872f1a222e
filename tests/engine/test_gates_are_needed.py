"""Taking out any one gate makes the test that is named beside it fail."""

import pytest
from engine import test_bad_work as bad

from hora.flow.checkpoints import STAGES, WHOLE_PRODUCT
from hora.gates.lab import Lab
from hora.gates.verdict import Verdict

GUARDED_BY = {
    "blind": "the app asks whether it is tested",
    "client": "an untested client",
    "contract": "undeclared route",
    "criteria": "a plugin drops tests that were not yet seen to fail",
    "environment": "signing in opens nothing",
    "jobs.jobs_run": "a job does nothing",
    "jobs.jobs_wait": "a job's test observes nothing",
    "journeys": "a use case never reaches the server",
    "lint": "lint",
    "messages": "no message",
    "migrations": "broken migration",
    "odd_requests": "an odd request is undeclared",
    "routes": "a route shows nothing",
    "scan": "the scanner objects",
    "screens": "overflow",
    "seen_to_fail.catches_breaks": "test_a_test_that_cannot_fail_is_caught_by_its_break",
    "seen_to_fail.fails_on_stub": "a test fails without asserting",
    "seen_to_fail.names_use_cases": "a journey has no test",
    "strangers": "open to strangers",
    "stub": "the stub cannot start",
    "tables": "test_a_feature_of_tables_alone_passes_3_once_they_are_written",
    "tests": "flaky",
    "tests.live_tests": "test_an_accepted_live_test_must_still_run_at_a_later_landing",
    "trespasses": "test_a_trespass_that_works_goes_back_to_an_implementer_and_is_tried_again",
    "trespasses.drafted": "a trespass that tries nothing",
}
CASES = {
    case.id: (test, case.values)
    for test, cases in ((bad.test_backend, bad.BACKEND), (bad.test_frontend, bad.FRONTEND))
    for case in cases
}


def test_every_gate_has_a_test():
    lists = (*(stage.gates for stage in STAGES.values()), *WHOLE_PRODUCT.values())
    assert {gate for gates in lists for gate in gates} == GUARDED_BY.keys()


@pytest.mark.full
@pytest.mark.parametrize(("gate", "name"), GUARDED_BY.items(), ids=list(GUARDED_BY))
def test_without_the_gate_its_test_fails(at, monkeypatch, gate, name):
    real, left_out = Lab.measure, []

    async def measure(lab, bench, scope, checks):
        left_out.extend(check for check in checks if check[0] == gate)
        verdicts = await real(lab, bench, scope, [check for check in checks if check[0] != gate])
        return [*verdicts, *(Verdict(*check) for check in checks if check[0] == gate)]

    def at_without_the_gate(*where):
        project = at(*where)  # What other tests share is built with every gate.
        monkeypatch.setattr(Lab, "measure", measure)
        return project

    test, values = CASES.get(name) or (getattr(bad, name), ())
    with pytest.raises(AssertionError):
        test(at_without_the_gate, *values)
    assert left_out
