"""Finds a quantifier, and sets of colors, on which two worlds' successor counts disagree."""

import bisect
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
from qlogic.wl.tally import as_tallies

__all__ = ["Counts", "Cut", "CutFinder"]

MAX_WIDE_TRIALS = 400
# Past this many ways to put the colors in Venn cells, a search goes before any decision diagram.
MANY_CHOICES = 4096

Counts = tuple[int, ...]
Colors = tuple[int, ...]


class Cut(NamedTuple):
    """A quantifier and, for each argument, the colors that must and must not satisfy it.

    However the other colors fall, the quantifier answers `at_first` at the first world and the
    opposite at the second. Colors are indices into the count vectors.
    """

    quantifier: Quantifier
    arguments: tuple[tuple[Colors, Colors], ...]
    at_first: bool


class CutFinder:
    """Compares two count vectors by a logic, in neighborhoods of at most `max_degree` members."""

    def __init__(self, logic: Logic, max_degree: int) -> None:
        self._observer = Observer.of(logic, max_degree)
        self._has_closed_form = form_of(logic)[0] != DIAGRAM
        # For a quantifier and an n: each k after which the answer changes, between -1 and n.
        self._changes: dict[tuple[Quantifier, int], list[int]] = {}
        self._leeways: dict[tuple[Counts, Counts], tuple[tuple[int, int], ...]] = {}

    def among(self, first: Counts, second: Counts, sets: Iterable[frozenset[int]]) -> Iterator[Cut]:
        """The cuts whose arguments are drawn from the given sets, narrow quantifiers first."""
        sides, tried = _Sides(first, second), list[frozenset[int]]()
        for chosen in sets:
            tried.append(chosen)
            if 1 in self._observer.widths and (cut := self._cut(sides, [chosen])):
                yield cut
        for width in self._observer.widths:
            if width > 1:
                tuples = itertools.product(tried[: math.isqrt(MAX_WIDE_TRIALS)], repeat=width)
                for several in itertools.islice(tuples, MAX_WIDE_TRIALS):
                    if cut := self._cut(sides, several):
                        yield cut

    def all_among(
        self, first: Counts, second: Counts, sets: tuple[frozenset[int], ...]
    ) -> list[Cut]:
        """The distinct cuts `among` a few sets of a few colors. These questions recur."""
        [cuts] = self._observer.recalled(
            [(first, second, sets)], lambda new: [dict.fromkeys(self.among(*new[0]))]
        )
        return list(cuts)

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
            counts, pairwise = np.array([first, second], dtype=np.int64), self._pairwise
            if (cells := pairwise.telling_cells(counts, quick)) is not None:
                return cells
            if quick or pairwise.is_complete or pairwise.sure_leaders(as_tallies(counts))[1] == 0:
                return None
        return DecisionDiagrams(self._observer).disagreement(first, second)

    def any_cuts(self, first: Counts, second: Counts, quick: bool = False) -> Iterator[Cut]:
        """Some cuts, if `telling_cells` finds that there are any."""
        if cells := self.telling_cells(first, second, quick):
            for width in self._observer.widths:
                bits = range(width)
                sets = [frozenset(i for i, c in enumerate(cells) if c >> j & 1) for j in bits]
                if cut := self._cut(_Sides(first, second), sets):
                    yield cut

    @cached_property
    def _pairwise(self) -> Pairwise:
        return Pairwise(self._observer)

    def _cut(self, sides: "_Sides", sets: Sequence[frozenset[int]]) -> Cut | None:
        ours, theirs = sides.venn(sets)
        if (quantifier := self._observer.separator(ours, theirs)) is None:
            return None
        at_first = quantifier.holds(ours)
        if len(sets) > 1:
            return Cut(quantifier, tuple(map(sides.parted_by, sets)), at_first)
        if (leeway := self._leeways.get((ours, theirs))) is None:
            here, there = self._leeway(quantifier, *ours), self._leeway(quantifier, *theirs)
            leeway = self._leeways[ours, theirs] = tuple(zip(here, there, strict=True))
        inside, outside = sides.parted_by(sets[0])
        needed = sides.too_large(inside, *leeway[0]), sides.too_large(outside, *leeway[1])
        return Cut(quantifier, (needed,), at_first)

    def _leeway(self, quantifier: Quantifier, outside: int, k: int) -> tuple[int, int]:
        """By how much k could fall, and by how much rise, with no change of the answer."""
        n = outside + k
        if (changes := self._changes.get((quantifier, n))) is None:
            sizes = np.arange(n + 1)
            answers = quantifier.holds_for_each(np.array([n - sizes, sizes]).T)
            places = (answers[1:] != answers[:-1]).nonzero()[0].tolist()
            changes = self._changes[quantifier, n] = [-1, *places, n]
        place = bisect.bisect_left(changes, k)
        return k - changes[place - 1] - 1, changes[place] - k


class _Sides:
    """Two count vectors."""

    def __init__(self, first: Counts, second: Counts) -> None:
        self.first, self.second, self._totals = first, second, (sum(first), sum(second))
        self._parted: dict[frozenset[int], tuple[Colors, Colors]] = {}

    def parted_by(self, chosen: frozenset[int]) -> tuple[Colors, Colors]:
        """The colors in a set, and the others."""
        if (parts := self._parted.get(chosen)) is None:
            others = itertools.filterfalse(chosen.__contains__, range(len(self.first)))
            parts = self._parted[chosen] = tuple(sorted(chosen)), tuple(others)
        return parts

    def venn(self, sets: Sequence[frozenset[int]]) -> tuple[Counts, Counts]:
        """The cell sizes of each. A set of all colors costs nothing, nor does a color in none."""
        usual, cell_of = 0, dict[int, int]()
        for i, chosen in enumerate(sets):
            if len(chosen) == len(self.first):
                usual |= 1 << i
            else:
                for color in chosen:
                    cell_of[color] = cell_of.get(color, 0) | 1 << i
        ours, theirs = [0] * 2 ** len(sets), [0] * 2 ** len(sets)
        for color, cell in cell_of.items():
            ours[usual | cell] += self.first[color]
            theirs[usual | cell] += self.second[color]
        ours[usual], theirs[usual] = self._totals[0] - sum(ours), self._totals[1] - sum(theirs)
        return tuple(ours), tuple(theirs)

    def too_large(self, colors: Colors, here: int, there: int) -> Colors:
        """The colors that remain if as many as fit into this leeway are left free, in order."""
        if not here and not there:
            return colors
        kept = []
        for color in colors:
            if self.first[color] <= here and self.second[color] <= there:
                here, there = here - self.first[color], there - self.second[color]
            else:
                kept.append(color)
        return tuple(kept)
