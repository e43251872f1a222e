"""Dependency order, without recursion: a chain may be thousands of features long."""

from collections.abc import Mapping, Sequence

Graph = Mapping[str, Sequence[str]]
_SHOWN = 8


def ordered(graph: Graph) -> tuple[list[str], list[list[str]]]:
    """Dependencies first, else in the given order; and the cycles met, each as a closed path."""
    order: dict[str, None] = {}
    cycles = []
    for start in graph:
        if start in order:
            continue
        path, depth, pending = [start], {start: 0}, [iter(graph[start])]
        while path:
            name = next(pending[-1], None)
            if name is None:
                pending.pop()
                order[path.pop()] = None
            elif name in order:
                continue
            elif name in depth:
                cut = len(path) - depth[name] > _SHOWN
                steps = path[depth[name] : depth[name] + _SHOWN]
                cycles.append([path[-1], *steps, *(["…", path[-1]] if cut else [])])
            else:
                depth[name] = len(path)
                path.append(name)
                pending.append(iter(graph[name]))
    return list(order), cycles


class Reach:
    """Who rests on whom, directly or not. Sets are bits, as real ones would be quadratic on a chain."""

    def __init__(self, graph: Graph, order: Sequence[str]) -> None:
        self._position = {name: index for index, name in enumerate(order)}
        self._below: dict[str, int] = {}
        for name, index in self._position.items():
            below = 1 << index
            for dependency in graph[name]:
                below |= self._below.get(dependency, 0)
            self._below[name] = below

    def includes(self, name: str, other: str) -> bool:
        return bool(self._below[name] >> self._position[other] & 1)
