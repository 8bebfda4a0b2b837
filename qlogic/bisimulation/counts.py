"""The clause for quantifiers: paired points get the same answers on all unions of classes.

Equal counts of each class get equal answers from any quantifier. Where counts differ, `graded(c)`
compares them capped and `ratio` as shares, and all others go through every choice of classes.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from qlogic.bisimulation.choices import first_choice
from qlogic.bisimulation.equality import distinct_rows, generated, runs
from qlogic.bisimulation.neighborhoods import Sets
from qlogic.bisimulation.rows import AS_SHARES, unequal_rows
from qlogic.bisimulation.stretches import Asker
from qlogic.logic import SOME, Family, Logic, Quantifier, Relation
from qlogic.logic.builtin import PLAIN
from qlogic.logic.families import Graded, Ratio, above, at_least
from qlogic.logic.sums import Sum, cell_sums
from qlogic.model.arrays import (
    MAX_WORLDS,
    Ints,
    differences,
    entries_of,
    offsets_of,
    owners,
)

__all__ = ["Disagreement", "first_disagreement", "is_basic"]

MANY_CASES = 20  # of one length, among which repeats are looked for
_BASIC, _RATIO = Graded(1), Ratio()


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
    """The first pair of points whose neighborhoods a quantifier tells apart.

    To agree is transitive. So a row may be replaced by the shortest one that earlier pairs have
    tied it to, and then all comparisons together read the rows at most twice.
    """
    if not len(left) or not len(sets.members):
        return None
    left, right = sets.rows(left), sets.rows(right)
    tied = generated(differences(sets.offsets), left, right)
    if (first := _first(sets, classes, tied.left, tied.right, logic)) is None:
        return None
    place = int(tied.places[first.place])
    if (left[place], right[place]) != (tied.left[first.place], tied.right[first.place]):
        own = slice(place, place + 1)
        first = _first(sets, classes, left[own], right[own], logic) or first
    return first._replace(place=place)


def _first(sets: Sets, classes: Ints, left: Ints, right: Ints, logic: Logic) -> Disagreement | None:
    members = [_BASIC] if is_basic(logic) else logic.members
    caps = [_cap(member) for member in members if isinstance(member, Graded) or member == _RATIO]
    found = [
        _by_counts(sets, classes, left[place], right[place], cap)._replace(place=place)
        for cap in caps
        for place in unequal_rows(sets, classes, left, right, cap)[:1].tolist()
    ]
    if len(caps) < len(members) and MAX_WORLDS not in caps:  # graded sees all that others do
        places = unequal_rows(sets, classes, left, right, MAX_WORLDS)
        found += (
            one._replace(place=int(places[one.place]))
            for one in _by_choices(sets, classes, left[places], right[places], logic)
        )
    return min(found, key=lambda disagreement: disagreement.place, default=None)


def _cap(family: Quantifier | Family) -> int:
    return min(family.cap or MAX_WORLDS, MAX_WORLDS) if isinstance(family, Graded) else AS_SHARES


class _Cases(NamedTuple):
    """Two rows' counts side by side. A case is a pair of rows and a relation: its entries, one for
    each class that either row has there, run from `offsets[case]` to `offsets[case + 1]`."""

    offsets: Ints
    pair: Ints
    relation: Ints
    classes: Ints
    counts: Ints  # with two columns

    @classmethod
    def of(cls, sets: Sets, classes: Ints, left: Ints, right: Ints) -> "_Cases":
        rows = np.concatenate([left, right])
        entries, lengths = entries_of(sets.offsets, rows)
        case, cases = (np.arange(len(rows)) % len(left)).repeat(lengths), None
        if sets.relations is not None:
            case = case * len(sets.names) + sets.relations[entries]
            if len(left) * len(sets.names) >= 2**31:  # too many to number with gaps
                cases, case = np.unique(case, return_inverse=True)
        # Each entry becomes its case, its class and one bit for its side.
        keys = case << 32 | classes[sets.members[entries]].astype(np.int64) << 1
        keys[lengths[: len(left)].sum() :] |= 1
        keys.sort()
        bounds = runs(keys >> 1)
        counts = np.empty((len(bounds) - 1, 2), dtype=np.int64)
        counts[:, 1] = np.add.reduceat(keys & 1, bounds[:-1])
        counts[:, 0] = differences(bounds) - counts[:, 1]
        keys = keys[bounds[:-1]]
        offsets = runs(keys >> 32)
        case = keys[offsets[:-1]] >> 32
        pair, relation = np.divmod(case if cases is None else cases[case], len(sets.names))
        return cls(offsets, pair, relation, (keys & 0xFFFFFFFF) >> 1, counts)

    def worth_checking(self) -> Ints:
        """The cases with unequal counts, less most repeats. A large model has little else."""
        is_kept = np.logical_or.reduceat(np.not_equal(*self.counts.T), self.offsets[:-1])
        lengths = differences(self.offsets) * is_kept
        for length in (np.bincount(lengths)[1:] > MANY_CASES).nonzero()[0] + 1:
            alike = np.flatnonzero(lengths == length)
            counts = self.counts[self.offsets[alike, None] + np.arange(length)]
            rows = np.sort(counts[..., 0] * (int(counts.max()) + 1) + counts[..., 1], axis=1)
            is_kept[alike] = False  # the order of the classes changes nothing
            is_kept[alike[distinct_rows(rows)[0]]] = True
        return is_kept.nonzero()[0]

    def shown(self, sets: Sets, case: int, quantifier: Quantifier, cells: Ints) -> Disagreement:
        """The disagreement that comes of putting a case's classes into these cells."""
        entries = slice(*self.offsets[case : case + 2])
        sizes = np.bincount(cells, self.counts[entries, 0], minlength=2**quantifier.width)
        return Disagreement(
            int(self.pair[case]),
            sets.names[self.relation[case]],
            quantifier,
            [self.classes[entries][cells >> i & 1 == 1] for i in range(quantifier.width)],
            quantifier.holds(sizes.astype(np.int64).tolist()),
        )


def _by_counts(sets: Sets, classes: Ints, left: int, right: int, cap: int) -> Disagreement:
    """Under `graded`, `graded(c)` and `ratio`, a single class shows how two rows differ."""
    cases = _Cases.of(sets, classes, np.array([left]), np.array([right]))
    case_of = owners(cases.offsets)
    totals = np.maximum(np.add.reduceat(cases.counts, cases.offsets[:-1]), 1)[case_of]
    seen = cases.counts * totals[:, ::-1] if cap == AS_SHARES else np.minimum(cases.counts, cap)
    entry = int(np.argmax(seen[:, 0] != seen[:, 1]))
    counts, case = cases.counts[entry].tolist(), case_of[entry]
    share = min(map(Fraction, counts, totals[entry].tolist()))
    quantifier = above(share) if cap == AS_SHARES else at_least(min(counts) + 1)
    cells = (np.arange(*cases.offsets[case : case + 2]) == entry).astype(np.int64)
    return cases.shown(sets, case, quantifier, cells)


def _by_choices(
    sets: Sets, classes: Ints, left: Ints, right: Ints, logic: Logic
) -> Iterator[Disagreement]:
    """Some disagreements under the other quantifiers, with the first one among them."""
    if not len(left):
        return
    by_sums: dict[tuple[Sum, ...], list[Asker]] = {}
    for member in logic.members:
        if isinstance(member, Ratio) and member.steps:
            by_sums.setdefault(cell_sums(1), []).append(member)
        elif isinstance(member, Quantifier):
            by_sums.setdefault(member.sums, []).append(member)
        elif not isinstance(member, Graded | Ratio):
            for quantifier in member.representation(sets.max_degree()):
                by_sums.setdefault(quantifier.sums, []).append(quantifier)
    cases = _Cases.of(sets, classes, left, right)
    chosen = cases.worth_checking()
    entries, lengths = entries_of(cases.offsets, chosen)
    counts = cases.counts[entries]
    for sums, askers in by_sums.items():
        if choice := first_choice(offsets_of(lengths), counts, askers, sums):
            yield cases.shown(sets, chosen[choice.case], choice.quantifier, choice.cells)
