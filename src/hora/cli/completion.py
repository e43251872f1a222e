"""Shell completion. Click completes commands and options, and these complete what is in the project."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hora.base.errors import HoraError
from hora.base.text import one_line
from hora.records.store import Store, find_project

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

SHELLS = ("bash", "zsh", "fish")

Completer = Callable[[click.Context, click.Parameter, str], list["CompletionItem"]]


def script(program: click.Command, shell: str) -> str:
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer
    return completer(program, {}, "hora", "_HORA_COMPLETE").source()


def _completer(choices: Callable[[Store], Iterable[tuple[str, str]]]) -> Completer:
    def complete(_context: click.Context, _parameter: click.Parameter, typed: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        try:
            store = Store(find_project(Path.cwd()))
            found = {name: text for name, text in choices(store) if name.casefold().startswith(typed.casefold())}
        except (HoraError, OSError):
            return []  # A message would land in the middle of the person's line.
        # Records can be edited by hand, and a shell splits what it is given.
        tame = (name for name in found if all(char.isalnum() or char in "-_.・" or char > "\xff" for char in name))
        return [CompletionItem(name, help=one_line(found[name], 60) or None) for name in tame]

    return complete


@_completer
def features(store: Store) -> Iterable[tuple[str, str]]:
    from hora.flow.interview.draft import standing_of

    standing = standing_of(store)
    return [(each.id.lstrip("_"), each.title) for each in (*standing.features.values(), *standing.spec.withdrawn)]


@_completer
def questions(store: Store) -> Iterable[tuple[str, str]]:
    from hora.flow.last_status import current_status

    return [(question["id"], question["title"]) for question in current_status(store)["questions"]]


@_completer
def findings(store: Store) -> Iterable[tuple[str, str]]:
    from hora.flow.interview.draft import standing_of

    standing = standing_of(store)
    return [(each["id"], each.text) for name in standing.features for each in standing.task(name).open_findings()]


@_completer
def versions(store: Store) -> Iterable[tuple[str, str]]:
    from hora.spec.resolve import versions

    return [(version, "") for version in versions(store.root)]
