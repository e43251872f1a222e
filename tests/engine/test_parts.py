"""The engine's pure parts, and what its source may not name."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hora
from hora.base.text import one_line
from hora.flow.rights import _only_renumbers
from hora.gates.api.documents import endpoints
from hora.gates.api.meaning import differences
from hora.gates.junit import read_cases
from hora.records.page import Entry, Page
from hora.records.questions import Questions
from hora.records.store import Store
from hora.stack.packs import installed_packs

TEXT = {"type": "string"}


def api(schema, path="/a/{id}", **components):
    answer = {"200": {"content": {"application/json": {"schema": schema}}}}
    return endpoints({"paths": {path: {"get": {"responses": answer}}}, "components": {"schemas": components}})


def record(required=("a",), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


NODE = {"$ref": "#/components/schemas/Node"}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (api(record(a=TEXT)), api(NODE, "/a/{key}", Node=record(a=TEXT | {"maxLength": 3, "title": "A"}))),
        (api({"type": ["string", "null"]}), api({"anyOf": [{"type": "null"}, TEXT]})),
        (api({"enum": ["a", "b"]}), api({"oneOf": [{"const": "b"}, {"const": "a"}]})),
        (api(record(a=TEXT, b=TEXT)), api({"allOf": [record(a=TEXT), record((), b=TEXT)]})),
        (api(NODE, Node=record(a=NODE)), api(NODE, Node=record(a=NODE))),
    ],
)
def test_contracts_that_mean_the_same(one, other):
    assert differences(one, other) == differences(other, one) == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (record(a=TEXT), record(a=TEXT, b=TEXT)),
        (record(a=TEXT), record((), a=TEXT)),
        (record(a=TEXT), record(a={"type": ["string", "null"]})),
        (TEXT, TEXT | {"format": "date"}),
        ({"enum": ["a"]}, {"enum": ["a", "b"]}),
        (record(a=TEXT) | {"oneOf": [{"required": ["a"]}]}, record(a=TEXT, b=TEXT) | {"oneOf": [{"required": ["a"]}]}),
        ({"type": "array", "items": TEXT}, {"type": "array", "items": {"type": "integer"}}),
        ({"anyOf": [record(a={"type": "integer"}), record(a=TEXT)]}, {"anyOf": [record(a={}), record(a=TEXT)]}),
    ],
)
def test_contracts_that_differ(one, other):
    assert differences(api(one), api(other))
    assert differences(api(other), api(one))


@pytest.mark.parametrize(
    ("report", "outcomes"),
    [
        ('<testsuite><testcase name="a"/></testsuite>', ["passed"]),
        (
            '<testsuites><testsuite><testsuite><testcase name="a"><failure type="Wrong"/></testcase></testsuite>'
            '</testsuite><testcase name="b"><error/></testcase></testsuites>',
            ["failed on an assertion", "failed"],
        ),
    ],
    ids=["one suite", "at any depth"],
)
def test_every_case_of_a_report_is_read(report, outcomes):
    assert [case.outcome for case in read_cases(report.encode(), "^Wrong")] == outcomes


AWKWARD = st.lists(st.sampled_from([*"`<>-;:%[]x#&\n *", "<!--", "-->", "```", "## ", "- [x] ", "é"])).map("".join)


@given(AWKWARD)
def test_a_page_keeps_what_it_does_not_understand(text):
    assert str(Page(text + "\n")) == text + "\n"


@given(AWKWARD, AWKWARD, st.sampled_from([True, False, None]))
def test_any_entry_reads_back_as_it_was_written(text, value, checked):
    page, fields = Page(""), {"key": f"<{value}>"}
    entries = [Entry(one_line(f"{text}."), fields, checked), Entry("Next", {"a": "b"}, False)]
    for entry in entries:
        page.part("List").add(entry)
    assert list(Page(str(page)).entries("List")) == entries


def test_the_engine_names_no_stack_and_no_skill():
    stacks = (
        "fastapi|django|flask|sqlalchemy|alembic|sqlite|postgres|postgresql|mysql|redis|react|vue|vite|vitest|pytest"
    )
    skills = [path.name for pack in installed_packs() for path in pack.folder.glob("skills/*-*")]
    named, root = re.compile(rf"\b({'|'.join([stacks, *skills])})\b", re.IGNORECASE), Path(hora.__file__).parent
    files = [p for p in root.rglob("*") if p.suffix in (".py", ".md", ".toml") and root / "example" not in p.parents]
    assert files
    assert {str(p.relative_to(root)): found for p in files if (found := named.findall(p.read_text()))} == {}


def test_a_record_retyped_with_other_spaces_keeps_its_open_finding():
    [finding] = Page("##\tFindings\n-\u00a0[\u00a0]\u00a0Leaks  <!-- id: f_123456 -->\n").entries("Findings")
    assert (finding.checked, finding.text, finding["id"]) == (False, "Leaks", "f_123456")


@pytest.mark.parametrize(
    ("lines", "allowed"),
    [
        ('-  "version": "3.1.2",\n+  "version": "3.2.0",', True),
        ('-version = "3.1.2"\n+version = "3.2.0"', True),
        ('-  "version": "3.1.2",\n+  "version": "9.9.9",', False),
        ('-  "left-pad": "3.1.2",\n+  "left-pad": "3.2.0",', False),
        ('-  "version": "3.1.2",\n+  "version": "3.2.0",\n+  "left-pad": "1",', False),
        ("", False),
    ],
)
def test_a_worker_may_change_only_the_products_own_version_in_a_manifest(lines, allowed):
    assert _only_renumbers(f"--- a/m\n+++ b/m\n@@ -3 +3 @@\n{lines}\n", "3.2.0") == allowed


def test_a_question_keeps_the_indentation_of_its_detail(tmp_path):
    Questions(Store(tmp_path), "1.0.0").ask("Yes?", "if a:\n    b()", feature="", category="stuck")
    assert Questions(Store(tmp_path), "1.0.0").all()[0].detail == "if a:\n    b()"
