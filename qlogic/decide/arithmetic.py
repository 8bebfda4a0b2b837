"""Quantifiers as linear integer arithmetic, and a way to run z3 that can be stopped."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future, wait
from decimal import Decimal
from functools import lru_cache

import z3

from qlogic.decide.linear import NotLinear, Translation
from qlogic.errors import SelfCheckError, UndecidedError
from qlogic.logic import Quantifier
from qlogic.logic.builtin import Builtin
from qlogic.progress import checkpoint

__all__ = ["check", "condition_on", "is_linear", "value_in"]

_POLL_SECONDS = 0.02

# Each context of z3 has 17 MB of tables, and getting these anew from the system takes longer than
# most proofs. glibc keeps twice as much free memory as the largest block that it has seen freed.
# This block is never touched, and so costs nothing.
bytes(30 << 20)


def condition_on(quantifier: Quantifier, cells: Sequence[z3.ArithRef]) -> z3.BoolRef | None:
    """That the quantifier holds of these Venn cells, or None if it is not linear.

    The caller sees to it that no cell is negative. A linear condition that divides by zero, at any
    out-degree, raises the `QuantifierError` that evaluating it there would.

    >>> third = Quantifier("third", "n > 0 and k/n >= 1/3")
    >>> z3.simplify(condition_on(third, [z3.IntVal(4), z3.IntVal(2)]))
    True
    """
    if not is_linear(quantifier):
        return None
    if isinstance(quantifier, Builtin):
        return quantifier.test(*cells)
    assert quantifier.term is not None
    return Translation(quantifier.term, cells).holds


@lru_cache(maxsize=1024)
def is_linear(quantifier: Quantifier) -> bool:
    """Whether `condition_on` can write the quantifier. It raises as that does."""
    if isinstance(quantifier, Builtin):
        return quantifier.is_linear
    if quantifier.term is None:
        return False
    context = _scratch_context(threading.get_ident())
    cells = z3.IntVector("cell", 2**quantifier.width, context)
    try:
        failures = Translation(quantifier.term, cells).failures
    except NotLinear:
        return False
    if not failures:
        return True
    solver = z3.SimpleSolver(context)
    solver.add(z3.Or(failures), *(cell >= 0 for cell in cells))
    if check(solver):
        sizes = [value_in(solver.model(), cell) for cell in cells]
        quantifier.holds([0] * len(cells))  # a dead end is the usual cause, and has a hint
        quantifier.holds(sizes)
        raise SelfCheckError(f"{quantifier} does not divide by zero where its translation does")
    return True


@lru_cache(maxsize=1)
def _scratch_context(thread: int) -> z3.Context:
    """For questions of yes or no. Which solution z3 finds depends on what a context has seen."""
    return z3.Context()


def value_in(model: z3.ModelRef, term: z3.ArithRef) -> int:
    """The value of an integer term, however many digits it has."""
    return int(Decimal(model.eval(term, model_completion=True).as_string()))


def check(solver: z3.Solver, *assumptions: z3.BoolRef, effort: int = 0) -> bool:
    """Whether the solver's constraints and the assumptions can all be met.

    z3 works in a thread of its own, so this one hears Ctrl-C and the time limit, and then stops it.
    No effort is small enough to do without that, since it does not count the digits of numbers.
    If z3 gives up, or spends an `effort` that is not 0, this raises `UndecidedError`.
    """
    checkpoint()
    solver.set(ctrl_c=False, rlimit=effort)  # `ctrl_c` would take the signal away from Python
    # The garbage collector may free terms in this thread while z3 works in the other.
    z3.Z3_enable_concurrent_dec_ref(solver.ctx.ref())
    answer: Future[z3.CheckSatResult] = Future()

    def solve() -> None:
        if answer.set_running_or_notify_cancel():
            try:
                answer.set_result(solver.check(*assumptions))
            except Exception as error:
                answer.set_exception(error)

    try:
        threading.Thread(target=solve, daemon=True).start()
        while not wait([answer], _POLL_SECONDS).done:
            checkpoint()
    finally:
        while not answer.cancel() and not answer.done():
            solver.interrupt()  # it is lost if z3 has not yet begun, so it is repeated
            wait([answer], _POLL_SECONDS)
    if answer.result() == z3.unknown:
        raise UndecidedError(f"unknown: z3 gave up on the arithmetic ({solver.reason_unknown()})")
    return bool(answer.result() == z3.sat)
