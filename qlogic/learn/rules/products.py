"""Counts, for hundreds of patterns at once, the neighbors or the worlds at which each holds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.jit import Kernel
from qlogic.model.arrays import Ints

__all__ = ["by_count"]


def by_count(table: Any, rows: Ints, types: Ints, truth: Any, outcomes: Any, starts: Ints) -> Any:
    """For the i-th of some rows and each pattern, `outcomes[starts[i] + count]`, or else the last.

    The table is CSR with a column for each type, and `outcomes` are bytes or Booleans. Pattern p
    holds at `types[j]` iff `truth[j, p]`, and at no other type.
    """
    places = np.full(table.shape[1], -1, dtype=np.int32)
    places[types] = np.arange(len(types))
    result = np.empty((len(rows), truth.shape[1]), dtype=np.uint8)
    _look_up.sized(result.size)(
        (table.indptr, table.indices, table.data),
        rows,
        starts,
        places,
        np.ascontiguousarray(truth).view(np.uint8),
        outcomes.view(np.uint8),
        np.empty(truth.shape[1], dtype=np.uint32),
        result,
    )
    return result.view(outcomes.dtype)


@Kernel
def _look_up(
    table: tuple[Ints, Ints, Ints],
    rows: Ints,
    starts: Ints,
    places: Ints,
    truth: NDArray[np.uint8],
    outcomes: NDArray[np.uint8],
    sums: NDArray[np.uint32],
    result: NDArray[np.uint8],
) -> None:
    (offsets, types, numbers), last = table, np.uint32(len(outcomes) - 1)
    for i in range(len(result)):
        row, start, out = rows[i], starts[i], result[i]
        for pattern in range(len(sums)):
            sums[pattern] = start
        for entry in range(offsets[row], offsets[row + 1]):
            place = places[types[entry]]
            if place >= 0:
                holds, number = truth[place], np.uint32(numbers[entry])
                for pattern in range(len(sums)):
                    sums[pattern] += number * holds[pattern]
        for pattern in range(len(sums)):
            out[pattern] = outcomes[min(sums[pattern], last)]
