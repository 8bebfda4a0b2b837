"""The model checker, and what needs nothing more than it."""

from qlogic.semantics.extension import Evaluator, extension, truth_values
from qlogic.semantics.graphs import Given
from qlogic.semantics.local import Checker, holds
from qlogic.semantics.shorten import confirm_separates, shorten, shorten_separator
from qlogic.semantics.structure import Structure

__all__ = [
    "Checker",
    "Evaluator",
    "Given",
    "Structure",
    "confirm_separates",
    "extension",
    "holds",
    "shorten",
    "shorten_separator",
    "truth_values",
]
