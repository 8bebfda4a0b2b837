"""Finds a quantifier, and sets of colors, on which two worlds' successor counts disagree."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qlogic.logic import Logic, Quantifier
from qlogic.model.arrays import Ints
from qlogic.wl.decision_diagram import DecisionDiagrams
from qlogic.wl.observer import Observer
from qlogic.wl.pairwise import Pairwise
from qlogic.wl.signature import DIAGRAM, form_of

__all__ = ["Counts", "Cut", "CutFinder"]

MAX_WIDE_TRIALS = 400
# Past this many ways to put the colors in Venn cells, a search goes before any decision diagram.
MANY_CHOICES = 4096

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
    """Compares two count vectors by a logic, in neighborhoods of at most `max_degree` members."""

    def __init__(self, logic: Logic, max_degree: int) -> None:
        self._observer = Observer(logic, max_degree)
        self._has_closed_form = form_of(logic)[0] != DIAGRAM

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

    def tells_apart(self, counts: Ints) -> bool:
        """Whether the logic sees any difference between two rows of counts."""
        counts = counts[:, counts.any(axis=0)]
        if np.array_equal(*counts):
            return False
        if self._has_closed_form:  # where a single color shows any difference
            return bool(self.telling_colors(*counts))
        first, second = map(tuple, counts.tolist())
        return self.telling_cells(first, second) is not None

    def telling_colors(self, first: Counts | Ints, second: Counts | Ints) -> list[int]:
        """The colors that show a difference when one of them alone is the first argument."""
        counts = np.array([first, second], dtype=np.int64)
        colors = np.flatnonzero((counts[0] != counts[1]) | (counts[0].sum() != counts[1].sum()))
        if not len(colors):
            return []
        ours, theirs = (
            self._observer.observe_two_cells({1: row[colors], 0: row.sum() - row[colors]})
            for row in counts
        )
        telling: list[int] = colors[(ours != theirs).any(axis=1)].tolist()
        return telling

    def telling_cells(self, first: Counts, second: Counts, quick: bool = False) -> list[int] | None:
        """A Venn cell for each color on which the logic tells the counts apart, if there is one.

        With `quick`, no large decision diagram is built, so one may be missed.
        """
        if first == second:
            return None
        if telling := self.telling_colors(first, second):
            return [int(i == telling[0]) for i in range(len(first))]
        if self._has_closed_form:
            return None
        if len(first) > math.log(MANY_CHOICES, 2 ** self._observer.widths[-1]):
            cells = self._pairwise.telling_cells(np.array([first, second], dtype=np.int64), quick)
            if cells is not None or quick or self._pairwise.is_complete:
                return cells
        return DecisionDiagrams(self._observer).disagreement(first, second)

    def any_cuts(self, first: Counts, second: Counts, quick: bool = False) -> Iterator[Cut]:
        """Some cuts, if `telling_cells` finds that there are any."""
        if cells := self.telling_cells(first, second, quick):
            for width in self._observer.widths:
                bits = range(width)
                sets = [frozenset(i for i, c in enumerate(cells) if c >> j & 1) for j in bits]
                yield from self._cuts(first, second, sets)

    @cached_property
    def _pairwise(self) -> Pairwise:
        return Pairwise(self._observer, dead_ends=False)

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
