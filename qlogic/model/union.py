"""Disjoint unions."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np

from qlogic.collector import collector_paused
from qlogic.errors import ModelError, listing, option
from qlogic.model.arrays import Edges, Ints, Labels, check_size, offsets_of
from qlogic.model.kripke import KripkeModel, Pointed
from qlogic.model.union_names import UnionNames

__all__ = ["check_comparable", "concatenate", "disjoint_union", "pointed_union"]

T = TypeVar("T")

_LONG = 1000  # Arrays of this length are quicker to shift one by one.


def disjoint_union(*models: KripkeModel) -> KripkeModel:
    """The models side by side. World w of the i-th becomes the world (i, w).

    >>> disjoint_union(KripkeModel(["w"]), KripkeModel(["w", "v"])).worlds
    ((0, 'w'), (1, 'w'), (1, 'v'))
    """
    union, _ = concatenate(models)
    with collector_paused():
        return KripkeModel.from_packed(tuple(UnionNames(models)), union.labels, union.adjacency)


def pointed_union(points: Sequence[Pointed]) -> tuple[KripkeModel, list[int]]:
    """One model that holds all the pointed models, and the index of each point in it.

    Points that all lie in one model get that model back. Otherwise it is the `disjoint_union` of
    their distinct models.
    """
    models = list({id(point.model): point.model for point in points}.values())
    if len(models) == 1:
        return models[0], [point.index for point in points]
    numbered, offsets = concatenate(models)
    start = dict(zip(map(id, models), offsets.tolist(), strict=False))
    union = KripkeModel.from_packed(UnionNames(models), numbered.labels, numbered.adjacency)
    return union, [start[id(point.model)] + point.index for point in points]


def check_comparable(relations: Iterable[tuple[str | None, ...]]) -> None:
    """Refuse a mix of models with named and with unnamed edges, given each one's `relations`."""
    names = {name for of_model in relations for name in of_model}
    if None in names and len(names) > 1:
        raise ModelError(
            f"one model has named edges ({listing(sorted(names - {None}, key=str))}) and another "
            "has unnamed ones. Name both, or drop the names with "
            + option("merge_relations", in_python="model.merge_relations()")
        )


def concatenate(models: Sequence[KripkeModel]) -> tuple[KripkeModel, Ints]:
    """The disjoint union on the worlds 0..n-1, and the offset of each model in it."""
    for model in models:
        if not isinstance(model, KripkeModel):
            raise ModelError(f"expected models, one by one, not a {type(model).__name__}")
    check_comparable(model.relations for model in models)
    sizes, edge_counts = [len(m.worlds) for m in models], [m.edge_count for m in models]
    check_size(size := sum(sizes), sum(edge_counts))
    labels = Labels(*_merged([m.labels for m in models], sorted))
    relations, names = _merged([m.adjacency[2:] for m in models], str)
    ends = [np.zeros(1, dtype=np.int64), *(m.adjacency.offsets[1:] for m in models)]
    # Each model's relations keep their order among all, so its edges stay sorted.
    targets = _stacked([m.adjacency.targets for m in models], sizes)
    edges = Edges(_stacked(ends, [0, *edge_counts]), targets, relations, names)
    return KripkeModel.from_packed(range(size), labels, edges), offsets_of(sizes)


def _merged(
    parts: Sequence[tuple[Ints, Sequence[T]]], key: Callable[[T], Any]
) -> tuple[Ints, tuple[T, ...]]:
    """From several arrays of ids, each into its own values, one into all the values, sorted."""
    values = [value for _, own in parts for value in own]
    rank = {value: i for i, value in enumerate(sorted(set(values), key=key))}
    ids = _stacked([ids for ids, _ in parts], [len(own) for _, own in parts])
    return np.array([rank[value] for value in values], dtype=np.int32)[ids], tuple(rank)


def _stacked(arrays: list[Ints], shifts: list[int]) -> Ints:
    """The arrays joined, each raised by the shifts of those before it."""
    joined = np.concatenate([np.zeros(0, dtype=np.int32), *arrays])
    starts, sizes = list(accumulate(shifts, initial=0))[:-1], list(map(len, arrays))
    if len(joined) < _LONG * len(arrays):
        joined += np.array(starts, dtype=joined.dtype).repeat(sizes)
    else:
        for part, start in zip(np.split(joined, np.cumsum(sizes)), starts, strict=False):
            part += start
    return joined
