"""Textbook 1-WL and bisimulation. They share no code with Q-WL, which is held against them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import product
from typing import NamedTuple

from qlogic.lab.ranges import neighborhoods, ranges_of
from qlogic.logic import Logic
from qlogic.model import KripkeModel
from qlogic.progress import checkpoint

__all__ = ["Pairs", "Points", "alike", "bisimulation_rounds", "points_of", "wl_rounds"]

Pairs = set[tuple[int, int]]


class Points(NamedTuple):
    """What a logic sees of some graphs, spelled out. The first `worlds` points are their worlds."""

    labels: list[Hashable]
    edges: list[list[tuple[int, int]]]  # a range's number, and a point in that range
    worlds: int


def points_of(graphs: Sequence[KripkeModel], logic: Logic) -> Points:
    """With variables, a point is an assignment that gives x a value. Otherwise it is a world."""
    if logic.modalities.variables:
        return _assignments(graphs, logic.modalities.variables)
    ranges = ranges_of(logic, list(dict.fromkeys(r for graph in graphs for r in graph.relations)))
    labels: list[Hashable] = []
    edges = []
    for graph in graphs:
        first, sees = len(labels), [neighborhoods(graph, relation) for relation in ranges]
        for w in range(len(graph.worlds)):
            labels.append(graph.propositions_at(w))
            edges.append([(r, first + v) for r in range(len(ranges)) for v in sees[r][w]])
    return Points(labels, edges, len(labels))


def _assignments(graphs: Sequence[KripkeModel], count: int) -> Points:
    points = [
        (g, values)
        for g, graph in enumerate(graphs)
        for values in product([None, *range(len(graph.worlds))], repeat=count)
        if values[0] is not None
    ]
    points.sort(key=lambda point: any(value is not None for value in point[1][1:]))
    number = {point: i for i, point in enumerate(points)}
    edges = [
        [
            (x, number[g, (*values[:x], w, *values[x + 1 :])])
            for x, w in product(range(count), range(len(graphs[g].worlds)))
        ]
        for g, values in points
    ]
    labels = [_atoms(graphs[g], values) for g, values in points]
    return Points(labels, edges, sum(len(graph.worlds) for graph in graphs))


def _atoms(graph: KripkeModel, values: Sequence[int | None]) -> Hashable:
    """The atoms p(x), x = y and r(x, y) that are true of the variables with a value."""
    placed = [(x, w) for x, w in enumerate(values) if w is not None]
    true: set[Hashable] = {(p, x) for x, w in placed for p in graph.propositions_at(w)}
    for (x, w), (y, v) in product(placed, repeat=2):
        true.update((r, x, y) for r, targets in graph.neighborhood_at(w).items() if v in targets)
        if w == v:
            true.add((x, y))
    return frozenset(true)


def alike(colors: Iterable[Hashable]) -> Pairs:
    """The pairs of indices that have one color."""
    checkpoint()
    return {(w, v) for (w, a), (v, b) in product(enumerate(colors), repeat=2) if a == b}


def wl_rounds(points: Points) -> list[Pairs]:
    """The worlds that 1-WL keeps together in each round until it is stable: by multisets."""
    rounds, keys, classes = [], points.labels, 0
    while len(numbers := {key: i for i, key in enumerate(keys)}) > classes:
        colors, classes = [numbers[key] for key in keys], len(numbers)
        rounds.append(alike(colors[: points.worlds]))
        seen = [Counter((r, colors[v]) for r, v in out) for out in points.edges]
        keys = [(c, frozenset(counts.items())) for c, counts in zip(colors, seen, strict=True)]
    return rounds


def bisimulation_rounds(points: Points) -> list[Pairs]:
    """The d-bisimilar worlds for each d until it is stable: by atoms, forth and back."""
    edges = points.edges

    def forth(w: int, v: int, related: Pairs) -> bool:
        checkpoint()
        return all(any(r == s and (x, y) in related for s, y in edges[v]) for r, x in edges[w])

    rounds, related = [], alike(points.labels)
    while True:
        rounds.append({pair for pair in related if max(pair) < points.worlds})
        matched = {(w, v) for w, v in related if w == v or forth(w, v, related)}
        if matched == related:
            return rounds
        related = {(w, v) for w, v in matched if (v, w) in matched}
