"""`compare`, its bisimulation and `minimize`, against Q-WL."""

from collections.abc import Iterator
from itertools import product

from qlogic.bisimulation import check_bisimulation
from qlogic.lab.case import Case
from qlogic.lab.checks.registry import check
from qlogic.lab.minimization import minimize
from qlogic.wl import compare

__all__: list[str] = []


@check("compare")
def comparison_agrees_with_colors(case: Case) -> Iterator[str]:
    """`compare`, which takes the two models apart and stops early, finds the same depth."""
    if case.comparison.depth != case.parting_depth:
        yield f"compare finds them {case.comparison}, but {case.parting}"


@check("certificate")
def only_equivalent_points_have_a_bisimulation(case: Case) -> Iterator[str]:
    """`check_bisimulation` accepts `compare`'s, and rejects the last round before points part."""
    if (parting := case.parting_depth) is not None:
        color = dict(zip(case.model.worlds, case.colors(max(0, parting - 1)), strict=True))
        across = product(*(point.model.worlds for point in case.pair))
        pairs = [("w0", "v0"), *((w, v) for w, v in across if color[w] == color[v])]
        if check_bisimulation(*case.pair, pairs, case.logic):
            yield f"{pairs} passes for a bisimulation, but {case.parting}"
    elif (offered := case.comparison.bisimulation) is None:
        yield f"compare has no bisimulation, but {case.parting}"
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
