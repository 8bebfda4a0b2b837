"""The theorem checks that `verify` runs on each pair.

A check is a function of a `Case` that yields a sentence for each thing that is wrong. To add one,
write it here under `@check("its name")`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from random import Random

from qlogic.bisimulation import check_bisimulation
from qlogic.errors import ArgumentError, LimitError, SelfCheckError, counted
from qlogic.frame import looks_only_forward
from qlogic.lab.arguments import Names
from qlogic.lab.case import Case
from qlogic.lab.classical import Pairs, alike, bisimulation_rounds, wl_rounds
from qlogic.lab.minimization import minimize
from qlogic.lab.prover_check import FRAME_CLASSES, Question, is_built_in, random_question
from qlogic.lab.random_logic import (
    can_iterate,
    random_fixpoint,
    random_formula,
    random_linear_quantifier,
)
from qlogic.logic import Family, Formula, Logic
from qlogic.wl import Refinement, compare
from qlogic.wl.characteristic import characteristic_formula
from qlogic.wl.descriptions import Describer
from qlogic.wl.signature import DIAGRAM, form_of

__all__ = [
    "CHECKS",
    "STANDARD_ONLY",
    "Case",
    "Check",
    "check",
    "complaint",
    "prover_is_not_contradicted",
    "question_of",
]

FORMULAS_PER_DEPTH = 2
MAX_NESTING = 3
# Outside the four families, a characteristic formula is exponential in the out-degree.
MAX_DESCRIBED_DEGREE = 4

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
            if formula.depth > depth or not case.is_in_logic(formula):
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
        if formula.depth != case.parting_depth or not case.is_in_logic(formula):
            yield f"{formula} is not a formula of the logic of depth {case.parting_depth}"
        if not truth["w0"] or truth["v0"]:
            yield f"{formula} should be true at w0 and false at v0"


@check("compare")
def comparison_agrees_with_colors(case: Case) -> Iterator[str]:
    """`compare`, which takes the two models apart and stops early, finds the same depth."""
    if case.comparison.depth != case.parting_depth:
        yield f"compare finds them {case.comparison}, but {_qwl(case)}"


@check("certificate")
def only_equivalent_points_have_a_bisimulation(case: Case) -> Iterator[str]:
    """`check_bisimulation` accepts `compare`'s, and rejects the last round before points part."""
    if (parting := case.parting_depth) is not None:
        color = dict(
            zip(case.model.worlds, case.refinement.colors(max(0, parting - 1)), strict=True)
        )
        across = product(*(point.model.worlds for point in case.pair))
        pairs = [("w0", "v0"), *((w, v) for w, v in across if color[w] == color[v])]
        if check_bisimulation(*case.pair, pairs, case.logic):
            yield f"{pairs} passes for a bisimulation, but {_qwl(case)}"
    elif (offered := case.comparison.bisimulation) is None:
        yield f"compare has no bisimulation, but {_qwl(case)}"
    elif not (verdict := check_bisimulation(*case.pair, offered, case.logic)):
        yield f"what compare offers is {verdict}"


@check("minimize")
def minimized_models_are_equivalent(case: Case) -> Iterator[str]:
    """And equivalent points have smallest models of one size. Only `basic` may have a `with`."""
    if case.logic.modalities.variables:
        case.tally["minimize", "pairs skipped for their variables"] += 1
        return
    logic = case.logic if case.logic.is_plain else case.logic.with_members("basic")
    small = minimize(case.pair[0], logic)
    if not compare(case.pair[0], small.model, logic):
        yield f"the minimized model of w0 is not equivalent to it under {logic}"
    equivalent = case.refined(logic).parting_depth("w0", "v0") is None
    if equivalent and small.proved_smallest:
        sizes = len(small.model.worlds), len(minimize(case.pair[1], logic).model.worlds)
        if sizes[0] != sizes[1]:
            yield f"w0 and v0 are equivalent under {logic}, but minimize to the sizes {sizes}"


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
    colors = case.refinement.colors(depth).tolist()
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


@check("1-WL")
def graded_is_classical_wl(case: Case) -> Iterator[str]:
    """Each round of `graded`, with the same `with`, is that round of classical 1-WL."""
    return _compare_rounds(case.graded, wl_rounds(case.points), "classical 1-WL")


@check("bisimulation")
def basic_is_bisimulation(case: Case) -> Iterator[str]:
    """Round d of `basic`, with the same `with`, is d-bisimilarity."""
    basic = case.refined(case.logic.with_members("basic"))
    return _compare_rounds(basic, bisimulation_rounds(case.points), "classical bisimulation")


@check("graded is finest")
def graded_refines_the_logic(case: Case) -> Iterator[str]:
    """Worlds that `graded` keeps together in a round are together in that round of any logic."""
    return _refines(case.graded, case.refinement)


@check("representation")
def representation_is_enough(case: Case) -> Iterator[str]:
    """A family refines as its finite representation does, and more members change nothing."""
    if any(isinstance(member, Family) for member in case.logic.members):
        enough = case.logic.representation(case.max_degree)
        for quantifiers in filter(None, (enough, sorted(case.quantifiers, key=str))):
            finite = case.refined(case.logic.with_members(quantifiers))
            rounds = [_together(finite, depth) for depth in range(finite.depth + 1)]
            yield from _compare_rounds(case.refinement, rounds, f"the list {finite.logic}")


@check("more ranges")
def more_ranges_refine_fewer(case: Case) -> Iterator[str]:
    """Each round refines that round with one variable, term, `converse` or `global` fewer.

    With `basic` or `graded`, two variables can also say all that `converse` and `global` can.
    """
    given = case.logic.modalities
    fewer = [
        replace(given, converse=False),
        replace(given, everywhere=False),
        *(replace(given, terms=tuple(t for t in given.terms if t != gone)) for gone in given.terms),
        *([replace(given, variables=given.variables - 1)] if given.variables > 1 else []),
    ]
    for modalities in fewer:
        if modalities != given:
            yield from _refines(case.refinement, case.refined(Logic(case.logic.plain, modalities)))
    for family in ("basic", "graded") if given.variables > 1 else ():
        with_variables = case.refined(case.logic.with_members(family))
        yield from _refines(with_variables, case.refined(f"{family} with converse, global"))


@check("strong implies weak")
def terms_respect_bisimulation(case: Case) -> Iterator[str]:
    """Under `basic`, weak steps and terms never part bisimilar worlds. Counting ones can."""
    if case.logic.modalities.hidden or case.logic.modalities.terms:
        weak = case.refined(case.logic.with_members("basic"))
        strong = "basic" if looks_only_forward(case.logic) else "basic with converse, global"
        if not _together(case.refined(strong), None) <= _together(weak, None):
            yield f"{weak.logic} parts two worlds that {strong} never does"


@check("prover")
def prover_is_not_contradicted(case: Case) -> Iterator[str]:
    """No model refutes the prover's proof, and its own model is one. The pair plays no part."""
    if case.settings.logic is None and case.number // len(FRAME_CLASSES) % 2:
        return  # every other run through the classes, to keep the default sweep short
    trial = question_of(case).trial()
    case.tally["prover", trial.answer] += 1
    if trial.fault:
        yield trial.fault


def question_of(case: Case) -> Question:
    """Each run of fifteen cases meets every frame class, in an order of its own."""
    run, place = divmod(case.number, len(FRAME_CLASSES))
    order = Random(f"{case.settings.seed}/{run}").sample(FRAME_CLASSES, len(FRAME_CLASSES))
    rng, logic = Random(case.seed), case.logic
    if case.settings.logic is None and not is_built_in(logic):
        logic = logic.with_members(random_linear_quantifier(rng))  # it seldom decides on a table
    return random_question(logic, order[place], rng)


def _vocabulary(case: Case) -> tuple[Names, Names]:
    """The propositions and relations of the pair."""
    model = case.model
    relations = list(map(str, model.relations)) if model.has_named_edges else 1
    return sorted(model.propositions()), relations


def _splits_a_color(case: Case, formula: Formula, truth: list[bool], depth: int) -> Iterator[str]:
    colors = case.refinement.colors(depth).tolist()
    if len(set(zip(colors, truth, strict=True))) > len(set(colors)):
        yield f"{formula} tells apart two worlds that have one color in round {depth}"


def _together(refinement: Refinement, depth: int | None) -> Pairs:
    return alike(refinement.colors(depth).tolist())


def _refines(finer: Refinement, coarser: Refinement) -> Iterator[str]:
    for depth in range(max(finer.depth, coarser.depth) + 1):
        if not _together(finer, depth) <= _together(coarser, depth):
            yield f"in round {depth}, {coarser.logic} parts two worlds that {finer.logic} does not"


def _compare_rounds(refinement: Refinement, rounds: Sequence[Pairs], name: str) -> Iterator[str]:
    """The last of the rounds is stable."""
    for depth in range(max(refinement.depth + 1, len(rounds))):
        if _together(refinement, depth) != rounds[min(depth, len(rounds) - 1)]:
            yield f"in round {depth}, {refinement.logic} differs from {name}"


def _qwl(case: Case) -> str:
    if case.parting_depth is None:
        return "Q-WL never parts the points"
    return f"Q-WL parts the points at depth {case.parting_depth}"
