"""A hotfix of adopted code that has no HTTP API, and whose test runner cannot select tests. Workers are scripted."""

import re
from unittest import mock

import pytest
from fixture.adopted import LIBRARY, adopted, feature, origin, spec
from fixture.honest import write
from fixture.hotfixing import mark_of, record
from fixture.project import SPEC

from hora.agents.order import Reply, Usage
from hora.base.errors import NeedsPerson
from hora.flow import conductor
from hora.flow.conductor import Options
from hora.flow.hotfix import command
from hora.flow.release import release
from hora.flow.verify.verdict import verify
from hora.records.store import Store
from hora.repos.git import Repo


class Mender:
    name, live = "scripted", False

    def __init__(self, part, features):
        self.part, self.features, self.audited = part, features, []

    async def run(self, order):
        report = (
            {"features": self.features, "repositories": ["words"], "authorisation": True}
            if order.role == "planner"
            else {}
        )
        if order.role == "reviewer":
            self.audited = re.findall(r"(?m)^- `(.+?)`:", order.task)
            report = {"items": [{"id": each, "holds": True, "reason": "Seen."} for each in self.audited]}
        if order.role == "test-writer":
            test = f"import shout\ndef test_{mark_of(order)}(): assert shout.value.__doc__\n"
            write(order.folder / self.part, {"tests/acceptance/told.py": test})
        if order.role == "implementer":
            write(order.folder / self.part, {"shout.py": ("(): return", "():\n    'Its name.'\n    return")})
        return Reply({"summary": "Done."} | report, Usage(1, 0.01))


UNDOCUMENTED = {"tests/docs.py": "def test_documented(): assert __import__('shout').value.__doc__\n"}


@pytest.mark.full
@pytest.mark.parametrize(
    "places",
    [
        {"words": ("words", ".")},
        {"words": ("words", "one"), "more": ("words", "two")},
        {"more": ("more", "."), "words": ("words", ".")},
    ],
    ids=["alone", "with a twin", "the second of two"],
)
def test_a_hotfix_lands_and_its_debt_is_paid(tmp_path, places):
    sources, parts = {}, {name: part for name, (_, part) in places.items()}
    for folder, part in places.values():
        sources.setdefault(folder, {}).update(
            {f"{part}/{path}": text for path, text in (LIBRARY | UNDOCUMENTED).items()}
        )
    handbook = "".join(origin(name, folder, part=part) for name, (folder, part) in places.items())
    project = adopted(tmp_path, sources, handbook, parts)
    project.write({SPEC: spec({name: folder for name, (folder, _) in places.items()}, feature("shout", "words"))})
    project.approve()
    with pytest.raises(NeedsPerson):
        project.run()
    project.answer("yes")
    project.run()
    release(Store(project.root))
    assert "1.0.0 is released" in project.hora("status").stdout
    baseline, mender = project.root / ".hora/baseline/words.txt", Mender(parts["words"], ["shout"] * (len(places) > 1))
    assert "test_documented" in baseline.read_text()

    command.begin(project.root, "The function says what it gives", "A person", "typed")
    with mock.patch.object(conductor, "EditorAgent", lambda _: mender):
        command.go_on(project.root, Options(agent="editor"), project.person, project.events.append)
    assert "Its name." in Repo(project.root / "words").git("show", f"trunk:./{parts['words']}/shout.py")
    assert not record(project).history(outcome="sent back")
    assert [path.rpartition("/")[2] for path in mender.audited] == ["shout.py"]
    assert "test_documented" not in baseline.read_text() and "test_broken" in baseline.read_text()
    assert record(project).debts() and not verify(Store(project.root)).gaps
    assert "pays the debt" in project.hora("status").stdout
    project.run()
    assert not record(project).debts() and not verify(Store(project.root)).gaps
