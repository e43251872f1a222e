"""The commands for packs and skills."""

import click

from hora.base.text import plain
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
