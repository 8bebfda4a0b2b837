"""The few weighted sums of Venn cells that a quantifier depends on, beside their total n.

`more` has four cells, and looks only at k1 - k2. Whoever goes through all choices of cells need
not tell apart two Venn diagrams with the same n and the same sums.
"""

import math
import operator
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.logic.exact import Term

__all__ = [
    "Sum",
    "argument_sum",
    "cell_sums",
    "cells_by_weight",
    "diagrams_with",
    "distinct_cells",
    "independent",
    "linear_form",
    "sums_in",
    "true_diagram",
]

# A weight for each cell.
Sum = tuple[int, ...]

MAX_WEIGHT = 2**20

# The same with fractions, and a constant at the end.
_Form = list[Fraction]


def argument_sum(index: int, width: int) -> Sum:
    """The size of the argument with this index, counted from 1."""
    return tuple(cell >> (index - 1) & 1 for cell in range(2**width))


def cell_sums(width: int) -> tuple[Sum, ...]:
    """Sums that leave nothing out: each cell by itself, but for the first."""
    return tuple(tuple(int(i == cell) for i in range(2**width)) for cell in range(1, 2**width))


def independent(sums: Iterable[Iterable[Fraction | int]], width: int) -> tuple[Sum, ...]:
    """As few sums as determine all of these, given n. There is at least one.

    The weights of each are whole numbers from 0 up, without a common divisor.

    >>> independent([(0, 1, -1, 0), (2, 0, 4, 2), (1, 1, 1, 1)], width=2)
    ((1, 2, 0, 1),)
    """
    kept, echelon = [], dict[int, _Form]()
    for weights in dict.fromkeys(map(tuple, sums)):
        rest = shifted = [Fraction(weight - weights[0]) for weight in weights]
        for pivot, row in echelon.items():
            if rest[pivot]:
                rest = _combined(rest, row, -rest[pivot] / row[pivot])
        if any(rest):
            echelon[next(i for i, weight in enumerate(rest) if weight)] = rest
            kept.append(_normalized(shifted))
    if any(max(weights) > MAX_WEIGHT for weights in kept):
        return cell_sums(width)
    return tuple(kept) or (argument_sum(1, width),)


def sums_in(term: Term, width: int) -> tuple[Sum, ...]:
    """Those of a condition: its largest linear parts, and the differences that it compares."""
    found: list[_Form] = []
    linear_form(term, width, found)
    return independent((form[:-1] for form in found), width)


def linear_form(term: Term, width: int, found: list[_Form]) -> _Form | None:
    """A term's weights and constant. If it is not linear, its `sums_in` are added to `found`."""
    kind, value, operands = term
    nothing = [Fraction()] * 2**width
    if kind == "constant":
        return [*nothing, Fraction(value)]
    if kind == "count":
        return [*(Fraction(value >> cell & 1) for cell in range(2**width)), Fraction()]
    parts = [linear_form(operand, width, found) for operand in operands]
    forms = [part for part in parts if part is not None]
    if len(forms) == len(parts):
        a, b, zero = forms[0], forms[-1], [*nothing, Fraction()]
        if kind in ("+", "-"):
            return _combined(a, b, Fraction(1 if kind == "+" else -1))
        if kind == "*" and nothing in (a[:-1], b[:-1]):
            return _combined(zero, *((b, a[-1]) if a[:-1] == nothing else (a, b[-1])))
        if kind == "/" and b[:-1] == nothing and b[-1]:
            return _combined(zero, a, 1 / b[-1])
        if kind == "chain":
            forms = [_combined(left, right, Fraction(-1)) for left, right in pairwise(forms)]
    found.extend(forms)
    return None


def distinct_cells(sums: Sequence[Sum]) -> list[int]:
    """Of the cells that add the same to every sum, the first."""
    weights = list(zip(*sums, strict=True))
    return [weights.index(distinct) for distinct in dict.fromkeys(weights)]


def cells_by_weight(weights: Sum) -> dict[int, int]:
    """The first cell with each weight, in rising order."""
    return {weight: weights.index(weight) for weight in sorted(weights)}


def diagrams_with(
    cells: Mapping[int, int], count: int, n: NDArray[Any], sums: NDArray[Any]
) -> NDArray[np.int64]:
    """Rows of so many cell sizes, with these totals and sums. Only the given `cells` are used.

    With more than two weights, some sizes may be negative. A quantifier that depends only on the
    total and the sum cannot tell, but it need not be defined at a sum that no true diagram has.
    """
    # Euclid's algorithm finds sizes with the total 0 and the sum 1.
    divisor, unit, one_in = 0, np.zeros(count, dtype=np.int64), np.eye(count, dtype=np.int64)
    for weight, cell in cells.items():
        rest, sizes = weight, one_in[cell] - one_in[cells[0]]
        while rest and divisor != 1:
            unit, sizes = sizes, unit - divisor // rest * sizes
            divisor, rest = rest, divisor % rest
    columns = np.outer(unit, sums)
    columns[cells[0]] += n
    return columns.T


def true_diagram(weights: Sum, cells: Sequence[int]) -> list[int] | None:
    """Sizes with the same total and sum as these, none of them negative, if there are such.

    >>> true_diagram((0, 2, 3, 5), [-1, 2, 1, 0]), true_diagram((0, 2, 3, 5), [1, -1, 1, 0])
    ([0, 1, 0, 1], None)
    """
    total, top = sum(map(operator.mul, weights, cells)), max(weights)
    # Among `top` smaller weights, some add up to a multiple of it. So the fewest have few of those.
    tops = max(total // top - top, 0)
    fewest: dict[int, tuple[int, ...]] = {0: ()}
    for reached in range(1, total - tops * top + 1):
        ways = ((*fewest[reached - w], w) for w in set(weights) if reached - w in fewest)
        if way := min(ways, key=len, default=None):
            fewest[reached] = way
    if (parts := fewest.get(total - tops * top)) is None or tops + len(parts) > sum(cells):
        return None
    sizes = [0] * len(cells)
    for weight, size in (Counter(parts) + Counter({top: tops})).items():
        sizes[weights.index(weight)] = size
    sizes[weights.index(0)] = sum(cells) - sum(sizes)
    return sizes


def _combined(a: _Form, b: _Form, factor: Fraction) -> _Form:
    return [x + factor * y for x, y in zip(a, b, strict=True)]


def _normalized(weights: _Form) -> Sum:
    scale = math.lcm(*(weight.denominator for weight in weights))
    whole = [int(weight * scale) for weight in weights]
    divisor = math.gcd(*whole) * (1 if next(filter(None, whole)) > 0 else -1)
    least = min(weight // divisor for weight in whole)
    return tuple(weight // divisor - least for weight in whole)
