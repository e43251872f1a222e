"""Cycles in a directed graph, given as each node with the nodes that it points to."""

from collections.abc import Collection, Iterator, Mapping

Graph = Mapping[str, Collection[str]]


def _walk(graph: Graph, start: str, seen: set[str]) -> Iterator[str]:
    """The nodes that are reached and not yet seen, each after all that it reaches."""
    if start not in seen:
        seen.add(start)
        stack = [(start, iter(graph.get(start, ())))]
        while stack:
            if (node := next((each for each in stack[-1][1] if each not in seen), None)) is None:
                yield stack.pop()[0]
            else:
                seen.add(node)
                stack.append((node, iter(graph.get(node, ()))))


def tangles(graph: Graph) -> list[list[str]]:
    """The largest groups of two or more nodes that all reach each other."""
    back: dict[str, list[str]] = {}
    for node, targets in graph.items():
        for target in targets:
            back.setdefault(target, []).append(node)
    seen, placed = set[str](), set[str]()
    finished = [node for start in graph for node in _walk(graph, start, seen)]
    groups = (sorted(_walk(back, node, placed)) for node in reversed(finished))
    return sorted(group for group in groups if len(group) > 1)


def cyclic_edges(graph: Graph) -> set[tuple[str, str]]:
    groups = map(set, tangles(graph))
    return {(node, target) for group in groups for node in group for target in group & {*graph[node]} - {node}}


def cycle_through(graph: Graph, node: str, target: str) -> tuple[str, ...]:
    """The shortest cycle that takes this edge, which must be in one. It starts at its first node by name."""
    paths: dict[str, tuple[str, ...]] = {target: (target,)}
    for current in (queue := [target]):
        for following in sorted({*graph.get(current, ())} - paths.keys()):
            paths[following] = (*paths[current], following)
            queue.append(following)
    first = paths[node].index(min(paths[node]))
    return paths[node][first:] + paths[node][:first]
