"""A second and a third opinion on one comparison."""

import math
from contextlib import suppress
from typing import NamedTuple

from qlogic.errors import ArgumentError, LimitError, QuantifierError, SelfCheckError
from qlogic.game import solve_game
from qlogic.logic import Family
from qlogic.logic.families import Doubling, Graded, Ratio
from qlogic.model import Pointed
from qlogic.progress import time_limit
from qlogic.semantics import holds
from qlogic.wl import Comparison, compare

__all__ = ["Opinions", "cross_check"]


class Opinions(NamedTuple):
    """Whether two worlds are equivalent, according to each of three methods."""

    game: bool
    wl: bool
    type_formula: bool


def cross_check(comparison: Comparison, timeout: float | None = None) -> Opinions:
    """Ask the game, and the model checker about a type formula, what `compare` asked Q-WL.

    It raises `SelfCheckError` unless all three agree. They all trust a `Family`'s representation,
    so larger ones are tried too, and `QuantifierError` is raised if those see more.

    >>> from qlogic import gallery
    >>> cross_check(compare(gallery.star(p=2), gallery.star(p=1), "graded"))
    Opinions(game=False, wl=False, type_formula=False)
    """
    first, second = comparison.first, comparison.second
    if not (isinstance(first, Pointed) and isinstance(second, Pointed)):
        raise ArgumentError("a cross-check compares two worlds, and this compared whole graphs")
    with time_limit(timeout):
        _try_larger_representations(comparison, first, second)
        world = comparison.refined_name(0, first.world)
        opinions = Opinions(
            game=solve_game(first, second, comparison.logic, comparison.bound).winner == 2,
            wl=comparison.equivalent,
            type_formula=holds(second, comparison.refinement.formula(world, comparison.round)),
        )
    if len(set(opinions)) > 1:
        raise SelfCheckError(f"the three methods disagree on equivalence: {opinions._asdict()}")
    return opinions


def _parting(comparison: Comparison) -> float:
    return math.inf if comparison.depth is None else comparison.depth


def _try_larger_representations(comparison: Comparison, first: Pointed, second: Pointed) -> None:
    logic, model = comparison.logic, comparison.refinement.model
    families = [
        member
        for member in logic.members
        if isinstance(member, Family) and not isinstance(member, Graded | Doubling | Ratio)
    ]
    degree = model.max_degree if logic.is_plain else len(model.worlds)
    for family in families:
        others = [member for member in logic.members if member != family]
        for larger in (degree + 1, 2 * degree + 2, 4 * degree + 16):
            with suppress(LimitError):
                richer = logic.with_members([others, family.representation(larger)])
                found = compare(first, second, richer, comparison.bound)
                if _parting(found) < _parting(comparison):
                    raise QuantifierError(
                        f"the representation of the family {family} is too small: the one for "
                        f"out-degree {larger} sees more in these worlds, namely {found.formula}"
                    )
