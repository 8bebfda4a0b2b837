"""What is known of each pair of worlds: who wins from it, for each number of rounds left."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence, Set
from operator import itemgetter

from qlogic.game.arena import Game

__all__ = ["EITHER", "NEITHER", "Pair", "Value", "Values"]

# The value of a pair of worlds is the set of players who win if they attack there.
Value = frozenset[int]
NEITHER: Value = frozenset()
EITHER: Value = frozenset({1, 2})

# Two worlds with the same propositions, the lesser first. All other positions end the play.
Pair = tuple[int, int]
# The numbers of rounds at which a pair takes a new value, each with that value.
History = list[tuple[int, Value]]


class Values:
    """The value of every pair, stored as the numbers of rounds at which it changes.

    With no round left, unlike worlds have the value EITHER, and like ones `unfinished`.
    """

    def __init__(self, game: Game) -> None:
        self._label = game.label
        self.unfinished = NEITHER if game.rules.unfinished == "defender" else frozenset({2})
        # Only pairs that have changed are here, under both orders of their worlds.
        self._histories: dict[int, dict[int, History]] = {}
        self.repetition = Repetition()

    def of(self, w: int, v: int, rounds: int) -> Value:
        if self._label(w) != self._label(v):
            return EITHER
        return self._after(self._history(w, v), self.repetition.reduced(rounds))

    def table(self, worlds: Sequence[int], rounds: int) -> dict[int, tuple[Value, ...]]:
        """For each of these worlds, its value with each of them."""
        labels = list(map(self._label, worlds))
        unchanged = {
            own: tuple([self.unfinished if label == own else EITHER for label in labels])
            for own in set(labels)
        }
        rows = {w: unchanged[label] for w, label in zip(worlds, labels, strict=True)}
        if (rounds := self.repetition.reduced(rounds)) == 0:
            return rows
        place = {w: i for i, w in enumerate(worlds)}
        for w in worlds:
            if histories := self._histories.get(w):
                row = list(rows[w])
                for v in histories.keys() & place.keys():
                    row[place[v]] = self._after(histories[v], rounds)
                rows[w] = tuple(row)
        return rows

    def least_rounds(self, w: int, v: int, attacker: int) -> float:
        """The fewest rounds in which the attacker has been found to win; infinite if none."""
        if attacker in self.of(w, v, 0):
            return 0
        return next((d for d, value in self._history(w, v) if attacker in value), math.inf)

    def changes_among(self, worlds: Set[int]) -> set[int]:
        """The numbers of rounds at which some pair of these worlds changes."""
        found: set[int] = set()
        for w in worlds:
            if histories := self._histories.get(w):
                found.update(d for v in histories.keys() & worlds for d, _ in histories[v])
        return found

    def record(self, pair: Pair, rounds: int, value: Value) -> bool:
        """Note a pair's value with more rounds than before. Returns whether that is a change."""
        w, v = pair
        if (old := self._after(self._history(w, v), rounds - 1)) == value:
            return False
        history = self._histories.setdefault(w, {}).setdefault(v, [])
        self._histories.setdefault(v, {})[w] = history
        history.append((rounds, value))
        self.repetition.record(rounds, pair, old ^ value)
        return True

    def _history(self, w: int, v: int) -> Sequence[tuple[int, Value]]:
        return self._histories[w].get(v, ()) if w in self._histories else ()

    def _after(self, history: Sequence[tuple[int, Value]], rounds: int) -> Value:
        if not history or rounds < history[0][0]:
            return self.unfinished
        if rounds >= history[-1][0]:  # by far the most common case
            return history[-1][1]
        return history[bisect_right(history, rounds, key=itemgetter(0)) - 1][1]


class Repetition:
    """Finds, by Brent's method, when the values of all pairs repeat as rounds are added.

    Under a rule variant they need not come to rest, but each round is a function of the last.
    So once they are again what they were at a mark, they go on with that `period`. It is 0 until
    then. The mark moves up whenever the number of rounds has doubled.
    """

    def __init__(self) -> None:
        self.period = 0
        self._mark = self._seen = 0
        # Changes are kept as the players who enter or leave a pair's value.
        self._unseen: defaultdict[int, list[tuple[Pair, Value]]] = defaultdict(list)
        self._since_mark: dict[Pair, Value] = {}

    def record(self, rounds: int, pair: Pair, flipped: Value) -> None:
        self._unseen[rounds].append((pair, flipped))

    def look(self, complete: int) -> None:
        """Go through the changes up to a number of rounds for which all pairs are solved."""
        while self._seen < complete and not self.period:
            self._seen += 1
            for pair, flipped in self._unseen.pop(self._seen, ()):
                if differing := self._since_mark.pop(pair, NEITHER) ^ flipped:
                    self._since_mark[pair] = differing
            if not self._since_mark:
                self.period = self._seen - self._mark
            elif self._seen > 2 * self._mark:
                self._mark, self._since_mark = self._seen, {}

    def reduced(self, rounds: int) -> int:
        """A number of rounds, no more than has been solved, that has the same values."""
        if self.period and rounds > self._mark:
            return self._mark + (rounds - self._mark) % self.period
        return rounds
