"""`docs/stack/stack.toml`: all that the engine knows about a stack."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from pathspec import GitIgnoreSpec

from hora.base.errors import HoraError
from hora.base.files import read_text

T = TypeVar("T")
Severity = Literal["low", "medium", "high", "critical"]
SEVERITIES: tuple[Severity, ...] = ("low", "medium", "high", "critical")
PathKind = Literal["tests", "acceptance", "runner", "generated", "dependencies", "shared", "installed"]
FOLDER = "docs/stack"

_CODE = ("install", "test")
_BOTH = ("install", "lint", "test", "live_test", "scan", "serve")
_REQUIRED = {"backend": (*_BOTH, "migrate", "seed", "stub", "export_contract"), "frontend": _BOTH, "code": _CODE}
_REQUIRED_ONCE_ADOPTED = {"backend": (*_CODE, "serve"), "frontend": (*_CODE, "serve"), "code": _CODE}
ADOPTED = "adopted:"  # In `source`, before the folder of a repository that Hora did not create.
TOOLS = ".tools"  # On a bench: a folder for each repository, which commands know as $HORA_TOOLS.


@cache
def _matcher(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(patterns)


def _require_text(values: Mapping[str, str]) -> None:
    """An empty command always passes, and an empty pattern always matches."""
    if empty := [name for name, text in values.items() if not text.strip()]:
        raise ValueError(f"these are empty: {', '.join(empty)}. Fill each in, or leave it out if it is optional")


def _require_patterns(*patterns: str) -> None:
    for pattern in patterns:
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None


@dataclass(frozen=True)
class Database:
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    name: str
    declared: str
    address: str
    port: int
    remedy: str
    commands: dict[str, str]
    before: str = ""

    def __post_init__(self) -> None:
        wanted = ("has_client", "has_server", "serve", "ready", "create", "save", "load", "drop")
        if missing := [name for name in wanted if name not in self.commands]:
            raise ValueError(f"a database needs these commands: {', '.join(missing)}")
        if re.findall(r"\{[^{}]*\}|[{}]", self.address) != ["{port}"]:
            raise ValueError("`address` must hold {port}, and no other braces")
        _require_text({**self.commands, "name": self.name, "declared": self.declared})
        _require_patterns(self.declared)


@dataclass(frozen=True)
class Origin:
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    kind: Literal["backend", "frontend", "code"]  # `code` has no HTTP API and no screens.
    source: str
    commands: dict[str, str]
    paths: dict[PathKind, tuple[str, ...]]
    assertion: str
    version: str = ""
    placeholders: dict[str, str] = field(default_factory=dict)
    extra_files: dict[str, str] = field(default_factory=dict)
    skills: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    ready: str = "/"
    graphql: str = ""  # Where a backend that speaks GraphQL does so.
    databases: tuple[str, ...] = ()
    database: Database | None = None  # The one of them that the spec declares.
    suppression: str = ""
    test_only: str = ""
    blocking_severity: Severity = "medium"
    states: tuple[str, ...] = ()
    widths: tuple[int, ...] = (1280,)
    manifests: dict[Literal["roles", "screens", "messages"], str] = field(default_factory=dict)
    helpers: dict[str, str] = field(default_factory=dict)  # Files for the commands, written to $HORA_TOOLS.
    probes: dict[str, str] = field(default_factory=dict)  # Tests that fail on purpose, to prove the commands.
    probe_package: str = ""  # Proves `add_dependency`.

    def __post_init__(self) -> None:
        required = (_REQUIRED_ONCE_ADOPTED if self.adopted else _REQUIRED)[self.kind]
        if missing := [name for name in required if name not in self.commands]:
            raise ValueError(f"an origin of the kind {self.kind} needs these commands: {', '.join(missing)}")
        if self.adopted:
            _require_text({**self.commands, "assertion": self.assertion})
        for name in (*self.helpers, *self.probes):
            if {"", ".", "..", ".git"} & set(name.split("/")):
                raise ValueError(f"{name!r} must be a plain path inside its folder")
        _require_patterns(self.assertion, self.suppression, self.test_only)

    @property
    def adopted(self) -> str:
        """The repository's folder, if it was there before Hora."""
        return self.source.removeprefix(ADOPTED) if self.source.startswith(ADOPTED) else ""

    def holds(self, path: str, *kinds: PathKind) -> bool:
        return any(_matcher(self.paths.get(kind, ())).match_file(path) for kind in kinds)

    def blocks(self, severity: Severity) -> bool:
        return SEVERITIES.index(severity) >= SEVERITIES.index(self.blocking_severity)


@dataclass(frozen=True)
class Handbook:
    origins: dict[str, Origin]


def has_stub(origins: Mapping[str, Origin], name: str) -> bool:
    """Whether this repository's tests can be run against a stub. With no backend, its place is simply empty."""
    backends = (origin for origin in origins.values() if origin.kind == "backend")
    return origins[name].kind != "code" and all("stub" in origin.commands for origin in backends)


def explain(error: Any) -> str:
    """A pydantic error as one line for each problem."""
    return "\n".join(f"- {'.'.join(map(str, e['loc'])) or 'the whole'}: {e['msg']}" for e in error.errors()[:20])


def read_toml(path: Path, shape: type[T]) -> T:
    from pydantic import TypeAdapter, ValidationError  # Gates unpickle an Origin, and should not pay for this.

    try:
        return TypeAdapter(shape).validate_python(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise HoraError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise HoraError(f"{path} has settings that cannot be used:\n{explain(error)}") from None


def load_handbook(root: Path) -> Handbook:
    for name in ("README.md", "stack.toml"):
        if not (root / FOLDER / name).is_file():
            raise HoraError(
                f"The stack handbook {FOLDER}/{name} is missing, and Hora never guesses a stack. "
                "Run `hora init .` to add the handbook of the installed packs, or write your own."
            )
    return read_toml(root / FOLDER / "stack.toml", Handbook)
