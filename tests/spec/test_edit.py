import pytest
from spec.examples import JAPANESE, SHED, drafted, feature

from hora.base.errors import HoraError
from hora.spec.edit import put_sections, sections

ACTORS = "## Who\n<!-- section: actors -->\n\nMembers.\n"


def put_section(text, key, section):
    return put_sections(text, {key: section})


def keys(text):
    return [section.key for section in sections(text)]


def test_sections_are_those_that_need_approval():
    assert sections(SHED, "specs/1.0.0/spec.md") == list(drafted(SHED).written)
    assert keys(SHED) == ["preamble", "repositories", "#borrow", "#stock", "version-criteria"]


@pytest.mark.parametrize("text", [SHED, JAPANESE, "\ufeff" + JAPANESE.replace("\n", "\r\n")], ids=lambda _: "")
def test_replacing_leaves_every_other_byte(text):
    for section in sections(text):
        assert put_section(text, section.key, section.text) == text
    layout = sections(text)[1].text
    assert put_section(text, "repositories", layout.replace("| api |", "| x |")) == text.replace("| api |", "| x |")


@pytest.mark.parametrize("text", [SHED, "\ufeff" + SHED.replace("\n", "\r\n")], ids=lambda _: "")
def test_several_changes_at_once_are_the_same_as_one_by_one(text):
    changes = {"#stock": "", "actors": ACTORS, "#borrow": feature("borrow"), "version-criteria": "", "#gone": ""}
    at_once = put_sections(text, changes)
    for key, section in changes.items():
        text = put_sections(text, {key: section})
    assert (at_once, keys(at_once)) == (text, ["preamble", "repositories", "actors", "#borrow"])
    assert put_section(at_once, "#borrow", feature("borrow")) == at_once


def test_inserting_keeps_the_usual_order():
    text = put_section(put_section(SHED, "#new", feature("new")), "actors", ACTORS)
    assert keys(text) == ["preamble", "repositories", "actors", "#borrow", "#stock", "#new", "version-criteria"]
    assert text.replace(ACTORS + "\n", "").replace(feature("new"), "") == SHED
    assert put_section("", "actors", ACTORS) == ACTORS
    assert put_section("# T", "actors", ACTORS) == f"# T\n\n{ACTORS}"
    assert put_section(ACTORS, "preamble", "# T") == f"# T\n\n{ACTORS}"


@pytest.mark.parametrize("section", [feature("b"), feature("a") + ACTORS, feature("a") + "\n```\n"])
def test_text_that_is_not_that_one_section_is_refused(section):
    with pytest.raises(HoraError):
        put_section(SHED, "#a", section)
