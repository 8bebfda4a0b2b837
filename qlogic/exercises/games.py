"""Exercises about the game."""

from typing import Any

from qlogic.errors import ArgumentError, counted, listing, whole_number
from qlogic.exercises import answers
from qlogic.exercises.marks import Exercise, Mark, right, unsolvable, wrong
from qlogic.exercises.pairs import POINTS
from qlogic.game import RULE_NAMES, Attack, Referee, solve_game
from qlogic.logic import Logic, LogicLike, Quantifier
from qlogic.model import KripkeModel, Pointed
from qlogic.wl import compare

__all__ = ["needed_rule", "opening"]


def opening(
    first: KripkeModel | Pointed,
    second: KripkeModel | Pointed,
    quantifier: Quantifier | str,
    *,
    hint: str = "",
) -> Exercise:
    """Ask for a set X with which Player 1 opens and wins. The solver plays on for both sides.

    The play has the fewest rounds in which he can win. The models have unnamed edges, and the
    quantifier has width 1.
    """
    pair, played = answers.point_pair((first, second)), answers.quantifier(quantifier)
    if played.width != 1 or any(point.model.has_named_edges for point in pair):
        raise ArgumentError("an opening needs a quantifier of width 1, and unnamed edges")
    solution = solve_game(*pair, played)
    game = solution.game
    if not (rounds := solution.least_rounds):
        ending = "Player 2 wins" if rounds is None else "the pebbled worlds differ at once"
        raise unsolvable(f"{ending}, whatever the opening")

    def play(attack: Attack) -> Referee:
        referee = solution.referee()
        referee.play(attack)
        while referee.winner is None:
            referee.play(solution.advice(referee).move)
        return referee

    def judge(answer: Any) -> Mark:
        names = answers.names_among(game.world_names, answer)
        chosen = frozenset(game.world(str(name)) for name in names)
        # Both pebbles may see the set, as they do the empty one.
        pebbles = sorted(game.start, key=lambda w: len(chosen - set(game.successors(w, None))))
        attacks = [Attack(pebble, None, played, (chosen,)) for pebble in pebbles]
        legal = [attack for attack in attacks if not solution.referee().why_illegal(attack)]
        referee = min(map(play, legal or attacks), key=lambda ended: ended.winner == 2)
        after = f"After X = {game.names(chosen)}"
        if referee.winner == 2:
            reason = f"{after}, Player 2 can force a win in the game of {counted(rounds, 'round')}."
            return wrong(reason, referee)
        return right(f"{after}, Player 1 wins whatever Player 2 does.")

    form = 'a set of successors of one pebble, written like {"one", "another"}'
    return Exercise(form, hint, judge, lambda: pair)


def needed_rule(rule: str, logic: LogicLike, rounds: int, *, hint: str = "") -> Exercise:
    """Ask for two points on which the game without this rule names the wrong winner."""
    logic, rounds = Logic(logic), whole_number(rounds, "rounds")
    if rule not in RULE_NAMES:
        raise ArgumentError(f"the game's rules are {listing(RULE_NAMES)}, and {rule!r} is none")

    def judge(answer: Any) -> Mark:
        pair = answers.point_pair(answer)
        solution = solve_game(*pair, logic, rounds, without=rule)
        comparison = compare(*pair, logic, rounds)
        wins, these = f"Without {rule}, Player {solution.winner} wins", f"They are {comparison}"
        if (solution.winner == 2) == comparison.equivalent:
            return wrong(f"{these}. {wins}, just as the theorem says.", solution.sample_play())
        return right(f"{these}. {wins} all the same.")

    return Exercise(POINTS, hint, judge)
