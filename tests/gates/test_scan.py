"""Reading a scanner's SARIF."""

import json
from pathlib import Path

import pytest

from hora.gates.scan import read_results
from hora.stack.handbook import Origin
from hora.stack.processes import Checkout

RESULT = {"ruleId": "no-eval", "message": {"text": "eval runs what it is given"}}


def read(results, level="warning", blocking="medium"):
    driver = {"name": "scan", "rules": [{"id": "no-eval", "defaultConfiguration": {"level": level}}]}
    checkout = Checkout(
        "backend", Path("/backend"), Origin("code", "", {"install": "", "test": ""}, {}, "", blocking_severity=blocking)
    )
    return read_results(json.dumps({"runs": [{"tool": {"driver": driver}, "results": results}]}), checkout)


@pytest.mark.parametrize(("level", "blocking", "found"), [("error", "high", 1), ("note", "medium", 0)])
def test_a_result_with_no_level_has_its_rules(level, blocking, found):
    assert len(read([RESULT], level, blocking)) == found


def test_a_waiver_does_not_cover_the_same_fault_made_again_in_the_file():
    [waived], [first, second] = read([RESULT]), read([RESULT, RESULT])
    assert waived["id"] == first["id"] != second["id"]
