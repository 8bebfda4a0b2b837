"""Of the cuts that tell two neighborhoods apart, picks one that promises a short formula."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qlogic.frame import Frame
from qlogic.logic import SOME, Relation
from qlogic.model.arrays import Ints
from qlogic.wl.cuts import Colors, Counts, Cut, CutFinder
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
        unlike = [_Kinship(c, self._history) for c in contrasts if c.first != c.second]
        options = [(k, cuts) for k in unlike if (cuts := self._simple_cuts(k))] or [
            (k, cuts) for k in unlike if (cuts := list(self._finder.any_cuts(*k.contrast[2:])))
        ]
        if len(options) == 1 and len(options[0][1]) == 1:
            return options[0][0].contrast, options[0][1][0]
        lightest = [(k, min(cuts, key=k.weight)) for k, cuts in options]
        best = min(lightest, key=lambda option: option[0].weight(option[1]), default=None)
        return best and (best[0].contrast, best[1])

    def _simple_cuts(self, kinship: "_Kinship") -> list[Cut]:
        """The cuts by nothing, everything, one color, or what a shallow formula picks out."""
        _, examples, first, second = kinship.contrast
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
        picked = [everything, *[frozenset([i]) for i in colors]]
        if len(colors) > 2:
            labels = list(map(self._frame.atoms_at, examples))
            for name in sorted(frozenset().union(*labels))[:WEIGHED_COLORS]:
                picked.append(frozenset([i for i in colors if name in labels[i]]))
            picked += kinship.earlier_colors()
        sets = [s for chosen in dict.fromkeys(picked) for s in (chosen, everything - chosen)]
        return self._finder.all_among(first, second, tuple(dict.fromkeys(sets)))


class _Kinship:
    """When the colors of a contrast parted. Each two are looked up once."""

    def __init__(self, contrast: Contrast, history: History) -> None:
        self.contrast, self._history = contrast, history
        self._depths: defaultdict[int, dict[int, int]] = defaultdict(dict)
        self._sizes: dict[tuple[Colors, Colors], int] = {}

    def earlier_colors(self) -> Iterator[frozenset[int]]:
        """The sets of colors that were one in some round."""
        colors = range(len(self.contrast.examples))
        for color in colors:
            others = [*colors[:color], *colors[color + 1 :]]
            for depth in sorted(self._depths_apart(color, others)):
                known = self._depths[color]
                yield frozenset([color, *[i for i in others if known[i] > depth]])

    def weight(self, cut: Cut) -> tuple[int, bool, bool]:
        """A guess at the size of a cut's formula; then <> first, and plain before negated."""
        size = 0
        for sides in cut.arguments:
            size += self._sizes.get(sides) or self._sizes.setdefault(sides, self._size(*sides))
        return size, cut.quantifier is not SOME, not cut.at_first

    def _size(self, inside: Colors, outside: Colors) -> int:
        fewer, more = (inside, outside) if len(inside) <= len(outside) else (outside, inside)
        size = 1 + len(more)
        # Rivals that leave a point's class together tend to need one conjunct between them.
        for color in fewer[:WEIGHED_COLORS]:
            depths = self._depths_apart(color, more[: WEIGHED_COLORS**2])
            size += 2 * max(depths) + len(depths)
        return size

    def _depths_apart(self, color: int, others: Sequence[int]) -> set[int]:
        known, examples = self._depths[color], self.contrast.examples
        for other in itertools.filterfalse(known.__contains__, others):
            depth = self._history.parting_depth(examples[color], examples[other]) or 0
            known[other] = self._depths[other][color] = depth
        return set(map(known.__getitem__, others))
