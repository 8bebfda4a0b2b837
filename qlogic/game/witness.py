"""Reads a distinguishing formula off Player 1's strategy, under the standard rules."""

from functools import partial

from qlogic import asp
from qlogic.collector import collector_paused
from qlogic.errors import SelfCheckError
from qlogic.game.arena import Game
from qlogic.game.positions import Positions
from qlogic.logic import Diamond, Formula, Not
from qlogic.progress import task
from qlogic.recursion import drive
from qlogic.semantics import Checker, confirm_separates, shorten_separator
from qlogic.semantics.covering import Asking, Covering

__all__ = ["distinguishing_formula"]


@collector_paused()
def distinguishing_formula(positions: Positions) -> Formula:
    """A formula of the least depth, true at the first pebble and false at the second.

    If the attacker wins by playing Q, X and P at w, then <Q>ψ holds at w and fails at v, where ψ
    says that a world is like one in X or P. The strategy for the contests gives ψ.
    """
    game, (w, v) = positions.game, positions.game.start
    covering = Covering(Checker(game.frame), partial(positions.least_rounds, attacker=1))

    def reading(pair: tuple[int, int]) -> Asking[Formula]:
        progress.advance()
        return _separating(positions, covering, *pair)

    with task("Reading off a formula") as progress, asp.while_waiting(progress.advance):
        formula = drive(reading((w, v)), reading, {})
    formula = shorten_separator(formula, game.frame, [w], [v])
    _confirm(game, formula)
    return formula


def _separating(positions: Positions, covering: Covering, w: int, v: int) -> Asking[Formula]:
    rounds = int(positions.least_rounds(w, v, 1))
    if rounds == 0:
        return positions.game.frame.literal(w, v)
    plans = ((each, positions.plan(each, 1)) for each in positions.problems(w, v, rounds))
    problem, (attack, spill) = next((problem, plan) for problem, plan in plans if plan)
    arguments = []
    for x, p in zip(attack.sets, spill, strict=True):
        arguments.append((yield from covering.separating(sorted(x | p), problem.unlike(x | p))))
    formula = Diamond(attack.quantifier, *arguments, relation=attack.relation)
    return formula if attack.pebble == w else Not(formula)


def _confirm(game: Game, formula: Formula) -> None:
    """On the graphs themselves, so that the frame is checked too."""
    if not game.on_whole_graphs:
        [w], [v] = (game.frame.worlds_at(pebble).values() for pebble in game.start)
        confirm_separates(formula, game.graphs, [w], [v])
    elif game.graphs.sizes.all():  # a sentence has one value at all worlds of a graph
        confirm_separates(formula, game.graphs, [0], [len(game.models[0].worlds)])
    elif Checker(game.frame).values(formula, list(game.start)) != [
        True,
        False,
    ]:  # no world to ask at
        raise SelfCheckError(f"the model checker rejected {formula!r} as a distinguishing sentence")
