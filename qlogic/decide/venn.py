"""What a quantifier reads of a Venn diagram. Cells and overlaps are indexed by their bits."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from qlogic.logic import Quantifier
from qlogic.logic.builtin import PLAIN

__all__ = ["cells_from", "inputs_of", "overlaps_read"]


def cells_from(overlaps: Sequence[Any]) -> list[Any]:
    """The sizes of the cells from those of the intersections, by inclusion and exclusion.

    >>> cells_from([10, 4, 3, 1])
    [4, 3, 2, 1]
    """
    cells = list(overlaps)
    for argument in range(len(cells).bit_length() - 1):
        for cell in range(len(cells)):
            if not cell >> argument & 1:
                cells[cell] = cells[cell] - cells[cell | 1 << argument]
    return cells


def inputs_of(quantifier: Quantifier) -> list[int]:
    """The sets of cells, as bit masks, whose total sizes are all that a quantifier reads."""
    if quantifier == PLAIN["prime"]:
        return [0b10]
    if quantifier.term is None:
        return [1 << cell for cell in range(2**quantifier.width)]
    terms = [quantifier.term]
    for term in terms:
        terms += term.operands
    return sorted({term.value for term in terms if term.kind == "count"})


@lru_cache(maxsize=1024)
def overlaps_read(quantifier: Quantifier) -> frozenset[int]:
    """The intersections whose sizes the answer depends on. The empty one, 0, is all successors.

    >>> sorted(overlaps_read(Quantifier("sum", "k1 + k2 > k3")))
    [0, 1, 2, 4]
    """
    size, inputs = 2**quantifier.width, inputs_of(quantifier)
    # Row i has the coefficient of each overlap in the size of cell i.
    cells = np.array(cells_from(list(np.eye(size, dtype=int))))
    totals = np.array([[chosen >> cell & 1 for cell in range(size)] for chosen in inputs])
    return frozenset([0, *np.flatnonzero((totals.reshape(-1, size) @ cells).any(axis=0)).tolist()])
