import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from spec.examples import LAYOUT, SHED, drafted, feature, meaning, write

from hora.spec.diff import changes
from hora.spec.resolve import load

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
ENGLISH = st.lists(st.sampled_from(["a", "loan", "`due on`", "**late**", "1,200", "café", "(x)"]), min_size=1)
JAPANESE = st.lists(st.sampled_from(["道具", "を", "、", "`id`は", "7日", "**「済」**と", "ー覧"]), min_size=1)
SENTENCES = st.one_of(st.tuples(st.just(" "), ENGLISH), st.tuples(st.just(""), JAPANESE))


@seeded
@given(st.lists(SENTENCES, min_size=1, max_size=4, unique_by=str), st.randoms(use_true_random=False))
def test_reformatting_changes_nothing(sentences, random):
    tidy = LAYOUT + feature("a", *(gap.join(words) for gap, words in sentences))
    wrapped = [
        words[0] + "".join(random.choice([gap, "\n", "\n   "]) + word for word in words[1:]) for gap, words in sentences
    ]
    random.shuffle(wrapped)
    messy = (LAYOUT + feature("a", *wrapped)).replace("\n- ", random.choice(["\n* ", "\n\n+ ", "\n1. "]))
    messy = messy.replace("## Feature", f"## {random.randint(1, 99)}. Feature")
    messy = random.choice(["", "\ufeff"]) + messy.replace("\n", random.choice(["\n", "\r\n", "  \n"]))
    assert meaning(drafted(messy)) == meaning(drafted(tidy))


@seeded
@given(st.lists(st.dictionaries(st.sampled_from("abc"), st.sampled_from(["write", "yes", "no"])), max_size=5))
def test_versions_resolve_as_a_dictionary_would(diffs):
    said = dict.fromkeys("abc", "first")
    kicked = dict.fromkeys("abc", "no")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        write(root, "1.7.0/spec.md", LAYOUT + "".join(feature(name, "first") for name in said))
        old = load(root, "1.7.0")
        for minor, diff in enumerate(diffs, 8):
            text = ""
            for name, action in diff.items():
                if action == "write":
                    said[name], kicked[name] = f"as of {minor}", "no"
                    text += feature(name, said[name]).replace("depends: none", "kicked: no")
                else:
                    kicked[name] = action
                    text += f"\n## Feature\n<!-- id: {name} -->\n<!-- kicked: {action} -->\n"
            write(root, f"1.{minor}.0/spec.md", text)
            new = load(root, f"1.{minor}.0")
            live = {name: criterion for name, criterion in said.items() if kicked[name] == "no"}
            assert {f.id: f.criteria[0].text for f in new.features} == live
            assert bool(new.problems) == (not live)
            assert {change.id for change in changes(old, new).features} <= set(diff)
            old = new


PIECES = ["", "<!--", "-->", "```", "|", "| a |\n|-|", "# ", "## ", "> ", "- ", "---", "\t", "\0", "[x](y/spec.md)"]


@settings(seeded, max_examples=150)
@given(st.lists(st.tuples(st.integers(0, SHED.count("\n")), st.sampled_from(PIECES), st.booleans()), max_size=12))
def test_damage_is_lint_and_never_a_crash(edits):
    lines = SHED.split("\n")
    for index, piece, keep in edits:
        lines[index] = piece + (lines[index] if keep else "")
    assert all(1 <= problem.place.line <= len(lines) + 12 for problem in drafted("\n".join(lines)).problems)
