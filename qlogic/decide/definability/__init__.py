"""One logic against another, and one quantifier against a logic, at every out-degree.

Say that a quantifier of width m tells two worlds apart. Merge the colors of their successors into
the 2^m Venn cells of its arguments. The quantifier still tells the worlds apart, and a logic that
did not still does not, as it has only lost sets to ask about. So everything here is about vectors
of 2^m counts, which z3 takes as unknowns.
"""

from qlogic.decide.definability.basis import Basis, counterexample, find_basis
from qlogic.decide.definability.logics import separating_pair
from qlogic.decide.definability.questions import (
    Counts,
    Pair,
    Question,
    plain_placements,
    separators,
)
from qlogic.decide.definability.rays import Rays

__all__ = [
    "Basis",
    "Counts",
    "Pair",
    "Question",
    "Rays",
    "counterexample",
    "find_basis",
    "plain_placements",
    "separating_pair",
    "separators",
]
