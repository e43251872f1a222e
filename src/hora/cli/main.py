"""The command line. Each command loads only what it uses, so that the quick ones start quickly."""

import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hora.base.errors import CheckFailed, HoraError
from hora.base.text import plain
from hora.cli import completion, options, packs
from hora.cli.adopting import adopt
from hora.cli.hotfix import hotfix
from hora.cli.options import given, print_json, project, store

if TYPE_CHECKING:
    from hora.flow.conductor import Phase

_FOLDER = click.Path(path_type=Path)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order in which a project meets them."""
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(130)


def _change_folder(_context: click.Context, _option: click.Parameter, folder: str | None) -> None:
    if folder:
        os.chdir(folder)


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"max_content_width": 110})
@click.option(
    "-C",
    type=click.Path(exists=True, file_okay=False),
    metavar="DIR",
    is_eager=True,
    expose_value=False,
    callback=_change_folder,
    help="Run as if started in DIR.",
)
@options.of_a_run
@click.pass_context
def hora(context: click.Context, /, **chosen: Any) -> None:
    """Turns your notes into an approved spec, and that into accepted software. With no command, goes on from where
    the project stands.

    \b
    hora demo                 build the example, with no model
    hora init myproject-app   start a project
    hora                      go on: interview, build, accept
    hora status               see what is done, and what needs you
    """
    context.obj = chosen
    if context.invoked_subcommand is None:
        from hora.cli.running import run
        from hora.flow.conductor import PHASES

        run(project(interactive=sys.stdin.isatty() and not chosen["unattended"]), PHASES, **given())


@hora.command()
@click.argument("folder", metavar="DIR", type=_FOLDER)
@click.option("--pack", metavar="NAME", multiple=True, help="Equip these packs instead of Hora's own.")
def init(folder: Path, pack: tuple[str, ...]) -> None:
    """Start an orchestration repository in DIR.

    \b
    hora init shop-app   a new project
    hora init .          in this folder, keeping what it holds
    """
    from hora.flow.init import init
    from hora.stack.packs import DEFAULT_PACKS

    init(folder.resolve(), pack or DEFAULT_PACKS)
    print(f"{folder} is ready. Put any notes in specs/1.0.0/request/, then run `hora` there, or /hora in your editor.")


hora.add_command(packs.equip)
hora.add_command(packs.pack)
hora.add_command(adopt)


@hora.group(cls=_Commands, invoke_without_command=True)
@options.of_a_run
@click.pass_context
def spec(context: click.Context, /, **chosen: Any) -> None:
    """Be interviewed until the spec is approved.

    \b
    hora spec         be interviewed, and stop before anything is built
    hora spec check   lint what you wrote by hand
    """
    if context.invoked_subcommand is None:
        from hora.cli.running import run

        run(project(interactive=True), ["spec"], **given(**chosen))


@spec.command("check")
@options.version
def spec_check(version: str | None) -> None:
    """Lint the spec.

    \b
    hora spec check                   the open version
    hora spec check --version 1.1.0   a later one
    """
    from hora.cli.specs import load_spec, summary

    found = load_spec(store(), version)
    if found.problems:
        raise CheckFailed("\n".join(map(str, found.problems)))
    print(summary(found))


@spec.command("show")
@options.version
@options.as_json
def spec_show(version: str | None, as_json: bool) -> None:
    """Print the spec, with all earlier versions applied.

    \b
    hora spec show | less                   read it
    hora spec show --version 1.0.0 --json   features, with their criteria's ids
    """
    from hora.cli.specs import as_data, load_spec

    found = load_spec(store(), version)
    if found.problems:
        raise HoraError("\n".join(map(str, found.problems)))
    print_json(as_data(found)) if as_json else print(plain("\n\n".join(s.text.strip() for s in found.sections)))


@spec.command("diff")
@options.version
def spec_diff(version: str | None) -> None:
    """List what a version adds, changes and drops, and check its number.

    \b
    hora spec diff --version 1.1.0   against the version before
    """
    from hora.cli.differences import show_differences

    show_differences(store(), version)


@spec.command("approve")
def spec_approve() -> None:
    """Show each unapproved section, and record your approval.

    \b
    hora spec approve   after you have written or edited spec.md
    """
    from hora.cli.deciding import approve

    approve(store())


def _add_phase(name: "Phase", description: str) -> None:
    examples = f"hora {name}\nhora {name} --unattended --budget 50   never prompt, and pause at $50"

    @hora.command(name, help=f"{description}\n\n\b\n{examples}")
    @options.of_a_run
    def phase(**chosen: Any) -> None:
        from hora.cli.running import run

        run(store().root, [name], **given(**chosen))


_add_phase("setup", "Create the repositories, and prove their baseline.")
_add_phase("plan", "Write the task files and contracts.")
_add_phase("build", "Take each feature through its checkpoints.")
_add_phase("accept", "Sweep the version, once every feature is accepted.")


@hora.command()
@options.as_json
def status(as_json: bool) -> None:
    """Show where things stand, and what needs a person.

    \b
    hora status          each feature's checkpoints, and the open questions
    hora status --json   the same, for a script
    """
    from hora.flow.last_status import current_status

    facts = current_status(store())
    if as_json:
        print_json(facts)
    else:
        from hora.cli.overview import show_status

        show_status(facts)


@hora.command()
@click.argument("feature", shell_complete=completion.features)
@click.option("--all", "everything", is_flag=True, help="Every attempt, and the evidence in full.")
@options.as_json
def why(feature: str, everything: bool, as_json: bool) -> None:
    """Tell a feature's story from the records.

    \b
    hora why sign-in         questions, setbacks, findings, evidence and cost
    hora why sign-in --all   with every attempt
    hora why sweep --json    the version's own acceptance, for a script
    """
    from hora.cli.why import show_story
    from hora.flow.story import story

    facts = story(store(), feature)
    print_json(facts) if as_json else show_story(facts, everything)


@hora.command()
@click.argument("question", metavar="[ID]", required=False, shell_complete=completion.questions)
@click.argument("text", required=False)
@options.relayed
def answer(question: str | None, text: str | None, relayed: bool) -> None:
    """Answer a question, so that its feature can go on. With no ID, such as Q1, each open one is asked.

    \b
    hora answer                  be asked each open question
    hora answer Q1 "Try again"   answer one, even during a run
    """
    from hora.cli.deciding import answer

    answer(store(), question, text, relayed)


@hora.command()
@click.argument("finding", metavar="ID", shell_complete=completion.findings)
@click.option("--reason", required=True, help="Why the risk is acceptable.")
@click.option("--until", metavar="DATE", help="Its last day, as YYYY-MM-DD.")
@options.relayed
def waive(finding: str, reason: str, until: str | None, relayed: bool) -> None:
    """Accept the risk of a finding, a debt or a gap, in your name. `status` and `verify` show their ids.

    \b
    hora waive f_1a2b3c --reason "Staff only"                      for good
    hora waive f_1a2b3c --reason "Staff only" --until 2030-06-30   for a time
    """
    from hora.cli.verifying import waive

    waive(store(), finding, reason, until, relayed)


@hora.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8400, help="The first port to use.")
def preview(port: int) -> None:
    """Run the release branch on seed data, to try by hand.

    \b
    hora preview               prints the address, the sign-ins and what to try
    hora preview --port 9000   on another port
    """
    from hora.cli.running import preview

    preview(store(), port)


@hora.command()
@click.argument("feature", metavar="[FEATURE]", shell_complete=completion.features)
@click.argument("text", metavar="TEXT", required=False)
@click.option(
    "--about",
    type=click.Choice(["screen", "design", "behaviour", "data", "security"]),
    help="Where the fault is. The default is the screen if it has one, else the behaviour.",
)
@click.option("--spec", "spec_change", is_flag=True, help="It does what the spec says, and the spec should change.")
@options.relayed
def feedback(feature: str, text: str | None, about: str | None, spec_change: bool, relayed: bool) -> None:
    """Say what you dislike in the product. The feature goes back until a reviewer finds it settled.

    \b
    hora feedback sign-in "The button is cut off"             a finding
    hora feedback sign-in --about behaviour "It forgets me"   one for the backend
    hora feedback sign-in --spec "Lock it after five tries"   a change to the spec
    hora feedback --spec "Add a monthly summary"              something new
    """
    from hora.cli.deciding import give_feedback

    if about and spec_change:
        raise click.UsageError("--about is for a finding, and --spec for a change to the spec. Give one of them.")
    if text is None and len(feature.split()) == 1 and feature.isascii():
        raise click.UsageError(f"Say what you dislike, in quotes, after {feature}.")
    feature, text = ("", feature) if text is None else (feature, text)
    give_feedback(store(), feature, text, "spec" if spec_change else about or "", relayed)


@hora.command()
@click.option("-o", "--output", metavar="FILE", type=_FOLDER, help="The default is .hora/cache/report.html.")
def report(output: Path | None) -> None:
    """Write one HTML file that says whether the version can ship, and why.

    \b
    hora report                 write it, and print where it is
    hora report -o 1.0.0.html   write a copy to send to someone
    """
    from hora.report.page import write_report

    print(plain(f"The report is in {write_report(store(), output)}"))


@hora.command()
@click.option("--audit", is_flag=True, help="Also look up the dependencies' vulnerabilities.")
@options.as_json
def verify(audit: bool, as_json: bool) -> None:
    """Run every measured gate again, with no model.

    \b
    hora verify                  can this version ship?
    hora verify --audit --json   in CI
    """
    from hora.cli.verifying import verify

    verify(store(), audit=audit, as_json=as_json)


@hora.command()
@click.option("--push", is_flag=True, help="Push the release branches, for protected trunks.")
def release(push: bool) -> None:
    """Verify the version, merge it into the trunks and tag it.

    \b
    hora release          once the sweep has passed, and again after a merge on the git host
    hora release --push   hand the release branches to the git host
    """
    from hora.cli.verifying import release

    release(store(), push)


hora.add_command(hotfix)


@hora.command()
@options.agent
def doctor(agent: str | None) -> None:
    """Check this machine's tools, browser, sandbox and login. It spends nothing.

    \b
    hora doctor                 with the agent of the settings
    hora doctor --agent codex   with another
    """
    from hora.cli.running import doctor

    doctor(given(agent=agent)["agent"])


@hora.command()
@click.argument("folder", metavar="[DIR]", type=_FOLDER, default="hora-demo")
@options.lanes
def demo(folder: Path, lanes: int | None) -> None:
    """Build the example from a recording, with live gates. It needs no model or key.

    \b
    hora demo                     into ./hora-demo
    hora demo example --lanes 1   one checkpoint at a time
    """
    from hora.cli.running import demo

    demo(folder, given(lanes=lanes)["lanes"])


@hora.command("completion")
@click.argument("shell", type=click.Choice(completion.SHELLS))
def print_completion(shell: str) -> None:
    """Print the script that completes commands and ids in your shell.

    \b
    hora completion bash > ~/.local/share/bash-completion/completions/hora
    hora completion zsh > ~/.zfunc/_hora
    hora completion fish > ~/.config/fish/completions/hora.fish
    """
    print(completion.script(hora, shell))


@hora.command("next")
@click.option("--again", is_flag=True, help="Take back the leases of workers that are gone.")
@click.option("--spec", "spec_only", is_flag=True, help="End once the spec is approved.")
@click.option("--hotfix", "mending", is_flag=True, help="Go on with the hotfix that is under way.")
@options.lanes
@options.budget
@options.record
def next_orders(again: bool, spec_only: bool, mending: bool, **chosen: Any) -> None:
    """For /hora: start the engine if needed, and lease its orders.

    \b
    hora next --again   the first time
    hora next           from then on
    """
    from hora.flow.relay import next_for_editor

    values = given(**chosen)
    flags = {"--lanes": values["lanes"], "--budget": values["budget"], "--record": values["recording"]}
    words = [f"{flag}={value}" for flag, value in flags.items() if value]
    words += ["hotfix"] if mending else ["spec"] if spec_only else []
    print_json(next_for_editor(store(), words, again=again))


@hora.command()
@click.argument("lease")
@click.option("--failed", metavar="WHY", default="", help="The worker gave no report.")
@click.option("--tokens", type=click.IntRange(0), metavar="N", help="What the worker used, if known.")
def submit(lease: str, failed: str, tokens: int | None) -> None:
    """For /hora: hand in the report that a worker wrote.

    \b
    hora submit LEASE --tokens 52000            the worker has finished
    hora submit LEASE --failed "It timed out"   it could not
    """
    from hora.agents.mailbox import Mailbox
    from hora.agents.order import Usage

    mailbox = Mailbox(store().cache / "mailbox")
    mailbox.hear()
    print(plain(f"Handed in: {mailbox.submit(lease, Usage(tokens), failed)}"))


@hora.command()
@click.argument("digests", metavar="DIGEST...", nargs=-1, required=True)
@click.option("--wording-only", is_flag=True, help="No meaning changes: reopen nothing.")
def approve(digests: tuple[str, ...], wording_only: bool) -> None:
    """For /hora: relay the person's approval of sections. `hora next` gave each digest with its text.

    \b
    hora approve 3f9a1c07be42 07be423f9a1c     two sections
    hora approve 3f9a1c07be42 --wording-only   keep the evidence
    """
    from hora.cli.deciding import relay

    relay(store(), list(digests), "wording" if wording_only else "approve")


@hora.command()
@click.argument("digest")
@click.argument("text")
def comment(digest: str, text: str) -> None:
    """For /hora: relay what the person wants changed in a section.

    \b
    hora comment 3f9a1c07be42 "A loan lasts three weeks"
    """
    from hora.cli.deciding import relay

    relay(store(), [digest], "comment", text)


def main() -> None:
    """The one place where an error becomes a message and an exit code."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell starts background jobs with it ignored.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        hora(prog_name="hora")
    except HoraError as error:
        print(plain(str(error)), file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        print(plain(f"{error.filename or 'A file'} cannot be used: {error.strerror or error}."), file=sys.stderr)
        sys.exit(HoraError.exit_code)
