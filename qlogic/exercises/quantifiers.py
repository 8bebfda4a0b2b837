"""Exercises whose answer is a quantifier.

A linear one is right by a proof. Any other, such as a Python function, can only be tried on small
counts, and its mark gives the bound.
"""

from typing import Any

from qlogic import gallery, lab
from qlogic.decide import FrameClass, decide
from qlogic.errors import ArgumentError, UndecidedError
from qlogic.exercises import answers
from qlogic.exercises.marks import Exercise, Mark, refuted, right, wrong
from qlogic.logic import Logic, LogicLike, Quantifier, diamond

__all__ = ["quantifier", "strong_quantifier"]

MAX_SUCCESSORS = 100
MAX_DEGREE = 8

_QUANTIFIER = 'a quantifier, such as "odd", "{k > 3}" or lambda n, k: k > 3'
_FOR_A_PROOF = "A linear condition in braces would get a proof for all."


def quantifier(meant: Any, *, hint: str = "") -> Exercise:
    """Ask for a quantifier of width 1 that agrees with the one `meant`."""
    wanted = _of_width_1(meant)

    def judge(answer: Any) -> Mark:
        yours = _of_width_1(answer)
        formula = diamond("p", quantifier=yours)
        for n in range(MAX_SUCCESSORS + 1):
            for k in range(n + 1):
                if yours(n, k) != wanted(n, k):
                    says = "yes" if yours(n, k) else "no"
                    reason = f"With n = {n} and k = {k}, your quantifier wrongly says {says}."
                    return refuted(reason, gallery.star(p=k, plain=n - k).at(), formula)
        try:
            found = decide(~formula.iff(diamond("p", quantifier=wanted)), FrameClass())
        except UndecidedError:
            return right(f"It agrees for every n up to {MAX_SUCCESSORS}. {_FOR_A_PROOF}")
        if found is None:
            return right("It is proved to give the right answer for every n and k.")
        reason = (
            f"It agrees for every n up to {MAX_SUCCESSORS}, but not at the start of this model."
        )
        return wrong(reason, found.model, formula, problem=str(found.counts or ""))

    return Exercise(_QUANTIFIER, hint, judge)


def strong_quantifier(logic: LogicLike, *, hint: str = "") -> Exercise:
    """Ask for one quantifier that tells apart whatever the logic does."""
    logic = Logic(logic)

    def judge(answer: Any) -> Mark:
        yours = answers.quantifier(answer)
        try:
            pair, reason = lab.separate_logics(logic, yours), "It is proved to, on all models."
        except UndecidedError:
            pair = lab.separate_logics(logic, yours, MAX_DEGREE)
            reason = f"It does, on all models of out-degree up to {MAX_DEGREE}. {_FOR_A_PROOF}"
        if pair is not None:
            return wrong("No formula built on your quantifier tells these two apart.", pair)
        return right(reason)

    return Exercise(_QUANTIFIER, hint, judge)


def _of_width_1(given: Any) -> Quantifier:
    if (read := answers.quantifier(given)).width != 1:
        raise ArgumentError(f"{read} takes {read.width} formulas, and the answer must take one")
    return read
