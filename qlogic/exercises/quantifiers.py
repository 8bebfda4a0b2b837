"""Judges of answers that are quantifiers. Each takes what was asked for, and then the answer."""

from typing import Any

from qlogic import gallery, lab
from qlogic.errors import ArgumentError
from qlogic.exercises import answers
from qlogic.exercises.marks import Mark, right, wrong
from qlogic.logic import diamond

__all__ = ["as_strong_as", "same_test"]

MAX_SUCCESSORS = 100
MAX_DEGREE = 8


def same_test(meant: str, answer: Any) -> Mark:
    """The answer is a quantifier of width 1 that agrees with the one that is meant."""
    yours, wanted = answers.quantifier(answer), answers.quantifier(meant)
    if yours.width != 1:
        raise ArgumentError(f"{yours} takes {yours.width} formulas, and the answer must take one")
    for n in range(MAX_SUCCESSORS + 1):
        for k in range(n + 1):
            if yours(n, k) != wanted(n, k):
                says = "yes" if yours(n, k) else "no"
                reason = f"With n = {n} and k = {k}, your quantifier wrongly says {says}."
                return wrong(
                    reason, gallery.star(p=k, plain=n - k).at(), diamond("p", quantifier=yours)
                )
    return right(f"It gives the right answer for every n up to {MAX_SUCCESSORS}.")


def as_strong_as(logic: str, answer: Any) -> Mark:
    """The answer is one quantifier that tells apart whatever the logic does."""
    yours = answers.quantifier(answer)
    if (pair := lab.separate_logics(logic, yours, MAX_DEGREE)) is not None:
        return wrong("No formula built on your quantifier tells these two apart.", pair)
    return right(f"It does, on all models of out-degree up to {MAX_DEGREE}.")
