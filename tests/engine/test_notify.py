"""The person's own command."""

from contextlib import suppress

import pytest

from hora.base.errors import CheckFailed, NeedsPerson, Paused
from hora.flow import notify
from hora.flow.notify import notifying
from hora.flow.run import Event
from hora.records.store import Busy

LOG = 'echo "$HORA_EVENT" >> told; cat >> told'


def test_a_models_words_reach_the_command_as_data(tmp_path):
    words, shown = "Q1. $(touch ran) `touch ran`; 経費?", []
    with notifying(f'{LOG}; printf %s "$HORA_MESSAGE" >> variable', tmp_path, shown.append) as tell:
        tell(Event("passed", "Quiet"))
        tell(Event("asked", words, "notes"))
    assert (tmp_path / "told").read_text() == f"question\n#notes: {words}\ndone\nThe run has finished.\n"
    assert words in (tmp_path / "variable").read_text()
    assert (len(shown), (tmp_path / "ran").exists()) == (2, False)


@pytest.mark.parametrize(
    ("error", "occasion"),
    [
        (NeedsPerson("Why"), "waiting"),
        (Paused("Why"), "paused"),
        (CheckFailed("Why"), "failed"),
        (KeyError("Why"), "failed"),
        (KeyboardInterrupt(), ""),
        (Busy("Why"), ""),
    ],
)
def test_each_ending_is_named(tmp_path, error, occasion):
    (tmp_path / "told").touch()
    with pytest.raises(type(error)), notifying(LOG, tmp_path, print):
        raise error
    told, _, message = (tmp_path / "told").read_text().partition("\n")
    assert (told, "Why" in message) == (occasion, bool(occasion))


@pytest.mark.parametrize(("command", "said"), [("exit 7", "exited with 7"), ("sleep 60", "did not finish")])
def test_a_command_that_fails_or_hangs_earns_only_a_note(tmp_path, monkeypatch, command, said):
    monkeypatch.setattr(notify, "SECONDS", 0.5)
    shown = []
    with suppress(Paused), notifying(command, tmp_path, shown.append):
        raise Paused("Why")
    assert [(event.kind, said in event.text) for event in shown] == [("note", True)]
