"""Textbook 1-WL and bisimulation. They share no code with Q-WL, which is held against them."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from qlogic.lab.ranges import neighborhoods, ranges_of
from qlogic.logic import Logic
from qlogic.model import KripkeModel
from qlogic.progress import checkpoint

__all__ = ["Pairs", "Points", "alike", "bisimulation_rounds", "points_of", "wl_colors"]

Pairs = set[tuple[int, int]]
Seen = frozenset[int]


class Points(NamedTuple):
    """What a logic sees of some graphs, spelled out. The first `worlds` points are their worlds."""

    labels: list[Hashable]
    sees: list[list[Seen]]  # for each point, the points in each range
    worlds: int


def points_of(graphs: Sequence[KripkeModel], logic: Logic) -> Points:
    """With variables, a point is an assignment that gives x a value. Otherwise it is a world."""
    if logic.modalities.variables:
        return _assignments(graphs, logic.modalities.variables)
    ranges = ranges_of(logic, list(dict.fromkeys(r for graph in graphs for r in graph.relations)))
    labels: list[Hashable] = []
    sees = []
    for graph in graphs:
        first, by_range = len(labels), [neighborhoods(graph, relation) for relation in ranges]
        for w in range(len(graph.worlds)):
            labels.append(graph.propositions_at(w))
            sees.append([frozenset(first + v for v in seen[w]) for seen in by_range])
    return Points(labels, sees, len(labels))


def _assignments(graphs: Sequence[KripkeModel], count: int) -> Points:
    points = [
        (g, values)
        for g, graph in enumerate(graphs)
        for values in product([None, *range(len(graph.worlds))], repeat=count)
        if values[0] is not None
    ]
    points.sort(key=lambda point: any(value is not None for value in point[1][1:]))
    number = {point: i for i, point in enumerate(points)}

    @cache
    def moved(g: int, before: tuple[int | None, ...], after: tuple[int | None, ...]) -> Seen:
        """The assignments that give any world to the variable between these values."""
        return frozenset(number[g, (*before, w, *after)] for w in range(len(graphs[g].worlds)))

    sees = [[moved(g, values[:x], values[x + 1 :]) for x in range(count)] for g, values in points]
    edges = [list(map(graph.neighborhood_at, range(len(graph.worlds)))) for graph in graphs]
    labels = [_atoms(graphs[g], edges[g], values) for g, values in points]
    return Points(labels, sees, sum(len(graph.worlds) for graph in graphs))


def _atoms(
    graph: KripkeModel, edges: list[dict[str | None, list[int]]], values: Sequence[int | None]
) -> Hashable:
    """The atoms p(x), x = y and r(x, y) that are true of the variables with a value."""
    placed = [(x, w) for x, w in enumerate(values) if w is not None]
    true: set[Hashable] = {(p, x) for x, w in placed for p in graph.propositions_at(w)}
    for (x, w), (y, v) in product(placed, repeat=2):
        true.update((r, x, y) for r, targets in edges[w].items() if v in targets)
        if w == v:
            true.add((x, y))
    return frozenset(true)


def alike(colors: Iterable[Hashable]) -> Pairs:
    """The pairs of indices that have one color."""
    checkpoint()
    classes: dict[Hashable, list[int]] = {}
    for index, color in enumerate(colors):
        classes.setdefault(color, []).append(index)
    return {pair for members in classes.values() for pair in product(members, members)}


def wl_colors(points: Points) -> list[list[int]]:
    """The worlds' colors in each round of 1-WL until it is stable: by multisets."""
    rounds, keys, classes = [], points.labels, 0
    distinct = {seen for sees in points.sees for seen in sees}
    while len(numbers := {key: i for i, key in enumerate(keys)}) > classes:
        colors, classes = [numbers[key] for key in keys], len(numbers)
        checkpoint()
        rounds.append(colors[: points.worlds])
        multiset = {seen: tuple(sorted(map(colors.__getitem__, seen))) for seen in distinct}
        keys = [
            (color, *map(multiset.__getitem__, sees))
            for color, sees in zip(colors, points.sees, strict=True)
        ]
    return rounds


def bisimulation_rounds(points: Points) -> list[Pairs]:
    """The d-bisimilar worlds for each d until it is stable: by atoms, forth and back."""
    rounds, related = [], alike(points.labels)
    while True:
        rounds.append({pair for pair in related if max(pair) < points.worlds})
        if (kept := _forth_and_back(points, related)) == related:
            return rounds
        related = kept


def _forth_and_back(points: Points, related: Pairs) -> Pairs:
    """The related pairs at which each step of either has a related step of the other."""
    partners: list[set[int]] = [set() for _ in points.labels]
    for x, y in related:
        partners[x].add(y)

    @cache
    def forth(here: Seen, there: Seen) -> bool:
        checkpoint()
        return not any(there.isdisjoint(partners[x]) for x in here)

    sees = points.sees
    matched = {(w, v) for w, v in related if w == v or all(map(forth, sees[w], sees[v]))}
    return {(w, v) for w, v in matched if (v, w) in matched}
