"""Somebody else's pack: installed from a wheel of its own, found, proved and used."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest
from fixture.honest import write
from fixture.project import HANDBOOK, HERE, SPEC, Project
from fixture.specs import feature, spec
from uv import find_uv_bin

from hora.flow.init import init
from hora.stack.packs import find_pack

PYPROJECT = """\
[project]
name = "tiny-pack"
version = "3.1"
entry-points."hora.packs".tiny = "tiny_pack"

[build-system]
requires = ["uv_build"]
build-backend = "uv_build"
"""


def write_pack(folder):
    """The fixture's backend, as a pack."""
    for part in ("both", "backend"):
        shutil.copytree(HERE / "origins" / part, folder / "boilerplate", dirs_exist_ok=True)
    origin = (HERE / "origins/stack.toml").read_text().partition("[origins.static]")[0]
    origin = origin.replace("ORIGINS/backend", "pack:tiny")
    files = {
        "__init__.py": "",
        "pack.toml": 'name = "tiny"\nversion = "3.1"\n',
        "handbook/README.md": "## Tiny\n\nThe origin `plain` is a small server.\n",
        "handbook/stack.toml": origin.replace("RUN", f"{shlex.quote(sys.executable)} -SB tools/run.py"),
        "skills/tiny-handlers/SKILL.md": "---\ndescription: Writing handlers.\n---\nKeep them short.\n",
    }
    write(folder, files)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Where the wheel is installed. Its source is gone, and this environment is left as it was."""
    top = tmp_path_factory.mktemp("wheel")
    write_pack(top / "source/src/tiny_pack")
    write(top / "source", {"pyproject.toml": PYPROJECT})
    uv = [find_uv_bin(), "--quiet", "--offline", "--no-cache"]
    subprocess.run([*uv, "build", "--wheel", "--python", sys.executable, "-o", top, top / "source"], check=True)
    shutil.rmtree(top / "source")
    [wheel] = top.glob("*.whl")
    subprocess.run([*uv, "pip", "install", "--python", sys.executable, "--target", top / "site", wheel], check=True)
    return top / "site"


def hora(*args, site=""):
    env = os.environ | {"PYTHONPATH": str(site)}
    return subprocess.run([sys.executable, "-m", "hora", *args], env=env, capture_output=True, text=True)


def test_naming_its_origin_in_the_spec_is_enough(site, tmp_path):
    init(root := tmp_path / "jotter", ["backend"])
    project = Project(root)
    project.write({SPEC: spec(feature("notes"))})
    project.settings()
    project.approve()
    without = project.hora("--agent=editor", "setup", module="fixture.driver")
    assert without.returncode == 2 and "no origin called 'plain'" in without.stderr
    path, orders = f"{site}{os.pathsep}{HERE.parent}", tmp_path / "orders"
    ended = project.hora("--agent=editor", "plan", module="fixture.driver", PYTHONPATH=path, ORDERS=str(orders))
    assert ended.returncode == 0, ended.stderr
    assert "Equipped tiny 3.1: 1 skill, and plain in docs/stack/" in " ".join(ended.stdout.split())
    assert "[origins.plain]" in project.repo.git("show", f"HEAD:{HANDBOOK}")
    assert (root / ".claude/skills/tiny-handlers/SKILL.md").exists() and "notes/00-contract-1" in orders.read_text()
    assert "Measured at" in (root / ".hora/tree/backend.md").read_text()
    (root / ".hora/skills.md").unlink()
    project.run(phases=["plan"])
    [offer] = [order.task for order in project.agent.orders if "skills" in order.key]
    assert "tiny-handlers" in offer and "fastapi-database" not in offer


@pytest.mark.full
def test_it_is_proved_by_its_name(site):
    ended = hora("pack", "check", "tiny", "--package", "left-pad", site=site)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert "✓ plain: add_dependency  changed packages.txt" in ended.stdout and "✓ plain: worker" in ended.stdout


@pytest.mark.full
def test_each_fault_of_a_pack_is_named(tmp_path):
    write_pack(tmp_path)
    handbook = tmp_path / "handbook/stack.toml"
    for change in [
        ('worker = "', 'linter = "true"\nworker = "echo No queue; exit 7; '),
        ('lint = "', 'lint = "touch litter; '),
        ('regenerate = "', 'regenerate = "echo more >> README.md; '),
        ('read = ["README.md"]', 'read = ["GUIDE.md"]'),
    ]:
        write(handbook.parent, {handbook.name: change})
    write(tmp_path, {"skills/tiny-bare/SKILL.md": "No front matter."})
    ended = hora("pack", "check", str(tmp_path))
    failed = [line[2:].removeprefix("plain: ") for line in ended.stdout.splitlines() if line.startswith("✗")]
    assert (ended.returncode, failed) == (1, ["skills", "read", "regenerate", "lint", "worker", "linter"])
    assert "No queue" in ended.stdout and "It wrote litter" in ended.stdout


def test_a_pack_that_cannot_be_loaded_is_named(site, tmp_path):
    shutil.copytree(site, tmp_path / "site")
    assert "tiny 3.1" in hora("pack", "list", site=tmp_path / "site").stdout
    (tmp_path / "site/tiny_pack/pack.toml").unlink()
    ended = hora("pack", "list", site=tmp_path / "site")
    assert ended.returncode == 2 and "Mend or uninstall tiny-pack" in ended.stderr


def test_a_pack_may_hold_only_a_database(tmp_path):
    assert hora("pack", "check", "postgresql").returncode == 0
    shutil.copytree(find_pack("postgresql").folder, tmp_path / "pack")
    write(tmp_path / "pack", {"database.toml": ("{port}", "{PORT}")})
    assert "must hold {port}" in hora("pack", "check", str(tmp_path / "pack")).stdout
