import itertools
import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy

import qlogic as ql
from qlogic.logic import SOME
from qlogic.logic.parser import as_quantifier
from qlogic.logic.quantifier import unreserved

DEFINITIONS = {
    "some": lambda n, k: k >= 1,
    "all": lambda n, k: k == n,
    "atleast(2)": lambda n, k: k >= 2,
    "atmost(2)": lambda n, k: k <= 2,
    "exactly(2)": lambda n, k: k == 2,
    "atleast(4294967297)": lambda n, k: False,
    f"atmost({10**30})": lambda n, k: True,
    "majority": lambda n, k: k > n - k,
    "morethan(28%)": lambda n, k: k > Fraction(28, 100) * n,
    "morethan(0.33333333333333333333333)": lambda n, k: k > 0 and 3 * k >= n,
    "even": lambda n, k: k % 2 == 0,
    "odd": lambda n, k: k % 2 == 1,
    "prime": lambda n, k: k in (2, 3, 5, 7, 11, 13, 17, 19, 23),
    "{n > 0 and k/n > 0.28}": lambda n, k: 25 * k > 7 * n,
    "{n == 0 or not k/n < 1/3}": lambda n, k: 3 * k >= n,
    "{1 <= k < n - 1}": lambda n, k: 1 <= k < n - 1,
    "{-2 ** 2 + k // 2 % 3 == -3}": lambda n, k: k // 2 % 3 == 1,
    "{2 ** -k < 1/8}": lambda n, k: k > 3,
    "{0.1 + 0.2 == 0.3}": lambda n, k: True,
    "{abs(n - 2*k) <= min(1, k, max(n, 0))}": lambda n, k: abs(n - 2 * k) <= min(1, k),
}
PAIRS = [(n, k) for n in range(26) for k in range(n + 1)]


@pytest.mark.parametrize("text", DEFINITIONS)
def test_width_1(text):
    quantifier, expected = as_quantifier(text), [DEFINITIONS[text](n, k) for n, k in PAIRS]
    assert [quantifier(n, k) for n, k in PAIRS] == expected
    assert quantifier.holds_for_each(np.array([(n - k, k) for n, k in PAIRS])).tolist() == expected
    assert pickle.loads(pickle.dumps(quantifier)) == quantifier


@pytest.mark.parametrize(
    ("text", "other"),
    [
        ("more", "k1 > k2"),
        ("more", lambda k1, k2: k1 > k2),
        ("equal", "count(1 & ~2) == count(~(1 | ~2))"),
        ("most", "count(1 & 2) > count(1 & ~2)"),
        ("most", lambda cells, k2: cells[0b11] > cells[0b01]),
    ],
)
def test_width_2(text, other):
    own = ql.Quantifier("own", other)
    assert own.width == 2
    for cells in itertools.product(range(3), repeat=4):
        assert as_quantifier(text).holds(cells) == own.holds(cells)


def test_sympy_conditions_are_exact():
    n, k = sympy.symbols("n k")
    for condition, expected in [
        (k > 0.28 * n, lambda n, k: 25 * k > 7 * n),
        (sympy.Eq(k % 3, 1) | (k**2 > n), lambda n, k: k % 3 == 1 or k * k > n),
        (k >= sympy.ceiling(n / 3), lambda n, k: 3 * k >= n),
        (sympy.Xor(k > 1, sympy.floor(n / 2) < k), lambda n, k: (k > 1) != (n // 2 < k)),
    ]:
        quantifier = ql.Quantifier("q", condition)
        assert [quantifier(*pair) for pair in PAIRS] == [expected(*pair) for pair in PAIRS]
    with pytest.raises(ql.QuantifierError, match="Eq"):
        ql.Quantifier("q", k % 2 == 1)
    with pytest.raises(ql.QuantifierError, match="cannot use sin"):
        ql.Quantifier("q", sympy.sin(k) > 0)


@pytest.mark.parametrize(
    ("share", "meant"),
    [
        (2 / 3, Fraction(2, 3)),
        (1 / 7, Fraction(1, 7)),
        (0.1, Fraction(1, 10)),
        (0.28, Fraction(7, 25)),
        (0.1 * 3, Fraction(3, 10)),
        (1 - 0.99, Fraction(1, 100)),
        ((1 / 3) * (5 / 7) * 0.1, Fraction(1, 42)),
        (617 / 9973, Fraction(617, 9973)),
        (0.333, Fraction(333, 1000)),
        (0.3333333333, Fraction(3333333333, 10**10)),
        (1e-20, Fraction(1, 10**20)),
        (np.float32(2 / 3), Fraction(2, 3)),
        (sympy.Float("0.33", 2), Fraction(33, 100)),
    ],
)
def test_a_sympy_float_is_the_fraction_that_was_meant(share, meant):
    n, k = sympy.symbols("n k")
    quantifier = ql.Quantifier("q", sympy.Eq(k, sympy.sympify(share) * n))
    top, bottom = meant.as_integer_ratio()
    assert quantifier(n=bottom, k=top) and not quantifier(n=bottom, k=top + 1)


def test_a_sympy_guard_comes_before_its_division():
    n, k = sympy.symbols("n k")
    assert not ql.Quantifier("q", (n > 0) & (k / n >= 2 / 3))(0, 0)
    assert ql.Quantifier("q", (k / n > 0.5) | (n < 1))(0, 0)
    assert ql.Quantifier("q", sympy.Implies(k > 0, sympy.Eq(n % k, 0)))(3, 0)


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("k/n > 1/2", "failed at n=0, k=0: it divides by zero"),
        ("2 ** (1/2) > k", "not exact"),
        (lambda n, k: [][k], "failed at n=0, k=0: IndexError"),
        (lambda n, k: None, "returned None"),
        (lambda size, count: True, "takes 'size'"),
    ],
)
def test_a_failing_test_is_named(test, message):
    with pytest.raises(ql.QuantifierError, match=message):
        ql.Quantifier("mine", test)(0, 0)


@pytest.mark.parametrize(
    "refused",
    [
        lambda: as_quantifier("{k ** k ** k > 1}")(30, 30),
        lambda: as_quantifier("{k30 > 1}"),
        lambda: ql.Quantifier("wide", lambda cells: True, width=30),
        lambda: as_quantifier("{" + "-" * 5000 + "k > 0}"),
        lambda: ql.Family("endless", lambda _: itertools.repeat(SOME)).representation(1),
        lambda: ql.parse(" " * 20_000_001),
    ],
)
def test_limits(refused):
    with pytest.raises(ql.LimitError, match="limit"):
        refused()


@pytest.mark.parametrize(
    ("name", "test"),
    [
        ("majority", lambda n, k: 2 * k >= n),
        ("some", "k > 0 and n < 60"),
        ("even", "k1 % 2 == 0 and k2 >= 0"),
        ("more", "k1 >= k2"),
        ("atleast", "k >= 2"),
        ("atleast(2)", "k > 2"),
        ("graded", "k > 0"),
        ("ratio(4)", "k > 0"),
    ],
)
def test_a_built_in_name_is_refused_for_another_test(name, test):
    with pytest.raises(ql.QuantifierError, match="taken by a built-in"):
        ql.Quantifier(name, test)
    with pytest.raises(ql.QuantifierError, match="taken by a built-in"):
        ql.Family(name, lambda top: ["some"])
    assert ql.Quantifier(unreserved(name), test).name == f"own_{name}"


def test_a_built_in_name_is_kept_for_the_same_test():
    assert ql.Quantifier("majority", lambda n, k: k > n - k)(3, 2)
    assert ql.Quantifier("atleast(2)", "k > 1")(3, 2)
    assert ql.Quantifier("more", "k2 < k1").holds((0, 1, 0, 0))
    nearly = ql.Quantifier("some", lambda k: 0 < k < 1000)
    with pytest.raises(ql.QuantifierError, match=r"taken by a built-in.*k=1000"):
        nearly(1000, 1000)


def test_representations():
    def listed(logic, degree):
        return " ".join(map(str, ql.Logic(logic).representation(degree)))

    assert listed("graded", 3) == "some atleast(2) atleast(3)"
    assert listed("graded(2), basic, even", 9) == "some atleast(2) even"
    assert listed("doubling", 7) == "some atleast(2) atleast(4)"
    assert listed("ratio", 3) == "some morethan(1/2) morethan(1/3) morethan(2/3)"
    assert listed("ratio(1000)", 3) == "some morethan(1/2) morethan(167/500) morethan(667/1000)"


def test_logics():
    third = ql.Quantifier("third", "3*k >= n")
    logic = ql.Logic([third, "some, ratio(4)"])
    assert str(logic) == "third, some, ratio(4)"
    assert pickle.loads(pickle.dumps(logic)) == logic == ql.Logic(["ratio(4)", "some", third])
    for bad, message in [
        ("gradd", "did you mean 'graded'"),
        ("graded(0)", "1 or more"),
        ("", "expected a quantifier"),
        ([], "at least one"),
        (None, "a logic is text"),
        ([third, ql.Quantifier("third", "k > 0")], "two different"),
    ]:
        with pytest.raises(ql.QLogicError, match=message):
            ql.Logic(bad)
    with pytest.raises(ql.QuantifierError, match="family broken failed"):
        ql.Logic(ql.Family("broken", lambda top: 1 / 0)).representation(2)


@pytest.mark.parametrize(
    "text", ["{3 ** k % 7 > 2}", "{(n / 2) ** k > 99}", "{(1 - n) ** k < 0}", "prime"]
)
def test_many_diagrams_get_the_answers_of_single_ones(text):
    quantifier = as_quantifier(text)
    for most in (12, 300, 70):
        table = np.array([(outside, k) for outside in range(6) for k in range(most)])
        expected = list(map(quantifier.holds, table.tolist()))
        assert quantifier.holds_for_each(table).tolist() == expected
