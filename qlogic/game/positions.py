"""Who wins from each position that play can reach, with any number of rounds left.

The work goes in stages. Stage s settles every position that lies k rounds from the start, for up
to s - k rounds left, which is all that the s-round game needs. A position is solved for one round,
and again only for one round more than a position that it leads to took to change hands.
"""

import heapq
import itertools
import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from operator import itemgetter

from qlogic import asp
from qlogic.errors import LimitError
from qlogic.game.arena import Game
from qlogic.game.outlook import EITHER, NEITHER, Outlook, Twins
from qlogic.game.rounds import RoundSolver
from qlogic.logic import Relation
from qlogic.progress import checkpoint, task

__all__ = ["MAX_EDGES", "MAX_POSITIONS", "Positions"]

MAX_POSITIONS = 1_000_000
MAX_EDGES = 20_000_000

# Two worlds with the same propositions, the lesser first. All other positions end the play.
Pair = tuple[int, int]
# The numbers of rounds at which a pair takes a new value, each with that value.
History = list[tuple[int, int]]


class Positions:
    """The winning positions of one game, solved as far as they have been asked for."""

    def __init__(self, game: Game, solver: RoundSolver) -> None:
        self.game, self.solver = game, solver
        self._restart()

    def __len__(self) -> int:
        return len(self._distance)

    @property
    def settled(self) -> bool:
        """Whether every number of rounds has been solved."""
        return self._repetition.period > 0 or not (self._frontier or self._agenda)

    def solve(self, rounds: int | None) -> None:
        """Solve the game of this many rounds; with None, each in turn until Player 1 wins one."""
        checkpoint()

        def report() -> None:
            progress.advance(note=f"rounds: {self._stage:,}, positions: {len(self):,}")

        with task("Solving the game") as progress, asp.while_waiting(report):
            try:
                while not self.settled and self._wants_more(rounds):
                    self._advance(report)
            except BaseException:
                self._restart()  # half a stage would give wrong answers later
                raise

    def winner(self, w: int, v: int, attacker: int, rounds: int) -> int:
        """Who wins from a position that a game already solved can reach."""
        return attacker if self._value(w, v, rounds) & attacker else 3 - attacker

    def least_rounds(self, w: int, v: int, attacker: int) -> float:
        """The fewest rounds in which the attacker has been found to win; infinite if none."""
        if self._value(w, v, 0) & attacker:
            return 0
        history = self._histories.get(w, {}).get(v, ())
        return next((rounds for rounds, value in history if value & attacker), math.inf)

    def outlooks(self, w: int, v: int, rounds: int) -> Iterator[Outlook]:
        """The round that is played from w and v when `rounds` are left, relation by relation."""
        return (self.outlook(w, v, r, rounds) for r in self.game.relations_at(w, v))

    def outlook(self, w: int, v: int, relation: Relation, rounds: int) -> Outlook:
        sides = self.game.successors(w, relation), self.game.successors(v, relation)
        rows = self._rows(list(dict.fromkeys(sides[0] + sides[1])), rounds - 1)
        by_row: dict[tuple[int, ...], Twins] = {}
        for side, successors in enumerate(sides):
            for world in successors:
                by_row.setdefault(rows[world], ([], []))[side].append(world)
        # An order that depends little on names, so that like rounds look alike.
        order = sorted(by_row, key=lambda row: (*map(len, by_row[row]), sum(row)))
        twins = [by_row[row] for row in order]
        place = {world: i for i, world in enumerate(rows)}
        columns = [place[(first or second)[0]] for first, second in twins]
        values = tuple(tuple([row[i] for i in columns]) for row in order)
        return Outlook((w, v), relation, self.game.quantifiers(w, v, relation), twins, values)

    def _restart(self) -> None:
        w, v = sorted(self.game.start)
        self._unfinished = NEITHER if self.game.rules.unfinished == "defender" else 2
        self._stage = self._farthest = self._edges = 0
        self._frontier = [(w, v)] if self.game.label(w) == self.game.label(v) else []
        self._distance = dict.fromkeys(self._frontier, 0)
        self._partners: defaultdict[int, set[int]] = defaultdict(set, {w: {v}})
        self._histories: defaultdict[int, dict[int, History]] = defaultdict(dict)
        # For a relation and a world, the pairs of which either world sees it.
        self._watchers: defaultdict[tuple[Relation, int], set[Pair]] = defaultdict(set)
        self._watched_in: defaultdict[int, set[Relation]] = defaultdict(set)
        # The pairs to solve, by stage and rounds left, and a heap of those keys.
        self._agenda: dict[tuple[int, int], set[Pair]] = {}
        self._due: list[tuple[int, int]] = []
        self._repetition = _Repetition()

    def _wants_more(self, rounds: int | None) -> bool:
        if rounds is None:
            return self.least_rounds(*self.game.start, 1) > self._stage
        return self._stage < rounds

    def _advance(self, report: Callable[[], None]) -> None:
        self._stage += 1
        if self._stage > 1 and self._frontier:
            self._frontier = [new for pair in self._frontier for new in self._discover(pair)]
        for pair in self._frontier:
            self._farthest = self._stage - 1
            self._watch(pair)
            report()
        while self._due and self._due[0][0] == self._stage:
            _, rounds = key = heapq.heappop(self._due)
            for pair in self._agenda.pop(key):
                self._update(pair, rounds)
                report()
        if not self._frontier:
            self._repetition.look(self._stage - self._farthest)

    def _discover(self, pair: Pair) -> list[Pair]:
        """The pairs, not met before, that a round from this one can end on."""
        found: list[Pair] = []
        for _, worlds in self._successors(pair):
            for _, group in itertools.groupby(sorted(worlds, key=self.game.label), self.game.label):
                alike = set(group)
                for w in sorted(alike):
                    self._check_size(len(found))
                    found += [(w, v) for v in alike - self._partners[w]]
                    self._partners[w] |= alike
                    alike.remove(w)
        self._distance.update(dict.fromkeys(found, self._stage - 1))
        self._edges += sum(map(self.game.edges_from, itertools.chain(*found)))
        self._check_size(0)
        return found

    def _check_size(self, pending: int) -> None:
        checkpoint()
        if len(self) + pending > MAX_POSITIONS:
            excess = f"more than {MAX_POSITIONS:,} positions"
        elif self._edges > MAX_EDGES:
            excess = f"positions with more than {MAX_EDGES:,} successors in all"
        else:
            return
        raise LimitError(
            f"play can reach {excess}, which is the game's limit; "
            "ask for fewer rounds, or use compare"
        )

    def _watch(self, pair: Pair) -> None:
        """Have a new pair solved for one round, and after each change in a pair it leads to."""
        after = {0}
        for relation, worlds in self._successors(pair):
            for w in worlds:
                self._watchers[relation, w].add(pair)
                self._watched_in[w].add(relation)
                if histories := self._histories.get(w):
                    after.update(d for v in histories.keys() & worlds for d, _ in histories[v])
        for rounds in after:
            self._schedule(pair, rounds + 1)

    def _successors(self, pair: Pair) -> Iterator[tuple[Relation, set[int]]]:
        for relation in self.game.relations_at(*pair):
            yield relation, {u for w in pair for u in self.game.successors(w, relation)}

    def _schedule(self, pair: Pair, rounds: int) -> None:
        key = self._distance[pair] + rounds, rounds
        if key not in self._agenda:
            self._agenda[key] = set()
            heapq.heappush(self._due, key)
        self._agenda[key].add(pair)

    def _update(self, pair: Pair, rounds: int) -> None:
        w, v = pair
        old, new = self._value(w, v, rounds - 1), self._solve_round(w, v, rounds)
        if new == old:
            return
        history = self._histories[v][w] = self._histories[w].setdefault(v, [])
        history.append((rounds, new))
        self._repetition.record(rounds, pair, old ^ new)
        for relation in self._watched_in[w] & self._watched_in[v]:
            for watcher in self._watchers[relation, w] & self._watchers[relation, v]:
                self._schedule(watcher, rounds + 1)

    def _solve_round(self, w: int, v: int, rounds: int) -> int:
        # Unless unfinished plays go to one player by name, the rules treat both alike.
        attackers = {1: EITHER} if self._unfinished == NEITHER else {1: 1, 2: 2}
        value = NEITHER
        for outlook in self.outlooks(w, v, rounds):
            for attacker, share in attackers.items():
                if not value & attacker and self.solver.attacker_wins(outlook, attacker):
                    value |= share
            if value == EITHER:
                break
        return value

    def _value(self, w: int, v: int, rounds: int) -> int:
        if self.game.label(w) != self.game.label(v):
            return EITHER
        return self._value_in(self._histories.get(w, {}).get(v, []), rounds)

    def _value_in(self, history: History, rounds: int) -> int:
        known = bisect_right(history, self._repetition.reduced(rounds), key=itemgetter(0))
        return history[known - 1][1] if known else self._unfinished

    def _rows(self, worlds: list[int], rounds: int) -> dict[int, tuple[int, ...]]:
        """The `_value` of each pair of these worlds."""
        labels = list(map(self.game.label, worlds))
        at_the_end = {
            own: tuple([self._unfinished if label == own else EITHER for label in labels])
            for own in set(labels)
        }
        rows = {w: at_the_end[label] for w, label in zip(worlds, labels, strict=True)}
        place = {w: i for i, w in enumerate(worlds)}
        for w in worlds if rounds else ():
            if histories := self._histories.get(w):
                row = list(rows[w])
                for v in histories.keys() & place.keys():
                    row[place[v]] = self._value_in(histories[v], rounds)
                rows[w] = tuple(row)
        return rows


class _Repetition:
    """Finds, by Brent's method, when the values of all pairs repeat as rounds are added.

    Under a rule variant they need not come to rest, but each round is a function of the last.
    """

    def __init__(self) -> None:
        self.period = 0
        self._mark = self._seen = 0
        self._changes: defaultdict[int, list[tuple[Pair, int]]] = defaultdict(list)
        self._since_mark: dict[Pair, int] = {}

    def record(self, rounds: int, pair: Pair, flipped: int) -> None:
        self._changes[rounds].append((pair, flipped))

    def look(self, complete: int) -> None:
        """Go through the changes up to a number of rounds for which all pairs are solved."""
        while self._seen < complete and not self.period:
            self._seen += 1
            for pair, flipped in self._changes.pop(self._seen, ()):
                if differing := self._since_mark.pop(pair, 0) ^ flipped:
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
