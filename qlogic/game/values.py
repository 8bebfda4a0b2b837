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

    It depends on the `kind` of each point, and each kind has a `label`. With no round left, unlike
    points have the value EITHER, and like ones `unfinished`. For each further round, `changes` has
    the keys of the pairs of kinds that change, as in a `PairSet`, and their new values. If there is
    a `period`, all values repeat with it from the last of these rounds on.
    """

    kind: Ints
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
        asked, table = self._at_outset(rows, columns)
        keys, _, values = self._log
        if rounds and len(keys):
            moments = keys.searchsorted(asked) * (len(self.changes) + 1) + self._reduced(rounds)
            last = self._moments.searchsorted(moments, side="right") - 1
            table = np.where((last >= 0) & (keys[last] == asked), values[last], table)
        return table.astype(np.uint8)

    def least_rounds_table(
        self, rows: Sequence[int], columns: Sequence[int], attacker: int
    ) -> NDArray[np.float64]:
        asked, table = self._at_outset(rows, columns)
        keys, since = self._wins[attacker]
        first = keys.searchsorted(asked)
        return np.where(table & attacker, 0, np.where(keys[first] == asked, since[first], math.inf))

    def _at_outset(self, rows: Sequence[int], columns: Sequence[int]) -> tuple[Ints, Ints]:
        """The key of each pair, and its value with no round left."""
        w, v = self.kind[list(rows)][:, None], self.kind[list(columns)]
        keys = np.minimum(w, v) * len(self.label) + np.maximum(w, v)
        return keys, np.where(self.label[w] == self.label[v], self.unfinished, EITHER)

    def _history(self, w: int, v: int) -> Iterator[tuple[int, Value]]:
        """Each value that a pair takes, after the number of rounds from which it has it."""
        w, v = self.kind.item(w), self.kind.item(v)
        if self.label.item(w) != self.label.item(v):
            yield 0, EITHER
            return
        yield 0, self.unfinished
        keys, since, values = self._log
        key = min(w, v) * len(self.label) + max(w, v)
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

    @cached_property
    def _wins(self) -> dict[int, tuple[Ints, Ints]]:
        """For each attacker, the keys and rounds of the changes to a win; and then one past all."""
        keys, since, values = self._log
        won = {attacker: values & attacker != 0 for attacker in (1, 2)}
        beyond = len(self.label) ** 2
        return {a: (np.append(keys[won[a]], beyond), np.append(since[won[a]], 0)) for a in won}
