"""The clause for quantifiers: paired points get the same answers on all unions of classes.

Equal counts of each class get equal answers from any quantifier. Where counts differ, `graded(c)`
compares them capped and `ratio` as shares, and all others go through every choice of classes.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from qlogic.bisimulation.choices import first_choice
from qlogic.bisimulation.equality import generated, run_starts
from qlogic.bisimulation.neighborhoods import Sets
from qlogic.logic import SOME, Family, Logic, Quantifier, Relation
from qlogic.logic.builtin import PLAIN
from qlogic.logic.families import Graded, Ratio, above, at_least
from qlogic.model.arrays import MAX_WORLDS, Ints, offsets_of, ranges

__all__ = ["Disagreement", "first_disagreement", "is_basic"]

_LOW = 0xFFFFFFFF


class Disagreement(NamedTuple):
    """At the pair with this place, a quantifier is true on one side only.

    Its i-th argument is the union of the classes `arguments[i]`.
    """

    place: int
    relation: Relation
    quantifier: Quantifier
    arguments: list[Ints]
    holds_at_first: bool


def is_basic(logic: Logic) -> bool:
    """Whether its quantifiers are just those of basic modal logic."""
    return all(
        member in (SOME, PLAIN["all"]) or (isinstance(member, Graded) and member.cap == 1)
        for member in logic.members
    )


def first_disagreement(
    sets: Sets, classes: Ints, left: Ints, right: Ints, logic: Logic
) -> Disagreement | None:
    """The first pair of points whose neighborhoods a quantifier tells apart."""
    left, right = sets.rows(left), sets.rows(right)
    # To agree is transitive, so few pairs of shared rows need a look.
    places = np.arange(len(left)) if sets.of is None else generated(sets.size, left, right)[1]
    if not len(places) or not len(sets.members):
        return None
    tally = _Tally(sets, classes)
    places = places[tally.unequal(tally.counts, left[places], right[places])]
    if not len(places):
        return None
    found = _disagreements(tally, left[places], right[places], logic)
    first = min(found, key=lambda disagreement: disagreement.place, default=None)
    return first and first._replace(place=int(places[first.place]))


class _Cases(NamedTuple):
    """Two rows' counts side by side. A case is a pair of rows and a relation: its entries, one for
    each class that either row has there, run from `offsets[case]` to `offsets[case + 1]`."""

    offsets: Ints
    pair: Ints
    relation: Ints
    classes: Ints
    counts: Ints  # with two columns


class _Tally:
    """How many members each row has in each column. A column is a relation and a class."""

    def __init__(self, sets: Sets, classes: Ints) -> None:
        self.sets, self._bound = sets, int(classes.max()) + 1
        columns, self._meanings = classes[sets.members], None
        if sets.relations is not None:
            columns = sets.relations.astype(np.int64) * self._bound + columns
            if len(sets.names) * self._bound > _LOW:
                self._meanings, columns = np.unique(columns, return_inverse=True)
        keys = np.repeat(np.arange(sets.size) << 32, np.diff(sets.offsets))
        keys |= columns
        keys.sort()
        starts = run_starts(keys)
        self.counts = np.diff(starts, append=len(keys))
        self._keys = keys[starts]
        self._lengths = np.bincount(self._keys >> 32, minlength=sets.size)
        self._offsets = offsets_of(self._lengths)

    def unequal(self, values: Ints, left: Ints, right: Ints) -> Ints:
        """The places of the pairs of rows that differ in their columns, or in a value there."""
        lengths = self._lengths[left]
        differs = lengths != self._lengths[right]
        lengths[differs] = 0
        entries = self._keys << 32 | values
        here, there = (entries[ranges(self._offsets[rows], lengths)] for rows in (left, right))
        ends = np.cumsum(lengths)
        differs[np.searchsorted(ends, np.flatnonzero(here != there), side="right")] = True
        return np.flatnonzero(differs)

    def in_lowest_terms(self) -> Ints:
        """The counts, over the gcd of those of their row and relation."""
        starts = run_starts(self._keys >> 32 << 32 | self._meaning(self._keys)[0])
        divisors = np.gcd.reduceat(self.counts, starts)
        reduced: Ints = self.counts // np.repeat(divisors, np.diff(starts, append=len(self.counts)))
        return reduced

    def side_by_side(self, left: Ints, right: Ints) -> _Cases:
        rows = np.concatenate([left, right])
        entries = ranges(self._offsets[rows], self._lengths[rows])
        side, pair = np.divmod(np.repeat(np.arange(len(rows)), self._lengths[rows]), len(left))
        keys, place = np.unique(pair << 32 | self._keys[entries] & _LOW, return_inverse=True)
        counts = np.zeros((len(keys), 2), dtype=np.int64)
        counts[place, side] = self.counts[entries]
        relations, classes = self._meaning(keys)
        starts = run_starts(keys >> 32 << 32 | relations)
        offsets = np.append(starts, len(keys))
        return _Cases(offsets, keys[starts] >> 32, relations[starts], classes, counts)

    def max_degree(self) -> int:
        return int(np.diff(run_starts(self.sets.groups()), append=len(self.sets.members)).max())

    def _meaning(self, keys: Ints) -> tuple[Ints, Ints]:
        columns = keys & _LOW
        return np.divmod(
            columns if self._meanings is None else self._meanings[columns], self._bound
        )


def _disagreements(tally: _Tally, left: Ints, right: Ints, logic: Logic) -> Iterator[Disagreement]:
    """Some of them, with the first one among those."""
    by_width: dict[int, list[Quantifier | Ratio]] = {}
    for member in [Graded(1)] if is_basic(logic) else logic.members:
        if isinstance(member, Graded) or member == Ratio():
            yield from _by_counts(tally, left, right, member)
        elif isinstance(member, Ratio):
            by_width.setdefault(1, []).append(member)
        else:
            is_family = isinstance(member, Family)
            for quantifier in Logic(member).representation(is_family and tally.max_degree()):
                by_width.setdefault(quantifier.width, []).append(quantifier)
    if not by_width or Graded() in logic.members:  # which already fails at the first pair
        return
    cases = tally.side_by_side(left, right)
    differs = np.logical_or.reduceat(cases.counts[:, 0] != cases.counts[:, 1], cases.offsets[:-1])
    lengths = np.diff(cases.offsets) * differs
    for length in np.unique(lengths[differs]).tolist():
        chosen = np.flatnonzero(lengths == length)
        counts = cases.counts[cases.offsets[chosen, None] + np.arange(length)]
        for width, askers in by_width.items():
            if choice := first_choice(counts, askers, width):
                yield _shown(tally, cases, chosen[choice.case], choice.quantifier, choice.cells)


def _by_counts(tally: _Tally, left: Ints, right: Ints, family: object) -> Iterator[Disagreement]:
    """Under `graded`, `graded(c)` and `ratio`, a single class shows any difference."""
    cap = min(family.cap or MAX_WORLDS, MAX_WORLDS) if isinstance(family, Graded) else None
    values = tally.in_lowest_terms() if cap is None else np.minimum(tally.counts, cap)
    for place in tally.unequal(values, left, right)[:1].tolist():
        cases = tally.side_by_side(left[place : place + 1], right[place : place + 1])
        case_of = np.repeat(np.arange(len(cases.pair)), np.diff(cases.offsets))
        totals = np.maximum(np.add.reduceat(cases.counts, cases.offsets[:-1]), 1)[case_of]
        seen = cases.counts * totals[:, ::-1] if cap is None else np.minimum(cases.counts, cap)
        entry = int(np.argmax(seen[:, 0] != seen[:, 1]))
        counts, case = cases.counts[entry].tolist(), case_of[entry]
        share = min(map(Fraction, counts, totals[entry].tolist()))
        quantifier = above(share) if cap is None else at_least(min(counts) + 1)
        cells = (np.arange(*cases.offsets[case : case + 2]) == entry).astype(np.int64)
        yield _shown(tally, cases, case, quantifier, cells)._replace(place=place)


def _shown(
    tally: _Tally, cases: _Cases, case: int, quantifier: Quantifier, cells: Ints
) -> Disagreement:
    entries = slice(*cases.offsets[case : case + 2])
    sizes = np.bincount(cells, cases.counts[entries, 0], minlength=2**quantifier.width)
    return Disagreement(
        int(cases.pair[case]),
        tally.sets.names[cases.relation[case]],
        quantifier,
        [cases.classes[entries][cells >> i & 1 == 1] for i in range(quantifier.width)],
        quantifier.holds(sizes.astype(np.int64).tolist()),
    )
