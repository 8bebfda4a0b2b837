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

    With no round left, points that differ in their `label` have the value EITHER, and others
    `unfinished`. For each further round, `changes` has the keys of the pairs that change, as in a
    `PairSet`, and their new values. If there is a `period`, all values repeat with it from the last
    of these rounds on.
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

    def table(self, rows: Sequence[int], columns: Sequence[int], rounds: int) -> NDArray[np.uint8]:
        """The value of each of some points with each of some others."""
        table = np.empty(len(rows) * len(columns), np.uint8)
        for places, since, values in self._histories(rows, columns):
            is_due = since <= self._reduced(rounds)
            table[places[is_due]] = values[is_due]
            if not is_due.any():
                break
        return table.reshape(len(rows), len(columns))

    def least_rounds_table(
        self, rows: Sequence[int], columns: Sequence[int], attacker: int
    ) -> NDArray[np.float64]:
        table = np.full(len(rows) * len(columns), math.inf)
        for places, since, values in self._histories(rows, columns):
            won = np.where(values & attacker, since, math.inf)
            table[places] = np.minimum(table[places], won)
        return table.reshape(len(rows), len(columns))

    def _histories(
        self, rows: Sequence[int], columns: Sequence[int]
    ) -> Iterator[tuple[Ints, Ints, Ints]]:
        """`_history` for a table of pairs: at each step, the places of those that go on."""
        w, v = np.array(rows, np.int64)[:, None], np.array(columns, np.int64)
        alike = (self.label[w] == self.label[v]).ravel()
        outset = np.where(alike, self.unfinished, EITHER)
        yield np.arange(len(alike)), np.zeros_like(outset), outset
        (keys, since, values), [places] = self._log, alike.nonzero()
        asked = (np.minimum(w, v) * len(self.label) + np.maximum(w, v)).ravel()
        at = keys.searchsorted(asked[places])
        while (goes_on := keys[at] == asked[places]).any():
            places, at = places[goes_on], at[goes_on]
            yield places, since[at], values[at]
            at += 1

    def _history(self, w: int, v: int) -> list[tuple[int, Value]]:
        """Each value that a pair takes, after the number of rounds from which it has it."""
        if self.label.item(w) != self.label.item(v):
            return [(0, EITHER)]
        history, (keys, since, values) = [(0, self.unfinished)], self._log
        key = min(w, v) * len(self.label) + max(w, v)
        at = int(keys.searchsorted(key))
        while keys.item(at) == key:
            history.append((since.item(at), values.item(at)))
            at += 1
        return history

    def _reduced(self, rounds: int) -> int:
        """A number of rounds, no more than there are `changes` for, that has the same values."""
        last = len(self.changes)
        return last - (last - rounds) % (self.period or 1) if rounds > last else rounds

    @cached_property
    def _log(self) -> tuple[Ints, Ints, Ints]:
        """The key, the number of rounds and the new value of every change, sorted in that order.

        It ends with a key that is past all pairs.
        """
        changes = [*self.changes, (np.array([len(self.label) ** 2]), np.zeros(1, np.int8))]
        keys, values = map(np.concatenate, zip(*changes, strict=True))
        since = np.arange(1, len(changes) + 1).repeat([len(k) for k, _ in changes])
        order = keys.argsort(kind="stable")
        return keys[order], since[order], values[order]
