"""A person against the solver, whatever the interface."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from qlogic.errors import ArgumentError
from qlogic.game.classical import ClassicalReferee
from qlogic.game.moves import Move
from qlogic.game.solution import Solution

__all__ = ["Hint", "Match"]


class Hint(NamedTuple):
    """The solver's move in the person's place, whether it wins, and both in a sentence."""

    move: Move
    winning: bool
    text: str


class Match:
    """A play in which the solver moves at once, so it is always the person's turn, or over.

    `human` is the person's player, 1 or 2. Ask `referee` for the state, the options and the
    transcript, but make moves here.

    >>> from qlogic import KripkeModel, solve_game
    >>> m = KripkeModel({"w": [], "v": [], "a": ["p"]}, [("w", "a")])
    >>> match = Match(solve_game(m.at("w"), m.at("v"), "basic"), human=1)
    >>> print(match.hint().text)
    You can win from here. Play some at w, with X = {a}.
    >>> match.play(match.hint().move)
    >>> match.referee.winner
    1
    """

    def __init__(self, solution: Solution, human: int = 1, rounds: int | None = None) -> None:
        if isinstance(human, bool) or human not in (1, 2):
            raise ArgumentError(f"you play as Player 1 or 2, not {human!r}")
        self.solution, self.game, self.human = solution, solution.game, human
        self.referee = solution.referee(rounds)
        self._let_the_solver_move()

    @property
    def classical(self) -> bool:
        return isinstance(self.referee, ClassicalReferee)

    @property
    def rules(self) -> str:
        """Which game this is, in a few words."""
        return "classical game" if self.classical else str(self.game.rules)

    @property
    def over(self) -> bool:
        return self.referee.winner is not None

    @property
    def can_undo(self) -> bool:
        return any(turn.before.player == self.human for turn in self.referee.turns)

    def play(self, move: Move) -> None:
        """Make the person's move and the solver's that follow. On any error, none is made."""
        with self._all_or_nothing():
            self.referee.play(move)
            self._let_the_solver_move()

    def hint(self) -> Hint:
        move, winning = self.solution.advice(self.referee)
        prospect = (
            "You can win from here. Play" if winning else "No move wins from here. You might play"
        )
        return Hint(move, winning, f"{prospect} {self.referee.describe(move)}.")

    def undo(self) -> None:
        """Take back the person's last move, and the solver's since."""
        if not self.can_undo:
            raise ArgumentError("you have made no move to take back")
        self.referee.undo()
        while self.referee.player != self.human:
            self.referee.undo()

    def restart(self) -> None:
        """Take back all of the person's moves."""
        while self.can_undo:
            self.undo()

    def __repr__(self) -> str:
        return f"<Match as Player {self.human}, after {len(self.referee.turns):,} moves>"

    def _let_the_solver_move(self) -> None:
        while self.referee.player == 3 - self.human:
            self.referee.play(self.solution.advice(self.referee).move)

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        made = len(self.referee.turns)
        try:
            yield
        except BaseException:
            del self.referee.turns[made:]
            raise
