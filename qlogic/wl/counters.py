"""Named whole numbers that a kernel can change."""

from typing import Any

import numpy as np

__all__ = ["Counters", "counters"]

# A numpy record, read and written as `state["name"]` by Python and by compiled code alike.
Counters = Any


def counters(**values: int) -> Counters:
    return np.array([tuple(values.values())], dtype=[(name, np.int64) for name in values])[0]
