"""Lowers counts for as long as a logic sees no change. It finds a local minimum."""

import bisect
import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, compress, pairwise

import numpy as np

from qlogic.bisimulation.equality import distinct_rows
from qlogic.errors import LimitError, QuantifierError
from qlogic.lab.class_counts import Counts
from qlogic.logic import Logic
from qlogic.model.arrays import Ints, differences, offsets_of
from qlogic.progress import checkpoint
from qlogic.wl.decision_diagram import DecisionDiagrams
from qlogic.wl.observer import Observer
from qlogic.wl.pairwise import Pairwise
from qlogic.wl.rows import Ragged
from qlogic.wl.tally import as_tallies

__all__ = ["Signature", "Signatures", "Vector", "shrunk"]

Vector = tuple[int, ...]
# The root of a vector's decision diagram, and the places of the counts that it depends on.
Signature = tuple[int, tuple[int, ...]]

# Single counts are lowered only in vectors whose length times sum is at most this, since each try
# takes about that many steps. Larger vectors are lowered as a whole.
MAX_EFFORT = 2_000
# A diagram is built if it takes up to so many steps; or, where nothing else decides, so many.
CHEAP_STEPS, AFFORDABLE_STEPS = 10_000, 1_000_000
SHORT = 16  # what a vector of up to so many counts is lowered to is kept for later calls


class Signatures:
    """What a logic sees of count vectors."""

    def __init__(self, logic: Logic, max_degree: int) -> None:
        self.observer = Observer.of(logic, max_degree)

    @cached_property
    def _diagrams(self) -> DecisionDiagrams:
        return DecisionDiagrams(self.observer)

    @cached_property
    def _pairwise(self) -> Pairwise:
        return Pairwise(self.observer)

    def of(self, vectors: Sequence[Vector]) -> list[Signature]:
        rows = _ragged(vectors)
        roots, essential = (found.tolist() for found in self._diagrams.roots(rows))
        return [
            (root, tuple(i for i, matters in enumerate(essential[a:b]) if matters))
            for root, (a, b) in zip(roots, pairwise(rows.starts.tolist()), strict=True)
        ]

    def are_cheap(self, vectors: Sequence[Vector]) -> list[bool]:
        """Whether each is better compared by its signature than by `first_alike`."""
        costs = self._diagrams.costs(_ragged(vectors))
        if (costs > CHEAP_STEPS).any() and not self._pairwise.is_complete:
            return list(costs <= AFFORDABLE_STEPS)
        return list(costs <= CHEAP_STEPS)

    def first_alike(self, vector: Ints, candidates: Sequence[Ints]) -> Ints:
        """The first that is shown to be equivalent without a diagram, or else the vector."""
        if not self._pairwise.finer.is_complete:
            return vector
        try:
            leaders = self._pairwise.finer.leaders(as_tallies(np.array([vector, *candidates])))
        except LimitError:
            return vector
        except QuantifierError:  # which may concern the size of just one of them
            singly = (self.first_alike(vector, [c]) for c in candidates if len(candidates) > 1)
            return next((c for c in singly if c is not vector), vector)
        return next((c for c, to in zip(candidates, leaders[1:], strict=True) if to == 0), vector)

    def of_candidates(self, vectors: Sequence[Vector]) -> Sequence[Signature | None]:
        """None where a quantifier is undefined, as it may be at sizes that the model lacks."""
        try:
            return self.of(vectors)
        except (QuantifierError, LimitError):
            if len(vectors) == 1:
                return [None]
        half = len(vectors) // 2
        return [*self.of_candidates(vectors[:half]), *self.of_candidates(vectors[half:])]


def _ragged(vectors: Sequence[Vector]) -> Ragged:
    data = np.fromiter(chain.from_iterable(vectors), dtype=np.int64)
    return Ragged(offsets_of(list(map(len, vectors))), data)


def shrunk(counts: Counts, logic: Logic, max_degree: int) -> Counts:
    """Lower counts with the same signatures. Each distinct sorted vector is worked on once."""
    starts, values = counts.vectors(), counts.values.copy()
    lengths, signatures = differences(starts), Signatures(logic, max_degree)
    # Most vectors of a large model are all ones, and those usually stay.
    is_ones = np.maximum.reduceat(values, starts[:-1]) == 1
    ones = np.bincount(lengths[is_ones]).nonzero()[0].tolist()
    stays = np.zeros(lengths.max(initial=0) + 1, dtype=bool)
    stays[ones] = list(map(all, _lowest([(1,) * length for length in ones], signatures)))
    rest = (~(is_ones & stays[lengths])).nonzero()[0]
    starts, lengths, groups, distinct = starts[rest], lengths[rest], [], list[Vector]()
    for length in np.bincount(lengths).nonzero()[0].tolist():
        places = starts[lengths == length, None] + np.arange(length)
        keys = np.sort(values[places].astype(np.int64) << 32 | places, axis=1)
        first, number = distinct_rows(keys >> 32)
        groups.append((keys & 0xFFFFFFFF, number, slice(len(distinct), len(distinct) + len(first))))
        distinct += map(tuple, (keys[first] >> 32).tolist())
    lowest = _lowest(distinct, signatures)
    for places, number, span in groups:
        values[places] = np.array(lowest[span])[number]
    return counts.with_values(values)


def _lowest(vectors: list[Vector], signatures: Signatures) -> list[Vector]:
    """What each is lowered to. They come by rising length, and the short ones are remembered."""
    short, anew = bisect.bisect(vectors, SHORT, key=len), partial(_anew, signatures=signatures)
    return signatures.observer.recalled(vectors[:short], anew) + anew(vectors[short:])


def _anew(vectors: list[Vector], signatures: Signatures) -> list[Vector]:
    """The same, worked out. A hub's is first lowered as a whole, until its diagram is cheap."""
    if not vectors:
        return []
    reduced = [
        vector if is_cheap else _lowered_as_a_whole(vector, signatures)
        for vector, is_cheap in zip(vectors, signatures.are_cheap(vectors), strict=True)
    ]
    left = list(filter(None, {tuple(filter(None, vector)) for vector in reduced}))
    left = list(compress(left, signatures.are_cheap(left)))
    lowered, lowest = dict(zip(left, _lowered(left, signatures), strict=True)), []
    for counts in reduced:
        positive = tuple(filter(None, counts))
        lower = iter(lowered.get(positive, positive))
        lowest.append(tuple(count and next(lower) for count in counts))
    return lowest


def _lowered_as_a_whole(vector: Vector, signatures: Signatures) -> Vector:
    """By steps that need not know which counts matter. The vector is sorted."""
    counts = np.array(vector)
    while total := counts.sum():
        checkpoint()
        last = np.arange(len(counts)) == len(counts) - 1
        tries = [0 * counts, last * 1, last * counts, counts // np.gcd.reduce(counts)]
        tries += [counts // 2, (counts + 1) // 2]
        for bound in (1, 2, 3, 4):
            tries += [np.minimum(counts, bound), counts % bound]
            tries += [((counts - 1) % bound + 1) * (counts > 0)]
        tries += [np.minimum(counts, cap) for cap in _caps(counts.max())]
        smaller = {lower.tobytes(): lower for lower in tries if lower.sum() < total}
        lower = signatures.first_alike(counts, sorted(smaller.values(), key=np.sum))
        if lower is counts:
            break
        counts = lower
    return tuple(counts.tolist())


def _lowered(vectors: list[Vector], signatures: Signatures) -> list[Vector]:
    """All take their best step at once, so that diagrams are built in large batches."""
    lowest, wanted = list(vectors), signatures.of(vectors)
    active = set(range(len(vectors)))
    while active:
        tries = [(i, v) for i in active for v in _smaller(lowest[i], wanted[i][1])]
        found, active = signatures.of_candidates([vector for _, vector in tries]), set()
        for (i, vector), signature in zip(tries, found, strict=True):
            if signature == wanted[i] and (sum(vector), vector) < (sum(lowest[i]), lowest[i]):
                lowest[i] = vector
                active.add(i)
    return lowest


def _smaller(vector: Vector, essential: Sequence[int]) -> set[Vector]:
    """Candidates for one step. A count that matters cannot become 0."""
    floor = [0] * len(vector)
    for place in essential:
        floor[place] = 1
    tries = {tuple(map(max, candidate, floor)) for candidate in _steps(vector, floor)}
    return tries - {vector}


def _steps(vector: Vector, floor: Sequence[int]) -> Iterator[Sequence[int]]:
    divisor, idle = math.gcd(*vector) or 1, [i for i, n in enumerate(vector) if n and not floor[i]]
    yield floor
    yield [n * matters for n, matters in zip(vector, floor, strict=True)]
    yield [n // divisor for n in vector]
    yield [n // 2 for n in vector]
    yield [(n + 1) // 2 for n in vector]
    for last in idle[-1:]:  # classes that do not matter may still have to make up the number
        for left in (1, vector[last]):
            yield [left if i == last else n * floor[i] for i, n in enumerate(vector)]
    for bound in (2, 3, 4):
        yield [min(n, bound) for n in vector]
        yield [n and (n - 1) % bound + 1 for n in vector]
    for cap in _caps(max(vector)):
        yield [min(n, cap) for n in vector]
    if len(vector) * sum(vector) > MAX_EFFORT:
        return
    yield [n - 1 for n in vector]
    for (count, _), place in {
        kind: i for i, kind in enumerate(zip(vector, floor, strict=True))
    }.items():
        for lower in {*range(4), count // 2, *range(count - 4, count)} & {*range(count)}:
            yield [lower if n == count else n for n in vector]
            yield [lower if i == place else n for i, n in enumerate(vector)]


def _caps(largest: int) -> list[int]:
    """8, 16, 32, .. up to the largest count. One is close to any threshold that matters."""
    return [1 << i for i in range(3, int(largest).bit_length())]
