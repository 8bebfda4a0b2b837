"""Exercises whose answer is a quantifier. It is right only by a proof."""

from typing import Any

from qlogic import gallery, lab
from qlogic.decide import FrameClass, decide
from qlogic.errors import ArgumentError, UndecidedError
from qlogic.exercises import answers
from qlogic.exercises.marks import Exercise, Mark, refuted, right, wrong
from qlogic.exercises.tracing import traced
from qlogic.logic import Logic, LogicLike, Quantifier, diamond

__all__ = ["quantifier", "strong_quantifier"]

MAX_SUCCESSORS = 100

_QUANTIFIER = 'a quantifier, such as "odd", "{k > 3}" or lambda n, k: k > 3'


def quantifier(meant: Any, *, hint: str = "") -> Exercise:
    """Ask for a quantifier of width 1 that agrees with the one `meant`."""
    wanted = traced(_of_width_1(meant))

    def judge(answer: Any) -> Mark:
        yours = _of_width_1(answer)
        formula = diamond("p", quantifier=yours)
        for n in range(MAX_SUCCESSORS + 1):
            for k in range(n + 1):
                if yours(n, k) != wanted(n, k):
                    says = "yes" if yours(n, k) else "no"
                    reason = f"With n = {n} and k = {k}, your quantifier wrongly says {says}."
                    return refuted(reason, gallery.star(p=k, plain=n - k).at(), formula)
        exact = diamond("p", quantifier=traced(yours))
        try:
            found = decide(~exact.iff(diamond("p", quantifier=wanted)), FrameClass())
        except UndecidedError:
            tried = f"it agrees for every n up to {MAX_SUCCESSORS}"
            raise UndecidedError(f"{tried}, but a proof for all needs a linear test") from None
        if found is None:
            return right("It is proved to give the right answer for every n and k.")
        reason = (
            f"It agrees for every n up to {MAX_SUCCESSORS}, but not at the start of this model."
        )
        return wrong(reason, found.model, exact, problem=str(found.counts or ""))

    return Exercise(_QUANTIFIER, hint, judge)


def strong_quantifier(logic: LogicLike, *, hint: str = "") -> Exercise:
    """Ask for one quantifier that tells apart whatever the logic does."""
    logic = Logic(logic)

    def judge(answer: Any) -> Mark:
        if (pair := lab.separate_logics(logic, traced(answers.quantifier(answer)))) is not None:
            return wrong("No formula built on your quantifier tells these two apart.", pair)
        return right(f"It is proved to tell apart whatever '{logic}' does, on all models.")

    return Exercise(_QUANTIFIER, hint, judge)


def _of_width_1(given: Any) -> Quantifier:
    if (read := answers.quantifier(given)).width != 1:
        raise ArgumentError(f"{read} takes {read.width} formulas, and the answer must take one")
    return read
