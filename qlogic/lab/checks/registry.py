"""What a check is, and the table of all checks."""

from collections.abc import Callable, Iterable

from qlogic.errors import ArgumentError, SelfCheckError
from qlogic.lab.case import Case

__all__ = ["CHECKS", "STANDARD_ONLY", "Check", "check", "complaint"]

Check = Callable[[Case], Iterable[str]]
CHECKS: dict[str, Check] = {}
STANDARD_ONLY: set[Check] = set()


def check(name: str, *, standard_only: bool = False) -> Callable[[Check], Check]:
    """Register a check under a name. With `standard_only`, a rule variant leaves it out."""

    def register(function: Check) -> Check:
        CHECKS[name] = function
        if standard_only:
            STANDARD_ONLY.add(function)
        return function

    return register


def complaint(function: Check, case: Case) -> str | None:
    """The first thing that a check finds wrong. An engine's failed self-check is one too."""
    try:
        faults = function(case)
        if isinstance(faults, str) or not isinstance(faults, Iterable):
            raise ArgumentError(f"a check must yield what is wrong, and not return {faults!r}")
        return next(iter(faults), None)
    except SelfCheckError as error:
        return str(error)
