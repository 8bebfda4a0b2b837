"""Named whole numbers that a kernel can change."""

import functools
from typing import Any

import numpy as np

__all__ = ["Counters", "counters"]

# A numpy record, read and written as `state["name"]` by Python and by compiled code alike.
Counters = Any


def counters(**values: int) -> Counters:
    return np.array(tuple(values.values()), dtype=_record_type(*values))[()]


@functools.cache  # numba, too, is much quicker with a type that it has seen
def _record_type(*names: str) -> np.dtype[np.void]:
    return np.dtype([(name, np.int64) for name in names])
