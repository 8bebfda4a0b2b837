"""Formulas, as the model checker evaluates them, against Q-WL."""

from collections.abc import Iterator
from random import Random

from qlogic.errors import LimitError
from qlogic.lab.arguments import Names
from qlogic.lab.case import Case
from qlogic.lab.checks.registry import check
from qlogic.lab.random_logic import (
    can_iterate,
    random_fixpoint,
    random_formula,
)
from qlogic.logic import Formula
from qlogic.wl.characteristic import characteristic_formula
from qlogic.wl.descriptions import Describer
from qlogic.wl.signature import DIAGRAM, form_of

__all__: list[str] = []

FORMULAS_PER_DEPTH = 2
MAX_NESTING = 3
# Outside the four families, a characteristic formula is exponential in the out-degree.
MAX_DESCRIBED_DEGREE = 4


@check("types")
def type_formulas_define_colors(case: Case) -> Iterator[str]:
    """A point's depth-d type formula is in the logic, and holds at exactly its round-d color."""
    for depth in range(case.refinement.depth + 1):
        colors = case.colors(depth)
        for color, world in {colors[case.model.index(w)]: w for w in ("v0", "w0")}.items():
            formula = case.refinement.formula(world, depth)
            if formula.depth > depth or not case.is_in_logic(formula):
                yield f"the type {formula} of {world} is outside the logic at depth {depth}"
            if case.truth(formula) != [other == color for other in colors]:
                yield f"the type {formula} of {world} does not define its color in round {depth}"


@check("witness")
def distinguishing_formula_separates(case: Case) -> Iterator[str]:
    """Points that part in round d have a formula of the logic, of depth d, that separates them."""
    formula = case.refinement.distinguish("w0", "v0")
    if (formula is None) != (case.parting_depth is None):
        yield f"the distinguishing formula is {formula}, but {case.parting}"
    if formula is not None:
        truth = dict(zip(case.model.worlds, case.truth(formula), strict=True))
        if formula.depth != case.parting_depth or not case.is_in_logic(formula):
            yield f"{formula} is not a formula of the logic of depth {case.parting_depth}"
        if not truth["w0"] or truth["v0"]:
            yield f"{formula} should be true at w0 and false at v0"


@check("characteristic")
def characteristic_formulas_define_colors(case: Case) -> Iterator[str]:
    """The formula that is built from w0's model alone holds at exactly w0's color, in both."""
    if not Describer(case.logic).is_exact:
        case.tally["characteristic", "pairs skipped for their logic"] += 1
        return
    if form_of(case.logic)[0] == DIAGRAM and case.max_degree > MAX_DESCRIBED_DEGREE:
        case.tally["characteristic", "skipped as too large"] += 1
        return
    depth, model = min(case.parting_depth or 2, case.settings.rounds), case.model
    try:
        formula = characteristic_formula(
            case.pair[0],
            case.logic,
            depth,
            propositions=model.propositions(),
            relations=[name for name in model.relations if name is not None],
        )
    except LimitError:
        case.tally["characteristic", "skipped as too large"] += 1
        return
    colors = case.colors(depth)
    if case.truth(formula) != [color == colors[model.index("w0")] for color in colors]:
        yield f"the characteristic formula of w0 does not define its color in round {depth}"


@check("formulas")
def formulas_respect_colors(case: Case) -> Iterator[str]:
    """A random formula of depth d has one truth value on each color of round d."""
    rng, (props, relations) = Random(case.seed), _vocabulary(case)
    for depth in range(1, case.settings.rounds + 1) if case.quantifiers else ():
        for _ in range(FORMULAS_PER_DEPTH):
            formula = random_formula(
                case.logic,
                depth,
                rng,
                max_degree=case.max_degree + 1,
                props=props,
                relations=relations,
            )
            yield from _splits_a_color(case, formula, case.truth(formula), depth)


@check("fixpoints")
def fixpoints_respect_colors(case: Case) -> Iterator[str]:
    """A random fixpoint formula has one truth value on each color of the stable round."""
    rng, (props, relations) = Random(case.seed), _vocabulary(case)
    if not can_iterate(case.logic, case.max_degree + 1):
        case.tally["fixpoints", "pairs skipped for want of a monotone quantifier"] += 1
        return
    for nesting in range(1, MAX_NESTING + 1):
        formula = random_fixpoint(
            case.logic,
            nesting,
            rng,
            max_degree=case.max_degree + 1,
            props=props,
            relations=relations,
        )
        truth = case.truth(formula)
        case.tally["fixpoints", "constant" if len(set(truth)) == 1 else "not constant"] += 1
        yield from _splits_a_color(case, formula, truth, case.refinement.depth)


def _vocabulary(case: Case) -> tuple[Names, Names]:
    """The propositions and relations of the pair."""
    model = case.model
    relations = list(map(str, model.relations)) if model.has_named_edges else 1
    return sorted(model.propositions()), relations


def _splits_a_color(case: Case, formula: Formula, truth: list[bool], depth: int) -> Iterator[str]:
    colors = case.colors(depth)
    if len(set(zip(colors, truth, strict=True))) > len(set(colors)):
        yield f"{formula} tells apart two worlds that have one color in round {depth}"
