"""Of the cuts that tell two neighborhoods apart, picks one that promises a short formula."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qlogic.frame import Frame
from qlogic.logic import SOME, Relation
from qlogic.model.arrays import Ints
from qlogic.wl.cuts import Counts, Cut, CutFinder
from qlogic.wl.history import History

__all__ = ["Contrast", "CutChooser"]

# Up to this many colors in two neighborhoods, all simple cuts are weighed.
WEIGHED_COLORS = 12
# Past that, this many are.
WEIGHED_CUTS = 6
# Colors of this many points or more are looked up as an array.
MANY_POINTS = 100


class Contrast(NamedTuple):
    """Two neighborhoods in one relation: a point of each color, and each one's count of it."""

    relation: Relation
    examples: list[int]
    first: Counts
    second: Counts

    @classmethod
    def of(
        cls, relation: Relation, first: Ints, second: Ints, history: History, depth: int
    ) -> "Contrast":
        """By the colors of a round, in order of first appearance."""
        if len(first) + len(second) < MANY_POINTS:
            by_color: dict[int, list[int]] = {}
            for side, members in enumerate((first, second)):
                for point in members.tolist():
                    by_color.setdefault(history.color(point, depth), [0, 0, point])[side] += 1
            ours, theirs, examples = zip(*by_color.values(), strict=True) if by_color else [()] * 3
            return cls(relation, list(examples), ours, theirs)
        points = np.concatenate([first, second])
        colors = history.colors(points, depth)
        _, places, numbers = np.unique(colors, return_index=True, return_inverse=True)
        order = np.argsort(places)
        ours, theirs = (
            tuple(np.bincount(side, minlength=len(order))[order].tolist())
            for side in np.split(numbers, [len(first)])
        )
        return cls(relation, points[places[order]].tolist(), ours, theirs)

    def sides(self, cut: Cut) -> Iterator[tuple[list[int], list[int]]]:
        """For each argument of a cut, the examples where it must be true, and must be false."""
        for inside, outside in cut.arguments:
            yield [self.examples[i] for i in inside], [self.examples[i] for i in outside]


class CutChooser:
    """Weighs the cuts that a finder offers, by how early their colors part in the history."""

    def __init__(self, frame: Frame, history: History, finder: CutFinder) -> None:
        self._frame, self._history, self._finder = frame, history, finder

    def best(self, contrasts: Sequence[Contrast]) -> tuple[Contrast, Cut] | None:
        """A cut of one of these, or None if the logic sees no difference in any."""
        unlike = [c for c in contrasts if c.first != c.second]
        options = [(c, cut) for c in unlike for cut in self._simple_cuts(c)] or [
            (c, cut) for c in unlike for cut in self._finder.any_cuts(c.first, c.second)
        ]
        if len(options) < 2:
            return options[0] if options else None
        return min(options, key=lambda option: self._weight(*option))

    def _simple_cuts(self, contrast: Contrast) -> list[Cut]:
        """The cuts by nothing, everything, one color, or what a shallow formula picks out."""
        _, examples, first, second = contrast
        colors = range(len(examples))
        everything = frozenset(colors)
        if len(colors) > WEIGHED_COLORS:
            # A wide quantifier can weigh a color that differs against one that does not.
            steady = itertools.islice((i for i in colors if first[i] == second[i]), 2)
            differing = itertools.islice((i for i in colors if first[i] != second[i]), 16)
            telling = self._finder.telling_colors(first, second)[:WEIGHED_CUTS]
            single = (frozenset([i]) for i in dict.fromkeys([*steady, *telling, *differing]))
            cuts = self._finder.among(first, second, [everything, frozenset(), *single])
            return list(itertools.islice(cuts, WEIGHED_CUTS))
        picked = [everything, *(frozenset([i]) for i in colors)]
        if len(colors) > 2:
            picked += self._shallow_sets(examples)
        sets = tuple(dict.fromkeys(s for chosen in picked for s in (chosen, everything - chosen)))
        return self._finder.all_among(first, second, sets)

    def _shallow_sets(self, examples: list[int]) -> Iterator[frozenset[int]]:
        """The examples that share an atom, or a color of some earlier round."""
        labels = [self._frame.atoms_at(point) for point in examples]
        for name in sorted(frozenset().union(*labels))[:WEIGHED_COLORS]:
            yield frozenset(i for i, label in enumerate(labels) if name in label)
        for point in examples:
            depths = [self._history.parting_depth(point, other) for other in examples]
            for depth in set(depths) - {None}:
                yield frozenset(i for i, d in enumerate(depths) if d is None or d > (depth or 0))

    def _weight(self, contrast: Contrast, cut: Cut) -> tuple[int, bool, bool]:
        """A guess at the size of a cut's formula; then <> first, and plain before negated."""
        size = 0
        for sides in contrast.sides(cut):
            fewer, more = sorted(sides, key=len)
            # Rivals that leave a point's class together tend to need one conjunct between them.
            for point in fewer[:WEIGHED_COLORS]:
                rivals = more[: WEIGHED_COLORS**2]
                depths = {self._history.parting_depth(point, rival) or 0 for rival in rivals}
                size += 2 * max(depths) + len(depths)
            size += 1 + len(more)
        return size, cut.quantifier != SOME, not cut.at_first
