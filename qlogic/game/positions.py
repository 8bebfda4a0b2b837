"""Who wins from each position that play can reach, with any number of rounds left.

The work goes in stages. Stage s settles every pair that lies k rounds from the start, for up to
s - k rounds left, which is all that the s-round game needs. A pair is solved for one round, and
again only for one round more than a pair that it leads to took to change hands.
"""

import heapq
from collections.abc import Callable, Iterator

from qlogic import asp
from qlogic.game.arena import Game
from qlogic.game.limits import PebbleGameSize
from qlogic.game.reach import Encounter, Reach
from qlogic.game.round_problem import RoundProblem, Twins
from qlogic.game.rounds import RoundSolver
from qlogic.game.values import EITHER, NEITHER, Pair, Value, Values
from qlogic.logic import Relation
from qlogic.progress import checkpoint, task

__all__ = ["Positions"]


class Positions:
    """The winning positions of one game, solved as far as they have been asked for."""

    def __init__(self, game: Game, solver: RoundSolver) -> None:
        self.game, self.solver = game, solver
        self._size = PebbleGameSize(game) if game.frame.variables else None
        self._restart()

    def __len__(self) -> int:
        return len(self._reach.distance)

    @property
    def settled(self) -> bool:
        """Whether every number of rounds has been solved."""
        if self._stage == 0:
            return self.game.label(self.game.start[0]) != self.game.label(self.game.start[1])
        return self._values.repetition.period > 0 or not (self._reach.frontier or self._agenda)

    def solve(self, rounds: int | None) -> None:
        """Solve the game of this many rounds; with None, each in turn until Player 1 wins one."""
        checkpoint()

        def report() -> None:
            progress.advance(note=f"rounds: {self._stage:,}, positions: {len(self):,}")

        with task("Solving the game") as progress, asp.while_waiting(report):
            while not self.settled and self._wants_more(rounds):
                if self._size is not None:
                    self._size.check(rounds, self._stage + 1)
                try:
                    self._solve_next_stage(report)
                except BaseException:
                    self._restart()  # half a stage would give wrong answers later
                    raise

    def solved(self) -> dict[Pair, int | None]:
        """The pairs that are solved, each for so many rounds; None stands for every number."""
        distances = self._reach.distance.items()
        return {pair: None if self.settled else self._stage - far for pair, far in distances}

    def winner(self, w: int, v: int, attacker: int, rounds: int) -> int:
        """Who wins from a position that a game already solved can reach."""
        return attacker if attacker in self._values.of(w, v, rounds) else 3 - attacker

    def least_rounds(self, w: int, v: int, attacker: int) -> float:
        """The fewest rounds in which the attacker has been found to win; infinite if none."""
        return self._values.least_rounds(w, v, attacker)

    def problems(self, w: int, v: int, rounds: int) -> Iterator[RoundProblem]:
        """The round that is played from w and v when `rounds` are left, relation by relation."""
        return (self.problem(w, v, r, rounds) for r in self.game.relations_at(w, v))

    def problem(self, w: int, v: int, relation: Relation, rounds: int) -> RoundProblem:
        sides = self.game.successors(w, relation), self.game.successors(v, relation)
        rows = self._values.table(list(dict.fromkeys(sides[0] + sides[1])), rounds - 1)
        by_row: dict[tuple[Value, ...], Twins] = {}
        for side, successors in enumerate(sides):
            for world in successors:
                by_row.setdefault(rows[world], ([], []))[side].append(world)
        # An order that depends little on names, so that like rounds look alike.
        order = sorted(by_row, key=lambda row: (*map(len, by_row[row]), sum(map(len, row))))
        twins = [by_row[row] for row in order]
        place = {world: i for i, world in enumerate(rows)}
        columns = [place[(first or second)[0]] for first, second in twins]
        values = tuple(tuple([row[i] for i in columns]) for row in order)
        return RoundProblem((w, v), relation, self.game.quantifiers(w, v, relation), twins, values)

    def _restart(self) -> None:
        self._reach, self._values = Reach(self.game), Values(self.game)
        self._stage = self._farthest = 0
        # The pairs to solve, by stage and rounds left, and a heap of those keys.
        self._agenda: dict[tuple[int, int], set[Pair]] = {}
        self._due: list[tuple[int, int]] = []

    def _wants_more(self, rounds: int | None) -> bool:
        if rounds is None:
            return self.least_rounds(*self.game.start, 1) > self._stage
        return self._stage < rounds

    def _solve_next_stage(self, report: Callable[[], None]) -> None:
        self._stage += 1
        self._take_in_frontier()
        while self._due and self._due[0][0] == self._stage:
            _, rounds = key = heapq.heappop(self._due)
            for pair in self._agenda.pop(key):
                self._solve_pair(pair, rounds)
                report()
        if not self._reach.frontier:
            self._values.repetition.look(self._stage - self._farthest)

    def _take_in_frontier(self) -> None:
        """Go a round further from the start, and put the pairs found there on the agenda."""
        reach = self._reach
        reach.extend(self._stage - 1)
        for encounter in reach.new_encounters:
            checkpoint()
            changes = self._values.changes_among(set(encounter.worlds))
            encounter.outcomes = dict.fromkeys([1, *(rounds + 1 for rounds in changes)])
        for pair in reach.frontier:
            self._farthest = self._stage - 1
            for rounds in {1}.union(*(encounter.outcomes for encounter in reach.encounters[pair])):
                self._schedule(pair, rounds)

    def _schedule(self, pair: Pair, rounds: int) -> None:
        key = self._reach.distance[pair] + rounds, rounds
        if key not in self._agenda:
            self._agenda[key] = set()
            heapq.heappush(self._due, key)
        self._agenda[key].add(pair)

    def _solve_pair(self, pair: Pair, rounds: int) -> None:
        """A player wins by attacking from a pair if he does so in one of its encounters."""
        value = NEITHER
        for encounter in self._reach.encounters[pair]:
            if outcome := self._outcome(encounter, rounds):
                value = value | outcome if value else outcome
            if value == EITHER:
                break
        if self._values.record(pair, rounds, value):
            for encounter in self._reach.leading_to(pair):
                if rounds + 1 not in encounter.outcomes:
                    encounter.outcomes[rounds + 1] = None
                    for earlier in encounter.pairs:
                        self._schedule(earlier, rounds + 1)

    def _outcome(self, encounter: Encounter, rounds: int) -> Value:
        """The players who win by attacking in this encounter, when `rounds` are left."""
        since = rounds
        if since not in encounter.outcomes:  # it is as it was after its last change
            since = max(d for d in encounter.outcomes if d < rounds)
        if (outcome := encounter.outcomes[since]) is None:
            problem = self.problem(*encounter.pairs[0], encounter.relation, since)
            if self.game.rules.unfinished == "defender":  # the rules treat both players alike
                outcome = EITHER if self.solver.attacker_wins(problem, 1) else NEITHER
            else:
                outcome = frozenset(p for p in (1, 2) if self.solver.attacker_wins(problem, p))
            encounter.outcomes[since] = outcome
        return outcome
