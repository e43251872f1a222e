"""`hora demo`, from an empty folder to a verified release."""

import pytest
from fixture.project import Project

pytestmark = [pytest.mark.demo, pytest.mark.xdist_group("real")]


def test_every_feature_and_the_sweep_are_accepted(demo):
    status = Project(demo.root).status()
    accepted = {feature["id"]: feature["accepted"] for feature in (*status["features"], status["sweep"])}
    assert accepted == dict.fromkeys(["sign-in", "room-booking", "lost-and-found", "_sweep"], True)


def test_it_says_that_it_is_a_replay_and_how_to_open_the_app(demo):
    assert "This is a replay." in demo.output
    assert f"-C {demo.root} preview" in demo.output


def test_it_ends_by_pointing_to_a_report_that_says_yes(demo):
    report = demo.root / ".hora/cache/report.html"
    assert demo.output.rstrip().endswith(report.as_uri())
    assert 'class="hero good"' in report.read_text()


def test_a_fresh_clone_of_it_is_verified(demo, tmp_path):
    done = demo.clone(tmp_path / "clone").hora("verify")
    assert (done.returncode, "Version 1.0.0 is verified" in done.stdout) == (0, True), done.stdout + done.stderr
