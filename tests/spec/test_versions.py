from spec.examples import LAYOUT, SHED, causes, changed, drafted, feature, history, write

from hora.spec.diff import changes
from hora.spec.resolve import load, versions

WITHDRAW = "## A\n<!-- id: a -->\n<!-- kicked: yes -->\n"
TWO = LAYOUT + feature("a") + feature("b")


def texts(items):
    return [item.text for item in items]


def test_versions_are_ordered_as_versions(tmp_path):
    assert versions(tmp_path) == []
    for name in ("1.10.0", "1.9.0", "1.10.0-rc.10", "1.10.0-rc.2", "draft", "1.0", "01.0.0"):
        (tmp_path / "specs" / name).mkdir(parents=True)
    write(tmp_path, "3.0.0", "a file")
    assert versions(tmp_path) == ["1.9.0", "1.10.0-rc.2", "1.10.0-rc.10", "1.10.0"]
    write(tmp_path, "1.9.0/spec.md", TWO)
    assert texts(load(tmp_path, "1.10.0", feature("a", "newer")).feature("a").criteria) == ["newer"]
    assert texts(load(tmp_path, "1.9.0").feature("a").criteria) == ["it works"]


def test_absent_sections_are_inherited(tmp_path):
    old, new = history(tmp_path, SHED, "# Next\n" + feature("a", depends="borrow"))
    assert not new.problems
    assert (new.project, new.repositories, new.features[:2]) == ("shed", old.repositories, old.features)
    assert [section.key for section in new.written] == ["preamble", "#a"]


def test_annotations_alone_keep_the_body(tmp_path):
    old, new = history(tmp_path, TWO, "## Feature\n<!-- id: a -->\n<!-- depends: b -->\n<!-- why: later -->\n")
    now = new.feature("a")
    assert (now.depends, now.targets, now.criteria) == (("b",), ("backend",), old.feature("a").criteria)
    assert drafted(LAYOUT + now.text + feature("b")).feature("a").digests == now.digests
    assert changes(old, new).features[0].aspects == ("api",)


def test_a_subsection_can_be_changed_by_its_id(tmp_path):
    _, new = history(tmp_path, SHED, "## Borrow\n<!-- id: borrow -->\n### X\n<!-- id: desk -->\n<!-- kicked: yes -->")
    assert not new.problems
    assert (new.feature("borrow").screens, len(new.feature("borrow").criteria)) == ((), 2)


def test_withdrawing_and_reviving(tmp_path):
    first, second, third = history(tmp_path, TWO, WITHDRAW, "## Feature\n<!-- id: a -->\n<!-- kicked: no -->\n")
    assert ([f.id for f in second.features], [f.id for f in second.withdrawn]) == (["b"], ["a"])
    (change,) = changes(first, second).features
    assert (change.kind, texts(change.criteria.dropped)) == ("withdrawn", ["it works"])
    assert not changes(first, third)


def test_diffs_that_would_do_nothing_are_lint(tmp_path):
    *_, last = history(tmp_path, TWO, WITHDRAW, feature("a", "new") + WITHDRAW.replace(": a", ": typo"))
    assert "kicked: no" in causes(last)
    assert "nothing to withdraw" in causes(last)


def test_new_text_is_not_already_built(tmp_path):
    old, new = history(tmp_path, changed("depends: none", "built: backend", TWO), feature("a", "more"))
    assert (old.feature("a").built, new.feature("a").built) == ("backend", "")


def test_a_replacement_shows_what_it_drops(tmp_path):
    old, new = history(
        tmp_path,
        LAYOUT + feature("a", "kept", "a loan lasts seven days", "children may not borrow saws"),
        feature("a", "a loan lasts eight days", "kept", "fines are waived"),
    )
    (change,) = changes(old, new).features
    assert (change.kind, change.aspects) == ("changed", ("criteria",))
    assert texts(change.criteria.dropped) == ["children may not borrow saws"]
    assert texts(change.criteria.added) == ["fines are waived"]
    assert texts(change.criteria.changed[0]) == ["a loan lasts seven days", "a loan lasts eight days"]
    assert [change.kind for change in changes(None, new).features] == ["added"]


def test_version_criteria_accumulate_until_restated(tmp_path):
    section = "## Whole\n<!-- section: version-criteria -->\n\n"
    first, second, third, fourth = history(
        tmp_path, SHED, f"{section}### 1.1.0\n\n- two\n", f"{section}- three\n", f"{section}### 1.0.0\n\n- one\n"
    )
    assert texts(changes(first, second).version_criteria.added) == ["two"]
    assert len(third.version_criteria) == 3
    assert sorted(texts(fourth.version_criteria)) == ["one", "three", "two"]
    assert changes(third, fourth).version_criteria.dropped == first.version_criteria


def test_a_later_version_mends_an_earlier_fault(tmp_path):
    old, new = history(tmp_path, changed("depends", "depnds", TWO), feature("a"))
    assert old.problems
    assert not new.problems
