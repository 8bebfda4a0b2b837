"""Asks a quantifier about many neighborhoods at once."""

from collections import deque
from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.jit import Kernel
from qlogic.logic import SOME, Quantifier
from qlogic.logic.builtin import Builtin
from qlogic.model.arrays import Ints, differences, entries_of, offsets_of
from qlogic.semantics.recent import Recent
from qlogic.semantics.structure import Bits, Mask, pack, unpack

__all__ = ["Neighborhoods", "answers_for", "venn_cells"]

FEW_SETS = 200  # A built-in answers about so many as quickly as a table would.
MANY_MEMBERS = 20_000
BLOCK_MEMBERS = 2**16
PASSES_BEFORE_UPDATES = 32  # which cost some passes to prepare
PAST_TALLIES = 16
FEW_CHANGES = 4  # If at most one byte in so many differs from a tally's, a copy of it is updated.
VERY_FEW_CHANGES = 256  # And then, the tally itself.
_UNASKED = 2


class _Tally(NamedTuple):
    """What a quantifier was asked about, and what it said."""

    quantifier: Quantifier
    cells: list[Bits]  # of the Venn diagram, but for the one outside all arguments
    counts: list[Ints]  # for each cell, how many members of each set are in it
    answers: Bits  # for each point
    unpacked: Mask  # the same, to the end of the last byte


class Neighborhoods:
    """The sets that `Structure.neighborhoods` gives, prepared for counting."""

    def __init__(self, offsets: Ints, members: Ints, of: Ints | None) -> None:
        self.offsets, self.members, self.of = offsets, members, of
        self._known: Recent[Quantifier, NDArray[np.uint8]] = Recent(8 * len(offsets) + 100_000)
        self.passes = 0  # how often all members were gone through, to count them
        self._past: deque[_Tally] = deque(maxlen=PAST_TALLIES)  # the latest first
        self._containing: tuple[Ints, Ints] | None = None

    @cached_property
    def sizes(self) -> Ints:
        return differences(self.offsets)

    @cached_property
    def distinct_sizes(self) -> Ints:
        return np.bincount(self.sizes).nonzero()[0]

    @cached_property
    def diagrams(self) -> tuple[Ints, Ints]:
        """A table of each (n - k, k) that a set could give, and the row of (n, 0) for each n."""
        sizes = self.distinct_sizes
        starts = np.zeros(sizes.max(initial=0) + 1, dtype=np.int64)
        starts[sizes] = offsets_of(sizes + 1)[:-1]
        n = np.repeat(sizes, sizes + 1)
        k = np.arange(len(n)) - starts[n]
        return np.column_stack([n - k, k]), starts

    @cached_property
    def _has_few_diagrams(self) -> bool:
        return bool(self.distinct_sizes.sum() <= len(self.sizes) + 10_000)

    @cached_property
    def _first_rows(self) -> Ints:
        return self.diagrams[1].take(self.sizes)

    @cached_property
    def sharers(self) -> tuple[Ints, Ints]:
        """For each set, the points whose set it is, as offsets and members."""
        assert self.of is not None
        return _inverse(np.arange(len(self.of) + 1), self.of, len(self.sizes))

    def containing(self, points: int) -> tuple[Ints, Ints]:
        """For each of at least so many points, the sets that it is in, as offsets and members."""
        if self._containing is None:  # with room for those that fill up a byte
            self._containing = _inverse(self.offsets, self.members, points + 7)
        return self._containing

    def within(self, kept: Mask) -> "Neighborhoods":
        """The same sets, with only these members."""
        members = self.members[kept.take(self.members)]
        return Neighborhoods(offsets_of(self.count(kept)), members, self.of)

    def count(self, chosen: Mask) -> Ints:
        """How many members of each set are chosen."""
        self.passes += 1
        if len(self.members) < MANY_MEMBERS:
            return _counted(self.offsets, self.members, chosen)
        if not chosen.any():  # as a Venn cell often is
            return np.zeros(len(self.sizes), dtype=np.int32)
        return np.concatenate([_counted(*block, chosen) for block in self._blocks])

    @cached_property
    def _blocks(self) -> list[tuple[Ints, Ints]]:
        """The offsets and members of a few sets at a time, whose temporaries fit in the cache."""
        firsts = self.offsets.searchsorted(
            np.arange(BLOCK_MEMBERS, len(self.members), BLOCK_MEMBERS)
        )
        bounds = pairwise([0, *np.unique(firsts).tolist(), len(self.offsets) - 1])
        spans = (self.offsets[first : last + 1] for first, last in bounds)
        return [(span - span[0], self.members[span[0] : span[-1]]) for span in spans]

    def quantify(self, quantifier: Quantifier, arguments: list[Bits], points: int) -> Bits:
        """The answer at each of so many points."""
        cells = venn_cells(arguments)[1:] if len(arguments) > 1 else arguments
        updates = self.passes > PASSES_BEFORE_UPDATES and len(self.members) >= MANY_MEMBERS
        past = self._nearest(quantifier, cells) if updates else None
        if past is None:
            counts = [self.count(unpack(cell, points)) for cell in cells]
        else:
            counts = past.counts
            moved = np.concatenate(list(map(self._recount, counts, past.cells, cells)))
            if past.quantifier == quantifier:
                return self._asked_again(past, cells, moved)
        of_sets = self._ask(quantifier, counts)
        answers = pack(of_sets if self.of is None else of_sets.take(self.of))
        if updates:
            self._past.appendleft(_Tally(quantifier, cells, counts, answers, unpack(answers)))
        return answers

    def _nearest(self, quantifier: Quantifier, cells: list[Bits]) -> _Tally | None:
        """A past tally of nearly the same cells, if possible by this quantifier, to be changed.

        A deep formula has such, as its truth spreads by a step with each modality. The tally may
        be some way back: a level can have several modalities, and on a bipartite graph the levels
        take turns. Then each of them comes to have a tally of its own. One that is being changed
        is not among the past ones, so an interruption leaves those right.
        """
        length = len(cells[0])
        for is_alike in (True, False):
            nearest, fewest = None, length // FEW_CHANGES + 1
            for lag, past in enumerate(self._past):
                if (past.quantifier == quantifier) == is_alike and len(past.cells) == len(cells):
                    changes = max(map(np.count_nonzero, map(np.not_equal, cells, past.cells)))
                    if is_alike and changes * VERY_FEW_CHANGES <= length:
                        del self._past[lag]
                        return past
                    if changes < fewest:
                        nearest, fewest = past, int(changes)
                    if not changes:
                        break
            if nearest is not None:
                counts = [row.copy() for row in nearest.counts]
                return nearest._replace(counts=counts, unpacked=nearest.unpacked.copy())
        return None

    def _recount(self, counts: Ints, old: Bits, new: Bits) -> Ints:
        """Bring counts from old bits to new. Returns the sets whose counts moved."""
        places = (old != new).nonzero()[0]
        gains = np.subtract(unpack(new.take(places)), unpack(old.take(places)), dtype=np.int32)
        moved = gains.nonzero()[0]
        points = places.take(moved >> 3) * 8 + (moved & 7)
        offsets, sets = self.containing(8 * len(old))
        entries, lengths = entries_of(offsets, points)
        np.add.at(counts, sets := sets.take(entries), gains.take(moved).repeat(lengths))
        return sets

    def _asked_again(self, tally: _Tally, cells: list[Bits], sets: Ints) -> Bits:
        """A tally's answers, once its counts have moved to those of the cells, in these sets."""
        quantifier, _, counts, answers, unpacked = tally
        points, news = sets, self._ask(quantifier, [row.take(sets) for row in counts], sets)
        if self.of is not None:
            points, news = self._sharing_news(sets, news, unpacked)
        unpacked[points] = news
        answers, places = answers.copy(), points >> 3
        answers[places] = pack(unpacked.reshape(-1, 8).take(places, axis=0))
        self._past.appendleft(_Tally(quantifier, cells, counts, answers, unpacked))
        return answers

    def _sharing_news(self, sets: Ints, answers: Mask, known: Mask) -> tuple[Ints, Mask]:
        """The points of those sets whose answers are not the `known` ones, each with its answer."""
        offsets, points = self.sharers
        is_news = known.take(points.take(offsets.take(sets), mode="clip")) != answers
        sets, places = np.unique(sets[is_news], return_index=True)
        entries, lengths = entries_of(offsets, sets)
        return points.take(entries), answers[is_news].take(places).repeat(lengths)

    def _ask(
        self, quantifier: Quantifier, counts: list[Ints], sets: Ints | slice = slice(None)
    ) -> Mask:
        """The answers for sets that have these counts. Each diagram is asked about once."""
        if quantifier is SOME:
            return counts[0].astype(bool)
        is_quick = isinstance(quantifier, Builtin) and len(self.sizes) < FEW_SETS
        if quantifier.width == 1 and not is_quick and self._has_few_diagrams:
            return self._answers(quantifier, self._first_rows[sets] + counts[0])
        return answers_for(quantifier, [reduce(np.subtract, counts, self.sizes[sets]), *counts])

    def _answers(self, quantifier: Quantifier, rows: Ints) -> Mask:
        """Those for these rows of `diagrams`."""
        table = self.diagrams[0]
        if (known := self._known.get(quantifier)) is None:
            known = np.full(len(table), _UNASKED, dtype=np.uint8)
            self._known.keep(quantifier, known, len(known))
        answers = known.take(rows)
        if answers.max(initial=0) == _UNASKED:
            is_new = np.zeros(len(table), dtype=bool)
            is_new[rows[answers == _UNASKED]] = True
            known[is_new] = quantifier.holds_for_each(table[is_new])
            answers = known.take(rows)
        return answers.view(bool)


def venn_cells(arguments: Sequence[NDArray[Any]]) -> list[NDArray[Any]]:
    """Cell i is where exactly those arguments hold whose bits are set in i."""
    cells = [~arguments[0], arguments[0]]
    for argument in arguments[1:]:
        cells = [cell & side for side in (~argument, argument) for cell in cells]
    return cells


def answers_for(quantifier: Quantifier, cells: Sequence[Ints]) -> Mask:
    """The answer for each diagram, whose i-th cell is in `cells[i]`."""
    if isinstance(quantifier, Builtin) or quantifier.term is not None:  # these work on arrays
        return quantifier.holds_for_each(np.array(cells).T)
    # A function is asked once about each.
    keys, bound = np.zeros(len(cells[0]), dtype=np.int64), 1
    for sizes in cells:
        base = int(sizes.max(initial=0)) + 1
        keys, bound = keys * base + sizes, bound * base
        if bound > len(keys):
            keys, bound = np.unique(keys, return_inverse=True)[1], len(keys)
    example = np.full(bound, -1)
    example[keys] = np.arange(len(keys))
    answers = example >= 0
    answers[answers] = quantifier.holds_for_each(np.array(cells).T[example[answers]])
    return answers.take(keys)


def _counted(offsets: Ints, members: Ints, chosen: Mask) -> Ints:
    running = np.zeros(len(members) + 1, dtype=np.int32)
    running[1:] = chosen.take(members)
    return differences(np.add.accumulate(running, 0, np.int32, running).take(offsets))


def _inverse(offsets: Ints, members: Ints, points: int) -> tuple[Ints, Ints]:
    ends, sets = np.zeros(points + 2, dtype=np.int32), np.empty(len(members), dtype=np.int32)
    _sort_by_member.sized(points + len(members))(offsets, members, ends, sets)
    return ends[:-1], sets


@Kernel
def _sort_by_member(offsets: Any, members: Any, ends: Any, sets: Any) -> None:
    """A counting sort. `ends[p + 1]` moves from the start of point p's `sets` to their end."""
    for point in members:
        ends[point + 2] += 1
    for i in range(2, len(ends)):
        ends[i] += ends[i - 1]
    for number in range(len(offsets) - 1):
        for i in range(offsets[number], offsets[number + 1]):
            sets[ends[members[i] + 1]] = number
            ends[members[i] + 1] += 1
