"""Real-valued attributes of nodes. A model has no place for them, so they are kept beside it."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ModelError
from qlogic.model.drawn import Columns

if TYPE_CHECKING:
    from qlogic.model.kripke import Attribute

__all__ = [
    "Measurements",
    "Nodes",
    "chosen_among",
    "is_real_valued",
    "joined",
    "measurements_of",
    "set_aside",
    "setting_aside",
    "vector_of",
]

# By name, a number for each world, or NaN. Entry i of a vector x has the name x[i].
Measurements = Mapping[str, NDArray[np.float64]]

_MISSING = frozenset(["", "na", "<na>", "n/a", "null", "none", "?"])
_SEPARATOR = re.compile(r"[\s,;]+")


class Nodes(NamedTuple):
    """The nodes of one graph: how many there are, and their attributes."""

    size: int
    columns: Columns


_aside: ContextVar[tuple[Collection[str] | None, list[Nodes]]] = ContextVar("aside")


@contextmanager
def setting_aside(names: Collection[str] | None) -> Iterator[list[Nodes]]:
    """Meanwhile, no reader of any format takes labels from these node attributes; None is all.

    The list receives the nodes of each graph that is read.
    """
    seen: list[Nodes] = []
    token = _aside.set((names, seen))
    try:
        yield seen
    finally:
        _aside.reset(token)


def set_aside(nodes: Nodes, chosen: "Attribute") -> tuple[Columns, "Attribute"]:
    """The attributes that are left to label these nodes, and what is left of the choice."""
    if (aside := _aside.get(None)) is None:
        return nodes.columns, chosen
    names, seen = aside
    seen.append(nodes)
    if names is None:
        return {}, False
    if chosen and (taken := chosen_among(names, chosen)):
        folded = {name.casefold() for name in taken}
        left = [part for part in chosen.split(",") if part.strip().casefold() not in folded]
        chosen = (chosen.casefold() not in folded and ",".join(left)) or False
    return {n: values for n, values in nodes.columns.items() if str(n) not in names}, chosen


def chosen_among(names: Collection[str], chosen: str) -> list[str]:
    """The names that a choice such as "element,charge" lists, in any letter case."""
    parts = {part.strip().casefold() for part in (chosen, *chosen.split(","))}
    return [name for name in names if name.casefold() in parts]


def is_real_valued(values: Collection[Any], ragged: bool = False) -> bool:
    """Whether all values are numbers or vectors, perhaps as text, and not all of them whole.

    The vectors must be equally long, unless they may be `ragged`.

    >>> is_real_valued([1, "2.5"]), is_real_valued([[0.0, 1.0]]), is_real_valued([0.5, "low"])
    (True, False, False)
    """
    if {int, bool}.issuperset(map(type, values)):
        return False
    has_fraction, widths = False, set()
    for value in values:
        if (numbers := _numbers(value)) is None:
            return False
        has_fraction = has_fraction or any(n % 1 > 0 for n in numbers)
        if not all(map(math.isnan, numbers)):
            widths.add(len(numbers))
    return has_fraction and (ragged or len(widths) == 1)


def measurements_of(graphs: Sequence[Nodes], names: Collection[str]) -> Measurements:
    """These attributes, over the nodes of one graph after another."""
    found: dict[str, NDArray[np.float64]] = {}
    for name in names:
        rows, start = {}, 0
        for size, columns in graphs:
            for i, value in next((v for n, v in columns.items() if str(n) == name), {}).items():
                if (numbers := _numbers(value)) is None:
                    raise ModelError(f"the nodes' {name!r} is real-valued, but one has {value!r}")
                if not all(map(math.isnan, numbers)):
                    rows[start + i] = numbers
            start += size
        if len(widths := sorted(set(map(len, rows.values())))) > 1:
            raise ModelError(
                f"{name!r} has {widths[0]:,} numbers on one node and {widths[-1]:,} on another"
            )
        if rows:
            table = np.full((start, widths[0]), np.nan)
            table[list(rows)] = list(rows.values())
            found |= vector_of(name, table)
    return found


def vector_of(name: str, table: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """The columns of a table with a row for each world, under their names."""
    if table.shape[1] == 1:
        return {name: table[:, 0]}
    return {f"{name}[{i}]": column for i, column in enumerate(table.T)}


def joined(parts: Sequence[Measurements], sizes: Sequence[int]) -> Measurements:
    """Those of a disjoint union, given each part's number of worlds."""
    pairs = list(zip(parts, sizes, strict=True))
    return {
        name: np.concatenate([part[name] if name in part else [np.nan] * n for part, n in pairs])
        for name in dict.fromkeys(name for part in parts for name in part)
    }


def _numbers(value: Any) -> list[float] | None:
    if isinstance(value, float):
        return [value]
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str):
        value = _SEPARATOR.split(value.strip("[]() "))
    try:
        return list(map(_number, value if isinstance(value, list | tuple) else [value]))
    except (ValueError, OverflowError):
        return None


def _number(item: Any) -> float:
    if isinstance(item, float | Real):
        return float(item)
    return math.nan if str(item).casefold() in _MISSING else float(str(item))
