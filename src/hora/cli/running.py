"""Commands that run the engine, and the progress that they show."""

import shlex
import signal
import sys
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from hora.base.errors import NeedsPerson, Paused
from hora.cli.deciding import terminal
from hora.cli.overview import show_status
from hora.cli.progress import Progress
from hora.cli.terminal import say
from hora.flow import demo as example
from hora.flow.conductor import PHASES, Options, Phase, conduct
from hora.flow.last_status import keep_status
from hora.flow.notify import notifying
from hora.flow.person import Absent, Person
from hora.flow.preview import previewing
from hora.flow.relay import reporting_end
from hora.flow.settings import load_settings
from hora.records.store import Store


def _conduct(root: Path, options: Options, phases: Collection[Phase], person: Person) -> None:
    def account() -> None:
        say("")
        if not (facts := keep_status(root))["interview"]:
            show_status(facts)

    done = "Every feature is accepted, and so is the version. `hora status` says what is next."
    if alone := set(phases) == {"spec"}:
        done = "The spec is approved. `hora` builds it."

    progress = Progress()
    options = replace(options, viewer=progress.view if progress.can_be_live else None)
    try:
        with reporting_end(Store(root), done), notifying(load_settings(root).notify, root, progress) as tell:
            conduct(root, options, phases, person, tell)
    except (NeedsPerson, Paused):
        account()
        raise
    except KeyboardInterrupt:
        say("\nStopped. Nothing that was answered, approved or passed is lost, and `hora` goes on from here.")
        raise
    say("\n", done) if alone else account()


def run(root: Path, phases: Collection[Phase], **given: Any) -> None:
    person = Absent() if given.pop("unattended") or not sys.stdin.isatty() else terminal(Store(root))
    _conduct(root, Options(**given), phases, person)


def demo(folder: Path, lanes: int | None) -> None:
    from hora.report.page import write_report

    root = folder.resolve()
    example.prepare(root)
    say(
        ("This is a replay. ", "bold"),
        "A model wrote this spec, code, tests and reviews in a recorded run, and no model is called now.\n"
        "Every gate is live: the installs, migrations, tests, servers and browser all run on this machine.\n",
    )
    _conduct(root, Options(lanes=lanes), PHASES, Absent())
    report = write_report(Store(root))
    program = "hora" if Path(sys.argv[0]).name != "hora" else sys.argv[0]
    say(
        "The model's work was a replay. To open the app:\n\n  ",
        (shlex.join([program, "-C", str(folder), "preview"]), "bold"),
        "\n\nTo see the evidence, open the report in a browser:\n\n  ",
        (report.as_uri(), "bold"),
    )


def preview(store: Store, port: int) -> None:
    say(("Starting the release branch on fresh seed data…", "dim"))
    with previewing(store, port) as running:
        say(f"\nVersion {running.version} is running.")
        for name, url in running.addresses.items():
            say((f"  {name}: ", "bold"), url)
        for role, users in running.sign_ins.items():
            say((f"\nSign in as {role}:", "bold"), *(f"\n  {user}" for user in users))
        for feature, use_cases in running.use_cases.items():
            say((f"\nTo try in #{feature}:", "bold"), *(f"\n  - {use_case}" for use_case in use_cases))
        if not running.use_cases:
            say("\nNo use case has landed yet.")
        say('\nIf you dislike something: hora feedback FEATURE "what is wrong". Add --spec if the spec should change.')
        say("Ctrl-C stops it, and drops its data.")
        signal.pause()
