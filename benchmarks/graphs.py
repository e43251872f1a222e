"""Feature graphs, drawn from a seed, and the shortest time in which one can be built."""

import random
from collections.abc import Mapping
from functools import cache

from benchmarks.simulation import Graph
from hora.flow.checkpoints import CHECKPOINTS
from hora.flow.standing import SWEEP


def chain(size: int) -> Graph:
    return {f"f{n}": [f"f{n - 1}"] if n else [] for n in range(size)}


def layered(size: int, depth: int, seed: int) -> Graph:
    """Each feature falls in a random layer, and depends on one or two of the layer before."""
    draw = random.Random(seed)
    layers = sorted([*range(depth), *(draw.randrange(depth) for _ in range(size - depth))])
    graph = {}
    for n, layer in enumerate(layers):
        before = [f"f{m}" for m, other in enumerate(layers) if other == layer - 1]
        graph[f"f{n}"] = draw.sample(before, min(len(before), draw.randint(1, 2)))
    return graph


def tangled(size: int, seed: int) -> Graph:
    """Each feature depends on up to two of any that come before it."""
    draw = random.Random(seed)
    return {f"f{n}": [f"f{m}" for m in draw.sample(range(n), min(n, draw.randint(0, 2)))] for n in range(size)}


def critical_path(graph: Graph, spent: Mapping[tuple[str, int], float]) -> float:
    """From the first checkpoint to the sweep, with no limit on anything, no queue, and an engine that takes no time."""

    @cache
    def end(feature: str, number: int) -> float:
        before = [end(feature, each) for each in CHECKPOINTS[number - 1].needs]
        before += [end(other, 18) for other in graph[feature] if number == 3]
        return max(before, default=0) + spent.get((feature, number), 0)

    return max(end(feature, 18) for feature in graph) + spent.get((SWEEP, 18), 0)
