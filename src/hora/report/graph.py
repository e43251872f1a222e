"""Laying out the features' dependency graph, from left to right."""

from collections.abc import Sequence
from dataclasses import dataclass

from hora.report.features import Row

WIDTH, HEIGHT, _ACROSS, _DOWN = 176, 56, 220, 76
_DRAWN = 40  # With more features, lines only tangle, so the layers are listed.


@dataclass(frozen=True)
class Graph:
    layers: list[list[Row]]  # Each feature is one layer after the last of its dependencies.
    places: dict[str, tuple[int, int]]  # Nothing if it is too large to draw.
    lines: list[str]  # SVG paths. A dependency that follows from others has none.
    width: int
    height: int


def _line(start: tuple[int, int], end: tuple[int, int]) -> str:
    (x, y), (to_x, to_y) = (start[0] + WIDTH, start[1] + HEIGHT // 2), (end[0] - 2, end[1] + HEIGHT // 2)
    gap, path = _ACROSS - WIDTH, f"M{x} {y}"
    if to_x - x > gap:  # It passes other layers, between two of their rows.
        between = y + (_DOWN if to_y >= y else -_DOWN) // 2
        path += f"C{x + gap // 2} {y} {x + gap // 2} {between} {x + gap} {between}H{to_x - gap}"
        x, y = to_x - gap, between
    return f"{path}C{(x + to_x) // 2} {y} {(x + to_x) // 2} {to_y} {to_x - 8} {to_y}H{to_x}"


def graph(rows: Sequence[Row]) -> Graph:
    """`rows` have dependencies first."""
    depth: dict[str, int] = {}
    layers: list[list[Row]] = []
    for row in rows:
        depth[row.id] = max((depth[name] + 1 for name in row.depends if name in depth), default=0)
        layers += [[]] if depth[row.id] == len(layers) else []
        layers[depth[row.id]].append(row)
    if len(rows) > _DRAWN:
        return Graph(layers, {}, [], 0, 0)
    places: dict[str, tuple[int, int]] = {}

    def wanted(row: Row) -> float:
        heights = [places[name][1] for name in row.depends if name in places]
        return sum(heights) / max(len(heights), 1)

    tallest = max(map(len, layers), default=0)
    for number, layer in enumerate(layers):
        layer.sort(key=wanted)
        top = (tallest - len(layer)) // 2
        places |= {row.id: (number * _ACROSS, (top + n) * _DOWN) for n, row in enumerate(layer)}
    below, lines = dict[str, set[str]](), []
    for row in rows:
        implied = {further for name in row.depends for further in below.get(name, ())}
        lines += [_line(places[name], places[row.id]) for name in row.depends if name in places.keys() - implied]
        below[row.id] = {*implied, *row.depends}
    return Graph(layers, places, lines, (len(layers) - 1) * _ACROSS + WIDTH, tallest * _DOWN - 4)
