"""Hotfixes on the fixture stack, with scripted workers."""

import json
import re
import shutil
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock
from fixture import specs
from fixture.agent import finding, need
from fixture.honest import write
from fixture.hotfixing import FIX, SENTENCE, TEST, TRIMMED, admitting, hotfix, record, trunk, writing_test
from fixture.project import HANDBOOK, RELEASE, Project

from hora.base.errors import CheckFailed, HoraError, NeedsPerson
from hora.flow.hotfix import command
from hora.flow.hotfix.released import ReleasedStore
from hora.flow.init import init
from hora.flow.release import release
from hora.flow.verify.verdict import verify
from hora.records.landed import trespasses
from hora.records.store import Store

full = pytest.mark.full
NEXT, FIXING, REPRODUCING = "release/1.1.0", "hotfix-1/03@backend-fix-*", "hotfix-1/02-reproduce-*"


@pytest.fixture
def released(at, tmp_path, tmp_path_factory):
    root = tmp_path_factory.getbasetemp() / "released"
    with FileLock(root.with_suffix(".lock")):
        if not root.exists():
            release(Store((project := at("done")).root))
            shutil.move(project.root, root)
    return Project(root).copy(tmp_path / "released")


def start_next(project, until):
    project.write({"specs/1.1.0/spec.md": specs.feature("tags", depends="notes") + "\n"})
    project.approve()
    project.run(until, lanes=1)
    project.agent.orders.clear()


def gaps(project):
    return [gap.text for gap in verify(Store(project.root)).gaps]


def refusal(project):
    before = project.backend.tip(trunk(project))
    with pytest.raises(CheckFailed, match=r"(?s)is refused.*specs/1\.0\.1/") as refused:
        hotfix(project)
    assert project.backend.tip(trunk(project)) == before
    assert record(project).outcome == "refused"
    return str(refused.value)


def stuck(project):
    project.settings(attempts=1)
    before = project.backend.tip(trunk(project))
    with pytest.raises(NeedsPerson, match="How should it go on") as asked:
        hotfix(project)
    assert project.backend.tip(trunk(project)) == before
    return str(asked.value)


def test_a_hotfix_lands_in_the_middle_of_the_next_version_which_pays_its_debt(released):
    project = released
    start_next(project, "tags/6")
    lane, task = project.backend.tip("feature/tags"), str(project.task("tags").page)
    landing = hotfix(project)
    assert [key.partition("/")[2] for key in project.keys] == ["01-admit-1", "02-reproduce-1", "03@backend-fix-1"]
    assert landing.features == ["notes"] and record(project).tick("4")["n/a"]
    assert project.show(TEST, trunk(project)) and project.show(TEST, NEXT)
    assert not project.show("app/tags.py", trunk(project)) and not project.backend.tip("hotfix/1")
    assert (project.backend.tip("feature/tags"), str(project.task("tags").page)) == (lane, task)
    assert not project.repo.git("status", "--porcelain", "--", ".hora")

    project.run()
    assert [key for key in project.keys if key.startswith("notes/")] == ["notes/18-accept-1"]
    assert SENTENCE in project.order("notes/18-accept-1").task
    assert project.accepted() == ["notes", "tags", "_sweep"] and not record(project).debts()
    release(Store(project.root))


@full
def test_it_is_measured_against_the_release_and_not_what_has_landed_since(released):
    project = released
    project.on("tags/05-modules-*", write={"tests/unit/tags.py": "def test_of_the_next_version(call):\n    assert 1\n"})
    start_next(project, "")
    hotfix(project)
    accepted = (project.root / ".hora/tests/backend.txt").read_text()
    assert "test_of_the_next_version" in accepted and record(project).about["id"] in accepted
    assert not gaps(project)
    with pytest.raises(CheckFailed, match="the sweep has not seen"):
        release(Store(project.root))


@full
def test_with_no_next_version_the_debt_is_paid_in_the_released_one_and_the_test_stays_frozen(released):
    project = released
    hotfix(project)
    found = verify(Store(project.root))
    assert not found.gaps and any("#notes has not passed acceptance" in line for line in found.unchecked)
    project.run()
    assert "notes/18-accept-2" in project.keys and not record(project).debts()

    start_next(project, "")
    assert not gaps(project)
    project.backend.git("switch", "--quiet", NEXT)
    write(project.backend.path, {TEST: ('== "Mine"', '!= ""')})
    project.backend.commit_paths(["."], "Loosen it")
    assert gaps(project) == [f"The frozen test backend/{TEST} was changed without a ruling."]


@full
def test_a_debt_waits_for_the_next_version_and_a_reviewer_who_doubts_it_keeps_it_open(released):
    project = released
    hotfix(project)

    def doubting(report):
        return report | {"items": [item | {"holds": not item["id"].startswith("f_")} for item in report["items"]]}

    project.on("notes/18-accept-1", report=doubting)
    project.write({"specs/1.1.0/spec.md": specs.feature("tags", depends="notes") + "\n"})
    project.approve()
    project.on("notes/06-*", idle=True)
    project.on("notes/07-*", idle=True)
    project.run("notes/17")
    assert record(project).debts()
    project.run()
    assert "notes/18-accept-2" in project.keys and not record(project).debts() and not gaps(project)


@full
def test_a_second_hotfix_must_keep_the_test_of_the_first(released):
    project = released
    hotfix(project)
    shouted = TRIMMED.replace('" Mine "', '"Mine!"')
    project.on("hotfix-2/02-*", idle=True, do=writing_test(shouted, "tests/acceptance/shouted.py"))
    leaving_out = f"def keep(name):\n    return '{record(project).about['id']}' not in name\n"
    files = {"app/notes.py": (".strip()]", '.strip("!")]'), "tests/plugins/less.py": leaving_out}
    project.on("hotfix-2/03*", idle=True, write=files)
    project.settings(attempts=1)
    with pytest.raises(NeedsPerson, match=r"The frozen test `test_fix_\w+` no longer runs"):
        hotfix(project, "A note loses its exclamation mark")


def test_a_change_to_the_contract_is_measured_and_refused(released):
    released.on(FIXING, idle=True, write=FIX | {"app/notes.json": ('"filed"', '"stored"')})
    assert re.search(r"(?s)changes the contract of 1\.0\.0.*stored", refusal(released))


ROUTE = {"/api/more": {"get": {"security": [], "responses": {"204": {"description": "-"}}}}}


@full
@pytest.mark.parametrize(
    ("script", "said"),
    [
        ({"write": FIX | {"app/more.json": ROUTE}}, "/api/more"),
        ({"write": FIX | {"packages.txt": "left-pad\n"}}, "changes the dependencies"),
        ({"report": need("dependency", packages=["left-pad"])}, "a dependency change"),
        ({"report": need("contract-change")}, "a contract change"),
        ({"write": FIX | {"migrations/z.sql": "alter table notes drop filed;"}}, "destructive migration"),
        ({"write": FIX | {"migrations/notes.sql": (", filed", ", filed, more")}}, "rewrites backend/migrations/notes"),
    ],
)
def test_what_is_beyond_a_hotfix_is_refused(released, script, said):
    released.on(FIXING, idle=True, **script)
    assert said in refusal(released)


@full
def test_a_new_screen_is_refused(at):
    project = at("done", "app")
    release(Store(project.root))
    project.on("hotfix-1/01-admit-1", idle=True, report=admitting(repositories=["frontend"]))
    project.on("hotfix-1/02-reproduce-1", idle=True, do=writing_test(path="tests/live/trimmed.py"))
    project.on("hotfix-1/03@frontend-fix-1", idle=True, write={"screens/more.json": {"screens": [{"route": "/more"}]}})
    assert "adds a screen to frontend, at /more" in refusal(project)


@full
def test_a_fix_in_two_repositories_is_tested_from_the_frontend_and_its_screens_are_seen_again(at):
    project = at("done", "app")
    release(Store(project.root))
    project.on("hotfix-1/01-admit-1", idle=True, report=admitting(repositories=["frontend", "backend"]))
    project.on("hotfix-1/02-reproduce-1", idle=True, do=writing_test(path="tests/live/trimmed.py"))
    project.on("hotfix-1/03@frontend-fix-1", idle=True, write={"public/notes.html": ("<h1>The", "<h1>Our")})
    hotfix(project)
    assert "Our notes" in project.frontend.git("show", f"{trunk(project)}:public/notes.html")
    project.events.clear()
    project.run()
    assert any(event.kind == "passed" and event.step == "15. UI" for event in project.events)
    assert not record(project).debts() and not gaps(project)


def test_admission_refuses_before_anything_is_written(released):
    released.on("hotfix-1/01-admit-1", idle=True, report={"beyond": ["a new screen"]})
    assert "a new screen, as a planner judged" in refusal(released)
    assert len(released.keys) == 1 and not released.backend.tip("hotfix/1")


@full
@pytest.mark.parametrize(
    ("test", "said"),
    [
        (writing_test("    assert call\n"), "passes on the trunk"),
        (writing_test("    import missing\n"), "did not fail on an assertion"),
        (writing_test(path="tests/unit/trimmed.py"), "those are frozen"),
        (None, "carries fix_"),
    ],
)
def test_a_test_that_does_not_show_the_bug_opens_no_fix(released, test, said):
    released.on(REPRODUCING, idle=True, do=test)
    assert said in stuck(released)
    assert not [key for key in released.keys if "fix-" in key.partition("/")[2]]


@full
@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({}, "failed on an assertion"),
        ({TEST: ('== "Mine"', '!= ""')}, "was undone"),
        ({"app/notes.py": (FIX["app/notes.py"][0], FIX["app/notes.py"][1] + "  # unchecked")}, "silence a checker"),
        (FIX | {"app/shared.py": "def lost(*_):\n    pass\nJOBS = {'notes': lost}\n"}, "gates fail with the fix"),
    ],
)
def test_a_bad_fix_does_not_land(released, files, said):
    released.on(FIXING, idle=True, write=files)
    assert said in stuck(released)


@full
def test_a_test_that_a_ruling_has_loosened_must_fail_on_the_trunk_again(released):
    released.on("hotfix-1/03@backend-fix-1", idle=True, report=need("test-change"))
    released.on("hotfix-1/*-amend", idle=True, write={TEST: ('== "Mine"', '!= ""')})
    released.on("hotfix-1/*-ruling", idle=True, report={"upheld": True})
    released.on("hotfix-1/03@backend-fix-[2-9]", idle=True)
    released.settings(attempts=2)
    with pytest.raises(NeedsPerson, match="no longer shows the bug"):
        hotfix(released)


@full
def test_a_fix_near_authorisation_is_audited_and_a_finding_goes_back(released):
    widened = {"app/notes.py": ('("writer1", "writer2")', '("writer1", "writer2", "guest")')}
    released.on("hotfix-1/03@backend-fix-1", idle=True, write=FIX, do=lambda order: write(order.folder, widened))
    released.on("hotfix-1/04-audit-1", report=finding("A guest may clear the notes"))
    released.on("hotfix-1/03@backend-fix-2", idle=True, write={"app/notes.py": widened["app/notes.py"][::-1]})
    peek = {"role": "writer", "user": 2, "method": "GET", "path": "/api/notes"}
    released.on("hotfix-1/04-audit-2", report={"trespasses": [{"what": "Peek", "attempt": peek, "hides": "Secret"}]})
    hotfix(released)
    assert "Peek" in (released.root / ".hora/trespasses/notes.json").read_text()
    assert trespasses(ReleasedStore(released.root, "1.0.0"), "notes")[-1]["what"] == "Peek"  # For the next hotfix.
    assert "A guest may clear" in released.order("hotfix-1/03@backend-fix-2").task
    assert "hotfix-1/04-audit-2" in released.keys and "guest" not in released.show("app/notes.py", trunk(released))


@full
def test_a_question_is_the_hotfix_s_own_and_its_answer_reaches_the_next_worker(released):
    released.on("hotfix-1/02-reproduce-1", idle=True, report=need("decision", "Tabs too?"))
    with pytest.raises(NeedsPerson, match=r"#hotfix-1 asks: Tabs too\?"):
        hotfix(released)
    assert not released.standing.questions.open()
    with pytest.raises(HoraError, match="#hotfix-1 is under way"):
        hotfix(released, "Something else")
    command.answer(released.root, "Yes, tabs too", "A person", "typed")
    hotfix(released, "")
    assert "Yes, tabs too" in released.order("hotfix-1/02-reproduce-2").task


@full
def test_a_trunk_that_moves_meanwhile_is_merged_and_tested_again(released):
    def meddle(_):
        released.commit({"NOTES.md": "Kept.\n"}, trunk(released))

    released.on(FIXING, idle=True, write=FIX, do=meddle)
    hotfix(released)
    assert released.show("NOTES.md", trunk(released)) and released.show(TEST, RELEASE)
    assert sum(event.step == "5. All suites" and event.kind == "passed" for event in released.events) == 2


@full
def test_a_conflict_with_the_open_version_does_not_hold_the_fix_back(released):
    start_next(released, "tags/2")
    released.commit({"app/notes.py": (FIX["app/notes.py"][0], '[str(body["text"])]).lastrowid')}, NEXT)
    with pytest.raises(NeedsPerson, match=r"has landed, and can ship.*conflicts with release/1\.1\.0"):
        hotfix(released)
    assert released.show(TEST, trunk(released))


def test_bad_starts_say_why(at, released):
    with pytest.raises(HoraError, match="No version is released"):
        hotfix(at("new"))
    for sentence, said in (("", "No hotfix is under way"), (" \n", 'Say what "fixed" means')):
        with pytest.raises(HoraError, match=said):
            hotfix(released, sentence)
    assert command.begin(released.root, "<!-- x --> ## \x1b[2J直す", "A person", "typed") == "hotfix-1"
    assert record(released).about.text == "<!-- x --> ## 直す"
    command.drop(released.root, "A person")
    assert command.begin(released.root, SENTENCE, "A person", "typed") == "hotfix-2"


@full
@pytest.mark.parametrize(
    "moment",
    [
        "event hotfix-1/1",
        "event hotfix-1/2",
        "git backend update-ref refs/heads/hotfix/1 * ?*",
        "event hotfix-1/5",
        "git backend update-ref refs/heads/ma*",
        "event hotfix-1/6",
        "write backend.txt",
    ],
)
def test_a_killed_hotfix_goes_on_and_pays_for_nothing_twice(released, tmp_path, moment):
    env = {"module": "fixture.hotfixing", "ORDERS": str(tmp_path / "orders")}
    killed = released.hora("--agent=editor", "hotfix", SENTENCE, STOP=f"SIGKILL {moment}", **env)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    done = released.hora("--agent=editor", "hotfix", **env)
    assert done.returncode == 0 and "#hotfix-1 is ready to deploy" in done.stdout, done.stderr
    assert len((tmp_path / "orders").read_text().split()) == 3
    assert released.show(TEST, RELEASE) and len(record(released).debts()) == 1 and not gaps(released)


@full
def test_an_editor_carries_a_hotfix_while_an_order_of_the_open_version_is_out(released):
    def following(*flags):
        while (news := json.loads(released.hora("next", *flags).stdout))["state"] == "wait":
            pass
        return news

    start_next(released, "tags/4")
    [out] = following("--again")["orders"]
    assert released.hora("--agent=editor", "hotfix", "--relayed", SENTENCE).returncode == 0
    news = following("--hotfix", "--again")
    while news["state"] == "orders":
        [order] = news["orders"]
        text = Path(order["order"]).read_text()
        report = Path(re.search(r"to `(.+?report\.json)`", text)[1])
        folder, said = report.parent / "backend", admitting() if "Admit" in order["title"] else {}
        if "Reproduce" in order["title"]:
            writing_test()(SimpleNamespace(folder=folder, task=text))
        write(folder, FIX if "Fix" in order["title"] else {})
        report.write_text(json.dumps({"summary": "Done.", **said}))
        assert released.hora("submit", order["lease"]).returncode == 0
        news = following("--hotfix")
    assert news["state"] == "done", news
    assert released.show(TEST, NEXT) and record(released).about["how"] == "relayed"
    assert released.hora("submit", out["lease"], "--failed", "It was busy").returncode == 0


def test_init_adds_the_editor_skills_that_a_project_lacks(tmp_path):
    init(tmp_path, ["common"])
    project, places = Project(tmp_path), [".claude/skills/hora-hotfix", ".agents/skills/hora-hotfix"]
    assert all((tmp_path / place / "SKILL.md").exists() for place in places)
    project.repo.git("rm", "-rq", *places)
    project.write({".claude/settings.json": {"model": "mine"}})
    project.repo.git("add", ".")
    project.repo.commit_paths(["."], "As it was")
    init(tmp_path, ["common"])
    settings = json.loads((tmp_path / ".claude/settings.json").read_text())
    assert settings["model"] == "mine" and "Bash(*hora hotfix*)" in settings["permissions"]["ask"]
    assert all((tmp_path / place / "SKILL.md").exists() for place in places)
    assert project.repo.uncommitted() == [".claude/settings.json"]


@full
def test_the_patch_version_that_a_refusal_offers_is_built_while_the_next_is_parked(released):
    project, unit = released, "def test_of_the_next_version(call):\n    assert call\n"
    project.on("tags/05-modules-*", write={"tests/unit/tags.py": unit})
    project.write({"specs/1.1.0/spec.md": "\n\n".join(map(specs.feature, ("tags", "pins"))) + "\n"})
    project.approve()
    project.run("pins/5", lanes=1)
    lane, accepted = project.backend.tip("feature/pins"), project.root / ".hora/tests/backend.txt"

    notes = specs.feature("notes", job=True, private=True).replace("for good", "for ever")
    project.write({"specs/1.0.1/spec.md": notes + "\n"})
    project.approve()
    project.run()
    assert project.backend.tip("parked/1.1.0/feature/pins") == lane and "next_version" not in accepted.read_text()
    release(Store(project.root))
    assert not project.show("app/tags.py", trunk(project))

    project.run(phases=["setup"])
    assert project.backend.tip("feature/pins") == lane and "next_version" in accepted.read_text()
    project.run()
    assert project.accepted() == ["notes", "tags", "pins", "_sweep"] and not gaps(project)


def test_status_shows_a_hotfix_that_is_under_way(released):
    assert "Version 1.0.0 is released" in released.hora("status").stdout
    command.begin(released.root, SENTENCE, "A person", "typed")
    assert f"#hotfix-1 is under way: {SENTENCE}" in released.hora("status").stdout


@full
def test_a_fix_that_brings_an_import_cycle_does_not_land(released):
    cycle = {"app/one.py": "# imports app/two.py\n", "app/two.py": "# imports app/one.py\n"}
    released.on(FIXING, idle=True, write=FIX | cycle)
    assert "New import cycle" in stuck(released)


@full
def test_a_debt_that_the_released_version_began_to_pay_is_closed_by_the_next(released):
    hotfix(released)
    released.run("sent back")
    start_next(released, "")
    assert [call.text for call in released.task().calls()] == ["18-accept-1"]
    assert not record(released).debts() and not gaps(released)


@full
def test_the_fix_of_an_adopted_backend_with_no_stub_is_audited(released):
    handbook = (released.root / HANDBOOK).read_text().replace('"origins/backend"', '"adopted:backend"')
    released.write({HANDBOOK: re.sub(r"(?m)^stub = .*\n", "", handbook)})
    released.on("hotfix-1/01-admit-1", idle=True, report=admitting(authorisation=True))
    hotfix(released)
    assert "hotfix-1/04-audit-1" in released.keys
