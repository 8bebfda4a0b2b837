"""Q-WL's rounds against the textbook algorithms, and against those of other logics."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from qlogic.frame import looks_only_forward
from qlogic.lab.case import Case
from qlogic.lab.checks.registry import check
from qlogic.lab.classical import Pairs, alike, bisimulation_rounds, wl_rounds
from qlogic.logic import Family, Logic
from qlogic.wl import Refinement

__all__: list[str] = []


@check("1-WL")
def graded_is_classical_wl(case: Case) -> Iterator[str]:
    """Each round of `graded`, with the same `with`, is that round of classical 1-WL."""
    return _compare_rounds(case, case.graded, wl_rounds(case.points), "classical 1-WL")


@check("bisimulation")
def basic_is_bisimulation(case: Case) -> Iterator[str]:
    """Round d of `basic`, with the same `with`, is d-bisimilarity."""
    basic = case.refined(case.logic.with_members("basic"))
    return _compare_rounds(case, basic, bisimulation_rounds(case.points), "classical bisimulation")


@check("graded is finest")
def graded_refines_the_logic(case: Case) -> Iterator[str]:
    """Worlds that `graded` keeps together in a round are together in that round of any logic."""
    return _refines(case, case.graded, case.refinement)


@check("representation")
def representation_is_enough(case: Case) -> Iterator[str]:
    """A family refines as its finite representation does, and more members change nothing."""
    if any(isinstance(member, Family) for member in case.logic.members):
        enough = case.logic.representation(case.max_degree)
        for quantifiers in filter(None, (enough, sorted(case.quantifiers, key=str))):
            finite = case.refined(case.logic.with_members(quantifiers))
            rounds = [_together(case, finite, depth) for depth in range(finite.depth + 1)]
            yield from _compare_rounds(case, case.refinement, rounds, f"the list {finite.logic}")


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
            yield from _refines(
                case, case.refinement, case.refined(Logic(case.logic.plain, modalities))
            )
    for family in ("basic", "graded") if given.variables > 1 else ():
        with_variables = case.refined(case.logic.with_members(family))
        yield from _refines(case, with_variables, case.refined(f"{family} with converse, global"))


@check("strong implies weak")
def terms_respect_bisimulation(case: Case) -> Iterator[str]:
    """Under `basic`, weak steps and terms never part bisimilar worlds. Counting ones can."""
    if case.logic.modalities.hidden or case.logic.modalities.terms:
        weak = case.refined(case.logic.with_members("basic"))
        strong = "basic" if looks_only_forward(case.logic) else "basic with converse, global"
        if not _together(case, case.refined(strong), None) <= _together(case, weak, None):
            yield f"{weak.logic} parts two worlds that {strong} never does"


def _together(case: Case, refinement: Refinement, depth: int | None) -> Pairs:
    return alike(case.colors(depth, of=refinement))


def _refines(case: Case, finer: Refinement, coarser: Refinement) -> Iterator[str]:
    for depth in range(max(finer.depth, coarser.depth) + 1):
        if not _together(case, finer, depth) <= _together(case, coarser, depth):
            yield f"in round {depth}, {coarser.logic} parts two worlds that {finer.logic} does not"


def _compare_rounds(
    case: Case, refinement: Refinement, rounds: Sequence[Pairs], name: str
) -> Iterator[str]:
    """The last of the rounds is stable."""
    for depth in range(max(refinement.depth + 1, len(rounds))):
        if _together(case, refinement, depth) != rounds[min(depth, len(rounds) - 1)]:
            yield f"in round {depth}, {refinement.logic} differs from {name}"
