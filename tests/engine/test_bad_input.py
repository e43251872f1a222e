"""What is wrong before a run starts gets one message, with its remedy, and leaves nothing behind."""

import pytest
from fixture.project import HANDBOOK, SPEC


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({SPEC: ("depends: none", "depends: nothing-known")}, f"{SPEC}:"),
        ({SPEC: ("| plain |", "| fancy |")}, "no origin called 'fancy'"),
        ({HANDBOOK: None}, "stack.toml is missing"),
        ({HANDBOOK: "[origins"}, "not valid TOML"),
        ({HANDBOOK: ('["sh"]', '["no-such-tool"]')}, "Install no-such-tool"),
        ({".hora/settings.toml": "lanes = 0"}, "lanes must be above 0"),
    ],
    ids=["spec", "origin", "no handbook", "broken handbook", "tool", "settings"],
)
def test_one_message_and_nothing_written(at, tmp_path, change, said):
    project = at("new")
    project.write(change)
    before = sorted(project.root.rglob("*"))
    ended = project.hora("--agent=replay", f"--record={tmp_path}")
    assert (ended.returncode, ended.stdout) == (2, "")
    assert said in ended.stderr
    assert sorted(project.root.rglob("*")) == before


def test_a_baseline_that_fails_stops_before_any_feature(at):
    project = at("new")
    project.write({"origins/backend/app/shared.py": "# UNTIDY"})
    ended = project.hora("--agent=editor", module="fixture.driver")
    assert (ended.returncode, "The baseline fails" in ended.stderr) == (1, True)
    assert not project.standing.store.path("tasks").exists()
