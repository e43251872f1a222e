import pytest
from spec.examples import LAYOUT, SHED, causes, changed, drafted, feature

from hora.spec.normal import item_id

ONLY = "- two tools cannot share a name"

# What is replaced, by what, the start of the line that must be blamed, and part of the cause.
FAULTS = [
    ("id: stock", "id: Borrow", "<!-- id: Borrow", "Duplicate id"),
    ("id: desk", "id: stock ", "<!-- id: stock -->", "Duplicate id"),
    ("depends: stock", "depends: stok", "<!-- depends: stok", "unknown feature"),
    ("depends: none", "depends: borrow", "<!-- depends: borrow", "stock → borrow → stock"),
    ("depends: none", "depends: stock, desk2", "<!-- depends: stock, ", "cycle"),
    ("depends: none", "depnds: none", "<!-- depnds", "Write `depends`"),
    ("depends: none", "depends none", "<!-- depends none", "no colon"),
    ("depends: none", "depends:", "<!-- depends: -->", "no value"),
    ("depends: none", "kicked: maybe", "<!-- kicked", "yes, no"),
    ("depends: none", "target: web, app", "<!-- target: web, app", "already has"),
    ("depends: none", "depends: none\nbuilt: spec", "<!-- depends: none", "several annotations"),
    ("depends: none", "kicked: yes", "<!-- depends: stock", "withdrawn"),
    ("depends: none", "kicked: yes", "- a borrowed", "withdrawn"),
    ("id: desk", "built: spec", "<!-- built", "counts only"),
    ("usecases", "usecase", "<!-- usecase", "Write `usecases`"),
    (ONLY, "", "## 3.", "no acceptance criteria"),
    ("- a member borrows a ladder for the weekend", "", "<!-- usecases", "no bullets"),
    ("<!-- acceptance -->\n", "", "- a tool that", "no marker"),
    (ONLY, f"{ONLY}\n* two tools cannot  share a name", "* two", "duplicate"),
    (ONLY, f"{ONLY}\n\n・another", "・", "Only bullets"),
    (ONLY, f"    {ONLY}", "    - two", "Only bullets"),
    (ONLY, f"<<<<<<< HEAD\n{ONLY}\n=======\n- x\n>>>>>>> b", "<<<<<<<", "merge-conflict"),
    (ONLY, f"{ONLY}\n\n```", "```", "not closed"),
    (ONLY, f"{ONLY}\n\n```\nx\n\n- y\n\n```json\n1\n```", "```", "not closed"),
    (ONLY, f"{ONLY}\n\n<!-- later", "<!-- later", "not closed"),
    (ONLY, f"{ONLY} <!-- later", "- two", "not closed"),
    (ONLY, f"{ONLY}\n\n<div>\n- hidden", "<div>", "touches this HTML"),
    ("<!-- id: stock -->\n", "", "## 3.", "reads like a feature"),
    ("<!-- id: stock -->", "    <!-- id: stock -->", "    <!--", "Unindent"),
    ("## 3. Stock", "##3. Stock", "##3.", "not read as a heading"),
    ("| anyone |", "| — |", "| GET | `/api/tools` |", "no caller"),
    ("| anyone |", "| anyone | really |", "| GET | `/api/tools` |", "more cells"),
    ("| GET | `/api/tools` |", "| | `/api/tools` |", "| | `/api", "no kind"),
    ("| GET | `/api/tools` |", "| POST | /api/tools/{x}/loans |", "| POST | /api", "declared twice"),
    ("caller |\n|---|---|---|\n", "caller |\n|---|---|\n", "| method | path | caller", "not read as a table"),
    ("`GET /api/tools`", "`GET /api/saws`", "| `GET", "unknown operation"),
    ("depends: stock", "depends: none", "| `GET", "does not depend on"),
    ("target: web", "target: phone", "<!-- target: phone", "Unknown target"),
    ("<!-- target: backend -->\n", "", "## 3.", "no target"),
    ("#borrow", "#burrow", "- a borrowed", "unknown feature"),
    ("\n  spans", "\n\nspans", "spans", "no criterion"),
    ("`shed-web`", "backend", "| backend", "already declared"),
    ("project: shed", "project: ../x", "<!-- project", "cannot name the project"),
]


@pytest.mark.parametrize(("old", "new", "blamed", "cause"), FAULTS, ids=[fault[3] for fault in FAULTS])
def test_a_fault_has_its_file_line_and_cause(old, new, blamed, cause):
    text = changed(old, new)
    line = next(number for number, line in enumerate(text.split("\n"), 1) if line.startswith(blamed))
    spec = drafted(text)
    assert f"specs/1.0.0/spec.md:{line}" in [str(p.place) for p in spec.problems if cause in p.cause], causes(spec)


def test_an_empty_spec():
    found = causes(drafted(""))
    assert "no features" in found
    assert "no repository layout" in found


@pytest.mark.parametrize(
    "name", ["../x", "--force", "_plan", "a/b", "a b", "a..b", "a.lock", "nul", "none", "a\x1b;b", "あ" * 60]
)
def test_unsafe_ids_are_refused(name):
    spec = drafted(LAYOUT + feature(name))
    assert not spec.features
    assert "cannot be an id" in causes(spec)
    assert "\x1b" not in causes(spec)


@pytest.mark.parametrize(
    "directory", ["../x", "/srv", "a/../..", ".", ".hora", "a/.git", "Specs", "docs/x", "C:\\x", "~/x", "-x", "ok/x"]
)
def test_unsafe_directories_are_refused(directory):
    table = f"| Repository | Origin | Role | Directory |\n|-|-|-|-|\n| a | o | r | ./ok/ |\n| b | o | r | {directory} |"
    spec = drafted(f"## Code\n\n{table}\n")
    assert [repository.directory for repository in spec.repositories] == ["ok"]
    assert "spec.md:6:" in causes(spec)


def test_a_chance_collision_is_reported():
    seen = {}
    for text in map("case {}".format, range(100_000)):
        if (first := seen.setdefault(item_id("ac", "a", text), text)) != text:
            break
    assert "same id" in causes(drafted(LAYOUT + feature("a", first, text)))


def test_a_call_may_reach_through_dependencies():
    assert not drafted(changed("depends: stock", "depends: mid", SHED) + feature("mid", depends="stock")).problems


def test_a_listed_feature_needs_no_criteria():
    listed = "\n## Old\n<!-- id: old -->\n<!-- target: web -->\n<!-- baseline: inventoried -->\n"
    assert not drafted(SHED + listed).problems
