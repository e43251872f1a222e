"""The commands for packs and skills."""

from textwrap import indent

import click

from hora.base.errors import CheckFailed
from hora.base.text import count, plain
from hora.cli.options import store


@click.command()
@click.argument("source", metavar="PACK|FOLDER|URL")
@click.option("--ref", metavar="TAG", default="", help="The tag or branch of a git URL.")
@click.option("--under", metavar="PATH", default="", help="Take only the skills in this folder of the source.")
def equip(source: str, ref: str, under: str) -> None:
    """Add an installed pack, or any Agent Skills, to this project. Run it again to bring them up to date.

    \b
    hora equip support                            a pack's skills and its part of the handbook
    hora equip ./node_modules/our-skills          each skill in a folder or package
    hora equip https://example.com/s.git --ref v2   each skill in a git repository
    """
    from hora.flow.equip import equip

    project = store()
    with project.locked():
        print(plain("\n".join(equip(project.root, source, ref, under))))


@click.group()
def pack() -> None:
    """List the installed packs, or prove one.

    \b
    hora pack list            what can be equipped
    hora pack check backend   run every command of a pack
    """


@pack.command("list")
def list_packs() -> None:
    """List the installed packs, with their skills and origins.

    \b
    hora pack list   what can be equipped
    """
    from hora.stack.offers import origin_tables
    from hora.stack.packs import installed_packs
    from hora.stack.skills import bundle_of

    for each in installed_packs():
        skills, origins = len(bundle_of(each).skills), [f"the origin {name}" for name in origin_tables(each)]
        holds = [*([count(skills, "skill")] if skills else []), *origins]
        print(plain(f"{f'{each.name} {each.version}':20} {', '.join(holds) or 'nothing to equip'}"))


@pack.command()
@click.argument("source", metavar="NAME|FOLDER")
@click.option("--package", metavar="NAME", default="", help="Also prove `add_dependency`, by adding this package.")
@click.option("--database", metavar="NAME", default="", help="Use this server, as if a spec's middleware named it.")
def check(source: str, package: str, database: str) -> None:
    """Prove a pack: set up its boilerplate in a scratch folder, and run each of its handbook's commands.

    \b
    hora pack check backend        an installed pack
    hora pack check ./src/mypack   the folder that holds pack.toml
    """
    import asyncio

    from hora.cli.terminal import say
    from hora.flow.pack_check import Extras, prove
    from hora.stack.packs import pack_named

    chosen, outcomes = pack_named(source), list[str]()
    marks = {"passed": ("✓", "green"), "failed": ("✗", "red"), "not run": ("-", "dim")}

    async def show() -> None:
        async for proof in prove(chosen, Extras(package, database)):
            outcomes.append(proof.outcome)
            text = f"not run: {proof.text}" if proof.outcome == "not run" else proof.text
            detail = "\n" + indent(text, "    ") if proof.outcome == "failed" else f"  {text}".rstrip()
            say(marks[proof.outcome], (f" {proof.subject}", "bold"), detail)

    asyncio.run(show())
    tally = ", ".join(f"{outcomes.count(outcome)} {outcome}" for outcome in marks if outcome in outcomes)
    if "failed" in outcomes:
        raise CheckFailed(f"{chosen.name} {chosen.version} is not proved: {tally}.")
    say(f"{chosen.name} {chosen.version}: {tally}.")
