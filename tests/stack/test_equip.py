"""`hora equip`: packs and other skills come into a project, and nothing of the person's is overwritten."""

import json
import subprocess
import sys
import tomllib

import pytest
from fixture.honest import write

from hora.base.errors import HoraError
from hora.flow.equip import equip, refresh
from hora.flow.init import init
from hora.repos.git import Repo
from hora.stack import offers
from hora.stack.packs import Pack
from hora.stack.skills import read_skills

SKILLS, TOML, README = ".claude/skills", "docs/stack/stack.toml", "docs/stack/README.md"


def skill(body):
    return f"---\ndescription: For tests.\n---\n{body}\n"


def tree(root):
    return {p: p.read_bytes() for p in root.rglob("*") if p.is_file() and ".git" not in p.parts}


@pytest.fixture
def root(tmp_path):
    init(tmp_path / "app", ["common", "backend"])
    return tmp_path / "app"


@pytest.fixture
def package(tmp_path):
    files = {
        "package.json": '{"name": "backend", "version": "2.0.0"}',
        "dist/skills/api/naming/SKILL.md": skill("Name things."),
        "dist/skills/api/naming/examples/SKILL.md": "An example, and no skill.",
        "dist/skills/paging/SKILL.md": skill("Page lists."),
        "node_modules/other/stray/SKILL.md": skill("Another package's."),
    }
    write(tmp_path / "package", files)
    return tmp_path / "package"


def test_a_pack_adds_its_skills_and_origin_and_keeps_edits(root):
    write(root, {TOML: ('tools = ["uv"]', 'tools = ["uv", "make"]')})
    write(root, {README: (root / README).read_text() + "\nOur own rule.\n"})
    Repo(root).commit_paths([README], "Add a rule")
    before = {name: (root / name).read_text() for name in (TOML, README)}
    said = equip(root, "frontend")
    for name, text in before.items():
        assert (root / name).read_text().startswith(text) and (root / name).read_text() != text
    assert set(tomllib.loads((root / TOML).read_text())["origins"]) >= {"fastapi", "react"}
    assert {each.source.split()[0] for each in read_skills(root).values()} >= {"common", "backend", "frontend"}
    assert Repo(root).uncommitted() == [TOML] and "not committed" in said[-1]
    after = tree(root)
    assert "nothing new" in equip(root, "frontend")[0] and "nothing new" in equip(root, "backend")[0]
    assert tree(root) == after


def test_only_the_missing_origin_of_a_pack_is_added(tmp_path):
    part = '[origins.a]\nkind = "x"\n[origins.a.commands]\nt = "1"\n# About b.\n[origins.b]\nkind = "y"\n'
    write(tmp_path, {"handbook/stack.toml": part})
    _, toml, added = offers.extended(Pack("two", "1", tmp_path), "", '[origins.a]\nkind = "mine"\n')
    assert (toml, added) == ('[origins.a]\nkind = "mine"\n\n# About b.\n[origins.b]\nkind = "y"\n', ["b"])


def test_a_package_is_copied_flat_and_outlives_a_refresh_of_a_pack_with_its_name(root, package, tmp_path):
    (tmp_path / "private").write_text("Not for the project.")
    (package / "dist/skills/paging/link").symlink_to(tmp_path / "private")
    assert equip(root, str(package)) == ["Equipped backend 2.0.0: 2 skills."]
    before = tree(root)
    assert not list(refresh(root)) and tree(root) == before
    assert (root / SKILLS / "naming/examples/SKILL.md").read_text() == "An example, and no skill."
    assert not (root / SKILLS / "paging/link").exists() and not (root / SKILLS / "stray").exists()
    entry = json.loads((root / ".hora/skills.json").read_text())["paging/SKILL.md"]
    assert (entry["pack"], entry["from"]) == ("backend 2.0.0", str(package))
    assert not Repo(root).git("status", "--porcelain")


def test_a_new_version_replaces_and_removes_only_what_was_not_edited(root, package):
    write(package, {"old/SKILL.md": skill("Soon gone.")})
    equip(root, str(package))
    write(root, {f"{SKILLS}/paging/SKILL.md": skill("Mine."), f"{SKILLS}/own/SKILL.md": skill("Mine.")})
    changes = {f"dist/skills/{name}/SKILL.md": skill("New.") for name in ("paging", "api/naming", "own")}
    write(package, changes | {"old/SKILL.md": None, "common-code-quality/SKILL.md": skill("New.")})
    said = "\n".join(equip(root, str(package)))
    bodies = {name: each.body for name, each in read_skills(root).items()}
    assert [bodies.get(name) for name in ("paging", "own", "naming", "old")] == ["Mine.", "Mine.", "New.", None]
    assert bodies["common-code-quality"] != "New."
    assert "paging/SKILL.md has local edits" in said and "own is a skill from elsewhere" in said


def test_a_git_url_at_a_tag_into_a_project_that_ignores_its_skills(root, package):
    write(root, {".gitignore": "/.claude/skills/\n"})
    source = Repo(package)
    source.git("init", "--quiet")
    source.commit_paths(["."], "First")
    source.git("tag", "v2")
    tagged = source.resolve("HEAD")[:12]
    write(package, {"dist/skills/paging/SKILL.md": skill("Later.")})
    source.commit_paths(["."], "Second")
    equip(root, package.as_uri(), ref="v2")
    paging = read_skills(root)["paging"]
    assert (paging.body, paging.source) == ("Page lists.", f"backend 2.0.0+{tagged}")
    assert not Repo(root).uncommitted()


def test_skills_of_a_pack_that_this_machine_lacks_stay(root):
    lock = root / ".hora/skills.json"
    lock.write_text(lock.read_text().replace('"backend ', '"elsewhere '))
    before = tree(root)
    assert not list(refresh(root)) and tree(root) == before


@pytest.mark.parametrize(
    ("change", "options", "said"),
    [
        ({"bad/SKILL.md": "No front matter."}, {}, "needs front matter"),
        ({"src/paging/SKILL.md": skill("Another.")}, {}, "Two different skills"),
        ({"package.json": "[]"}, {}, "not a JSON object"),
        ({"empty/README.md": "Nothing."}, {"under": "empty"}, "holds no skill"),
        ({}, {"under": ".."}, "has no folder"),
        ({}, {"ref": "v1"}, "needs a git URL"),
    ],
)
def test_a_faulty_source_changes_nothing(root, package, change, options, said):
    write(package, change)
    before = tree(root)
    with pytest.raises(HoraError, match=said):
        equip(root, str(package), **options)
    assert tree(root) == before


def test_the_command_names_the_installed_packs(root):
    ended = subprocess.run([sys.executable, "-m", "hora", "-C", root, "equip", "nope"], capture_output=True, text=True)
    assert ended.returncode == 2 and "Installed packs: backend, common" in ended.stderr


def test_the_interview_hears_of_origins_on_offer_and_other_stacks_skills_are_set_aside(root):
    assert "`react`" not in (root / README).read_text() and "`react`" in offers.handbook_with_offers(root)
    equip(root, "frontend")
    sources = {name: each.source.split()[0] for name, each in read_skills(root).items()}
    assert {sources[name] for name in offers.unused_skills(root, ["fastapi"])} == {"frontend"}
    assert not offers.unused_skills(root, ["fastapi", "react"])


def test_a_token_in_an_address_stays_out_of_the_message(root, tmp_path):
    with pytest.raises(HoraError, match="Cannot fetch file://") as error:
        equip(root, f"{(tmp_path / 'none').as_uri()}?token=opensesame")
    assert "opensesame" not in str(error.value)
