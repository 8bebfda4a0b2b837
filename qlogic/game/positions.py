"""Who wins from each position that play can reach, with any number of rounds left.

Under the standard rules a win lasts: the attacker who wins with some rounds left wins with more,
provided that each round so far has had a forced reply. That is so with no round left. Let it be so
for the pairs of successors, and let him win a forced round by the union U of some classes. With
more rounds, he plays the part of N(w) in U as X, and as P the worlds of N(v) in U from which he now
wins against all of N(w). He still wins between U and the rest, so no contest pays, and a reply that
leaves U loses to too-many. Q rejects the reply that is all of N(v) in U. Any other omits a world of
U that is not in P, and so is won by the defender against some world of N(w). That world is in U,
hence in X, and the reply loses to too-few. At greater widths, this holds for each index.

Large games use this, to end with Player 1's first win and to leave won encounters alone.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise

import numpy as np

from qlogic import asp
from qlogic.errors import LimitError, QuantifierError
from qlogic.game.arena import Game
from qlogic.game.induction import solve_positions
from qlogic.game.outcomes import Outcomes, outcomes_under, patience
from qlogic.game.reach import Reach, reach_of
from qlogic.game.round_problem import RoundProblem, find_twins
from qlogic.game.rounds import Plan, RoundSolver
from qlogic.game.values import NEITHER, Pair, Values, wins
from qlogic.logic import Relation
from qlogic.progress import Task, checkpoint, task

__all__ = ["Positions"]

# In search of Player 1's first win, an attempt is a round longer than the last, or at most so many
# times as large, or small. Size is counted in pairs of successors.
_GROWTH, _SMALL = 4, 10_000
# A leap waits for a large round so many seconds, or as long as the search has taken so far.
_PATIENCE = 0.3
_FEW_CLASSES = 12  # among which clingo soon finds an attack by itself
_AFFORDABLE = 20_000_000  # about a second's work


class Positions:
    """The winning positions of one game, solved as far as they have been asked for."""

    def __init__(self, game: Game, solver: RoundSolver) -> None:
        self.game, self.solver = game, solver
        unfinished = NEITHER if game.rules.unfinished == "defender" else 2
        self.values = Values(game.frame.label_of, unfinished)
        w, v = game.start
        self._solved: float = 0 if game.label(w) == game.label(v) else math.inf  # the longest game
        self._keys = np.zeros(0, np.int64)  # of the positions, the nearest to the start first
        self._within = [0]  # for each d, how many of them the game of d rounds needs
        self._wins_last = solver.may_force  # until a round turns out not to be forced
        self._bounds: dict[Pair, int | None] | None = None  # as `solved` last gave them

    def __len__(self) -> int:
        return self._within[-1]

    def solve(self, rounds: int) -> None:
        """Solve the game of this many rounds, for every position that play can reach."""
        checkpoint()
        if self._solved < rounds:
            with self._solving() as (reach, progress):
                reach.cover(rounds)
                self._attempt(reach, self._outcomes(), rounds, False, progress)

    def decide(self, rounds: int | None) -> None:
        """Solve enough to know the winner from the start; with None, of the unbounded game."""
        checkpoint()
        if self._solved == math.inf or rounds == 0:
            return
        if rounds is None or self._wins_last:
            with self._solving() as (reach, progress):
                self._find_first_win(reach, math.inf if rounds is None else rounds, progress)
        if rounds is not None and not self._wins_last:
            self.solve(rounds)

    def is_affordable(self, rounds: int) -> bool:
        """Whether `solve` has little or nothing to do for so many rounds."""
        if self._solved >= rounds:
            return True
        with suppress(LimitError), reach_of(self.game) as reach:
            while reach.extents[-1].pairs <= _AFFORDABLE:
                if reach.closed or reach.rounds >= rounds:
                    return True
                reach.cover(reach.rounds + 1)
        return False

    def solved(self) -> dict[Pair, int | None]:
        """The pairs that are solved, each for so many rounds; None stands for every number."""
        if self._bounds is None:
            pairs = [divmod(key, self.game.frame.size) for key in self._keys.tolist()]
            self._bounds = {
                pair: None if self._solved == math.inf else int(self._solved) - distance
                for distance, (begin, end) in enumerate(pairwise(self._within))
                for pair in pairs[begin:end]
            }
        return self._bounds

    def knows(self, w: int, v: int, rounds: int | None) -> bool:
        """Whether the winner from here has been found; with None, of the unbounded game."""
        bound = self.solved().get((w, v) if w < v else (v, w), 0)
        if bound is None or (rounds is not None and rounds <= bound):
            return True
        if self.game.label(w) != self.game.label(v):
            return True
        return self.least_rounds(w, v, 1) <= bound and (rounds is None or self._wins_last)

    def winner(self, w: int, v: int, attacker: int, rounds: int) -> int:
        """Who wins from a position that a game already solved can reach."""
        return attacker if wins(self.values.of(w, v, rounds), attacker) else 3 - attacker

    def least_rounds(self, w: int, v: int, attacker: int) -> float:
        """The fewest rounds in which the attacker has been found to win; infinite if none."""
        return self.values.least_rounds(w, v, attacker)

    def problems(self, w: int, v: int, rounds: int) -> Iterator[RoundProblem]:
        """The round that is played from w and v when `rounds` are left, relation by relation."""
        return (self.problem(w, v, r, rounds) for r in self.game.relations_at(w, v))

    def problem(self, w: int, v: int, relation: Relation, rounds: int) -> RoundProblem:
        first, second = self.game.successors(w, relation), self.game.successors(v, relation)
        both = first + second
        twins, shape = find_twins(first, second, self.values.table(both, both, rounds - 1))
        return RoundProblem((w, v), relation, self.game.quantifiers(w, v, relation), twins, shape)

    def plan(self, problem: RoundProblem, attacker: int) -> Plan | None:
        """How the attacker wins a round, if there is a way."""
        has_many_classes = self.solver.is_forced(problem) and len(problem.twins) > _FEW_CLASSES
        part = self._outcomes().winning_part(problem.shape) if has_many_classes else []
        return self.solver.plan(problem, attacker, part)

    @contextmanager
    def _solving(self) -> Iterator[tuple[Reach, Task]]:
        with (
            task("Solving the game") as progress,
            asp.while_waiting(progress.advance),
            reach_of(self.game) as reach,
        ):
            yield reach, progress

    def _find_first_win(self, reach: Reach, most_rounds: float, progress: Task) -> None:
        """Solve ever longer games, by leaps.

        A leap may meet with an error or a hard round that the shortest game which Player 1 wins
        would not. It is then given up for a shorter one.
        """
        outcomes, began = self._outcomes(), time.monotonic()
        stride = math.inf  # the most rounds that an attempt may add
        while self._solved < min(most_rounds, self.least_rounds(*self.game.start, 1)):
            length = _leap(reach, int(self._solved), min(most_rounds, self._solved + stride))
            is_leap = length > self._solved + 1
            # A small game is solved for all its rounds, as a play of it will need them.
            in_full = length == most_rounds < math.inf and reach.extent(length).pairs <= _SMALL
            try:
                with patience(max(time.monotonic() - began, _PATIENCE) if is_leap else None):
                    self._attempt(reach, outcomes, length, not in_full, progress)
                stride *= 2
            except (LimitError, QuantifierError):
                if not is_leap:
                    raise
                stride = max(1, min(length - self._solved, reach.rounds) // 2)

    def _outcomes(self) -> Outcomes:
        return outcomes_under(self.game.logic, self.solver.rules, self.solver.may_force)

    def _attempt(
        self, reach: Reach, outcomes: Outcomes, rounds: float, until_won: bool, progress: Task
    ) -> None:
        def report(left: int) -> None:
            progress.advance(note=f"rounds: {left:,}, positions: {extent.positions:,}")

        extent = reach.extent(rounds)
        wins_last = self._wins_last and extent.pairs > _SMALL
        values, solved = solve_positions(
            reach, outcomes, self.values.unfinished, rounds, until_won, wins_last, report
        )
        self._wins_last &= outcomes.all_forced
        if wins_last and not self._wins_last:
            self._attempt(reach, outcomes, rounds, until_won, progress)
            return
        within = [e.positions for e in reach.extents[: int(min(solved, reach.rounds)) + 1]]
        keys = reach.web.positions.keys[: within[-1]].copy()
        self.values, self._solved, self._keys, self._within = values, solved, keys, within
        self._bounds = None


def _leap(reach: Reach, solved: int, most_rounds: float) -> float:
    """The length of game to try next. Attempts grow so fast that only the last one counts."""
    length, most = solved + 1, max(_GROWTH * reach.extent(solved).pairs, _SMALL)
    reach.cover(length)
    with suppress(LimitError):
        while length < most_rounds and reach.extent(length).pairs <= most:
            reach.cover(length + 1)
            if reach.rounds <= length:
                return most_rounds
            if reach.is_near_limit(length):  # there is no room for another leap
                most = _GROWTH * reach.extent(length).pairs
            if reach.extent(length + 1).pairs > most:
                break
            length += 1
    return length
