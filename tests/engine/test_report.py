"""`hora report`: it never overstates, gives nothing away, and works in a browser."""

import html
import re
import shutil
from datetime import date, timedelta
from importlib.resources import files

import pytest
from engine import test_adoption as adoption
from fixture import specs
from fixture.agent import finding, need
from fixture.hotfixing import SENTENCE, hotfix
from fixture.project import HANDBOOK, SPEC
from playwright.sync_api import expect, sync_playwright

from hora.base.errors import HoraError
from hora.flow.release import release
from hora.records.store import Store
from hora.report import words
from hora.report.features import rows
from hora.report.page import render, write_report
from hora.report.sources import Sources
from hora.stack.browser import find_browser

TASK = ".hora/tasks/1.0.0/notes.md"
HOSTILE = '"><img src="http://127.0.0.1:9/{0}" onerror="window.ran=1"><script>window.ran=1</script>{{{{7*7}}}}'


def said(project, section=""):
    """The words of the report, or of one of its sections."""
    page = render(Store(project.root))
    part = re.search(rf'<section id="{section}".*?</section>' if section else "<main>.*</main>", page, re.DOTALL)[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", part)).split())


def answer(project):
    return re.search(r"\? (Yes|It is released|Released, but in doubt|Not yet|No)\b", said(project, "verdict"))[1]


def row(project, feature="notes"):
    return next(each for each in rows(Sources(Store(project.root))) if each.id == feature)


def edit_task(project, pattern, new):
    text, found = re.subn(pattern, new, (project.root / TASK).read_text())
    assert found
    project.write({TASK: text})


def passed(at):
    return at("done", "app")


def half_built(at):
    return at("notes/12", "app")


def failed(at):
    project = at("notes/17", "app")
    project.settings(attempts=1)
    project.on("notes/18-accept-1", report=finding("Anyone can read every note"))
    project.on("notes/06-api-*", write={"app/untidy.py": "# UNTIDY\n"})
    project.question()
    return project


# Can I ship?


def test_a_swept_version_can_ship_with_the_cache_gone_and_no_record_changes(at):
    project = passed(at)
    assert "data:image/webp" in render(Store(project.root))
    shutil.rmtree(project.root / ".hora/cache")
    done = project.hora("report")
    assert (done.returncode, done.stdout) == (0, f"The report is in {project.root}/.hora/cache/report.html\n")
    assert project.repo.git("status", "--porcelain") == ""
    assert answer(project) == "Yes"
    assert "Passed, but the pictures are not in this machine's cache: List of notes." in said(project, "screens")
    own = row(project)
    assert {(proof.state, proof.against) for proof in own.criteria} == {("measured", "the stub")}
    assert own.criteria[0].tests == [("backend", f"test_{project.ids()[0]}")]
    assert [own.cells[number] for number in (1, 6, 18)] == ["judged", "measured", "both"]
    assert "backend/migrations/" in said(project, "attention")
    backend, frontend = said(project, "quality").split(" frontend ")[:2]
    assert re.search(r"Coverage \d+% .* Import cycles 0 ", backend)
    assert "Coverage Not measured The handbook has no coverage command" in frontend


DOUBTS = {
    "a commit after the sweep": (lambda p: p.commit({"README.md": "More"}), "has moved since the sweep"),
    "a missing repository": (lambda p: shutil.rmtree(p.backend.path), "backend is not here"),
    "an edit of the spec": (lambda p: p.write({SPEC: ("for good", "for a day")}), "approve 1 section"),
    "a tick without evidence": (lambda p: edit_task(p, r"(\[x\] 8\.[^<]*)<!--.*", r"\1"), "Only claimed"),
    "another handbook": (lambda p: p.write({HANDBOOK: ("! grep", "true || grep")}), "has changed since the baseline"),
    "a broken handbook": (lambda p: p.write({HANDBOOK: "]"}), "is not valid TOML"),
    "another contract": (lambda p: p.write({".hora/contracts/1.0.0/notes.json": ("/api/notes", "/n")}), "not fit"),
}


@pytest.mark.parametrize(("change", "cause"), DOUBTS.values(), ids=list(DOUBTS))
def test_the_answer_is_no_without_evidence_for_what_is_there_now(at, change, cause):
    change(project := at("done"))
    assert answer(project) == "No"
    assert cause in said(project, "verdict")
    assert str(project.root) not in said(project)


def test_a_frozen_test_that_was_changed_by_hand_is_not_laundered_by_a_sweep(at):
    project = at("done")
    project.commit({"tests/unit/baseline.py": project.show("tests/unit/baseline.py", "HEAD") + "# Eased\n"})
    project.run()
    assert project.accepted() == ["notes", "_sweep"]
    assert answer(project) == "No"
    assert "tests/unit/baseline.py was changed without a ruling" in said(project, "verdict")
    assert re.search(r"Changed outside a feature 1 .* backend/tests/unit/baseline.py", said(project, "attention"))


def test_claimed_ticks_show_as_claimed_and_prove_nothing(at):
    project = at("done")
    edit_task(project, r"(?m)^(- \[x\] \d+\. [^<]*)<!--.*", r"\1")
    own = row(project)
    assert {own.state, *own.cells.values(), *(proof.state for proof in own.criteria)} == {"claimed"}
    assert "Criteria measured 0 of 2" in said(project, "verdict")


def test_a_half_built_version_says_how_far_it_is(at):
    project = half_built(at)
    assert answer(project) == "Not yet"
    assert [proof.state for proof in row(project).criteria] == ["building", "building", "open"]
    assert "Criteria measured 0 of 6" in said(project, "verdict")
    assert "Not photographed yet: List of notes." in said(project, "screens")
    assert said(project, "quality").count("Not measured") == 2


def test_a_project_with_no_spec_yet_has_a_report(at):
    project = at("new")
    project.write({SPEC: None})
    assert answer(project) == "No"
    assert "Finish the interview" in said(project, "verdict")


def test_records_without_start_times_still_render(at):
    project = at("done")
    assert "of building, from" in said(project, "time")
    for path in project.root.glob(".hora/tasks/*/*.md"):
        path.write_text(re.sub(r"; started: \S+", "", path.read_text()))
    assert "These records hold no start times" in said(project, "time")
    assert answer(project) == "Yes"


@pytest.mark.full
def test_a_waiver_is_shown_and_ends_with_its_date(at):
    project = at("notes/17")
    project.on("notes/18-accept-1", report=finding("Too slow"))
    project.run("sent back")
    last, found = date.today() + timedelta(days=9), project.task().open_findings()[0]["id"]
    assert project.hora("waive", found, "--reason", "Few will use it", "--until", str(last)).returncode == 0
    project.run()
    assert "Yes, with 1 accepted risk" in said(project, "verdict")
    assert row(project).cells[18] == "waived"
    assert "Few will use it" in said(project, "decisions")
    project.write({".hora/waivers.md": (str(last), "2020-01-01")})
    assert answer(project) == "No"
    assert "A waiver ended on 2020-01-01" in said(project, "verdict")


@pytest.mark.full
def test_a_dependency_and_a_ruling_are_worth_a_look(at):
    project = at("notes/4")
    project.on("notes/05-modules-1", report=need("dependency", packages=["left-pad"]))
    project.on("notes/06-api-1", report=need("test-change"))
    project.on("*-amend", write={"tests/unit/baseline.py": ("404", "400 + 4")})
    project.on("*-ruling", report={"upheld": True, "summary": "It means the same."})
    project.run()
    assert answer(project) == "Yes"
    assert "backend/packages.txt Changed by #notes, for left-pad." in said(project, "attention")
    assert "backend/tests/unit/baseline.py Changed by #notes: It means the same." in said(project, "attention")


@pytest.mark.full
def test_a_later_version_says_what_it_changes(at):
    project = at("done")
    release(Store(project.root))
    assert answer(project) == "It is released"
    project.write({"specs/1.1.0/spec.md": specs.feature("tags", depends="notes") + "\n"})
    project.approve()
    project.run()
    assert answer(project) == "Yes"
    assert "Adds a criterion: a blank text is kept out of the tags" in said(project, "changes")
    assert "It adds POST /api/tags. Compatible" in said(project, "changes")
    assert (row(project).says, row(project).cells[6]) == ("Accepted in 1.0.0", "measured")
    assert "notes" not in said(project, "attention")


@pytest.mark.full
def test_a_hotfix_puts_a_release_in_doubt_until_its_debt_is_paid(at):
    project = at("done")
    release(Store(project.root))
    hotfix(project)
    assert answer(project) == "Released, but in doubt"
    assert "#notes has not passed acceptance since #hotfix-1" in said(project, "verdict")
    assert re.search(rf"Debts 1 .* Open Hotfixes 1 {re.escape(SENTENCE)}", said(project, "decisions"))


def test_a_yes_says_what_it_does_not_cover(at):
    project = at("done")
    old = "## Old pages\n<!-- id: old -->\n<!-- target: backend -->\n<!-- built: backend -->\n"
    project.write(
        {SPEC: f"{(project.root / SPEC).read_text()}\n{old}<!-- baseline: inventoried -->\n\nThey are there.\n"}
    )
    project.approve()
    project.write({".hora/baseline/backend.txt": "test test_old failed\n"})
    verdict = said(project, "verdict")
    assert "Yes, with reservations" in verdict
    assert "#old is only listed in the spec" in verdict and "backend still has 1 fault" in verdict
    assert "It rests on #old, which nothing verifies." in said(project, "features")


@pytest.mark.full
def test_adopted_code_ships_with_its_reservations(tmp_path):
    project = adoption.library(tmp_path, adoption.feature("shout", "words"))
    project.run()
    verdict = said(project, "verdict")
    assert "Yes, with reservations" in verdict
    assert "In words, a linter is absent." in verdict and "words still has" in verdict
    assert {proof.state for proof in row(project, "shout").criteria} == {"measured"}


# What it gives away.


def test_a_report_overwrites_only_a_report(at, tmp_path):
    store = Store(at("new").root)
    for _ in range(2):
        write_report(store, tmp_path / "new/report.html")
    for path in (store.root / SPEC, store.path("other.html"), store.root / "origins/backend/README.md", tmp_path):
        with pytest.raises(HoraError, match="Name another file"):
            write_report(store, path)
    assert store.repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("It runs ```\nif user:\n  go()\n``` first", "It runs [code left out] first"),
        ("`owner_id` in `rows = db.all()` is lost", "`owner_id` in [code left out] is lost"),
        ("backend/a.py:3: S105: Possible password hunter2", "backend/a.py:3: S105"),
        ("It has password = 'open sesame' in it", "It has password = [hidden] in it"),
        ("It uses db://app:hunter2@host/x", "It uses db://app:[hidden]@host/x"),
        ("The key sk-made-up-0000000000000 is there", "The key [hidden] is there"),
        ("A wrong password: the form says so", "A wrong password: the form says so"),
    ],
)
def test_quoted_code_and_secrets_are_left_out(text, kept):
    assert words.prose(text) == kept


def test_a_tools_output_is_left_out(at):
    project = at("notes/4")
    project.settings(attempts=1)
    project.on("notes/05-modules-1", write={"app/untidy.py": "KEPT_PRIVATE = 1  # UNTIDY\n"})
    assert "KEPT_PRIVATE" in project.question().detail
    assert "The last failure: lint of backend exited with 1" in said(project, "decisions")
    assert "hora answer Q1" in said(project, "verdict")
    assert "KEPT_PRIVATE" not in render(Store(project.root))


# In Chromium.


@pytest.fixture
def visit(tmp_path):
    """Playwright has an event loop of its own, so a project is built before the first visit."""
    requests, errors, started = [], [], []

    def visit(project, width=1280, scheme="light"):
        if not started:
            started.append(sync_playwright().start())
            started.append(started[0].chromium.launch(executable_path=find_browser()))
        page = started[1].new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))  # What the policy refuses is logged here.
        page.goto(write_report(Store(project.root), tmp_path / "report.html").as_uri())
        return page

    yield visit
    if started:
        started[0].stop()
    assert errors == []
    assert {url for url in requests if not url.startswith("data:")} == {(tmp_path / "report.html").as_uri()}


def faults(page):
    page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
    page.evaluate(files("axe_playwright_python").joinpath("axe.min.js").read_text(encoding="utf-8"))
    violations = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
    overflow = page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")
    return [*((each["id"], each["nodes"][0]["html"][:200]) for each in violations), *[overflow] * (overflow > 0)]


@pytest.mark.parametrize("built", [passed, *(pytest.param(b, marks=pytest.mark.full) for b in (failed, half_built))])
def test_it_is_accessible_light_and_dark_narrow_and_wide(at, visit, built):
    project, grounds = built(at), set()
    for scheme in ("light", "dark"):
        page = visit(project, scheme=scheme)
        grounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert faults(page) == [], (scheme, width)
    assert len(grounds) == 2


def test_it_works_by_keyboard(at, visit):
    page = visit(passed(at))

    def tab_to(target):
        for _ in range(80):
            page.keyboard.press("Tab")
            if target.evaluate("(target) => target === document.activeElement"):
                assert target.evaluate("(target) => getComputedStyle(target).outlineStyle") == "solid"
                return page.keyboard.press("Enter")
        raise AssertionError(f"Tab never reaches {target}")

    tab_to(page.get_by_role("link", name="Skip to the verdict"))
    criterion = page.get_by_text("a blank text is kept out of the tags")
    expect(criterion).to_be_hidden()
    tab_to(page.locator(".grid").get_by_role("link", name="The tags"))
    expect(criterion).to_be_visible()
    expect(page.locator("#feature-tags > summary")).to_be_focused()
    tab_to(picture := page.get_by_role("button", name="List of notes, empty, 375 pixels wide"))
    expect(page.get_by_role("dialog").get_by_role("img")).to_have_js_property("naturalWidth", 375)
    page.keyboard.press("Escape")
    expect(picture).to_be_focused()


def test_markup_stays_text_and_the_finder_finds_it(at, visit):
    project, kinds = passed(at), ("title", "criterion", "finding", "test", "question")
    texts = {kind: HOSTILE.format(kind) for kind in kinds}
    project.write({SPEC: ("## The tags", f"## `{texts['title']}`")})
    project.write({SPEC: ("out of the tags", f"out of the tags, as is `{texts['criterion']}`")})
    more = "\n\n".join(specs.feature(f"list{number}") for number in range(4))
    project.write({SPEC: f"{(project.root / SPEC).read_text()}\n{more}\n"})
    project.write({".hora/tests/backend.txt": f"test {project.ids()[0]} {texts['test']}\n"})
    (task := project.task()).add_finding(texts["finding"], True)
    task.save()
    project.standing.questions.ask(texts["question"], "", feature="tags", category="requirement")
    page = visit(project)
    for text in texts.values():
        assert text in page.locator("main").text_content()
    assert (page.locator("script").count(), page.locator("[onerror]").count()) == (1, 0)
    assert page.evaluate("window.ran") is None
    page.get_by_role("searchbox").press_sequentially("9/criterion")
    expect(page.locator("#features .feature:visible")).to_have_id("feature-tags")
    expect(page.locator("#shown")).to_have_text("1 of 7 shown")
