"""Who wins from each position that play can reach, with any number of rounds left."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

import numpy as np

from qlogic.errors import LimitError, QuantifierError
from qlogic.game.arena import Game
from qlogic.game.induction import solve_positions
from qlogic.game.outcomes import outcomes_under
from qlogic.game.reach import Reach
from qlogic.game.round_problem import RoundProblem, find_twins
from qlogic.game.rounds import RoundSolver
from qlogic.game.values import NEITHER, Pair, Values, wins
from qlogic.logic import Relation
from qlogic.progress import Task, checkpoint, task

__all__ = ["Positions"]

# An attempt at the unbounded game is a round longer than the last, or at most so many times as
# large, or at most so large. Size is counted in pairs of successors.
_GROWTH, _LEAST_PAIRS = 4, 1000


class Positions:
    """The winning positions of one game, solved as far as they have been asked for."""

    def __init__(self, game: Game, solver: RoundSolver) -> None:
        self.game, self.solver = game, solver
        unfinished = NEITHER if game.rules.unfinished == "defender" else 2
        self.values = Values(np.arange(game.frame.size), game.frame.label_of, unfinished)
        w, v = game.start
        self._solved: float = 0 if game.label(w) == game.label(v) else math.inf  # the longest game
        self._pairs = np.zeros((2, 0), np.int64)  # the positions, the nearest to the start first
        self._within = [0]  # for each d, how many of them the game of d rounds needs

    def __len__(self) -> int:
        return self._within[-1]

    def solve(self, rounds: int | None) -> None:
        """Solve the game of this many rounds; with None, each in turn until Player 1 wins one."""
        checkpoint()
        if self._is_open(rounds):
            with task("Solving the game") as progress:
                self._solve(rounds, progress)

    def solved(self) -> dict[Pair, int | None]:
        """The pairs that are solved, each for so many rounds; None stands for every number."""
        pairs: list[Pair] = list(zip(*self._pairs.tolist(), strict=True))
        return {
            pair: None if self._solved == math.inf else int(self._solved) - distance
            for distance, (begin, end) in enumerate(pairwise(self._within))
            for pair in pairs[begin:end]
        }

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

    def _is_open(self, rounds: int | None) -> bool:
        if rounds is None:
            return self._solved < self.least_rounds(*self.game.start, 1)
        return self._solved < rounds

    def _solve(self, rounds: int | None, progress: Task) -> None:
        reach = Reach(self.game, self.solver.takes_shortcuts)
        if rounds is not None:
            reach.cover(rounds)
            self._attempt(reach, rounds, False, progress)
            return
        # A leap may meet with an error that the shortest game which Player 1 wins would not.
        with suppress(LimitError, QuantifierError):
            while self._is_open(None):
                self._attempt(reach, self._leap(reach), True, progress)
        while self._is_open(None):
            reach.cover(int(self._solved) + 1)
            self._attempt(reach, self._solved + 1, True, progress)

    def _leap(self, reach: Reach) -> float:
        """The length of game to try next. Attempts grow so fast that only the last one counts."""
        length = int(self._solved) + 1
        reach.cover(length)
        most = max(_GROWTH * reach.extent(length - 1).pairs, _LEAST_PAIRS)
        with suppress(LimitError):
            while reach.extent(length).pairs <= most:
                reach.cover(length + 1)
                if reach.rounds <= length:
                    return math.inf
                if reach.extent(length + 1).pairs > most:
                    break
                length += 1
        return length

    def _attempt(self, reach: Reach, rounds: float, until_won: bool, progress: Task) -> None:
        def report(left: int) -> None:
            progress.advance(note=f"rounds: {left:,}, positions: {count:,}")

        count = reach.extent(rounds).positions
        outcomes = outcomes_under(self.game.logic, self.solver.rules, self.solver.may_force)
        values, solved = solve_positions(
            reach, outcomes, self.values.unfinished, rounds, until_won, report
        )
        within = [e.positions for e in reach.extents[: int(min(solved, reach.rounds)) + 1]]
        kinds = np.divmod(reach.web.positions.keys[: within[-1]], reach.layout.points)
        pairs = reach.kinds.example[np.array(kinds)]
        self.values, self._solved, self._pairs, self._within = values, solved, pairs, within
