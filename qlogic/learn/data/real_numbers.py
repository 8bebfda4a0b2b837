"""A column of measurements, with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import FormatError
from qlogic.formats.files import excerpt
from qlogic.learn.data.columns import plain

__all__ = ["real_numbers"]


def _notation(point: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands} '’\xa0\u202f][0-9]{{3}})+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{point}][0-9]*)?|[{point}][0-9]+)(?:[eE][+-]?[0-9]+)?")


_NOTATIONS = {".": _notation(".", ","), ",": _notation(",", ".")}


def real_numbers(name: str, cells: Sequence[str], lines: Sequence[int]) -> NDArray[np.float64]:
    """The cells as numbers in the one notation that fits them all, and NaN for an empty one.

    >>> real_numbers("y", ["1,5", "", "1.200,25"], [2, 3, 4]).tolist()
    [1.5, nan, 1200.25]
    """

    def fault(value: str, problem: str) -> FormatError:
        return FormatError(
            f"line {lines[cells.index(value)]}: {excerpt(value)} in {name!r} {problem}"
        )

    cells = list(map(plain, cells))
    if not (values := list(dict.fromkeys(filter(None, cells)))):
        raise FormatError(f"the column {name!r} has no values")
    misfits = {p: [v for v in values if not n.fullmatch(v)] for p, n in _NOTATIONS.items()}
    point = min(misfits, key=lambda each: len(misfits[each]))
    if misfits[point]:
        raise fault(
            misfits[point][0],
            "is not a plain number, written as the others are. Leave out units and bounds, "
            "and leave a missing value empty",
        )
    if not any(misfits.values()) and (unclear := [value for value in values if "," in value]):
        raise fault(unclear[0], "may have a decimal comma, or count thousands. Write it without")
    texts = {v: re.sub(rf"[^0-9eE+{point}-]", "", v).replace(",", ".") for v in values}
    numbers = {value: float(text) for value, text in texts.items()}
    if huge := [value for value in values if math.isinf(numbers[value])]:
        raise fault(huge[0], "is too large")
    return np.array([numbers.get(cell, np.nan) for cell in cells])
