"""Lint for text that is not written yet."""

import re

from hora.flow.interview.draft import Draft
from hora.spec.model import Problem


def new_problems(before: Draft, after: Draft) -> list[str]:
    """An unfinished spec has problems that later stages mend. These are the ones that a change adds."""

    def kind(problem: Problem) -> str:
        return re.sub(r":\d+", "", problem.cause)

    known = {kind(problem) for problem in before.spec.problems}
    return [quoted(after, problem) for problem in after.spec.problems if kind(problem) not in known]


def quoted(draft: Draft, problem: Problem) -> str:
    """A line number means nothing in text that is not written yet."""
    line = draft.text(problem.place.file).splitlines()[problem.place.line - 1 : problem.place.line]
    return f"{problem.cause} At: {line[0].strip()[:120]}" if line else problem.cause
