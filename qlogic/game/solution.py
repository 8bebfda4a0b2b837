"""Solving a game, and all that follows from its solution."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from types import MappingProxyType

from qlogic import asp
from qlogic.display import Displayed
from qlogic.errors import ArgumentError, SelfCheckError, counted, option, whole_number
from qlogic.game.arena import Game
from qlogic.game.export import first_round
from qlogic.game.narration import claim
from qlogic.game.positions import Positions
from qlogic.game.referee import Referee
from qlogic.game.rounds import RoundSolver
from qlogic.game.strategy import Advice, advise
from qlogic.game.witness import distinguishing_formula
from qlogic.logic import Formula, LogicLike
from qlogic.model import KripkeModel, Pointed
from qlogic.progress import task, time_limit

__all__ = ["Solution", "solve_game"]

# How long a play of the unbounded game is, unless announced otherwise, when Player 2 wins it.
ANNOUNCED_ROUNDS = 3


def solve_game(
    first: Pointed | KripkeModel,
    second: Pointed | KripkeModel,
    logic: LogicLike,
    rounds: int | None = None,
    without: Iterable[str] | str = (),
    unfinished: str = "defender",
    timeout: float | None = None,
    *,
    method: str = "auto",
) -> "Solution":
    """Who wins the Q-bisimulation game of this many rounds, and how.

    With `rounds=None` the game is unbounded: Player 2 wins if she wins it for every number of
    rounds. `without` drops named rules, and `unfinished="player2"` gives her every play whose
    rounds run out; such variants need `rounds`. `method="saturation"` forgoes the forced reply
    and the other shortcuts. Past `timeout` seconds, `OutOfTimeError` is raised.

    With variables it is a pebble game, which two models without a start play as whole graphs.

    >>> m = KripkeModel(["w", "u", "v"], [("w", "w"), *((a, b) for a in "uv" for b in "uv")])
    >>> solution = solve_game(m.at("w"), m.at("v"), "exactly(1)")
    >>> print(solution.winner, solution.least_rounds, solution.formula)
    1 1 <exactly(1)>true
    >>> solve_game(m.at("w"), m.at("v"), "exactly(1)", rounds=5, unfinished="player2").winner
    2
    """
    return Solution(Game(first, second, logic, without, unfinished), rounds, timeout, method)


class Solution(Displayed):
    """A solved game, as `solve_game` returns it.

    `winner` is 1 or 2, and `rounds` is None if the game is unbounded. `least_rounds` is the fewest
    rounds in which Player 1 wins; it is None if he does not win, and under a rule variant. What is
    worked out on demand, such as `formula` or a move, has the same time limit anew.
    """

    def __init__(
        self,
        game: Game,
        rounds: int | None = None,
        timeout: float | None = None,
        method: str = "auto",
    ) -> None:
        if rounds is None and not game.rules.standard:
            raise ArgumentError(
                f"a rule variant ({game.rules}) needs a number of rounds, since its winner can "
                f"alternate as rounds are added; give {option('rounds')}"
            )
        self.game, self._timeout = game, timeout
        self.rounds = None if rounds is None else whole_number(rounds, "rounds")
        self._positions = Positions(game, RoundSolver(game.rules, method))
        with time_limit(timeout):
            self._positions.decide(self.rounds)
        fewest = self._positions.least_rounds(*game.start, 1)
        if self.rounds is None:
            self.winner = 1 if isinstance(fewest, int) else 2
        else:
            self.winner = self._positions.winner(*game.start, 1, self.rounds)
        self.least_rounds = int(fewest) if self.winner == 1 and game.rules.standard else None
        self.positions_solved = len(self._positions)

    @cached_property
    def formula(self) -> Formula | None:
        """A formula of depth `least_rounds`, true at the first world and false at the second.

        It is read off Player 1's strategy, and confirmed by the model checker. For whole graphs it
        is a sentence.
        """
        if self.least_rounds is None:
            return None
        with time_limit(self._timeout):
            self._positions.solve(self.least_rounds)
            return distinguishing_formula(self._positions)

    def solved_positions(self) -> Mapping[tuple[int, int], int | None]:
        """Each pair of points that was solved, with the most rounds for which its winner is known.

        None stands for every number of rounds.
        """
        return MappingProxyType(self._positions.solved())

    def winner_at(self, w: int, v: int, rounds: int | None) -> int:
        """Who wins from one of the `solved_positions`, within its bound, when Player 1 attacks."""
        points = range(self.game.frame.size)
        if rounds is not None:
            rounds = whole_number(rounds, "rounds")
        if w not in points or v not in points or not self._positions.knows(w, v, rounds):
            length = "any number of rounds" if rounds is None else counted(rounds, "round")
            raise ArgumentError(
                f"this game did not solve the points {w!r} and {v!r} for {length}; "
                "see solved_positions(), or solve the game that starts there"
            )
        if rounds is None:
            return 1 if isinstance(self._positions.least_rounds(w, v, 1), int) else 2
        return self._positions.winner(w, v, 1, rounds)

    def referee(self, rounds: int | None = None) -> Referee:
        """A new play, of this game's rounds unless others are announced.

        The unbounded game is played for `least_rounds`, or for 3 if Player 2 wins it.
        """
        lengths = rounds, self.rounds, self.least_rounds, ANNOUNCED_ROUNDS
        return Referee(self.game, next(length for length in lengths if length is not None))

    def advice(self, referee: Referee) -> Advice:
        """A move for whoever is to move in a play of this game, and whether it wins.

        It wins whenever any move does, whatever was played before.
        """
        if referee.game is not self.game:
            raise ArgumentError("this play is of another game; begin one with solution.referee()")
        if referee.winner is not None:
            raise ArgumentError(f"the play is over. {referee.instruction}")
        with time_limit(self._timeout):
            self._positions.solve(referee.rounds)
            with task("Finding a move") as progress, asp.while_waiting(progress.advance):
                return advise(self._positions, referee.state)

    def sample_play(self, rounds: int | None = None, most_rounds: int = 20) -> Referee:
        """A play of the solver against itself, stopped if it lasts beyond `most_rounds`.

        By default it is as long as a `referee`'s, or for `least_rounds` if that saves much work.
        """
        referee, most_rounds = self.referee(rounds), whole_number(most_rounds, "most_rounds")
        with time_limit(self._timeout):
            may_shorten = rounds is None and self.least_rounds is not None
            if may_shorten and not self._positions.is_affordable(referee.rounds):
                referee = self.referee(self.least_rounds)
            while (
                referee.winner is None and referee.rounds - referee.state.rounds_left < most_rounds
            ):
                referee.play(self.advice(referee).move)
            self._positions.solve(referee.rounds)
        if referee.winner not in (
            None,
            self._positions.winner(*self.game.start, 1, referee.rounds),
        ):
            raise SelfCheckError(f"the winning strategy lost under the referee:\n{referee}")
        return referee

    def export(self, encoding: str = "saturation") -> str:
        """The first round as a program for clingo, satisfiable if and only if Player 1 wins.

        It holds the encoding, "saturation" or "forced", and as facts who wins with a round fewer.
        """
        rounds = self.referee().rounds
        with time_limit(self._timeout):
            self._positions.solve(rounds)
            return first_round(self._positions, rounds, encoding)

    @property
    def verdict(self) -> str:
        """One sentence that names the winner, the game and the logic."""
        length = "unbounded game" if self.rounds is None else f"{self.rounds:,}-round game"
        w, v = map(self.game.name, self.game.start)
        variant = "" if self.game.rules.standard else f" ({self.game.rules})"
        fewest = self.least_rounds
        pace = "" if fewest is None else f", and needs {counted(fewest, 'round')}"
        where = f"for {self.game.logic} {'on' if self.game.on_whole_graphs else 'at'} {w} and {v}"
        return f"Player {self.winner} wins the {length} {where}{variant}{pace}."

    def __str__(self) -> str:
        if self.formula is None:
            return self.verdict
        return f"{self.verdict}\n{claim(self.game)}: {self.formula}"

    def __repr__(self) -> str:
        return f"<Solution: {self.verdict[:300]}>"
