"""Whether any quantifier answers two neighborhoods differently, on any unions of classes.

A choice puts each class into a Venn cell. Go through the classes, and keep the pairs (cell sizes
here, cell sizes there) that some choice reaches; then ask the quantifiers about each pair.

A pair claims that its two sides get equal answers however the choice goes on. That is transitive,
so a pair that follows from others is dropped, as in Hopcroft and Karp's test of two automata. Cell
sizes count as the same if they have the same sums that the quantifiers depend on. There are then
never more pairs than sums on the two sides together.

Large classes go first, and a pair is asked about as soon as the rest cannot change an answer.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qlogic.bisimulation.equality import distinct_rows, generated
from qlogic.bisimulation.stretches import Asker, Stretches, answers_of
from qlogic.errors import LimitError, QuantifierError
from qlogic.logic import Quantifier
from qlogic.logic.families import Ratio, above
from qlogic.logic.sums import Sum, distinct_cells
from qlogic.model.arrays import Ints, differences, offsets_of
from qlogic.progress import checkpoint
from qlogic.semantics.structure import Mask

__all__ = ["Choice", "first_choice"]

MAX_PAIRS = 100_000_000  # kept for two neighborhoods, over all of their classes
PAIRS_PER_BATCH = 500_000
FEW_PAIRS = 32  # are quicker to keep than to thin out
# Answers are listed for all sums if there are more choices than this, and no weight is larger.
FEW_CHOICES, LISTED_WEIGHT = 256, 32


class Choice(NamedTuple):
    """In one of several cases, a cell for each class on which the quantifier's answers differ."""

    case: int
    quantifier: Quantifier
    cells: Ints


def first_choice(
    offsets: Ints, counts: Ints, askers: Sequence[Asker], sums: Sequence[Sum]
) -> Choice | None:
    """The first case in which one of these, which depend on these sums, tells the sides apart.

    Case i has the rows of `counts` from `offsets[i]` to `offsets[i + 1]`: each class's two counts.
    """
    cases = np.arange(len(offsets) - 1)
    if len(sums) > 1:
        cases = cases[_unlike_in_a_comparison(offsets, counts, askers)]
    search = _Search(offsets, counts, askers, sums)
    if len(cases) > 1:
        cases = search.failing(cases, only_first=True).nonzero()[0]
    return search.choice(int(cases[0])) if len(cases) else None


def _unlike_in_a_comparison(offsets: Ints, counts: Ints, askers: Sequence[Asker]) -> Mask:
    """Only these cases can fail. It is quick to see if each comparison depends on a single sum."""
    parts = [part for a in askers if isinstance(a, Quantifier) for part in a.comparisons]
    cases = np.arange(len(offsets) - 1)
    if all(len(part.sums) == 1 for part in parts):
        with suppress(QuantifierError, LimitError):
            unlike = np.zeros(len(cases), dtype=bool)
            for part in parts:
                unlike |= _Search(offsets, counts, [part], part.sums).failing(cases[~unlike])
            return unlike
    return np.ones(len(cases), dtype=bool)


class _Bundles(NamedTuple):
    """Classes of one case with the same two counts, which go into one cell together.

    However they are spread over c cells, one cell has at least 1/c of them. So that many make a
    bundle, and so on with the rest.
    """

    offsets: Ints  # by case
    counts: Ints  # here and there, of the whole bundle
    first: Ints  # a bundle's classes are `classes[first:first + size]`
    size: Ints
    classes: Ints

    @classmethod
    def of(cls, offsets: Ints, counts: Ints, cells: int) -> "_Bundles":
        case = np.arange(len(offsets) - 1).repeat(differences(offsets))
        kinds = distinct_rows(np.column_stack([case, counts]))[1]
        classes, rest = kinds.argsort(), np.bincount(kinds)
        first, firsts, sizes = offsets_of(rest)[:-1], [], []
        while len(rest):
            size = -(-rest // cells)
            firsts.append(first)
            sizes.append(size)
            first, rest = (first + size)[more := rest > size], (rest - size)[more]
        first, size = np.concatenate(firsts), np.concatenate(sizes)
        case, counts = case[classes[first]], counts[classes[first]] * size[:, None]
        order = ((case << 32) - counts[:, 0] - counts[:, 1]).argsort()
        return cls(offsets_of(np.bincount(case)), counts[order], first[order], size[order], classes)


class _Pairs(NamedTuple):
    """Some pairs after the same number of bundles, in order of case."""

    level: int
    case: Ints
    sizes: Ints  # by pair, side and cell
    origin: Ints  # its place among the pairs before, times the number of cells, plus its cell's

    def where(self, kept: np.ndarray | slice) -> "_Pairs":
        return _Pairs(self.level, self.case[kept], self.sizes[kept], self.origin[kept])


class _Search:
    def __init__(
        self, offsets: Ints, counts: Ints, askers: Sequence[Asker], sums: Sequence[Sum]
    ) -> None:
        self._offsets, self._counts, self._askers = offsets, counts, askers
        self._weights, self._cells = np.array(sums).T, distinct_cells(sums)
        self._bundles = _Bundles.of(offsets, counts, len(self._cells))
        self._totals = np.add.reduceat(counts, offsets[:-1])
        self._kept = np.zeros(len(offsets) - 1, dtype=np.int64)
        self._stretches = None
        is_long = len(self._cells) ** min(int(differences(offsets).max()), 64) > FEW_CHOICES
        if is_long and len(sums) == 1 and max(sums[0]) <= LISTED_WEIGHT:
            self._stretches = Stretches(askers, sums[0], self._totals)

    def failing(self, cases: Ints, only_first: bool = False) -> Mask:
        """Which of these cases fail. All advance together, unless their pairs are too many."""
        fails, first = np.zeros(len(self._totals), dtype=bool), len(self._totals)
        stack = [self._start(cases)]
        while stack:
            pairs = stack.pop()
            pairs = pairs.where(pairs.case < first if only_first else ~fails[pairs.case])
            if len(pairs.case) > PAIRS_PER_BATCH and pairs.case[0] < pairs.case[-1]:
                is_early = pairs.case <= (pairs.case[0] + pairs.case[-1]) // 2
                stack += [pairs.where(~is_early), pairs.where(is_early)]
            elif len(pairs.case):
                done, going_on = self._advance(pairs)
                for places, _ in self._differences(done):
                    fails[done.case[places]], first = True, min(first, int(done.case[places[0]]))
                stack.append(going_on)
        return fails

    def choice(self, case: int) -> Choice | None:
        """Go through one case, and remember the way to where it fails, if it does."""
        self._kept[case], pairs, origins, found = 0, self._start(np.array([case])), [], None
        while not found:
            if not len(pairs.case):
                return None
            done, pairs = self._advance(pairs)
            found = next(self._differences(done), None)
            origins.append(pairs.origin)
        place, asker, bundles = found[0][0], found[1], self._bundles
        if isinstance(asker, Ratio):
            share = min(Fraction(k, outside + k or 1) for outside, k in done.sizes[place].tolist())
            asker = above(asker.threshold_from(share))
        cells, origin = np.zeros(len(self._counts), dtype=np.int64), int(done.origin[place])
        for level in reversed(range(done.level)):
            (before, cell), bundle = divmod(origin, len(self._cells)), bundles.offsets[case] + level
            classes = bundles.classes[bundles.first[bundle] :][: bundles.size[bundle]]
            cells[classes] = self._cells[cell]
            origin = int(origins[level - 1][before]) if level else 0
        return Choice(case, asker, cells[slice(*self._offsets[case : case + 2])])

    @cached_property
    def _is_open(self) -> Mask:
        """All cases but those whose counts are in proportion, where that is seen to be enough."""
        is_open, starts = np.ones(len(self._totals), dtype=bool), self._offsets[:-1]
        if self._stretches is not None:
            crossed = self._counts * np.repeat(
                self._totals[:, ::-1], differences(self._offsets), axis=0
            )
            cases = np.flatnonzero(np.logical_and.reduceat(np.equal(*crossed.T), starts))
            units = np.gcd.reduceat(self._counts.sum(axis=1), starts)[cases]
            n = self._totals[cases]
            is_open[cases] = ~self._stretches.agree_in_proportion(n, n.sum(axis=1) // units)
        return is_open

    def _start(self, cases: Ints) -> _Pairs:
        cases = cases[self._is_open[cases]]
        sizes = np.zeros((len(cases), 2, len(self._weights)), dtype=np.int32)
        return _Pairs(0, cases, sizes, np.zeros_like(cases))

    def _advance(self, pairs: _Pairs) -> tuple[_Pairs, _Pairs]:
        """After one more bundle: the pairs that are done, with the rest in cell 0; and others."""
        checkpoint()
        cells, bundles = self._cells, self._bundles
        sizes = pairs.sizes[:, None].repeat(len(cells), axis=1)
        counts = bundles.counts[bundles.offsets[pairs.case] + pairs.level]
        for i, cell in enumerate(cells):
            sizes[:, i, :, cell] += counts
        case, sizes = pairs.case.repeat(len(cells)), sizes.reshape(-1, *pairs.sizes.shape[1:])
        pairs = _Pairs(pairs.level + 1, case, sizes, np.arange(len(case), dtype=np.int32))
        n, sums = self._totals[case], sizes @ self._weights
        rest = n - sizes.sum(axis=2)
        is_done = ~rest.any(axis=1)
        if self._stretches is not None:
            is_done = self._stretches.is_settled(n, sums[..., 0], rest).all(axis=1)
            sums[..., 0] = self._stretches.earliest(n, sums[..., 0])
        done = pairs.where(is_done)
        done.sizes[..., 0] += rest[is_done]
        return done, self._needed(pairs.where(~is_done), sums[~is_done])

    def _needed(self, pairs: _Pairs, sums: Ints) -> _Pairs:
        """The pairs that do not follow from others."""
        if len(pairs.case) <= FEW_PAIRS:
            return pairs
        sides = (2 * pairs.case[:, None] + np.arange(2)).ravel()
        first, number = distinct_rows(np.column_stack([sides, sums.reshape(len(sides), -1)]))
        pairs = pairs.where(generated(first, number[::2], number[1::2]).places)
        np.add.at(self._kept, pairs.case, 1)
        if self._kept[case := pairs.case[self._kept[pairs.case].argmax()]] > MAX_PAIRS:
            raise LimitError(
                f"comparing neighborhoods of {differences(self._offsets)[case]:,} classes under "
                f"{self._askers[0]} takes more than the limit of {MAX_PAIRS:,} steps"
            )
        return pairs

    def _differences(self, done: _Pairs) -> Iterator[tuple[Ints, Asker]]:
        """For each asker that answers the two sides of some pairs differently, those pairs."""
        if len(done.case):
            diagrams = done.sizes.reshape(-1, len(self._weights))
            first, number = distinct_rows(diagrams)
            for asker in self._askers:
                ours, theirs = (
                    answers_of(asker, diagrams[first].astype(np.int64))[number].reshape(-1, 2).T
                )
                if len(places := (ours != theirs).nonzero()[0]):
                    yield places, asker
