"""The kinds of exercise. Each function makes one, for `check` to mark, and takes a `hint`.

An exercise that is found to have no solution is refused with an `ArgumentError`.
"""

from qlogic.exercises.formulas import axiom, distinguishing_formula, formula
from qlogic.exercises.games import opening
from qlogic.exercises.models import countermodel, smallest_model
from qlogic.exercises.pairs import pair, twins
from qlogic.exercises.quantifiers import quantifier
from qlogic.exercises.worlds import bisimulation, classes, valuation, worlds

__all__ = [
    "axiom",
    "bisimulation",
    "classes",
    "countermodel",
    "distinguishing_formula",
    "formula",
    "opening",
    "pair",
    "quantifier",
    "smallest_model",
    "twins",
    "valuation",
    "worlds",
]
