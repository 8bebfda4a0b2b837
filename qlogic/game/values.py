"""What is known of each pair of points: who wins from it, for each number of rounds left."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qlogic.model.arrays import Ints

__all__ = ["EITHER", "NEITHER", "Pair", "Value", "Values", "wins"]

# The value of a pair of points is the sum of the players, 1 and 2, who win if they attack there.
Value = int
NEITHER: Value = 0
EITHER: Value = 1 + 2

Pair = tuple[int, int]


def wins(value: Value, attacker: int) -> bool:
    return value & attacker != 0


@dataclass
class Values:
    """The value of every pair, stored as the numbers of rounds at which it changes.

    With no round left, unlike points have the value EITHER, and like ones `unfinished`. For each
    further round, `changes` has the keys of the pairs that change, as in a `PairSet`, and their new
    values. If there is a `period`, all values repeat with it from the last of these rounds on.
    """

    label: Ints
    unfinished: Value
    changes: list[tuple[Ints, Ints]] = field(default_factory=list)
    period: int = 0

    def of(self, w: int, v: int, rounds: int) -> Value:
        rounds, found = self._reduced(rounds), EITHER
        for since, value in self._history(w, v):
            if since > rounds:
                break
            found = value
        return found

    def least_rounds(self, w: int, v: int, attacker: int) -> float:
        """The fewest rounds in which the attacker has been found to win; infinite if none."""
        won = (since for since, value in self._history(w, v) if wins(value, attacker))
        return next(won, math.inf)

    def table(self, points: Ints | Sequence[int], rounds: int) -> NDArray[np.uint8]:
        """The value of each of these points with each."""
        w = np.asarray(points, dtype=np.int64)
        alike = self.label[w][:, None] == self.label[w]
        table = np.where(alike, self.unfinished, EITHER).astype(np.uint8)
        keys, _, values = self._log
        if rounds and len(keys):
            asked = np.minimum.outer(w, w) * len(self.label) + np.maximum.outer(w, w)
            moments = keys.searchsorted(asked) * (len(self.changes) + 1) + self._reduced(rounds)
            last = self._moments.searchsorted(moments, side="right") - 1
            changed = (last >= 0) & (keys[last] == asked)
            table[changed] = values[last[changed]]
        return table

    def _history(self, w: int, v: int) -> Iterator[tuple[int, Value]]:
        """Each value that a pair takes, after the number of rounds from which it has it."""
        if self.label.item(w) != self.label.item(v):
            yield 0, EITHER
            return
        yield 0, self.unfinished
        keys, since, values = self._log
        key = int(min(w, v)) * len(self.label) + int(max(w, v))
        at = int(keys.searchsorted(key))
        while at < len(keys) and keys.item(at) == key:
            yield since.item(at), values.item(at)
            at += 1

    def _reduced(self, rounds: int) -> int:
        """A number of rounds, no more than there are `changes` for, that has the same values."""
        last = len(self.changes)
        return last - (last - rounds) % (self.period or 1) if rounds > last else rounds

    @cached_property
    def _log(self) -> tuple[Ints, Ints, Ints]:
        """The key, the number of rounds and the new value of every change, sorted in that order."""
        none = np.zeros(0, np.int8)
        keys, values = map(np.concatenate, zip((none, none), *self.changes, strict=True))
        since = np.arange(1, len(self.changes) + 1).repeat([len(k) for k, _ in self.changes])
        order = keys.argsort(kind="stable")
        return keys[order].astype(np.int64, copy=False), since[order], values[order]

    @cached_property
    def _moments(self) -> Ints:
        """An increasing number for each change, made of where its pair's begin and its rounds."""
        keys, since, _ = self._log
        return keys.searchsorted(keys) * (len(self.changes) + 1) + since
