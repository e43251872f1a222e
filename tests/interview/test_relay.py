"""The interview in an editor, and its recording in the demo."""

import json
import shutil
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hora.base.errors import CheckFailed, HoraError, NeedsPerson
from hora.flow import conductor, demo, preflight
from hora.flow.init import init
from hora.flow.person import Absent, Verdict
from hora.records.dialogue import Asked, Dialogue, Proposal, Round
from hora.records.store import Store
from interview.script import ACTORS, SCOPE, SPEC, TURNS, WHOLE, Owner, dialogue, specify, write


def hora(root, *arguments, code=0):
    done = subprocess.run([sys.executable, "-m", "hora", *arguments], cwd=root, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return json.loads(done.stdout) if arguments[0] == "next" else done.stdout + done.stderr


def test_an_editor_relays_answers_comments_and_approvals(root):
    with pytest.raises(NeedsPerson):
        specify(root, Absent())
    waiting = hora(root, "next", "--spec")
    assert (waiting["state"], waiting["questions"][0]["options"]) == ("question", ["Two weeks", "One week"])
    hora(root, "answer", "--relayed", waiting["questions"][0]["id"], "Ten days")
    with pytest.raises(NeedsPerson):
        specify(root, Owner({key: [Verdict("later")] for key in ("document", "actors", "#lend")}))
    document, actors, lend = hora(root, "next", "--spec")["sections"]
    assert actors["text"] == ACTORS and "⟦14 days⟧" in lend["text"]
    assert "No text with the digest" in hora(root, "approve", document["digest"], "0" * 12, code=2)
    assert not (root / SPEC).exists()
    hora(root, "approve", document["digest"], actors["digest"])
    hora(root, "comment", lend["digest"], "Ten days, I said")
    hora(root, "approve", lend["digest"], code=2)
    assert (root / ".hora/spec/1.0.0/_stages.md").read_text().count("how: relayed") == 2
    assert (dialogue(root).questions[0].how, "Lend" in (root / SPEC).read_text()) == ("relayed", False)
    assert (
        "Ten days, I said"
        in specify(root, Owner(), TURNS | {"1-use-cases-3-*": TURNS["1-use-cases-2-*"]}).orders["1-use-cases-3-1"].task
    )


def test_a_relayed_approval_is_void_if_even_a_comment_in_the_text_has_changed(approved):
    write(approved, SPEC, WHOLE.replace("A clerk.", "Two clerks."))
    [shown] = hora(approved, "next", "--spec")["sections"]
    write(approved, SPEC, WHOLE.replace("A clerk.", "Two clerks.\n<!-- and whoever asks -->"))
    hora(approved, "approve", shown["digest"], code=2)
    [shown] = hora(approved, "next", "--spec")["sections"]
    hora(approved, "approve", shown["digest"])
    assert hora(approved, "next", "--spec")["state"] == "done"


def test_init_makes_the_editor_ask_before_any_relayed_decision(tmp_path):
    write(tmp_path, ".claude/settings.json", '{"model": "x", "permissions": {"ask": ["Bash(git push *)"]}}')
    init(tmp_path)
    init(tmp_path)
    kept = json.loads((tmp_path / ".claude/settings.json").read_text())
    rules = kept["permissions"]["ask"]
    assert (kept["model"], rules[0], len(rules)) == ("x", "Bash(git push *)", len(set(rules)))
    asks = [
        "hora approve 1a",
        "hora -C app approve 1a",
        "hora spec approve",
        ".venv/bin/hora waive f_1",
        "hora answer Q1",
    ]
    commands = [*asks, "hora next --again", "hora submit 1a --tokens 5"]
    assert [c for c in commands if any(fnmatchcase(f"Bash({c})", rule) for rule in rules)] == asks


def test_init_leaves_broken_editor_settings_alone(tmp_path):
    write(tmp_path, ".claude/settings.json", "[1]")
    with pytest.raises(HoraError, match=r"permissions\.ask"):
        init(tmp_path)
    assert (tmp_path / ".claude/settings.json").read_text() == "[1]"


def test_the_demo_replays_a_recorded_interview_with_the_persons_part(root, tmp_path, monkeypatch):
    def edit_the_file():
        write(root, SPEC, "# Shelf\n\n" + (root / SPEC).read_text().replace("14 days", "21 days"))
        return Verdict("approve")

    recording = tmp_path / "recording"
    verdicts = {
        "actors": [Verdict("edit", ACTORS + " And a reader.")],
        "scope": [Verdict("comment", "Say more")],
        "#lend": [Verdict("approve"), edit_the_file],
    }
    turns = TURNS | {"2-horizon-2-*": {"sections": [SCOPE + " No holds."]}}
    specify(root, Owner(verdicts), turns, recording=recording)
    write(root, SPEC, (root / SPEC).read_text().replace("## Load", "## 5. Load"))  # Needs no approval.
    specify(root, Absent(), recording=recording)
    shutil.copytree(root / "specs", tmp_path / "example/specs")
    monkeypatch.setattr(demo, "EXAMPLE", tmp_path / "example")
    monkeypatch.setattr(demo, "RECORDING", recording)
    monkeypatch.setattr(preflight, "probe_machine", lambda _: [])

    def replay(name):
        demo.prepare(tmp_path / name)
        assert not (tmp_path / name / SPEC).exists()
        conductor.conduct(tmp_path / name, conductor.Options(), ["spec"], Absent(), events.append)
        return tmp_path / name

    events = []
    played = replay("demo")
    assert (played / SPEC).read_bytes() == (root / SPEC).read_bytes()
    assert any("Model-written answer: Two weeks" in event.text for event in events)
    assert "The owner" not in (played / ".hora/spec/1.0.0/_stages.md").read_text()
    write(tmp_path / "example", SPEC, WHOLE)
    with pytest.raises(CheckFailed, match="does not end with the example's spec"):
        replay("other")


def test_a_recording_approves_nothing_outside_the_demo(root, tmp_path):
    other = Path(shutil.copytree(root, tmp_path / "other"))
    specify(root, Owner(), recording=tmp_path / "recording")
    with pytest.raises(NeedsPerson):
        conductor.conduct(other, conductor.Options("replay", recording=tmp_path / "recording"), ["spec"], Absent(), id)
    assert not (other / SPEC).exists()


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(), st.text())
def test_the_dialogue_gives_any_text_back_exactly(tmp_path_factory, one, other):
    kept = Dialogue(store := Store(tmp_path_factory.mktemp("records")), "1.0.0")
    kept.rounds.append(Round("0", one, [Asked("I1", one, answer=other)], [Proposal("P1", one, other, "")]))
    kept.save()
    assert Dialogue(store, "1.0.0").rounds == kept.rounds


def test_a_relayed_number_is_the_answer_itself_and_picks_no_option(root):
    with pytest.raises(NeedsPerson):
        specify(root, Absent())
    hora(root, "answer", "--relayed", "I1", "2")
    assert dialogue(root).questions[0].answer == "2"
