"""The pictures that the screens gate left in the cache, made small enough to embed."""

import base64
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from hora.records.screens import screenshots_of
from hora.report.sources import Sources
from hora.report.words import masked

_BUDGET = 15_000_000  # Characters in all, so that the report can still be mailed.
_TALLEST = 4000  # Pixels.


@dataclass(frozen=True)
class Shot:
    width: int  # Of the window.
    size: tuple[int, int]
    data: str


@dataclass
class Screen:
    feature: str
    name: str
    repository: str
    passed: bool  # The gate also keeps the pictures of an attempt that failed.
    states: dict[str, list[Shot]] = field(default_factory=dict)
    left_out: int = 0


def _shot(path: Path, width: int) -> Shot | None:
    try:
        with Image.open(path, formats=["PNG"]) as image:
            cropped = image.convert("RGB").crop((0, 0, min(image.width, _TALLEST), min(image.height, _TALLEST)))
        cropped.save(packed := io.BytesIO(), "WEBP", quality=72, method=2)
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
    return Shot(width, cropped.size, base64.b64encode(packed.getvalue()).decode())


def _slug(text: str) -> str:
    return re.sub(r"\W+", "-", f"{text} ".lower())


def _views(folder: Path, name: str, others: list[str], order: tuple[str, ...]) -> Iterator[tuple[str, int, Path]]:
    """A file is named for its screen, state and width. One screen's name may begin with another's."""
    longer = tuple(_slug(other) for other in others if len(_slug(other)) > len(_slug(name)))
    pattern, views = re.compile(re.escape(_slug(name)) + r"(.+)-(\d{1,5})\.png"), []
    for path in folder.glob("*.png"):
        if (found := pattern.fullmatch(path.name)) and not path.name.startswith(longer) and not path.is_symlink():
            views.append((order.index(found[1]) if found[1] in order else len(order), found[1], -int(found[2]), path))
    return ((state.replace("-", " "), -width, path) for _, state, width, path in sorted(views))


def screens(sources: Sources) -> list[Screen]:
    found, room = [], _BUDGET
    for feature in (feature for feature in sources.spec.features if feature.screens):
        version, names = sources.evidence(feature.id)[0], [screen.name for screen in feature.screens]
        states = sources.standing.states(feature.id)
        for step in (step for step in states if step.number == 15):
            folder = screenshots_of(sources.store, version, feature.id) / step.repository
            origin = sources.product.origins.get(step.repository)
            for name in sources.standing.subject(step).screens:
                found.append(screen := Screen(feature.id, masked(name), step.repository, states[step] == "passed"))
                for state, width, path in _views(folder, name, names, origin.states if origin else ()):
                    if room > 0 and (shot := _shot(path, width)):
                        screen.states.setdefault(state, []).append(shot)
                        room -= len(shot.data)
                    else:
                        screen.left_out += 1
    return found
