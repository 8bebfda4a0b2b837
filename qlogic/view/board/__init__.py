"""The game board for notebooks."""

from collections.abc import Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING

from qlogic.errors import MissingExtraError, whole_number
from qlogic.logic import LogicLike
from qlogic.model import KripkeModel, Pointed

if TYPE_CHECKING:
    from qlogic.view.board.widget import Board

__all__ = ["play"]


def play(
    first: Pointed | KripkeModel,
    second: Pointed | KripkeModel,
    logic: LogicLike,
    rounds: int | None = None,
    *,
    player: int = 1,
    classical: bool = False,
    without: Iterable[str] | str = (),
    unfinished: str = "defender",
    timeout: float | None = None,
) -> "Board":
    """A board on which you play the game against the solver, as Player 1 or 2, in a notebook.

    For `basic`, `classical=True` gives the classical game: a step, and an answer, in each round.
    Without `rounds`, the play lasts as long as Player 1 needs to win, or 3 rounds if he cannot.
    The other arguments are those of `solve_game`. It needs the `notebook` extra.
    """
    if find_spec("anywidget") is None:
        raise MissingExtraError.naming("notebook", "the game board")
    from qlogic.game import Game, Solution
    from qlogic.game.classical import ClassicalSolution
    from qlogic.view.board.session import Session
    from qlogic.view.board.widget import Board
    from qlogic.view.options import Options
    from qlogic.view.pebble_table import table_for

    game = Game(first, second, logic, without, unfinished)
    # A board that cannot be shown is refused before the solver spends time on it.
    table_for(game, 1 if rounds is None else whole_number(rounds, "rounds"), Options())
    solution = (ClassicalSolution if classical else Solution)(game, rounds, timeout)
    return Board(Session(solution, player))
