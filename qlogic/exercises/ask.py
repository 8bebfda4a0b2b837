"""The kinds of exercise. Each function makes one, for `check` to mark, and takes a `hint`."""

from qlogic.exercises.formulas import axiom, distinguishing_formula, formula, rule
from qlogic.exercises.games import needed_rule, opening
from qlogic.exercises.models import countermodel, smallest_model
from qlogic.exercises.pairs import conflict, parting_pair, separating_pair, twins
from qlogic.exercises.quantifiers import quantifier, strong_quantifier
from qlogic.exercises.worlds import bisimulation, classes, valuation, worlds

__all__ = [
    "axiom",
    "bisimulation",
    "classes",
    "conflict",
    "countermodel",
    "distinguishing_formula",
    "formula",
    "needed_rule",
    "opening",
    "parting_pair",
    "quantifier",
    "rule",
    "separating_pair",
    "smallest_model",
    "strong_quantifier",
    "twins",
    "valuation",
    "worlds",
]
