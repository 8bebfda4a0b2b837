"""From counts between classes to a model, whose worlds are copies of the classes."""

from typing import Any, NamedTuple

import numpy as np

from qlogic.jit import Kernel
from qlogic.lab.class_counts import Counts
from qlogic.model import KripkeModel
from qlogic.model.arrays import Ints, differences, offsets_of, pack_edges

__all__ = ["Copies", "copies_of"]


class Copies(NamedTuple):
    """World i of `model` stands for the world `originals[i]`; those rise, and repeat only if a
    class has more copies than worlds. `images` has each original world's copy, or -1."""

    model: KripkeModel
    originals: Ints
    images: Ints


def copies_of(model: KripkeModel, classes: Ints, counts: Counts, start: int | None) -> Copies:
    """Each copy leads to the first so many copies of a class. The start is the first of its own."""
    needed, (offsets, targets, relations, names) = counts.copies(), counts.edges
    first, size = offsets_of(needed), int(needed.sum())
    # The copies of class c are the worlds `copy[first[c] : first[c + 1]]`.
    copy, originals = np.empty((2, size), dtype=np.int32)
    images, classes = np.empty(len(classes), dtype=np.int32), classes.astype(np.int32)
    left = np.bincount(classes, minlength=len(needed))
    _choose.sized(len(classes))(
        classes, -1 if start is None else start, first, needed.copy(), left, copy, originals, images
    )
    values = counts.values.astype(np.int32, copy=False)
    ends = offsets if values.max(initial=1) == 1 else offsets_of(values)[offsets]
    total = differences(ends) @ needed
    edges, firsts = np.empty((3, total), dtype=np.int32), first.astype(np.int32).take(targets)
    plan = firsts, relations.astype(np.int32, copy=False), values
    _connect.sized(size + int(total))(classes[originals], offsets, *plan, edges)
    sources, places, relations = edges
    labels = model.labels.at(originals)
    adjacency = pack_edges(size, sources, copy.take(places), relations, names)
    small = KripkeModel.from_packed(range(size), labels, adjacency)
    return Copies(small, originals, images)


@Kernel
def _choose(
    classes: Any,
    start: int,
    first: Any,
    missing: Any,
    left: Any,
    copy: Any,
    originals: Any,
    images: Any,
) -> None:
    """Make the earliest worlds of each class its copies, and keep the first place for the start.

    A class has `missing` places to fill and `left` worlds to come. Its last fills all the rest.
    """
    if start >= 0:
        missing[classes[start]] -= 1
    made = 0
    for world in range(len(classes)):
        c, before = classes[world], made
        left[c] -= 1
        if world == start:
            copy[first[c]], originals[made] = made, world
            made += 1
        while missing[c] > 0 and (made == before or left[c] == 0):
            copy[first[c + 1] - missing[c]], originals[made] = made, world
            missing[c] -= 1
            made += 1
        images[world] = before if made > before else -1
    for world in range(len(classes)):
        c = classes[world]
        if images[world] < 0 and first[c] < first[c + 1]:
            images[world] = copy[first[c]]


@Kernel
def _connect(
    classes: Any, offsets: Any, firsts: Any, relations: Any, values: Any, edges: Any
) -> None:
    """`edges` gets a source, a target's place among the copies, and a relation in each column."""
    end = 0
    for world in range(len(classes)):
        for entry in range(offsets[classes[world]], offsets[classes[world] + 1]):
            for place in range(firsts[entry], firsts[entry] + values[entry]):
                edges[0, end], edges[1, end], edges[2, end] = world, place, relations[entry]
                end += 1
