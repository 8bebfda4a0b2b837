"""A cut with short arguments, for two neighborhoods of very many colors.

A cut for `majority` takes about half of the colors, and naming each would take a formula as large
as the graph. So the colors are split into blocks by a decision tree of a few formulas, until the
blocks have a cut of their own.
"""

import heapq
from collections.abc import Sequence

import numpy as np

from qlogic.errors import SelfCheckError
from qlogic.logic import FALSE, TRUE, Formula, Not, conjunction, disjunction
from qlogic.model.arrays import Ints, offsets_of
from qlogic.progress import checkpoint
from qlogic.semantics.covering import Asking
from qlogic.wl.cut_choice import Contrast
from qlogic.wl.cuts import Cut, CutFinder
from qlogic.wl.truth import Truth

__all__ = ["coarse_cut"]

# A cut is looked for each time that the number of blocks has grown by this factor.
GROWTH = 1.25
LONG_FORMULA = 1000


def coarse_cut(
    contrast: Contrast, finder: CutFinder, truth: Truth
) -> Asking[tuple[Cut, list[Formula]] | None]:
    """A cut of blocks, and its arguments. None if a quick search finds none."""
    tree = _DecisionTree(contrast, truth)
    while tree.can_grow:
        wanted = GROWTH * len(tree.blocks)
        yield from tree.expose_a_difference()
        while tree.can_grow and len(tree.blocks) < wanted:
            yield from tree.split_the_largest()
        ours, theirs = map(tuple, tree.counts().tolist())
        for cut in finder.any_cuts(ours, theirs, quick=True):
            return cut, [tree.formula(*sides) for sides in cut.arguments]
    return None


class _DecisionTree:
    """Node 0 has all colors. An inner node parts its colors by a test, and a leaf is a block."""

    def __init__(self, contrast: Contrast, truth: Truth) -> None:
        self._truth, self._examples = truth, np.array(contrast.examples)
        self._counts = np.array([contrast.first, contrast.second], dtype=np.int64)
        self._sizes = self._counts.sum(axis=0)
        self._surplus = self._counts[0] - self._counts[1]
        self.blocks: dict[int, Ints] = {}  # the colors of each leaf
        self._inner: list[tuple[int, Formula, int, int]] = []  # a node, its test and its children
        self._by_size: list[tuple[int, int]] = []  # a heap of the nodes with several colors
        self._nodes = 0
        self._generator = np.random.default_rng(0)
        self._add(np.arange(len(self._examples)))

    @property
    def can_grow(self) -> bool:
        return len(self.blocks) < len(self._examples)

    def counts(self) -> Ints:
        """Each neighborhood's number of members in each block."""
        return self._by_block(self._counts)

    def expose_a_difference(self) -> Asking[None]:
        """Split the block in which surpluses of the two neighborhoods cancel out most, if any."""
        hidden = self._by_block(abs(self._surplus)) - abs(self._by_block(self._surplus))
        if hidden.any():
            leaf = list(self.blocks)[hidden.argmax()]
            surpluses = self._surplus[self.blocks[leaf]]
            yield from self._split(leaf, [surpluses.argmax(), surpluses.argmin()])

    def split_the_largest(self) -> Asking[None]:
        """Between the colors of two random members, so that the parts tend to be even."""
        while (leaf := heapq.heappop(self._by_size)[1]) not in self.blocks:
            pass
        ends = self._sizes.take(self.blocks[leaf]).cumsum()
        first = ends.searchsorted(self._generator.integers(ends[-1]), side="right")
        start = ends[first - 1] if first else 0
        other = self._generator.integers(ends[-1] - (size := ends[first] - start))
        second = ends.searchsorted(other + size * (other >= start), side="right")
        yield from self._split(leaf, [first, second])

    def formula(self, inside: Sequence[int], outside: Sequence[int]) -> Formula:
        """One that is true in some blocks and false in others, given by their places."""
        leaves = list(self.blocks)
        below: dict[int, Formula] = {leaves[i]: TRUE for i in inside}
        below |= {leaves[i]: FALSE for i in outside}
        for node, test, *children in reversed(self._inner):
            needed = list(dict.fromkeys(below[child] for child in children if child in below))
            if needed:
                below[node] = _if_else(test, *needed) if len(needed) == 2 else needed[0]
        return below.get(0, TRUE)

    def _by_block(self, values: Ints) -> Ints:
        """From values for each color, along the last axis, their sums."""
        blocks = list(self.blocks.values())
        starts = offsets_of(list(map(len, blocks)))[:-1]
        return np.add.reduceat(values.take(np.concatenate(blocks), axis=-1), starts, axis=-1)

    def _split(self, leaf: int, places: Sequence[np.integer] | Ints) -> Asking[None]:
        """Part a block's colors by a formula that tells apart the two at these places."""
        checkpoint()
        colors = self.blocks.pop(leaf)
        points = self._examples.take(colors).data  # whose items are plain ints
        test = yield points[places[0]], points[places[1]]
        holds = np.frombuffer(bytes(self._truth.values(test, points)), dtype=bool)
        if holds.all() or not holds.any():
            raise SelfCheckError(f"the model checker rejected {test!r} as a distinguishing formula")
        self._inner.append((leaf, test, self._add(colors[holds]), self._add(colors[~holds])))

    def _add(self, colors: Ints) -> int:
        leaf, self._nodes = self._nodes, self._nodes + 1
        self.blocks[leaf] = colors
        if len(colors) > 1:
            heapq.heappush(self._by_size, (-int(self._sizes.take(colors).sum()), leaf))
        return leaf


def _if_else(test: Formula, then: Formula, otherwise: Formula) -> Formula:
    if otherwise in (TRUE, FALSE) and then not in (TRUE, FALSE):
        test, then, otherwise = Not(test), otherwise, then
    if then is TRUE:
        return disjunction(_in_order(test, otherwise))
    if then is FALSE:
        return conjunction(_in_order(Not(test), otherwise))
    return disjunction([conjunction([test, then]), conjunction([Not(test), otherwise])])


def _in_order(test: Formula, rest: Formula) -> list[Formula]:
    """A long rest goes first, or the model checker would hold the values of all tests at once."""
    return [rest, test] if rest.size > LONG_FORMULA else [test, rest]
