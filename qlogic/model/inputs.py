"""Checks what users pass to a model's constructors."""

from collections.abc import Hashable, Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qlogic.errors import ModelError
from qlogic.model.arrays import Ints, label_text, row_text

__all__ = ["column", "endpoints", "index_worlds", "relation_name"]


def index_worlds(worlds: Sequence[Hashable]) -> dict[Hashable, int]:
    indices: dict[Hashable, int] = {}
    for i, world in enumerate(worlds):
        try:
            first = indices.setdefault(world, i)
        except TypeError:
            raise ModelError(f"{world!r} cannot name a world: it is not hashable") from None
        if first != i:
            raise ModelError(f"the world {world!r} is listed twice")
    if None in indices:
        raise ModelError("None cannot name a world: it stands for no world")
    return indices


def relation_name(value: object) -> str | None:
    if value is None or type(value) is str:
        return value
    if isinstance(value, list) and value and all(isinstance(item, Real) for item in value):
        return row_text(value)
    if isinstance(value, dict | list | set):
        raise ModelError(f"an edge's relation must be one name, not {value!r}")
    return label_text(value)


def endpoints(values: ArrayLike, n: int, name: str) -> Ints:
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise ModelError(f"{name} must be a flat array of whole numbers")
    if array.size and not 0 <= array.min() <= array.max() < n:
        stray = array[(array < 0) | (array >= n)][0]
        raise ModelError(f"{name} has {stray}, but the {n:,} worlds are numbered from 0")
    return array.astype(np.int32, copy=False)


def column(
    values: Iterable[Any] | None, length: int, name: str, owners: str
) -> tuple[Ints, list[Any]]:
    """Ids into a list of values, for an optional column with one item per world or edge."""
    if values is None:
        return np.zeros(length, dtype=np.int32), [None]
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype != object:
        distinct, ids = np.unique(values, return_inverse=True)
        items = list(distinct)
    else:
        items = list(values)
        ids = np.arange(len(items))
    if len(ids) != length:
        raise ModelError(f"there are {len(ids):,} {name} for {length:,} {owners}")
    return ids, items
