"""The command line. Each command loads only what it uses, so that the quick ones start quickly."""

import json
import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hora.base.errors import CheckFailed, HoraError
from hora.base.text import plain
from hora.records.store import Store, find_project

if TYPE_CHECKING:
    from hora.flow.conductor import Phase

app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode=None)
spec_app = typer.Typer(rich_markup_mode=None)
app.add_typer(spec_app, name="spec")

Agent = Annotated[str | None, typer.Option(metavar="NAME", help="claude (the default), editor or replay.")]
Lanes = Annotated[int | None, typer.Option(min=1, help="Features in progress at once. 1 is strictly serial.")]
Budget = Annotated[float | None, typer.Option(min=0.01, help="Pause once the version has cost this many dollars.")]
Unattended = Annotated[bool, typer.Option("--unattended", help="Never prompt. Questions wait in the records.")]
Record = Annotated[
    Path | None, typer.Option(metavar="DIR", resolve_path=True, help="Play back this recording, and add what it lacks.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Version = Annotated[str | None, typer.Option("--version", metavar="V", help="The default is the open version.")]


def _store() -> Store:
    return Store(find_project(Path.cwd()))


def _project(interactive: bool) -> Path:
    """An empty folder becomes a project, where somebody is there to say what to build."""
    here = Path.cwd()
    try:
        return find_project(here)
    except HoraError:
        if not interactive or any(entry.name not in (".git", ".DS_Store") for entry in here.iterdir()):
            raise
    from hora.flow.init import init

    init(here)
    print("This folder was empty, and is now a Hora project.")
    return here


def _print_json(value: object) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=False))


def _change_folder(folder: Path | None) -> None:
    if folder:
        os.chdir(folder)


@app.callback(invoke_without_command=True)
def go_on(
    context: typer.Context,
    folder: Annotated[
        Path | None,
        typer.Option(
            "-C",
            metavar="DIR",
            exists=True,
            file_okay=False,
            is_eager=True,
            callback=_change_folder,
            help="Run as if started in DIR.",
        ),
    ] = None,
    agent: Agent = None,
    lanes: Lanes = None,
    budget: Budget = None,
    unattended: Unattended = False,
    record: Record = None,
) -> None:
    """Turns your notes into an approved spec, and that into accepted software. With no command, goes on from where
    the project stands.

    \b
    hora demo                 build the example, with no model
    hora init myproject-app   start a project
    hora status               see what is done, and what needs you
    """
    context.obj = {"agent": agent, "lanes": lanes, "budget": budget, "recording": record, "unattended": unattended}
    if context.invoked_subcommand is None:
        from hora.cli.running import run

        root = _project(sys.stdin.isatty() and not unattended)
        run(root, ("spec", "setup", "plan", "build", "accept"), **context.obj)


def _given(context: typer.Context, **own: object) -> dict[str, object]:
    """Options may stand before the command or after it."""
    return dict(context.obj) | {name: value for name, value in own.items() if value}


def _add_phase(name: "Phase", description: str) -> None:
    @app.command(name, help=description)
    def phase(
        context: typer.Context,
        agent: Agent = None,
        lanes: Lanes = None,
        budget: Budget = None,
        unattended: Unattended = False,
        record: Record = None,
    ) -> None:
        from hora.cli.running import run

        run(
            _store().root,
            (name,),
            **_given(context, agent=agent, lanes=lanes, budget=budget, unattended=unattended, recording=record),
        )


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    pack: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Equip these packs instead of Hora's own.")
    ] = None,
) -> None:
    """Start an orchestration repository in DIR."""
    from hora.flow.init import init
    from hora.stack.packs import DEFAULT_PACKS

    init(folder.resolve(), pack or DEFAULT_PACKS)
    print(f"{folder} is ready. Put any notes in specs/1.0.0/request/, then run `hora` there, or /hora in your editor.")


_add_phase("setup", "Create the repositories, and prove their baseline.")
_add_phase("plan", "Write the task files and contracts, or bring them in line with the spec.")
_add_phase("build", "Take each feature through its checkpoints.")
_add_phase("accept", "Sweep the version, once every feature is accepted.")


@app.command()
def status(as_json: Json = False) -> None:
    """Show where things stand, and what needs a person."""
    from hora.flow.interview.progress import full_status

    facts = full_status(_store())
    if as_json:
        _print_json(facts)
    else:
        from hora.cli.overview import show_status

        show_status(facts)


@app.command()
def answer(
    question: Annotated[
        str | None, typer.Argument(help="Such as Q1 or I1. Without it, each open question is asked.")
    ] = None,
    text: Annotated[str | None, typer.Argument(help="The answer.")] = None,
    relayed: Annotated[bool, typer.Option("--relayed", help="An editor is passing on the person's words.")] = False,
) -> None:
    """Answer a question, so that its feature can go on."""
    from hora.cli.deciding import answer

    answer(_store(), question, text, relayed)


@app.command()
def waive(
    finding: Annotated[str, typer.Argument(metavar="ID", help="As `hora status` or `hora verify` shows it.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why the risk is acceptable.")],
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Its last day, as YYYY-MM-DD.")] = None,
    relayed: Annotated[bool, typer.Option("--relayed", help="An editor is passing on the person's words.")] = False,
) -> None:
    """Accept the risk of a finding, a debt or a gap, in your name."""
    from hora.cli.verifying import waive

    waive(_store(), finding, reason, until, relayed)


@app.command()
def verify(
    audit: Annotated[bool, typer.Option("--audit", help="Also look up the dependencies' vulnerabilities.")] = False,
    as_json: Json = False,
) -> None:
    """Can I ship? Run every measured gate again on the release branches, with no model."""
    from hora.cli.verifying import verify

    verify(_store(), audit=audit, as_json=as_json)


@app.command()
def approve(
    digests: Annotated[list[str], typer.Argument(metavar="DIGEST...", help="As `hora next` gave it with the text.")],
    wording_only: Annotated[bool, typer.Option("--wording-only", help="No meaning changes: reopen nothing.")] = False,
) -> None:
    """For /hora: relay the person's approval of the sections that they were shown."""
    from hora.cli.deciding import relay

    relay(_store(), digests, "wording" if wording_only else "approve")


@app.command()
def comment(digest: str, text: str) -> None:
    """For /hora: relay what the person wants changed in a proposed section."""
    from hora.cli.deciding import relay

    relay(_store(), [digest], "comment", text)


@spec_app.callback(invoke_without_command=True)
def spec(
    context: typer.Context,
    agent: Agent = None,
    budget: Budget = None,
    unattended: Unattended = False,
    record: Record = None,
) -> None:
    """Be interviewed until the spec is approved. Or check, show, compare and approve it."""
    if context.invoked_subcommand is None:
        from hora.cli.running import specify

        given = _given(context, agent=agent, budget=budget, unattended=unattended, recording=record)
        specify(_project(True), **given)


@spec_app.command("diff")
def spec_diff(version: Version = None) -> None:
    """List the use cases and criteria that a version adds, changes and drops, and check its number."""
    from hora.cli.differences import show_differences

    show_differences(_store(), version)


@spec_app.command("check")
def spec_check(version: Version = None) -> None:
    """Lint the spec."""
    from hora.cli.specs import load_spec, summary

    spec = load_spec(_store(), version)
    if spec.problems:
        raise CheckFailed("\n".join(map(str, spec.problems)))
    print(summary(spec))


@spec_app.command("show")
def spec_show(version: Version = None, as_json: Json = False) -> None:
    """Print the spec, with all earlier versions applied."""
    from hora.cli.specs import as_data, load_spec

    spec = load_spec(_store(), version)
    if spec.problems:
        raise HoraError("\n".join(map(str, spec.problems)))
    _print_json(as_data(spec)) if as_json else print(plain("\n\n".join(s.text.strip() for s in spec.sections)))


@spec_app.command("approve")
def spec_approve() -> None:
    """Show each unapproved section, and record your approval."""
    from hora.cli.deciding import approve

    approve(_store())


@app.command("next")
def next_orders(
    context: typer.Context,
    again: Annotated[bool, typer.Option("--again", help="Take back the leases of workers that are gone.")] = False,
    spec_only: Annotated[bool, typer.Option("--spec", help="End once the spec is approved.")] = False,
    lanes: Lanes = None,
    budget: Budget = None,
    record: Record = None,
) -> None:
    """For /hora: start the engine if needed, and lease its waiting orders."""
    from hora.flow.relay import next_for_editor

    given = _given(context, lanes=lanes, budget=budget, recording=record)
    flags = {"--lanes": given["lanes"], "--budget": given["budget"], "--record": given["recording"]}
    options = [f"{flag}={value}" for flag, value in flags.items() if value]
    _print_json(next_for_editor(_store(), [*options, *(["spec"] if spec_only else [])], again=again))


@app.command()
def submit(
    lease: str,
    failed: Annotated[str, typer.Option(metavar="WHY", help="The worker gave no report.")] = "",
    tokens: Annotated[int | None, typer.Option(min=0, help="What the worker used, if known.")] = None,
) -> None:
    """For /hora: hand in the report that a worker wrote."""
    from hora.agents.mailbox import Mailbox
    from hora.agents.order import Usage

    mailbox = Mailbox(_store().cache / "mailbox")
    mailbox.hear()
    print(plain(f"Handed in: {mailbox.submit(lease, Usage(tokens), failed)}"))


@app.command()
def doctor(context: typer.Context, agent: Agent = None) -> None:
    """Check this machine's tools, browser, sandbox and login. It spends nothing."""
    from hora.cli.running import doctor

    doctor(agent or context.obj["agent"])


@app.command()
def preview(port: Annotated[int, typer.Option(min=0, max=65535, help="The first port to use.")] = 8400) -> None:
    """Run the release branch with its services and seed data, to try by hand."""
    from hora.cli.running import preview

    preview(_store(), port)


@app.command()
def demo(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR")] = Path("hora-demo"),
    lanes: Lanes = None,
) -> None:
    """Build the example from a recording of a model's work, with live gates. It needs no model or key."""
    from hora.cli.running import demo

    demo(folder, lanes or context.obj["lanes"])


def main() -> None:
    """The one place where an error becomes a message and an exit code."""
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        app(prog_name="hora")
    except HoraError as error:
        print(plain(str(error)), file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        print(plain(f"{error.filename or 'A file'} cannot be used: {error.strerror or error}."), file=sys.stderr)
        sys.exit(HoraError.exit_code)
