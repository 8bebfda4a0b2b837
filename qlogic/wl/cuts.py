"""Finds a quantifier, and sets of colors, on which two worlds' successor counts disagree."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from qlogic.logic import Logic, Quantifier
from qlogic.wl.diagram import Diagrams
from qlogic.wl.observer import Observer

__all__ = ["Counts", "Cut", "CutFinder"]

MAX_WIDE_TRIALS = 400

Counts = tuple[int, ...]


class Cut(NamedTuple):
    """A quantifier and, for each argument, the colors that must and must not satisfy it.

    However the other colors fall, the quantifier answers `at_first` at the first world and the
    opposite at the second. Colors are indices into the count vectors.
    """

    quantifier: Quantifier
    arguments: tuple[tuple[list[int], list[int]], ...]
    at_first: bool


class CutFinder:
    def __init__(self, logic: Logic, max_degree: int) -> None:
        self._observer = Observer(logic, max_degree)

    def among(self, first: Counts, second: Counts, sets: Iterable[frozenset[int]]) -> Iterator[Cut]:
        """The cuts whose arguments are drawn from the given sets, narrow quantifiers first."""
        tried: list[frozenset[int]] = []
        for chosen in sets:
            tried.append(chosen)
            yield from self._cuts(first, second, [chosen])
        for width in self._observer.widths:
            if width > 1:
                tuples = itertools.product(tried[: math.isqrt(MAX_WIDE_TRIALS)], repeat=width)
                for several in itertools.islice(tuples, MAX_WIDE_TRIALS):
                    yield from self._cuts(first, second, several)

    def by_diagram(self, first: Counts, second: Counts) -> Iterator[Cut]:
        """Some cuts if there are any at all, found by walking down both decision diagrams."""
        if first == second:
            return
        cells = Diagrams(self._observer).disagreement(first, second)
        for width in self._observer.widths if cells else ():
            sets = [
                {i for i, cell in enumerate(cells or ()) if cell >> j & 1} for j in range(width)
            ]
            yield from self._cuts(first, second, list(map(frozenset, sets)))

    def _cuts(self, first: Counts, second: Counts, sets: Sequence[frozenset[int]]) -> Iterator[Cut]:
        ours, theirs = _venn(first, sets), _venn(second, sets)
        quantifier = self._observer.separator(ours, theirs)
        if quantifier is None:
            return
        colors = frozenset(range(len(first)))
        sides = tuple((sorted(chosen), sorted(colors - chosen)) for chosen in sets)
        exact = Cut(quantifier, sides, quantifier.holds(ours))
        if len(sets) > 1:
            yield exact
        else:
            inside, outside = sides[0]
            yield _relaxed(exact, first, second, inside + outside)
            yield _relaxed(exact, first, second, outside + inside)


def _venn(counts: Counts, sets: Sequence[frozenset[int]]) -> list[int]:
    cells = [0] * 2 ** len(sets)
    if len(sets) == 1:
        cells[1] = sum(counts[color] for color in sets[0])
        cells[0] = sum(counts) - cells[1]
    else:
        for color, count in enumerate(counts):
            cells[sum((color in chosen) << i for i, chosen in enumerate(sets))] += count
    return cells


def _relaxed(cut: Cut, first: Counts, second: Counts, order: list[int]) -> Cut:
    """A cut of width 1 with as many colors as possible left free, trying them in this order."""
    inside, outside = map(set, cut.arguments[0])
    worlds = [(first, sum(first), cut.at_first), (second, sum(second), not cut.at_first)]
    # At each world, k can lie anywhere from low to high once the free colors have fallen.
    low = [sum(counts[color] for color in inside) for counts in (first, second)]
    high = low.copy()
    for color in order:
        side, bound, sign = (inside, low, -1) if color in inside else (outside, high, 1)
        if all(
            cut.quantifier(n, bound[i] + sign * step) == answer
            for i, (counts, n, answer) in enumerate(worlds)
            for step in range(counts[color], 0, -1)
        ):
            side.remove(color)
            bound[0] += sign * first[color]
            bound[1] += sign * second[color]
    return cut._replace(arguments=((sorted(inside), sorted(outside)),))
