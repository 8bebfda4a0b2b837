"""Compares two neighborhoods by how many members they have in each class."""

from typing import Any

import numpy as np

from qlogic.bisimulation.neighborhoods import Sets
from qlogic.jit import Kernel, inline
from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint

__all__ = ["AS_SHARES", "unequal_rows"]

AS_SHARES = 0  # in place of a cap

Span = tuple[Any, Any]  # of entries


def unequal_rows(sets: Sets, classes: Ints, left: Ints, right: Ints, cap: int) -> Ints:
    """The places of the pairs of rows whose counts differ, when capped or as shares."""
    checkpoint()
    differs = np.zeros(len(left), dtype=bool)
    counts = np.zeros((int(classes.max()) + 1, 2), dtype=np.int32)
    relations = np.zeros(0, dtype=np.int32) if sets.relations is None else sets.relations
    seen = classes.astype(np.int32, copy=False).take(sets.members)
    seen, relations, left, right = (_read_only(a, np.int32) for a in (seen, relations, left, right))
    kernel = _compare_rows.sized(2 * (len(left) + len(seen)))
    kernel(_read_only(sets.offsets, np.int64), seen, relations, left, right, cap, counts, differs)
    return differs.nonzero()[0]


def _read_only(array: Ints, kind: Any) -> Ints:
    """The one kind of array that the kernel is compiled for."""
    view: Ints = np.ascontiguousarray(array, dtype=kind).view()
    view.setflags(write=False)
    return view


@Kernel
def _compare_rows(
    offsets: Any,
    seen: Any,
    relations: Any,
    left: Any,
    right: Any,
    cap: int,
    counts: Any,
    differs: Any,
) -> None:
    """Row by row and relation by relation. `seen` is each entry's class."""
    for pair in range(len(left)):
        here, here_stop = offsets[left[pair]], offsets[left[pair] + 1]
        there, there_stop = offsets[right[pair]], offsets[right[pair] + 1]
        while here < here_stop and there < there_stop:
            if len(relations) and relations[here] != relations[there]:
                break
            ours = here, _end_of_relation(relations, here, here_stop)
            theirs = there, _end_of_relation(relations, there, there_stop)
            if not _same_list(seen, ours, theirs):
                differs[pair] |= _counts_differ(seen, ours, theirs, cap, counts)
            here, there = ours[1], theirs[1]
        differs[pair] |= here < here_stop or there < there_stop


@inline
def _end_of_relation(relations: Any, start: Any, stop: Any) -> Any:
    end = start if len(relations) else stop
    while end < stop and relations[end] == relations[start]:
        end += 1
    return end


@inline
def _same_list(seen: Any, ours: Span, theirs: Span) -> bool:
    here, there = ours[0], theirs[0]
    while here < ours[1] and there < theirs[1] and seen[here] == seen[there]:
        here, there = here + 1, there + 1
    return bool(here == ours[1] and there == theirs[1])


@inline
def _counts_differ(seen: Any, ours: Span, theirs: Span, cap: int, counts: Any) -> bool:
    """`counts` is all zeros, before and after."""
    for entry in range(ours[0], ours[1]):
        counts[seen[entry], 0] += 1
    for entry in range(theirs[0], theirs[1]):
        counts[seen[entry], 1] += 1
    differ = False
    for start, end in (ours, theirs):
        for entry in range(start, end):
            here, there = counts[seen[entry], 0], counts[seen[entry], 1]
            counts[seen[entry], 0] = counts[seen[entry], 1] = 0
            if cap == AS_SHARES:
                differ |= here * (theirs[1] - theirs[0]) != there * (ours[1] - ours[0])
            else:
                differ |= min(here, cap) != min(there, cap)
    return differ
