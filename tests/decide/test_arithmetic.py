import _thread
import contextvars
import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy
import z3

import qlogic as ql
from qlogic.decide.arithmetic import check, condition_on, is_linear
from qlogic.decide.linear import NotLinear, Translation
from qlogic.logic.builtin import PLAIN
from qlogic.logic.parser import as_quantifier
from qlogic.progress import time_limit

n, k = sympy.symbols("n k")

LINEAR = [
    *sorted(PLAIN.keys() - {"prime"}),
    *["atleast(2)", "atmost(1)", "exactly(3)", "morethan(2/7)", f"atmost({10**40})"],
    "{n > 0 and k/n > 1/2}",
    "{n == 0 or abs(k/n - 1/2) < 0.2}",
    "{0 < k <= n and 50 < 100 * k / n}",
    "{0 < n > 0 < k/n < 3/4}",
    "{k == 2 or (n - 5) / (k - 2) <= -1/2}",
    "{k2 > 0 and count(1 & 2)/k2 >= min(2/3, k1/(2*k2))}",
    "{(k - n) // 2 % -3 == -1}",
    "{k % 1.5 == 1/2}",
    "{(k > 1) * n + (n > 2) + true >= 3}",
    "{k * 10**9000 > n * (10**9000 - 1) / 2}",
    "{k ** 1 + n ** 0 > 2 ** -1 + max(1, 2) * n / 4}",
    "{false and 1/0 > k}",
    ql.Quantifier("wider", "k1 > n / 2", width=2),
    ql.Quantifier("floor", sympy.Eq(sympy.floor(n / 3), k % 2)),
]


def at(expression, cells, sizes):
    values = [(cell, z3.IntVal(size, cell.ctx)) for cell, size in zip(cells, sizes, strict=True)]
    value = z3.simplify(z3.substitute(expression, *values))
    assert z3.is_true(value) or z3.is_false(value)
    return z3.is_true(value)


@pytest.mark.parametrize("given", LINEAR, ids=str)
def test_the_translation_answers_as_the_quantifier(given):
    quantifier = as_quantifier(given)
    cells = z3.IntVector("c", 2**quantifier.width, z3.Context())
    condition = condition_on(quantifier, cells)
    for sizes in itertools.product(range(7 if quantifier.width == 1 else 3), repeat=len(cells)):
        assert at(condition, cells, sizes) == quantifier.holds(sizes)


def random_number(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(["n", "k1", "k2", "count(1 & ~2)", "0", "1", "2", "3", "(-2)", "1.5"])
    a, b = random_number(rng, depth - 1), random_number(rng, rng.randrange(depth))
    return rng.choice(
        [f"({a} {symbol} {b})" for symbol in ("+", "-", "*", "/", "//", "%")]
        + [f"min({a}, {b})", f"max({a}, {b}, 1)", f"abs({a})", f"({a} ** {rng.randint(-1, 1)})"]
        + [random_truth(rng, depth - 1)]
    )


def random_truth(rng, depth):
    if depth > 0 and rng.random() < 0.4:
        a, b = random_truth(rng, depth - 1), random_truth(rng, depth - 1)
        return rng.choice([f"({a} and {b})", f"({a} or {b})", f"(not {a})"])
    text = random_number(rng, depth)
    for _ in range(rng.choice([1, 1, 2])):
        text += f" {rng.choice(['<', '<=', '==', '!=', '>=', '>'])} {random_number(rng, depth)}"
    return f"({text})"


def test_random_conditions_hold_and_fail_where_their_translations_do():
    rng, cells, outcomes = random.Random(0), z3.IntVector("c", 4), []
    for _ in range(400):
        quantifier = ql.Quantifier("q", random_truth(rng, rng.randint(1, 3)), width=2)
        try:
            translation = Translation(quantifier.term, cells)
        except NotLinear:
            continue
        for _ in range(8):
            sizes = [rng.choice([0, 0, 1, 2, 3, 7]) for _ in cells]
            if any(at(failure, cells, sizes) for failure in translation.failures):
                with pytest.raises(ql.QuantifierError, match="divides by zero"):
                    quantifier.holds(sizes)
                outcomes.append(None)
            else:
                outcomes.append(quantifier.holds(sizes))
                assert at(translation.holds, cells, sizes) == outcomes[-1], quantifier.condition
    assert min(map(outcomes.count, (True, False, None))) > 50


@pytest.mark.parametrize(
    "given",
    ["prime", "{k * k > n}", "{2 ** k > n}", "{n % (k + 1) == 0}", ql.Quantifier("f", lambda k: k)],
    ids=str,
)
def test_what_is_not_linear(given):
    assert condition_on(as_quantifier(given), z3.Ints("a b")) is None


@pytest.mark.parametrize(
    ("text", "place"),
    [("{k/n > 1/2}", "n=0, k=0"), ("{k/n > 1/2 and n > 0}", "n=0"), ("{1/(k - 99) < 1}", "k=99")],
)
def test_a_condition_that_can_divide_by_zero_is_refused(text, place):
    with pytest.raises(ql.QuantifierError, match=f"{place}.*divides by zero"):
        is_linear(as_quantifier(text))


def pigeons():
    context = z3.Context()
    holes, solver = z3.IntVector("hole", 40, context), z3.SimpleSolver(context)
    solver.add(*(z3.And(hole > 0, hole < len(holes)) for hole in holes))
    solver.add(*(a != b for a, b in itertools.combinations(holes, 2)))
    return solver


def test_check_answers_or_says_that_it_cannot():
    solver, x = z3.Solver(), z3.Int("x")
    solver.add(x > 0)
    assert check(solver)
    assert not check(solver, x < 0)
    limited = pigeons()
    with pytest.raises(ql.UndecidedError, match="gave up"):
        check(limited, effort=1000)


def test_even_a_small_effort_is_spent_where_it_can_be_stopped(monkeypatch):
    """With coefficients of 900 digits, an effort of 20,000 takes seconds."""
    threads, solver = [], z3.SimpleSolver()
    monkeypatch.setattr(solver, "check", lambda *_: threads.append(threading.get_ident()) or z3.sat)
    assert check(solver, effort=1) and check(solver)
    assert len(threads) == 2 and threading.get_ident() not in threads


def test_check_obeys_the_time_limit_in_any_thread():
    solver = pigeons()
    with time_limit(0.05), ThreadPoolExecutor() as pool:
        error = pool.submit(contextvars.copy_context().run, check, solver).exception()
    assert isinstance(error, ql.OutOfTimeError)
    assert not check(solver, z3.BoolVal(False, solver.ctx))


def test_check_hears_ctrl_c():
    solver = pigeons()
    threading.Timer(0.05, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        check(solver)
