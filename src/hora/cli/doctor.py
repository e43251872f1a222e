"""`hora doctor`."""

from pathlib import Path

from hora.base.errors import CheckFailed
from hora.base.text import count
from hora.cli.terminal import say
from hora.flow.preflight import probe_everything


def doctor(agent: str | None) -> None:
    probes = probe_everything(Path.cwd(), agent)
    for probe in probes:
        say(
            ("✗ ", "red") if probe.remedy else ("✓ ", "green"),
            (f"{probe.name}: ", "bold"),
            f"{probe.found}. {probe.remedy}".strip(" ."),
        )
    if failed := sum(bool(probe.remedy) for probe in probes):
        raise CheckFailed(f"{count(failed, 'check')} failed.")
