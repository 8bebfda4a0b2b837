"""The two containers that the solver's kernels fill. A kernel stops when one is full."""

from typing import NamedTuple

import numpy as np

from qlogic.jit import Kernel, inline
from qlogic.model.arrays import Ints

__all__ = ["END", "Lists", "PairSet", "add", "append", "members_of", "room", "slot_of"]

END = 0  # of a list


class PairSet(NamedTuple):
    """Unordered pairs of numbers below `base`, themselves numbered in the order of their arrival.

    The pair a ≤ b has the key a * base + b. A slot holds a pair's number plus one, or 0 if it is
    free. If there is a slot for every key it is the key itself, and otherwise it is hashed.
    """

    base: int
    slots: Ints
    keys: Ints
    used: Ints  # its one element says how much is filled

    @classmethod
    def empty(cls, base: int, capacity: int) -> "PairSet":
        slots = base * base if base * base <= 8 * capacity else 2 << (capacity - 1).bit_length()
        keys = np.empty(capacity, np.int64)
        return cls(base, np.zeros(slots, np.int32), keys, np.zeros(1, np.int64))

    def grown(self, capacity: int) -> "PairSet":
        larger = self.empty(self.base, capacity)
        _add_all.sized(5 * self.used.item())(larger, self)
        return larger


@inline
def room(pairs: PairSet) -> int:
    return int(len(pairs.keys) - pairs.used[0])


@inline
def _key(pairs: PairSet, a: int, b: int) -> int:
    return int(min(a, b)) * pairs.base + int(max(a, b))


@inline
def slot_of(pairs: PairSet, a: int, b: int) -> int:
    """Where this pair is, or would go."""
    key = _key(pairs, a, b)
    if len(pairs.slots) >= pairs.base * pairs.base:
        return key
    last = len(pairs.slots) - 1
    mixed = ((key ^ key >> 31) & 0x7FFFFFFF) * 0x9E3779B1
    slot = (mixed ^ mixed >> 29) & last
    while pairs.slots[slot] != 0 and pairs.keys[pairs.slots[slot] - 1] != key:
        slot = (slot + 1) & last
    return slot


@inline
def add(pairs: PairSet, a: int, b: int) -> int:
    """The number of this pair, which is added if it is new. The caller sees that there is room."""
    slot = slot_of(pairs, a, b)
    if pairs.slots[slot] == 0:
        pairs.keys[pairs.used[0]] = _key(pairs, a, b)
        pairs.used[0] += 1
        pairs.slots[slot] = pairs.used[0]
    return int(pairs.slots[slot]) - 1


@inline
def members_of(pairs: PairSet, number: int) -> tuple[int, int]:
    key = int(pairs.keys[number])
    return key // pairs.base, key % pairs.base


@Kernel
def _add_all(pairs: PairSet, others: PairSet) -> None:
    for number in range(others.used[0]):
        a, b = members_of(others, number)
        add(pairs, a, b)


class Lists(NamedTuple):
    """A linked list for each owner. It begins at the cell `head[owner]`, and goes on by `tail`."""

    head: Ints
    length: Ints
    item: Ints
    tail: Ints
    used: Ints  # its one element says how much is filled

    @classmethod
    def empty(cls, owners: int, capacity: int) -> "Lists":
        head, length = np.zeros(owners, np.int32), np.zeros(owners, np.int32)
        item, tail = np.empty(capacity + 1, np.int32), np.empty(capacity + 1, np.int32)
        return cls(head, length, item, tail, np.zeros(1, np.int64))

    @property
    def capacity(self) -> int:
        return len(self.item) - 1

    def grown(self, owners: int, capacity: int) -> "Lists":
        larger = self.empty(owners, capacity)
        for new, old in zip(larger, self, strict=True):
            new[: len(old)] = old
        return larger


@inline
def append(lists: Lists, owner: int, item: int) -> None:
    lists.used[0] += 1
    cell = lists.used[0]
    lists.item[cell], lists.tail[cell] = item, lists.head[owner]
    lists.head[owner] = cell
    lists.length[owner] += 1
