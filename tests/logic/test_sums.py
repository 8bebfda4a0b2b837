"""What a quantifier says of itself in bulk, against its answers one by one."""

import random

import numpy as np
import pytest

import qlogic as ql
from qlogic.logic.sums import cells_by_weight, diagrams_with, true_diagram
from qlogic.logic.venn import spreads

DIAGRAMS = np.array([cells for n in range(7) for cells in spreads(n, 4)])


def number(rng, size):
    if size <= 1:
        return rng.choice(
            ["n", "k1", "k2", "count(1 & 2)", "0", "1", "2", "0.3", "3" * 18, "9" * 19]
        )
    a, b = number(rng, size // 2), number(rng, size // 2)
    operator = rng.choice(["+", "-", "+", "-", "*", "*", "/", "//", "%"])
    rare = [f"abs({a})", f"min({a}, {b})", f"max({a}, {b}, 2)", f"({a})**k2", f"(1 * ({a} < {b}))"]
    return rng.choice(rare) if rng.random() < 0.2 else f"({a} {operator} {b})"


def conditions():
    rng = random.Random(0)

    def comparison():
        a, b, c = (number(rng, rng.choice([1, 1, 2, 4])) for _ in range(3))
        return f"{a} {rng.choice(['<', '>=', '==', '!='])} {b}" + f" <= {c}" * (rng.random() < 0.2)

    for _ in range(150):
        more = rng.choice(["", "", f" and {comparison()}", f" or not {comparison()}"])
        quantifier = ql.Quantifier("q", comparison() + more, width=2)
        yield quantifier, [answer_of(quantifier, cells) for cells in DIAGRAMS.tolist()]


def answer_of(quantifier, cells):
    try:
        return quantifier.holds(cells)
    except ql.QuantifierError:
        return None


def test_conditions_in_bulk_and_by_their_sums():
    dimensions = set()
    for quantifier, expected in conditions():
        defined = [i for i, answer in enumerate(expected) if answer is not None]
        answers = quantifier.holds_for_each(DIAGRAMS[defined]).tolist()
        assert answers == [expected[i] for i in defined], quantifier.condition
        if len(defined) < len(expected):
            with pytest.raises(ql.QuantifierError, match="divides by zero"):
                quantifier.holds_for_each(DIAGRAMS)
        n, sums = DIAGRAMS.sum(axis=1), DIAGRAMS @ np.transpose(quantifier.sums)
        keys = list(map(tuple, np.column_stack([n, sums]).tolist()))
        assert len(set(zip(keys, expected, strict=True))) == len(set(keys)), quantifier.condition
        if len(quantifier.sums) == 1:
            formal = diagrams_with(cells_by_weight(quantifier.sums[0]), 4, n, sums[:, 0])
            assert quantifier.holds_for_each(formal[defined]).tolist() == answers
        dimensions.add(len(quantifier.sums))
    assert dimensions == {1, 2, 3}


@pytest.mark.parametrize(
    ("test", "sums"),
    [
        ("k1 > k2", ((1, 2, 0, 1),)),
        ("(k1 - k2) % 3 == 0 or k2/2 + n > 0.5 * k1", ((1, 2, 0, 1),)),
        ("k1 * k2 > n", ((0, 1, 0, 1), (0, 0, 1, 1))),
        (lambda n, k2: 2 * k2 > n, ((0, 0, 1, 1),)),
    ],
)
def test_no_more_sums_than_needed(test, sums):
    assert ql.Quantifier("q", test).sums == sums


@pytest.mark.parametrize("weights", [(0, 2, 3, 5), (1, 2, 0, 1), (4, 0, 7, 3), (0, 1, 5, 6)])
def test_a_true_diagram_is_found_where_there_is_one(weights):
    for n in range(12):
        possible, sums = (
            {np.dot(c, weights) for c in spreads(n, 4)},
            np.arange(n * max(weights) + 1),
        )
        formal = diagrams_with(cells_by_weight(weights), 4, n, sums).tolist()
        for total, cells in enumerate(formal):
            sizes = true_diagram(weights, cells)
            assert (sizes is not None) == (total in possible)
            assert not sizes or (sum(sizes), np.dot(sizes, weights), min(0, *sizes)) == (
                n,
                total,
                0,
            )


def test_only_a_true_diagram_can_fail():
    formal = diagrams_with(cells_by_weight((0, 2, 3, 5)), 4, 2, np.arange(11))
    answers = ql.Quantifier("q", "4 / (2*k1 + 3*k2 - 1) > 1").holds_for_each(formal)
    assert np.flatnonzero(answers).tolist() == [2, 3, 4]
    with pytest.raises(ql.QuantifierError, match="failed at n=2, k1=2, k2=0"):
        ql.Quantifier("q", "4 / (2*k1 + 3*k2 - 4) > 1").holds_for_each(formal)


def test_functions_in_bulk():
    for test in [lambda n, k1, k2: (n + k1) % (k2 + 2), lambda cells: cells[1] > cells[3]]:
        quantifier = ql.Quantifier("q", test, width=2)
        expected = list(map(quantifier.holds, DIAGRAMS.tolist()))
        assert quantifier.holds_for_each(DIAGRAMS).tolist() == expected
    for test in [lambda k1, k2: k1 / (k2 - 3), lambda k1, k2: True if k2 != 3 else None]:
        with pytest.raises(ql.QuantifierError, match="failed at n=3, k1=0, k2=3"):
            ql.Quantifier("q", test).holds_for_each(DIAGRAMS)


def test_primes_in_bulk():
    prime, k = ql.Logic("prime").members[0], np.arange(200)
    expected = [sum(i % d == 0 for d in range(1, i + 1)) == 2 for i in range(200)]
    assert prime.holds_for_each(np.column_stack([k, k])).tolist() == expected
    assert [prime(300, i) for i in range(200)] == expected
