"""The model checker, and what needs nothing more than it.

`Evaluator._step`, in `extension`, has a clause for each kind of formula. The clauses rest on:

- `graphs` for the atoms and the neighborhoods, and `terms` for those along a term;
- `counting` for the quantifiers, and `variables` and `sparse` for those that bind a variable;
- `fixpoints` for `mu` and `nu`, which it brings into the form of a `circuit` by `reductions`
  and `guards`.

`local` evaluates at one world, and `bitsets` thousands of formulas at all. `unfolding` and `walks`
find the paths and cycles behind a verdict.
"""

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
