"""The theorem checks that `verify` runs on each pair.

A check is a function of a `Case` that yields a sentence for each thing that is wrong. To add one,
write it here under `@check("its name")`.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from random import Random

from qlogic.errors import ArgumentError, SelfCheckError, counted
from qlogic.game import solve_game
from qlogic.lab.classical import Pairs, alike, bisimulation_rounds, wl_rounds
from qlogic.lab.random_logic import random_formula
from qlogic.lab.report import Settings
from qlogic.lab.sketch import Pair, side_by_side
from qlogic.logic import Family, Formula, Logic, Quantifier
from qlogic.model import KripkeModel
from qlogic.semantics import Checker
from qlogic.wl import Refinement, refine

__all__ = ["CHECKS", "STANDARD_ONLY", "Case", "Check", "check", "complaint"]

FORMULAS_PER_DEPTH = 2


@dataclass
class Case:
    """A pair of pointed models and a logic. What several checks need is computed once.

    `played` has the lengths of the games solved so far, with None for the unbounded game.
    """

    pair: Pair
    logic: Logic
    settings: Settings
    seed: int
    played: set[int | None] = field(default_factory=set, init=False)

    @cached_property
    def model(self) -> KripkeModel:
        """The disjoint union, in which the points are w0 and v0."""
        return side_by_side(self.pair)

    @cached_property
    def refinement(self) -> Refinement:
        return refine(self.model, self.logic)

    @cached_property
    def graded(self) -> Refinement:
        return refine(self.model, "graded")

    @cached_property
    def parting_depth(self) -> int | None:
        """The round in which Q-WL parts the two points, if it does."""
        return self.refinement.parting_depth("w0", "v0")

    @cached_property
    def quantifiers(self) -> set[Quantifier]:
        """Those of the logic's representations, to well past the out-degrees that occur."""
        degrees = range(2 * self.model.max_degree + 2)
        return {q for degree in degrees for q in self.logic.representation(degree)}

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self.model)

    def truth(self, formula: Formula) -> list[bool]:
        """The model checker's answer at each world of the union."""
        return [self._checker.holds(formula, world) for world in range(len(self.model.worlds))]

    def winner(self, rounds: int | None, method: str = "auto") -> int:
        """The game solver's answer, under the rules of this run."""
        self.played.add(rounds)
        rules = self.settings.rules
        game = (*self.pair, self.logic, rounds, rules.without, rules.unfinished)
        return solve_game(*game, method=method).winner


Check = Callable[[Case], Iterable[str]]
CHECKS: dict[str, Check] = {}
STANDARD_ONLY: set[Check] = set()


def check(name: str, *, standard_only: bool = False) -> Callable[[Check], Check]:
    """Register a check under a name. With `standard_only`, a rule variant leaves it out."""

    def register(function: Check) -> Check:
        CHECKS[name] = function
        if standard_only:
            STANDARD_ONLY.add(function)
        return function

    return register


def complaint(function: Check, case: Case) -> str | None:
    """The first thing that a check finds wrong. An engine's failed self-check is one too."""
    try:
        faults = function(case)
        if isinstance(faults, str) or not isinstance(faults, Iterable):
            raise ArgumentError(f"a check must yield what is wrong, and not return {faults!r}")
        return next(iter(faults), None)
    except SelfCheckError as error:
        return str(error)


@check("game")
def game_agrees_with_colors(case: Case) -> Iterator[str]:
    """Player 2 wins the d-round game iff the points have one color in round d."""
    parting, most = case.parting_depth, case.settings.rounds
    for rounds in range(1, most + 1 if parting is None else min(parting + 1, most) + 1):
        together = parting is None or rounds < parting
        if (winner := case.winner(rounds)) != (2 if together else 1):
            yield f"Player {winner} wins the game of {counted(rounds, 'round')}, but {_qwl(case)}"


@check("saturation", standard_only=True)
def game_without_shortcut_agrees_with_colors(case: Case) -> Iterator[str]:
    """The same when clingo weighs every reply, and not just the one that the contests force.

    It costs more, so only the game that decides is played. Variants never take the shortcut.
    """
    parting, most = case.parting_depth, case.settings.rounds
    rounds = most if parting is None else min(parting, most)
    winner = case.winner(rounds, method="saturation")
    if winner != (1 if rounds == parting else 2):
        yield f"Player {winner} wins the game of {counted(rounds, 'round')}, but {_qwl(case)}"


@check("unbounded game", standard_only=True)
def unbounded_game_agrees_with_colors(case: Case) -> Iterator[str]:
    """Player 2 wins the unbounded game iff the points never part. Variants have no such game."""
    winner = case.winner(None)
    if (winner == 2) != (case.parting_depth is None):
        yield f"Player {winner} wins the unbounded game, but {_qwl(case)}"


@check("types")
def type_formulas_define_colors(case: Case) -> Iterator[str]:
    """A point's depth-d type formula is in the logic, and holds at exactly its round-d color."""
    for depth in range(case.refinement.depth + 1):
        colors = case.refinement.colors(depth).tolist()
        for color, world in {colors[case.model.index(w)]: w for w in ("v0", "w0")}.items():
            formula = case.refinement.formula(world, depth)
            if formula.depth > depth or not formula.quantifiers <= case.quantifiers:
                yield f"the type {formula} of {world} is outside the logic at depth {depth}"
            if case.truth(formula) != [other == color for other in colors]:
                yield f"the type {formula} of {world} does not define its color in round {depth}"


@check("witness")
def distinguishing_formula_separates(case: Case) -> Iterator[str]:
    """Points that part in round d have a formula of the logic, of depth d, that separates them."""
    formula = case.refinement.distinguish("w0", "v0")
    if (formula is None) != (case.parting_depth is None):
        yield f"the distinguishing formula is {formula}, but {_qwl(case)}"
    if formula is not None:
        truth = dict(zip(case.model.worlds, case.truth(formula), strict=True))
        if formula.depth != case.parting_depth or not formula.quantifiers <= case.quantifiers:
            yield f"{formula} is not a formula of the logic of depth {case.parting_depth}"
        if not truth["w0"] or truth["v0"]:
            yield f"{formula} should be true at w0 and false at v0"


@check("formulas")
def formulas_respect_colors(case: Case) -> Iterator[str]:
    """A random formula of depth d has one truth value on each color of round d."""
    rng, model = Random(case.seed), case.model
    for depth in range(1, case.settings.rounds + 1) if case.quantifiers else ():
        colors = case.refinement.colors(depth).tolist()
        for _ in range(FORMULAS_PER_DEPTH):
            formula = random_formula(
                case.logic,
                depth,
                rng,
                max_degree=model.max_degree + 1,
                props=sorted(model.propositions()),
                relations=list(map(str, model.relations)) if model.has_named_edges else 1,
            )
            if len(set(zip(colors, case.truth(formula), strict=True))) > len(set(colors)):
                yield f"{formula} tells apart two worlds that have one color in round {depth}"


@check("1-WL")
def graded_is_classical_wl(case: Case) -> Iterator[str]:
    """Each round of `graded` is that round of classical 1-WL."""
    return _compare_rounds(case.graded, wl_rounds(case.model), "classical 1-WL")


@check("bisimulation")
def basic_is_bisimulation(case: Case) -> Iterator[str]:
    """Round d of `basic` is d-bisimilarity."""
    basic = refine(case.model, "basic")
    return _compare_rounds(basic, bisimulation_rounds(case.model), "classical bisimulation")


@check("graded is finest")
def graded_refines_the_logic(case: Case) -> Iterator[str]:
    """Worlds that `graded` keeps together in a round are together in that round of any logic."""
    for depth in range(max(case.graded.depth, case.refinement.depth) + 1):
        if not _together(case.graded, depth) <= _together(case.refinement, depth):
            yield f"round {depth} parts two worlds that graded keeps together"


@check("representation")
def representation_is_enough(case: Case) -> Iterator[str]:
    """A family refines as its finite representation does, and more members change nothing."""
    if any(isinstance(member, Family) for member in case.logic.members):
        enough = case.logic.representation(case.model.max_degree)
        for quantifiers in filter(None, (enough, sorted(case.quantifiers, key=str))):
            finite = refine(case.model, quantifiers)
            rounds = (_together(finite, depth) for depth in range(len(case.model.worlds) + 1))
            yield from _compare_rounds(case.refinement, rounds, f"the list {finite.logic}")


def _together(refinement: Refinement, depth: int) -> Pairs:
    return alike(refinement.colors(depth).tolist())


def _compare_rounds(refinement: Refinement, rounds: Iterator[Pairs], name: str) -> Iterator[str]:
    """One round past the last split shows that both are stable."""
    for depth, expected in zip(range(refinement.depth + 2), rounds, strict=False):
        if _together(refinement, depth) != expected:
            yield f"in round {depth}, {refinement.logic} differs from {name}"


def _qwl(case: Case) -> str:
    if case.parting_depth is None:
        return "Q-WL never parts the points"
    return f"Q-WL parts the points at depth {case.parting_depth}"
