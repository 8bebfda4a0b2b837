"""Q-WL's rounds against the textbook algorithms, and against those of other logics."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from qlogic.frame import looks_only_forward
from qlogic.lab.case import Case
from qlogic.lab.checks.registry import check
from qlogic.lab.classical import alike, bisimulation_rounds
from qlogic.logic import Family, Logic
from qlogic.wl import Refinement

__all__: list[str] = []

Round = TypeVar("Round")


@check("1-WL")
def graded_is_classical_wl(case: Case) -> Iterator[str]:
    """Each round of `graded`, with the same `with`, is that round of classical 1-WL."""
    return _compare_rounds(case, case.graded, case.classical_colors, _are_alike, "classical 1-WL")


@check("bisimulation")
def basic_is_bisimulation(case: Case) -> Iterator[str]:
    """Round d of `basic`, with the same `with`, is d-bisimilarity."""
    basic = case.refined(case.logic.with_members("basic"))
    rounds = bisimulation_rounds(case.points)
    return _compare_rounds(
        case, basic, rounds, lambda colors, pairs: alike(colors) == pairs, "classical bisimulation"
    )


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
            rounds, name = case.rounds(finite), f"the list {finite.logic}"
            yield from _compare_rounds(case, case.refinement, rounds, _are_alike, name)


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
        if not _is_finer(case.colors(of=case.refined(strong)), case.colors(of=weak)):
            yield f"{weak.logic} parts two worlds that {strong} never does"


def _is_finer(finer: list[int], coarser: list[int]) -> bool:
    """Whether worlds of one color in the first have one color in the second."""
    return len(set(zip(finer, coarser, strict=True))) == len(set(finer))


def _are_alike(colors: list[int], others: list[int]) -> bool:
    return _is_finer(colors, others) and _is_finer(others, colors)


def _refines(case: Case, finer: Refinement, coarser: Refinement) -> Iterator[str]:
    for depth in range(max(finer.depth, coarser.depth) + 1):
        if not _is_finer(case.colors(depth, of=finer), case.colors(depth, of=coarser)):
            yield f"in round {depth}, {coarser.logic} parts two worlds that {finer.logic} does not"


def _compare_rounds(
    case: Case,
    refinement: Refinement,
    rounds: Sequence[Round],
    agree: Callable[[list[int], Round], bool],
    name: str,
) -> Iterator[str]:
    """The last of the rounds is stable."""
    for depth in range(max(refinement.depth + 1, len(rounds))):
        if not agree(case.colors(depth, of=refinement), rounds[min(depth, len(rounds) - 1)]):
            yield f"in round {depth}, {refinement.logic} differs from {name}"
