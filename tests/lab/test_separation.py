import functools
import itertools
import pickle
import random

import pytest

import qlogic as ql
from qlogic import lab
from tests import oracle

DEGREE = 3
# Two worlds of out-degree 3 can see six colors, which is more than the search itself tries.
COUNT_PAIRS = [
    pair
    for colors in range(1, 2 * DEGREE + 1)
    for columns in itertools.combinations_with_replacement(
        [c for c in itertools.product(range(DEGREE + 1), repeat=2) if any(c)], colors
    )
    if max(map(sum, pair := tuple(zip(*columns, strict=True)))) <= DEGREE
]


@functools.cache
def told_apart(logic):
    def answer(q, counts, cell_of):
        cells = [0] * 2**q.width
        for count, cell in zip(counts, cell_of, strict=True):
            cells[cell] += count
        return q.holds(tuple(cells))

    return {
        (a, b)
        for a, b in COUNT_PAIRS
        if any(
            answer(q, a, cell_of) != answer(q, b, cell_of)
            for q in ql.Logic(logic).representation(DEGREE)
            for cell_of in itertools.product(range(2**q.width), repeat=len(a))
        )
    }


def test_the_smallest_pair_matches_brute_force():
    rng = random.Random(0)
    logics = oracle.LOGICS + [oracle.random_quantifier(rng, width) for width in (1, 1, 1, 2, 2)]
    for finer, coarser in rng.sample(list(itertools.permutations(logics, 2)), 250):
        degrees = [sorted(map(sum, p))[::-1] for p in told_apart(finer) - told_apart(coarser)]
        found = lab.separate_logics(finer, coarser, DEGREE)
        sizes = found and [point.model.edge_count for point in found]
        assert sizes == min(degrees, default=None), (finer, coarser)


@pytest.mark.parametrize(
    ("finer", "coarser", "degree"), [("ratio", "ratio(10)", 7), ("graded", "graded(8)", 9)]
)
def test_separations_that_need_high_degrees(finer, coarser, degree):
    assert lab.separate_logics(finer, coarser, degree - 1) is None
    first, second = found = lab.separate_logics(finer, coarser, 12)
    assert found.degree == degree
    assert ql.holds(first, found.formula) and not ql.holds(second, found.formula)
    colors = oracle.rounds(found.model, coarser)[-1]
    assert colors[found.model.index("w0")] == colors[found.model.index("v0")]
    copy = pickle.loads(pickle.dumps(found))
    assert copy == found and copy.formula is found.formula


def test_the_diagram_has_only_covering_steps():
    logics = ["graded", "ratio", "basic", "all", "majority", "graded(2)"]
    diagram = lab.separate_logics(logics, max_degree=6)
    names = diagram.names
    assert {(names[lower], names[upper]) for lower, upper, _ in diagram.steps} == {
        ("basic = all", "ratio"),
        ("basic = all", "graded(2)"),
        ("majority", "ratio"),
        ("ratio", "graded"),
        ("graded(2)", "graded"),
    }
    for lower, upper, witness in diagram.steps:
        assert ql.compare(*witness, diagram.classes[lower][-1]).equivalent
        assert not ql.compare(*witness, diagram.classes[upper][-1]).equivalent
    assert len(diagram.incomparable) == 3 and "out-degree at most 6" in str(diagram)


def test_limits_and_bad_input():
    with pytest.raises(ql.LimitError, match="max_degree"):
        lab.separate_logics("basic", "all", 10**9)
    with pytest.raises(ql.ArgumentError, match="list of logics"):
        lab.separate_logics("basic")
    with pytest.raises(ql.OutOfTimeError):
        lab.separate_logics("basic", "graded", 50, timeout=0)


@pytest.mark.parametrize(("finer", "coarser"), [("graded", "basic"), ("more", "majority")])
def test_a_generous_bound_still_finds_a_small_pair(finer, coarser):
    found = lab.separate_logics(finer, coarser, 10**9)
    assert found is not None and found == lab.separate_logics(finer, coarser, 6)
