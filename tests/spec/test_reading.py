import re
import subprocess
import sys
import time

import pytest
from fixture.specs import SPECS
from spec.examples import JAPANESE, LAYOUT, SHED, causes, changed, drafted, feature, meaning, write

from hora.base.errors import HoraError
from hora.spec.resolve import load


def test_a_whole_spec():
    spec = drafted(SHED)
    stock, borrow = spec.features
    assert not spec.problems
    assert spec.project == "shed"
    assert [(r.name, r.origin, r.directory) for r in spec.repositories] == [
        ("backend", "api", "backend"),
        ("web", "web", "web"),
    ]
    assert (stock.id, stock.tables) == ("stock", ("tools",))
    assert (borrow.title, borrow.targets, borrow.depends) == ("Borrow a tool", ("backend", "web"), ("stock",))
    assert [(o.name, o.kind, o.caller) for o in borrow.operations] == [
        ("POST /api/tools/{id}/loans", "POST", "a member")
    ]
    assert [(s.name, s.calls, s.targets) for s in borrow.screens] == [
        ("The desk", ("GET /api/tools", "POST /api/tools/{id}/loans"), ("web",))
    ]
    assert borrow.jobs[0].text == "remind (Trigger: daily; Queue: mail)"
    assert borrow.criteria[1].text == "a loan is due after **seven** days, as `due_on` shows"
    assert [(c.text, c.spans) for c in spec.version_criteria] == [("a borrowed tool shows as out", ("stock", "borrow"))]


def test_ids_never_drift():
    """Users' tests carry these ids in their names."""
    borrow = drafted(SHED).feature("borrow")
    assert [borrow.use_cases[0].id, borrow.criteria[0].id, borrow.jobs[0].id] == [
        "uc_288c54",
        "ac_acf162",
        "job_66421e",
    ]


def test_japanese_with_true_lines_and_a_usable_branch():
    spec = drafted(JAPANESE)
    (only,) = spec.features
    assert not spec.problems
    assert (spec.project, only.id, only.targets) == ("koya", "道具-貸出", ("backend",))
    assert only.screens[0].calls == ("borrow",)
    assert JAPANESE.split("\n")[only.criteria[0].place.line - 1] == "- 貸出中の道具は借りられない"
    assert spec.version_criteria[0].spans == (only.id,)
    subprocess.run(["git", "check-ref-format", f"refs/heads/feature/{only.id}"], check=True)


def test_markers_make_wording_irrelevant():
    spec = drafted(
        "## Code\n<!-- section: repositories -->\n\n| Dépôt | Base | Rôle | Dossier |\n|-|-|-|-|\n"
        "| backend | x | y | apps/api |\n\n## Mots\n<!-- section: terms -->\n\n| a | b |\n|-|-|\n| prêt | un bail |\n"
        + feature("a")
        + "\n### Un\n<!-- operations -->\n\n| a | b | c |\n|-|-|-|\n| get | /x/:id | tous |\n"
        "\n### Deux\n<!-- operations -->\n\n| a | b | c | d |\n|-|-|-|-|\n| `y` | - | query | tous |\n"
        "\n### Trois\n<!-- jobs -->\n\n| a |\n|-|\n| purge |\n"
        "\n### prets\n<!-- table -->\n\n| a | b |\n|-|-|\n| id | int |\n"
        "\n### Guichet\n<!-- screen -->\n\n| a | b | c |\n|-|-|-|\n| `/x/:id` | GET | - |\n| y | query | - |\n"
        "\n### Aide\n<!-- screen -->\n\nTexte.\n"
    )
    (only,) = spec.features
    assert not spec.problems
    assert (spec.repositories[0].directory, spec.terms) == ("apps/api", (("prêt", "un bail"),))
    assert [operation.name for operation in only.operations] == ["GET /x/{id}", "y"]
    assert ([job.text for job in only.jobs], only.tables) == (["purge"], ("prets",))
    assert [(s.name, s.calls) for s in only.screens] == [("Guichet", ("GET /x/{id}", "y")), ("Aide", ())]


@pytest.mark.parametrize(
    "text",
    [
        SHED.replace("\n", "\r\n"),
        "\ufeff" + SHED,
        SHED.replace("\n", "  \n"),
        SHED.replace("\n- ", "\n* "),
        SHED.replace("\n- ", "\n1. "),
        SHED.replace("\n- ", "\n- [ ] "),
        SHED.replace("\n- ", "\n\n- "),
        SHED.replace(" cannot ", "\n  cannot\n"),
        SHED.replace("\n  spans", " spans"),
        SHED.replace("\n- ", "\n-\u00a0").replace("# ", "#\u3000"),
        re.sub("<!--.*-->", lambda found: found[0].upper(), SHED),
        re.sub("<!--.*-->", lambda found: found[0].replace(" ", ""), SHED),
        re.sub("<!--.*-->", lambda found: found[0].replace(" ", "  ").replace(":", " :"), SHED),
        re.sub(r"(#+) \d(\.\d?) ", r"\1 1\2 ", SHED),
        SHED.replace(" | ", "     |"),
        changed("usecases", "use cases"),
        changed("backend, web", "backend,\n  web"),
        changed("tool\n<!-- id: borrow -->", "tool <!-- id: borrow -->"),
        changed("| | | | | |\n", "| - | — | - | - | - |\n"),
        changed("A loan", "<!-- note: ask the warden -->\nA loan"),
        changed("A loan", "<!-- For example: <!-- id: other --> -->\n\nA loan"),
        changed("A loan", "<!--\nWrite:\n\n## X\n<!-- id: x -->\n<!-- kicked: yes -->\n```\n- y\n-->\nA loan"),
        changed("A loan", "<!-- target: where it is built.\n  depends: what comes first. -->\nA loan"),
    ],
    ids=lambda _: "",
)
def test_layout_changes_nothing(text):
    assert meaning(drafted(text)) == meaning(drafted(SHED))


@pytest.mark.parametrize(
    ("old", "new", "aspect"),
    [
        ("a week", "a month", "api"),
        ("| a member |", "| anyone |", "api"),
        ("daily", "hourly", "api"),
        ("target: backend, web", "target: backend", "api"),
        ("depends: stock", "depends: none", "api"),
        ("on opening", "on closing", "screens"),
        ("target: web", "target: backend", "screens"),
        ("a ladder", "a saw", "use_cases"),
        ("seven", "eight", "criteria"),
    ],
)
def test_meaning_changes_its_aspect_alone(old, new, aspect):
    before, after = drafted(SHED), drafted(changed(old, new))
    was, now = before.feature("borrow").digests, after.feature("borrow").digests
    assert {key for key in was if was[key] != now[key]} == {"all", aspect}
    pairs = zip(before.sections, after.sections, strict=True)
    assert [a.key for a, b in pairs if a.digest != b.digest] == ["#borrow"]


def test_code_is_never_structure():
    inside = "## X\n<!-- id: x -->\n<!-- kicked: yes -->\n- [x] y\n<<<<<<< HEAD\n<!-- open\n"
    spec = drafted(changed("- two tools", f"```md\n{inside}```\n\n`<!-- kicked: yes -->`\n\n- two tools"))
    assert not spec.problems
    assert [(f.id, len(f.criteria)) for f in spec.features] == [("stock", 1), ("borrow", 2)]


def test_nested_bullets_belong_to_their_criterion():
    spec = drafted(LAYOUT + feature("a", "refused when:\n  - out\n  - broken"))
    assert [item.text for item in spec.features[0].criteria] == ["refused when: - out - broken"]


@pytest.mark.parametrize("target", ["app", "none"])
def test_targets_that_are_no_repository(target):
    spec = drafted(LAYOUT + changed("backend", target, feature("a")))
    assert (spec.problems, spec.features[0].targets) == ((), ())


def test_titles_are_plain_text():
    spec = drafted(changed("Borrow a tool", "\x1b[31mBorrow <b>it</b>\x07"))
    assert spec.feature("borrow").title == "Borrow <b>it</b>"
    assert "\x1b" not in spec.feature("borrow").text


def test_linked_files(tmp_path):
    links = "\n[a](a/spec.md) [n](annex/spec.md)\n\n## Sources\n\n- [b](sources/b%20b.md)\n- `sources/c.md`\n"
    write(tmp_path, "1.0.0/spec.md", LAYOUT + links)
    write(tmp_path, "1.0.0/a/spec.md", feature("a").replace("\n#", "\n"))
    write(tmp_path, "1.0.0/sources/b b.md", feature("b", depends="a"))
    write(tmp_path, "1.0.0/sources/c.md", "## Notes\n\n```\nno features here")
    write(tmp_path, "1.0.0/annex/spec.md", feature("never"))
    spec = load(tmp_path, "1.0.0")
    assert not spec.problems
    assert [f.place.file for f in spec.features] == ["specs/1.0.0/a/spec.md", "specs/1.0.0/sources/b b.md"]


def test_links_that_lead_nowhere_or_outside(tmp_path):
    write(tmp_path, "1.0.0/spec.md", SHED + "\n[a](../out/spec.md) [b](alias/spec.md) [c](gone/spec.md)\n")
    write(tmp_path, "out/spec.md", feature("out"))
    write(tmp_path, "1.0.0/forgotten/spec.md", feature("forgotten"))
    (tmp_path / "specs/1.0.0/alias").symlink_to(tmp_path / "specs/out")
    spec = load(tmp_path, "1.0.0")
    assert len(spec.features) == 2
    for cause in ("out/spec.md` is outside", "alias/spec.md` is outside", "not exist", "Nothing links"):
        assert cause in causes(spec)


def test_what_cannot_be_read_raises(tmp_path):
    with pytest.raises(HoraError, match="Cannot read"):
        load(tmp_path, "1.0.0")
    with pytest.raises(HoraError, match="Name a version"):
        load(tmp_path, "../x")
    with pytest.raises(HoraError, match="levels deep"):
        drafted("> " * 5000 + "x")
    with pytest.raises(HoraError, match="larger than"):
        drafted("x" * 20_000_001)


def test_a_long_chain_loads_quickly():
    text = LAYOUT + "".join(feature(f"f{n}", depends=f"f{n + 1}") for n in range(2000)) + feature("f2000")
    started = time.process_time()
    spec = drafted(text)
    assert time.process_time() - started < 3
    assert [f.id for f in spec.features] == [f"f{n}" for n in range(2000, -1, -1)]


def test_imports_stay_light():
    code = "import sys, hora.spec.resolve; sys.exit(bool({'pydantic', 'asyncio', 'rich'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_screen_that_is_headed_only_screen_is_named_after_its_feature(tmp_path):
    (tmp_path / "specs/1.0.0").mkdir(parents=True)
    (tmp_path / "specs/1.0.0/spec.md").write_text(SPECS["app"].replace("### List of notes", "### 3.2 Screen"))
    assert [screen.name for screen in load(tmp_path, "1.0.0").feature("notes").screens] == ["The notes"]
