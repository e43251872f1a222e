"""Records as a model typed them for Hora Kit: read leniently, taken as claims, and turned into evidence."""

import json
import re
import shutil

import pytest
from fixture.honest import write
from fixture.project import HANDBOOK, RELEASE, SPEC, Project
from fixture.specs import SPECS, feature

from hora.flow.adopt.wrapping import wrap
from hora.flow.interview.progress import full_status
from hora.flow.release import release
from hora.records.questions import Questions
from hora.records.store import Store

TASKS, QUESTIONS = ".hora/tasks/1.0.0", ".hora/questions/1.0.0/open.md"
GATES = {"Spec": (1, 2), "Backend": range(3, 10), "Frontend": range(10, 18), "Acceptance": (18,)}
ESSAY = "\n## What the audit taught us\n\nWe went back over it.\n\n- [ ] 18. things to remember\n- [x] 9. more\n"


def task(name, ticked, remark="", digest="0" * 16):
    text = f"# #{name}  The {name}\n<!-- spec: {name} @ sha256:{digest} -->\n\nNote: keep it\n      simple\n"
    for gate, numbers in GATES.items():
        lines = (f"- [x] {n}. Done by hand  {remark}\n" if n in ticked else f"- [ ] {n}. To do\n" for n in numbers)
        text += f"\n## {gate} gate\n{''.join(lines)}{ESSAY if gate == 'Spec' else ''}"
    return text


def plan(*, swept=False, **ticked):
    boxes = {name: "x" if done else " " for name, done in ticked.items()}
    lines = "".join(f" {n}. [{box}] #{name}   backend   depends: none\n" for n, (name, box) in enumerate(boxes.items()))
    sweep = f"- [{'x' if swept else ' '}] Sweep the whole version\n"
    return f"# Plan\n\nWhy this order.\n\n## Features\n\n{lines}\n## Acceptance\n\n{sweep}\n## Not accepted\n\nNone.\n"


def files(root):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in root.rglob("*") if path.is_file()}


def look(root, records):
    """With a prose handbook and no git."""
    write(root, {SPEC: SPECS["siblings"], "docs/stack/README.md": "# Our stack\n"} | records)
    before, facts = files(root), full_status(Store(root))
    assert files(root) == before
    assert not any(each["accepted"] for each in (*facts["features"], facts["sweep"]))
    return facts


def claimed(facts):
    states = {each["id"]: each["checkpoints"] for each in (*facts["features"], facts["sweep"])}
    assert {c["state"] for each in states.values() for c in each} <= {"open", "claimed", "blocked"}
    return {name: [c["number"] for c in each if c["state"] == "claimed"] for name, each in states.items()}


@pytest.mark.parametrize(
    ("ticked", "options"),
    [
        ([1, 2, 3], {"digest": "ab" * 32}),
        (range(10, 18), {"remark": "<!-- skills: none --> <!-- n/a: no frontend -->"}),
        (range(10, 18), {"remark": "<!-- n/a: no screen; spec: section 9 -->"}),
        ([1, 2], {"remark": "<!-- skills: a,\n\n## Backend gate\n- [x] 3. is next\n  basis: my reading -->"}),
        (range(1, 19), {"remark": "<!-- verified: " + "it passed. " * 1600 + "-->"}),
    ],
    ids=["long digest", "n/a first", "remark like evidence", "comment over lines", "300,000 characters"],
)
def test_each_tick_is_a_claim(tmp_path, ticked, options):
    facts = look(tmp_path, {f"{TASKS}/notes.md": task("notes", ticked, **options)})
    assert claimed(facts) == {"notes": list(ticked), "tags": [], "_sweep": []}


def test_a_feature_that_only_the_plan_ticks_is_claimed_and_a_task_with_ticks_wins(tmp_path):
    records = {f"{TASKS}/_plan.md": plan(notes=True, tags=True, swept=True), f"{TASKS}/tags.md": task("tags", [1])}
    records[".hora/acceptance/1.0.0/notes.md"] = "# notes\n\n## Run 1\n\nVerdict: **accepted**\n"
    facts = look(tmp_path, records)
    assert claimed(facts) == {"notes": list(range(1, 19)), "tags": [1], "_sweep": [6, 16, 18]}
    assert [each["claimed"] for each in facts["features"]] == [True, False]


def test_work_goes_on_in_the_latest_version_and_inherits_only_claims(tmp_path):
    later = f"# Jotter\n\n{feature('tags').replace('kept for good', 'kept for a year')}\n\n{feature('pins')}\n"
    facts = look(tmp_path, {f"{TASKS}/_plan.md": plan(notes=True, tags=True, swept=True), "specs/1.1.0/spec.md": later})
    assert facts["version"] == "1.1.0"
    assert claimed(facts) == {"notes": list(range(1, 19)), "tags": [], "pins": [], "_sweep": []}


ASKED = """# Questions

## Q1. Plain and resolved
<!-- spec: notes -->
<!-- blocking: yes -->
- [x] resolved

## Q2 · contradiction · blocking: no
Two sections disagree.

## Q3 — a name
- blocking: no

## Q4 — how long is a tag?
- spec: #tags
- **blocking:** yes

Unlike Q3 (blocking: no), this one matters.

## Q5 · gap · blocking: yes
<!-- spec: tags -->
- [x] answered in   *chat* <!-- by whom? -->
- [ ] not in the spec yet

## Q6 · gap · blocking: yes
- [x] one
- [x] two
"""


def test_blocking_questions_that_are_not_clearly_resolved_are_shown_and_answers_only_add(tmp_path):
    facts = look(tmp_path, {QUESTIONS: ASKED})
    assert [(each["id"], each["feature"]) for each in facts["questions"]] == [("Q4", "tags"), ("Q5", "tags")]
    assert "this one matters" in facts["questions"][0]["detail"]
    assert [each["checkpoints"][0]["state"] for each in facts["features"]] == ["open", "blocked"]
    questions = Questions(Store(tmp_path), "1.0.0")
    for question in questions.open():
        questions.close(question, "Ten letters", "A person", "typed")
    assert re.sub(r"- \[x\] Answer: Ten letters.*\n", "", (tmp_path / QUESTIONS).read_text()) == ASKED
    assert not Questions(Store(tmp_path), "1.0.0").open()


PROBES = {
    "tests/acceptance/probe.py": "def test_ac_000000(call): assert False\ndef test_ac_000001(call): raise KeyError\n",
    "tests/live/probe.py": "def test_uc_000000(call): assert False\n",
}


def built_before_hora(at, tmp_path, records):
    """The code of a finished feature on the trunk, adopted in a project whose records are only `records`."""
    done, project = at("done"), Project(tmp_path / "kit")
    done.backend.git("clone", "--quiet", "--branch", RELEASE, ".", str(project.backend.path))
    shutil.rmtree(project.backend.path / ".git")
    project.write(dict.fromkeys(f"backend/tests/{n}.py" for n in ("live/notes", "live/notes_jobs", "acceptance/notes")))
    project.write(records | {SPEC: SPECS["solo"], "docs/stack/README.md": "# Our stack\n"})
    for repo, paths in ((project.backend, ["."]), (project.repo, ["specs", "docs", ".hora"])):
        repo.git("init", "--quiet", "--initial-branch=main")
        repo.commit_paths(paths, "All that was done")
    wrap(project.root, [str(project.backend.path)])
    origin = (done.root / HANDBOOK).read_text().partition("[origins.static]")[0]
    origin = re.sub(r"(?m)^(stub|add_dependency) = .*\n", "", origin.replace("origins/backend", "adopted:backend"))
    probes = "".join(f'"{path}" = {json.dumps(text)}\n' for path, text in PROBES.items())
    project.write({HANDBOOK: f"{origin}[origins.plain.probes]\n{probes}"})
    project.settings()
    project.approve()
    project.question()
    project.answer("yes")
    return project


@pytest.mark.full
def test_claims_become_evidence_with_a_worker_only_where_it_is_missing(at, tmp_path):
    records = {
        f"{TASKS}/_plan.md": plan(notes=True),
        f"{TASKS}/notes.md": task("notes", range(1, 19), "<!-- it went\n well -->"),
        ".hora/tree/backend.md": "# backend\n\nA model's notes.\n",
        ".hora/contracts/1.0.0/api.md": "POST a text, and get it back.\n",
    }
    project = built_before_hora(at, tmp_path, records)
    project.run()
    assert project.accepted() == ["notes", "_sweep"] and (project.root / SPEC).read_text() == SPECS["solo"]
    writers = [order.key for order in project.agent.orders if not order.read_only]
    assert writers == ["notes/06-tests-1", "notes/06-breaks-1", "notes/07-job-tests-1", "notes/09-use-cases-1"]
    assert "Find that code and judge it" in project.order("notes/08-audit-1").task
    assert "earlier-contracts" in project.order("notes/00-contract-1").task
    for name, text in records.items():
        kept = name if "contracts" in name else name.replace(".hora/", ".hora/imported/")
        assert project.repo.run("show", f"HEAD:{kept}").stdout == text
    assert ESSAY in (project.root / TASKS / "notes.md").read_text()
    assert "Measured at" in (project.root / ".hora/tree/backend.md").read_text()
    assert (project.root / "docs/stack/README.md").read_text() == "# Our stack\n"


@pytest.mark.full
def test_the_version_after_one_that_was_finished_before_hora_can_be_released(at, tmp_path):
    later = {"specs/1.1.0/spec.md": feature("tags", depends="notes") + "\n"}
    project = built_before_hora(at, tmp_path, {f"{TASKS}/_plan.md": plan(notes=True, swept=True)} | later)
    project.run()
    assert release(Store(project.root)).version == "1.1.0"


def test_feedback_before_the_first_run_keeps_the_earlier_records(at):
    project, text = at("new"), task("notes", range(1, 19), "<!-- it went well -->")
    project.write({f"{TASKS}/_plan.md": plan(notes=True), f"{TASKS}/notes.md": text})
    assert project.hora("feedback", "notes", "It forgets them").returncode == 0
    assert (project.root / ".hora/imported/tasks/1.0.0/notes.md").read_text() == text
