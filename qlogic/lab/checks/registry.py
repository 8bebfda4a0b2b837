"""What a check is, and the table of all checks."""

from collections.abc import Callable, Iterable, Mapping

from qlogic.errors import ArgumentError, SelfCheckError, listing, suggestion
from qlogic.lab.case import Case

__all__ = ["CHECKS", "STANDARD_ONLY", "Check", "check", "chosen", "complaint"]

Check = Callable[[Case], Iterable[str]]
CHECKS: dict[str, Check] = {}
STANDARD_ONLY: set[Check] = set()
_GROUPS: dict[str, list[str]] = {}


def check(name: str, *, group: str = "", standard_only: bool = False) -> Callable[[Check], Check]:
    """Register a check under a name. With `standard_only`, a rule variant leaves it out."""

    def register(function: Check) -> Check:
        CHECKS[name] = function
        if group:
            _GROUPS.setdefault(group, []).append(name)
        if standard_only:
            STANDARD_ONLY.add(function)
        return function

    return register


def chosen(checks: Mapping[str, Check] | Iterable[str] | str | None) -> Mapping[str, Check]:
    """The checks that have these names or are in these groups, in the order of `CHECKS`.

    >>> list(chosen(["1-wl", "unbounded-game"]))
    ['unbounded game', '1-WL']
    """
    if checks is None or isinstance(checks, Mapping):
        return CHECKS if checks is None else checks
    known, wanted = _GROUPS | {name: [name] for name in CHECKS}, set()
    by_spelling = {_spelled(name): names for name, names in known.items()}
    for name in (
        checks if isinstance(checks, Iterable) and not isinstance(checks, str) else [checks]
    ):
        if _spelled(name) not in by_spelling:
            hint = suggestion(name, known) or f"; they are {listing(known, most=len(known))}"
            raise ArgumentError(f"no check is called {name!r}{hint}")
        wanted.update(by_spelling[_spelled(name)])
    return {name: test for name, test in CHECKS.items() if name in wanted}


def _spelled(name: object) -> str:
    return str(name).casefold().replace("-", " ").replace("_", " ")


def complaint(function: Check, case: Case) -> str | None:
    """The first thing that a check finds wrong. An engine's failed self-check is one too."""
    try:
        faults = function(case)
        if isinstance(faults, str) or not isinstance(faults, Iterable):
            raise ArgumentError(f"a check must yield what is wrong, and not return {faults!r}")
        return next(iter(faults), None)
    except SelfCheckError as error:
        return str(error)
