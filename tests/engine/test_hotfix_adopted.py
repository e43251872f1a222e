"""A hotfix of adopted code that has no HTTP API, and whose test runner cannot select tests. Workers are scripted."""

from unittest import mock

import pytest
from fixture.adopted import LIBRARY, adopted, feature, origin, spec
from fixture.honest import write
from fixture.hotfixing import mark_of, record
from fixture.project import SPEC

from hora.agents.order import Reply, Usage
from hora.base.errors import NeedsPerson
from hora.flow.conductor import Options
from hora.flow.hotfix import command
from hora.flow.release import release
from hora.flow.verify.verdict import verify
from hora.records.store import Store
from hora.repos.git import Repo


class Mender:
    name, live = "scripted", False

    def __init__(self, part):
        self.part = part

    async def run(self, order):
        report = {"features": ["shout"], "repositories": ["words"]} if order.role == "planner" else {}
        if order.role == "test-writer":
            test = f"import shout\ndef test_{mark_of(order)}(): assert shout.value.__doc__\n"
            write(order.folder / self.part, {"tests/acceptance/told.py": test})
        if order.role == "implementer":
            write(order.folder / self.part, {"shout.py": ("(): return", "():\n    'Its name.'\n    return")})
        return Reply({"summary": "Done."} | report, Usage(1, 0.01))


@pytest.mark.full
@pytest.mark.parametrize("parts", [{"words": "."}, {"words": "one", "more": "two"}], ids=["alone", "with a twin"])
def test_a_hotfix_lands_and_its_debt_is_paid(tmp_path, parts):
    files = {f"{part}/{path}": text for part in parts.values() for path, text in LIBRARY.items()}
    handbook = "".join(origin(name, "words", part=part) for name, part in parts.items())
    project = adopted(tmp_path, {"words": files}, handbook, parts)
    project.write({SPEC: spec(dict.fromkeys(parts, "words"), feature("shout", "words"))})
    project.approve()
    with pytest.raises(NeedsPerson):
        project.run()
    project.answer("yes")
    project.run()
    release(Store(project.root))

    command.begin(project.root, "The function says what it gives", "A person", "typed")
    with mock.patch.object(command, "EditorAgent", lambda _: Mender(parts["words"])):
        command.go_on(project.root, Options(agent="editor"), project.person, project.events.append)
    assert "Its name." in Repo(project.root / "words").git("show", f"trunk:./{parts['words']}/shout.py")
    assert record(project).debts() and not verify(Store(project.root)).gaps
    project.run()
    assert not record(project).debts() and not verify(Store(project.root)).gaps
