"""Finds a proposition's worlds and a relation's edges, when a formula has thousands of either.

Each searches everything until that has cost as much as building an index, and then builds it.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qlogic.model.arrays import Ints, offsets_of, ranges

__all__ = ["Groups", "Propositions"]

Mask = NDArray[np.bool_]

SEARCHES_PER_SORT = 12  # of an array
SEARCHES_PER_LISTING = 4  # of labels, if each has one proposition
SPARSE = 8  # An index is quicker than a search if it gives less than one place in so many.


class Groups:
    """The places of an array, by their values, which are below `count`."""

    def __init__(self, values: Ints, count: int) -> None:
        self._values, self._count, self._searches = values, count, 0

    def places(self, chosen: Sequence[int] | Ints) -> Ints:
        """Those with one of these values."""
        found = self._looked_up(chosen)
        return np.flatnonzero(self._searched(chosen)) if found is None else found

    def mask(self, chosen: Sequence[int]) -> Mask:
        """Whether each has one of these values."""
        if (found := self._looked_up(chosen)) is None:
            return self._searched(chosen)
        mask = np.zeros(len(self._values), dtype=bool)
        mask[found] = True
        return mask

    def _searched(self, chosen: Sequence[int] | Ints) -> Mask:
        if len(chosen) == 1:  # comparing is several times as fast as looking up
            return np.equal(self._values, int(chosen[0]))
        is_chosen = np.zeros(self._count, dtype=bool)
        is_chosen.put(chosen, True)
        return is_chosen.take(self._values)

    def _looked_up(self, chosen: Sequence[int] | Ints) -> Ints | None:
        if len(chosen) * SPARSE > self._count:
            return None
        self._searches += 1
        if self._searches <= SEARCHES_PER_SORT:
            return None
        order, offsets = self._index
        if len(chosen) == 1:
            return order[offsets[chosen[0]] : offsets[chosen[0] + 1]]
        starts = offsets[:-1].take(chosen)
        return order[ranges(starts, offsets[1:].take(chosen) - starts)]

    @cached_property
    def _index(self) -> tuple[Ints, Ints]:
        narrow = self._values.astype(np.min_scalar_type(self._count))  # numpy then sorts by radix
        sizes = np.bincount(self._values, minlength=self._count)
        return np.argsort(narrow, kind="stable"), offsets_of(sizes)


class Propositions:
    """The worlds of each proposition, where world i has the propositions `sets[ids[i]]`."""

    def __init__(self, ids: Ints, sets: Sequence[frozenset[str]]) -> None:
        self._sets, self._worlds = sets, Groups(ids, len(sets))
        self._searches = 0

    def holding(self, name: str) -> Mask:
        self._searches += 1
        listings = self._searches // SEARCHES_PER_LISTING
        if listings and listings * len(self._sets) >= self._total:
            return self._worlds.mask(self._index.get(name, []))
        return self._worlds.mask([i for i, label in enumerate(self._sets) if name in label])

    @cached_property
    def _total(self) -> int:
        return sum(map(len, self._sets))

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        labels = defaultdict(list)
        for i, label in enumerate(self._sets):
            for name in label:
                labels[name].append(i)
        return labels
