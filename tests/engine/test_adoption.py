"""Adopting existing repositories, and building on them."""

import shutil
import subprocess

import pytest
from fixture.adopted import LIBRARY, PYTHON, WORDS, adopted, existing, feature, origin, spec
from fixture.project import HANDBOOK as STACK
from fixture.project import RELEASE, SPEC, Project

from hora.base.errors import CheckFailed, HoraError, NeedsPerson
from hora.flow.adopt.wrapping import wrap
from hora.flow.release import release
from hora.records.store import Store
from hora.repos.cloning import without_credentials
from hora.repos.git import Repo

HANDBOOK = origin("words", scan=f'{PYTHON} "$HORA_TOOLS/scan.py"')
LISTED = "\n## Parse\n<!-- id: parse -->\n<!-- target: words -->\n<!-- baseline: inventoried -->\n\nIt parses.\n"


def ask(project):
    with pytest.raises(NeedsPerson):
        project.run()
    [question] = project.standing.questions.open()
    return question


def approved(project, text):
    project.write({SPEC: text})
    project.approve()
    ask(project)
    project.answer("yes")
    return project


def library(folder, *features, files=LIBRARY):
    return approved(adopted(folder, {"words": files}, HANDBOOK), spec({"words": "words"}, *features))


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_library_gets_a_feature_through_acceptance_and_a_teammate_fetches_it(tmp_path):
    project = library(tmp_path, LISTED, feature("shout", "words", "<!-- depends: parse -->"))
    original, clone = everything(tmp_path / "words"), Repo(project.root / "words")
    project.run()

    assert project.accepted() == ["shout", "_sweep"]
    assert everything(tmp_path / "words") == original
    assert (clone.current_branch(), clone.git("status", "--porcelain")) == ("trunk", "")
    assert set(clone.changes("trunk", RELEASE).values()) == {"A"} and "left.log" not in clone.files(RELEASE)
    record = (project.root / ".hora/acceptance/1.0.0/shout.md").read_text()
    for said in ("3 tests passed, beside 2 failing or skipped", "a linter is absent", "rests on #parse, inventoried"):
        assert said in record
    status = project.status()
    assert [each["id"] for each in status["features"]] == ["shout"] and not status["inventoried"][0]["accepted"]
    for order in (order for order in project.agent.orders if order.key.startswith("shout/")):
        assert not [word for word in ("stub", "contract", "route") if word in order.standing + order.task], order.key

    Repo(tmp_path).git("clone", "--quiet", str(project.root), "teammate")
    teammate = Project(tmp_path / "teammate")
    with pytest.raises(HoraError, match="must push its release branch"):
        teammate.run(phases=["setup"])
    clone.git("push", "--quiet", "origin", RELEASE)
    teammate.run(phases=["setup"])
    assert Repo(teammate.root / "words").tip(RELEASE) == clone.tip(RELEASE)
    assert "#parse is only inventoried" in " ".join(release(Store(teammate.root)).unchecked)


@pytest.mark.full
def test_only_the_faults_of_the_baseline_are_excused(tmp_path):
    project = library(tmp_path, feature("shout", "words"))
    project.agent.extra = {
        "05-modules-1": {"tests/new.py": "def test_broken(): assert False\n"},
        "05-modules-2": {"tests/new.py": "", "words.py": WORDS + "LOUD = 'UNDER_TEST' in os.environ\n"},
    }
    assert "test_broken failed" in project.refusal("shout/5")
    assert "words.py:4 uses UNDER_TEST" in project.refusal("shout/6")


@pytest.mark.full
def test_a_second_scanner_result_like_an_old_one_blocks(tmp_path):
    project = library(tmp_path, feature("shout", "words"))
    project.agent.extra = {"06-api-1": {"words.py": WORDS + "def other(text): return eval(text)\n"}}
    assert "eval" in project.refusal("shout/8")


@pytest.mark.full
def test_a_criterions_test_cannot_hide_in_the_baseline(tmp_path):
    project = library(tmp_path, feature("shout", "words"))
    project.run(phases=["setup"])
    name = f"test_{project.ids('shout')[0]}_too"
    with (project.root / ".hora/baseline/words.txt").open("a") as baseline:
        baseline.write(f"test fails tests/acceptance/hidden.py {name}\n")
    project.agent.extra = {"06-tests-1": {"tests/acceptance/hidden.py": f"def {name}(): assert False\n"}}
    assert f"{name} failed" in project.refusal("shout/6")


@pytest.mark.full
def test_a_draft_that_cannot_show_a_failure_goes_back_and_so_does_the_persons_word(tmp_path):
    project = adopted(tmp_path, {"words": LIBRARY}, HANDBOOK)
    project.write({SPEC: spec({"words": "words"}, LISTED)})
    blind = origin("words", test='echo \'<testsuite><testcase name="fine"/></testsuite>\' > "$HORA_OUT"')
    project.agent.extra = {"handbook-1": {"docs/stack/stack.toml": blind}}
    assert "run.py" in ask(project).detail
    assert "must report a probe named with ac_000000" in project.order("_project/handbook-2").task
    assert subprocess.run(["sh", project.order("_project/handbook-2").bench / "check"]).returncode == 0

    project.answer("Add a linter")
    project.agent.handbook = origin("words", lint="true")
    assert "lint is clean" in ask(project).detail
    assert "Add a linter" in project.order("_project/handbook-3").task


@pytest.mark.full
@pytest.mark.parametrize(
    ("commands", "said"),
    [
        ({"install": "exit 7"}, "exited with 7"),
        ({"lint": "echo >> words.py"}, "changed or left words.py"),
        ({"lint": ""}, "these are empty: lint"),
    ],
)
def test_a_handbook_that_never_works_ends_with_its_fault(tmp_path, commands, said):
    project = adopted(tmp_path, {"words": LIBRARY}, origin("words", **commands))
    project.settings(attempts=1)
    with pytest.raises(CheckFailed, match=said):
        project.run()


@pytest.mark.full
@pytest.mark.parametrize(("authority", "code"), [("as-built", "shout"), ("as-built", "x"), ("to-spec", "x")])
def test_built_code_is_described_or_brought_to_the_spec(tmp_path, authority, code):
    marks = f"<!-- built: backend -->\n<!-- authority: {authority} -->"
    files = LIBRARY | {"shout.py": f"def value(): return '{code}'\n"}
    project = library(tmp_path, feature("shout", "words", marks), files=files)
    if (authority, code) == ("as-built", "x"):
        assert "failed on an assertion" in project.refusal("shout/6")
    else:
        project.run()
        assert "shout" in project.accepted()
    assert ("shout/06-api-1" in project.keys) == ("shout/08-audit-1" in project.keys) == (authority == "to-spec")
    assert ("shout/06-breaks-1" in project.keys) == (code == "shout")


@pytest.mark.full
@pytest.mark.parametrize("together", [True, False])
def test_a_feature_spans_two_parts_in_one_repository_or_two(tmp_path, together):
    parts = {"one": "one", "two": "two"} if together else {}
    files = {f"{part}/{path}": text for part in parts for path, text in LIBRARY.items()}
    sources = {"both": files} if together else {"one": LIBRARY, "two": LIBRARY}
    rows = {name: "both" if together else name for name in ("one", "two")}
    handbook = "".join(origin(name, folder, part=parts.get(name, ".")) for name, folder in rows.items())
    project = approved(adopted(tmp_path, sources, handbook, parts), spec(rows, feature("shout", "one, two")))
    if together:
        project.agent.extra = {"05-modules-1": {"two/tests/old.py": ""}}
        assert "dependencies of two" in project.refusal("shout/5")
    project.run()
    assert "shout/06@two-api-1" in project.keys
    release(Store(project.root))
    assert ("two/shout.py" if together else "shout.py") in Repo(project.root / rows["two"]).files("trunk")


def test_the_interview_sees_the_code(tmp_path):
    project = adopted(tmp_path, {"words": LIBRARY}, HANDBOOK)
    project.write({"specs/1.0.0/request/wish.md": "Shout."})
    with pytest.raises(NeedsPerson):
        project.run()
    project.hora("answer", "Q1", "yes")
    project.run("/0", phases=["spec"])
    order = project.agent.orders[-1]
    assert "| words | words | code | words |" in order.task
    assert (order.bench / "code/words/words.py").read_text() == WORDS


def test_the_first_version_follows_the_tags_and_bad_sources_are_refused(tmp_path):
    repo, root = existing(tmp_path / "words", LIBRARY), tmp_path / "project"
    repo.git("tag", "v2.9.1")
    for where, sources, said in (
        (root, [tmp_path / "gone"], "neither a folder nor a git URL"),
        (root, [repo.path / "tests"], "not the top of a git repository"),
        (repo.path / "app", [repo.path], "wraps from outside"),
        (root, [f"docs={repo.path}"], "cannot be a repository's folder"),
        (root, [repo.path, repo.path], "is taken"),
    ):
        with pytest.raises(HoraError, match=said):
            wrap(where, list(map(str, sources)))
        assert not where.exists()
    for _ in range(2):
        wrap(root, [f"lib=file://{repo.path}"])
    assert [path.name for path in (root / "specs").iterdir()] == ["2.10.0"]
    assert Repo(root).git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("url", "kept"),
    [
        ("https://me:p@ss@example.com/a.git?token=x", "https://example.com/a.git"),
        ("https://token@example.com/a@b", "https://example.com/a@b"),
        ("ssh://git:secret@example.com:22/a", "ssh://git@example.com:22/a"),
        ("git@example.com:a/b.git", "git@example.com:a/b.git"),
    ],
)
def test_no_credential_is_recorded(url, kept):
    assert without_credentials(url) == kept


@pytest.mark.full
def test_a_created_repository_that_gained_a_remote_is_fetched_again(at, tmp_path):
    project = at("done")
    Repo(tmp_path).git("clone", "--quiet", "--bare", str(project.backend.path), "shared.git")
    project.backend.git("remote", "add", "origin", str(tmp_path / "shared.git"))
    project.run(phases=["setup"])
    tip = project.backend.tip(RELEASE)
    shutil.rmtree(project.backend.path)
    project.run(phases=["setup"])
    assert project.backend.tip(RELEASE) == tip


@pytest.mark.full
@pytest.mark.parametrize("lacking", [("stub",), ("stub", "export_contract")])
def test_an_adopted_backend_needs_no_stub_and_its_criteria_catch_breaks(at, lacking):
    project = at("new")
    existing(shutil.copytree(project.root / "origins/backend", project.backend.path), {})
    lines = (project.root / STACK).read_text().replace('"origins/backend"', '"adopted:backend"').splitlines()
    kept = (line for line in lines if line.partition(" ")[0].removeprefix("commands.") not in lacking)
    project.write({STACK: "\n".join(kept)})
    project.run()
    assert "notes" in project.accepted()
    assert project.task().tick("4")["n/a"] == "the handbook has no stub"
    assert {project.task().criteria()[each]["against"] for each in project.ids()} == {"a break"}
    record = (project.root / ".hora/acceptance/1.0.0/notes.md").read_text()
    assert ("an exported API is absent" in record) == ("export_contract" in lacking)


@pytest.mark.full
def test_an_adopted_backend_gets_the_database_server_that_its_handbook_names(tmp_path):
    commands = {"migrate": 'psql "${DATABASE_URL:?}" -c "create table words (word text)"'}
    commands["serve"] = f'exec {PYTHON} -m http.server --bind 127.0.0.1 "$HORA_PORT"'
    handbook = origin("words", kind="backend", more='databases = ["pack:postgresql"]', **commands)
    project = approved(adopted(tmp_path, {"words": LIBRARY}, handbook), spec({"words": "words"}, LISTED))
    project.run(phases=["setup"])
    [dump] = project.root.glob(".hora/cache/data/*/dump.sql")
    assert "CREATE TABLE public.words" in dump.read_text()
