"""Reads the arguments that may list several logics or depths."""

from collections.abc import Iterable
from typing import Any

from qlogic.errors import ArgumentError, whole_number
from qlogic.logic import Family, Logic, Quantifier
from qlogic.logic.modalities import Modalities

__all__ = ["candidate_depths", "candidate_logics"]

DEPTHS = (1, 2, 3, 4)


def candidate_logics(logic: Any) -> list[Logic]:
    """Each item of a list as a logic of its own. A list with a quantifier or family is one.

    >>> candidate_logics(["some, majority", "graded with converse, global"])
    [Logic('some, majority'), Logic('graded with converse, global')]
    """
    logics = list(logic) if isinstance(logic, list | tuple) else [logic]
    if not logics:
        raise ArgumentError("logic is an empty list; give one logic, or several to choose among")
    if any(isinstance(item, Quantifier | Family | Modalities) for item in logics):
        return [Logic(logics)]
    return list(dict.fromkeys(map(Logic, logics)))


def candidate_depths(depth: Any) -> list[int]:
    if depth is None:
        return list(DEPTHS)
    depths = list(depth) if isinstance(depth, Iterable) and not isinstance(depth, str) else [depth]
    if not depths:
        raise ArgumentError(
            "depth is an empty list; give one depth, several to choose among, or None"
        )
    return sorted({whole_number(each, "depth") for each in depths})
