"""The game against Q-WL."""

from collections.abc import Iterator

from qlogic.errors import counted
from qlogic.lab.case import Case
from qlogic.lab.checks.registry import check

__all__: list[str] = []


@check("game")
def game_agrees_with_colors(case: Case) -> Iterator[str]:
    """Player 2 wins the d-round game iff the points have one color in round d."""
    parting, most = case.parting_depth, case.settings.rounds
    for rounds in range(1, most + 1 if parting is None else min(parting + 1, most) + 1):
        together = parting is None or rounds < parting
        if (winner := case.winner(rounds)) != (2 if together else 1):
            yield f"Player {winner} wins the game of {counted(rounds, 'round')}, but {case.parting}"


@check("saturation", standard_only=True)
def game_without_shortcut_agrees_with_colors(case: Case) -> Iterator[str]:
    """The same when clingo weighs every reply, and not just the one that the contests force.

    It costs more, so only the game that decides is played. Variants never take the shortcut.
    """
    parting, most = case.parting_depth, case.settings.rounds
    rounds = most if parting is None else min(parting, most)
    winner = case.winner(rounds, method="saturation")
    if winner != (1 if rounds == parting else 2):
        yield f"Player {winner} wins the game of {counted(rounds, 'round')}, but {case.parting}"


@check("unbounded game", standard_only=True)
def unbounded_game_agrees_with_colors(case: Case) -> Iterator[str]:
    """Player 2 wins the unbounded game iff the points never part. Variants have no such game."""
    winner = case.winner(None)
    if (winner == 2) != (case.parting_depth is None):
        yield f"Player {winner} wins the unbounded game, but {case.parting}"
