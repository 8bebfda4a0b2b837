"""The theorem checks that `verify` runs on each pair.

A check is a function of a `Case` that yields a sentence for each thing that is wrong. To add one,
write it in one of these modules under `@check("its name")`.
"""

from qlogic.lab.case import Case
from qlogic.lab.checks.registry import CHECKS, Check, check

# The checks run, and are reported, in this order.
from qlogic.lab.checks import games, formulas, evidence, rounds, prover  # isort: skip  # noqa: F401

__all__ = ["CHECKS", "Case", "Check", "check"]
