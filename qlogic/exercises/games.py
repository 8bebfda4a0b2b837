"""Judges of answers about the game. Each takes what was asked for, and then the answer."""

from typing import Any

from qlogic.exercises import answers
from qlogic.exercises.marks import Mark, right, wrong
from qlogic.game import Attack, solve_game
from qlogic.model import Pointed
from qlogic.wl import compare

__all__ = ["needing_rule", "winning_opening"]


def winning_opening(pair: tuple[Pointed, Pointed], quantifier: str, answer: Any) -> Mark:
    """The answer is a set X with which Player 1 opens. The solver plays on for both sides."""
    solution = solve_game(*pair, quantifier)
    game, referee = solution.game, solution.referee()
    chosen = frozenset(game.world(str(name)) for name in answers.world_names(answer))
    pebble = max(game.start, key=lambda w: len(chosen.intersection(game.successors(w, None))))
    referee.play(Attack(pebble, None, answers.quantifier(quantifier), (chosen,)))
    while referee.winner is None:
        referee.play(solution.advice(referee).move)
    if referee.winner == 2:
        return wrong(f"After X = {game.names(chosen)}, Player 2 can force a win.", referee)
    return right(f"After X = {game.names(chosen)}, Player 1 wins whatever Player 2 does.")


def needing_rule(rule: str, logic: str, rounds: int, answer: Any) -> Mark:
    """The answer is a pair on which the game without the rule disagrees with the logic."""
    pair = answers.point_pair(answer)
    solution = solve_game(*pair, logic, rounds, without=rule)
    comparison = compare(*pair, logic, rounds)
    wins, these = f"Without {rule}, Player {solution.winner} wins", f"They are {comparison}"
    if (solution.winner == 2) == comparison.equivalent:
        return wrong(f"{these}. {wins}, just as the theorem says.", solution.sample_play())
    return right(f"{these}. {wins} all the same.")
