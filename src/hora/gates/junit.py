"""Reading JUnit XML."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from junitparser import JUnitXml, JUnitXmlError, Skipped, TestCase

from hora.base.text import one_line, trimmed
from hora.gates.verdict import ITEM_ID, Fault

_RETRIES = ("flakyFailure", "flakyError", "rerunFailure", "rerunError", "rerun")


@dataclass(frozen=True)
class Case:
    name: str
    outcome: Literal["passed", "failed on an assertion", "failed", "was skipped", "is flaky"]
    detail: str = ""
    group: str = ""  # Its class or file.

    @property
    def ids(self) -> list[str]:
        return ITEM_ID.findall(self.name)

    @property
    def stem(self) -> str:
        """The same after the test moves to another file or group, or gains parameters."""
        return re.sub(r"\[.*\]$", "", re.split(r" [>›] ", self.name)[-1])

    def __str__(self) -> str:
        return f"{self.name} {self.outcome}" + (f":\n{trimmed(self.detail, 1500)}" if self.detail else "")


def _case(case: TestCase, assertion: str) -> Case:
    name = one_line(case.name or case.classname or "")
    if not case.result:
        retried = any(child.tag in _RETRIES for child in case._elem)
        return Case(name, "is flaky", "It passed only on a retry.") if retried else Case(name, "passed")
    result = case.result[0]
    if isinstance(result, Skipped):
        return Case(name, "was skipped", result.message or "")
    asserted = re.search(assertion, f"{result.type or ''} {result.message or ''}".strip())
    return Case(name, "failed on an assertion" if asserted else "failed", result.text or result.message or "")


def read_cases(report: bytes, assertion: str) -> list[Case]:
    try:
        found = JUnitXml.fromstring(report)._elem.iter("testcase")  # Some runners put cases outside any suite.
        cases = [TestCase.fromelem(case) for case in found]  # type: ignore[no-untyped-call]
        return [replace(_case(case, assertion), group=one_line(case.classname or "")) for case in cases]
    except (SyntaxError, JUnitXmlError, ValueError) as error:
        raise Fault(f"The test report is not JUnit XML: {error}") from None
