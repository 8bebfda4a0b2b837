"""The labels of assignments: which of p(x), r(x, y) and x = y are true under each."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from qlogic.frame.assignments import Assignments
from qlogic.logic import Edge, Equal, Formula, Predicate, Scope, parse
from qlogic.model import KripkeModel
from qlogic.model.arrays import Ints, encode, offsets_of, run_bounds
from qlogic.progress import checkpoint

__all__ = ["atom_of", "atom_text", "atomic_types"]

atom_text = functools.lru_cache(maxsize=4096)(str)
atom_of = functools.lru_cache(maxsize=4096)(parse)


def atomic_types(assignments: Assignments) -> tuple[Ints, Sequence[frozenset[str]]]:
    """A number for each assignment, equal exactly when the same atoms are true; and those atoms.

    The number has a digit for what is true of each variable alone, and one for each two.
    """
    axes = range(1, len(assignments.variables) + 1)
    singles, doubles = _digits(assignments)
    digits: list[tuple[tuple[int, ...], list[Ints]]] = [((i,), singles) for i in axes]
    digits += [(pair, doubles) for pair in itertools.combinations(axes, 2)]
    numbers, count = np.zeros(assignments.size, dtype=np.int64), 1
    for own_axes, arrays in digits:
        checkpoint()
        base = 1 + max((int(array.max()) for array in arrays), default=0)
        if count * base >= 2**63:
            dense, count = _renumbered(numbers, count)
            numbers = dense.astype(np.int64)
        spread = (..., *(slice(None) if axis in own_axes else None for axis in axes))
        for batch, array in zip(assignments.batches, arrays, strict=True):
            of_batch = numbers[batch.points].reshape(batch.shape)
            of_batch += (array * count)[spread]
        count *= base
    dense, count = _renumbered(numbers, count)
    examples = np.empty(count, dtype=np.int32)
    examples[dense] = np.arange(assignments.size, dtype=np.int32)
    return dense, _Labels(assignments, examples)


class _Labels(Sequence[frozenset[str]]):
    """The text of each label's atoms, written when asked for: there may be one for each point."""

    def __init__(self, assignments: Assignments, examples: Ints) -> None:
        self._assignments, self._examples = assignments, examples
        self._written: dict[int, frozenset[str]] = {}

    def __len__(self) -> int:
        return len(self._examples)

    def __getitem__(self, number: Any) -> Any:
        if number not in self._written:
            checkpoint()
            values = self._assignments.values(self._examples.item(number))
            atoms = _true_atoms(self._assignments.graphs.union, values)
            self._written[number] = frozenset(map(atom_text, atoms))
        return self._written[number]


def _true_atoms(model: KripkeModel, values: dict[str, int]) -> Iterator[Formula]:
    """A variable without a value satisfies none, not even x = x."""
    for place, (x, world) in enumerate(values.items()):
        yield from (Equal(x, y) for y in list(values)[place:] if values[y] == world)
        yield from (Predicate(name, x) for name in model.propositions_at(world))
        for name, successors in model.neighborhood_at(world).items():
            relation = Scope.ANY_EDGE if name is None else name
            yield from (Edge(relation, x, y) for y in values if values[y] in successors)


def _digits(assignments: Assignments) -> tuple[list[Ints], list[Ints]]:
    """For each batch, an array over the graph and one value; and one over the graph and two."""
    model, batches = assignments.graphs.union, assignments.batches
    links, everyone = _Links(model), np.arange(len(model.worlds))
    alone = model.labels.ids.astype(np.int64) * links.count + links.between(everyone, everyone)
    alone, _ = _renumbered(alone, len(model.labels.sets) * links.count)
    singles = [_with_no_value(alone[batch.worlds]) for batch in batches]
    if len(assignments.variables) == 1 or not batches:
        return singles, []
    codes = []
    for batch in batches:
        x, y = batch.worlds[:, :, None], batch.worlds[:, None, :]
        forth = np.where(x == y, 0, 1 + links.between(x, y))
        codes.append(forth * (links.count + 1) + forth.transpose(0, 2, 1))
    flat, _ = _renumbered(np.concatenate([c.ravel() for c in codes]), (links.count + 1) ** 2)
    parts = (flat[a:b] for a, b in itertools.pairwise(offsets_of([c.size for c in codes])))
    return singles, [_with_no_value(p.reshape(c.shape)) for p, c in zip(parts, codes, strict=True)]


def _with_no_value(digits: Ints) -> Ints:
    """The digits from 1 up, with 0 in a new first place on every axis but the graph's."""
    padded = np.zeros((len(digits), *(n + 1 for n in digits.shape[1:])), dtype=np.int64)
    padded[(slice(None), *[slice(1, None)] * (digits.ndim - 1))] = digits + 1
    return padded


class _Links:
    """Numbers, below `count`, the sets of relations that lead from one world to another."""

    def __init__(self, model: KripkeModel) -> None:
        edges = model.adjacency
        keys = edges.sources().astype(np.int64) << 32 | edges.targets
        order = keys.argsort(kind="stable")
        bounds, sets = run_bounds(edges.offsets, keys[order]), edges.relations[order]
        pairs = keys[order[bounds[:-1]]]
        if len(pairs) < len(keys):
            sets, _ = encode(sets[a:b].tobytes() for a, b in itertools.pairwise(bounds.tolist()))
        # A last pair that equals no other, so that every search ends on one.
        self._pairs, self._sets = np.append(pairs, 2**62), np.append(sets + 1, 0)
        self.count = int(self._sets.max()) + 1

    def between(self, sources: Ints, targets: Ints) -> Ints:
        keys = sources << 32 | targets
        places = self._pairs.searchsorted(keys)
        return np.where(self._pairs[places] == keys, self._sets[places], 0).astype(np.int64)


def _renumbered(numbers: Ints, bound: int) -> tuple[Ints, int]:
    """Numbers below a bound, in the same order but without gaps; and how many there are."""
    if bound > 4 * len(numbers):
        distinct, dense = np.unique(numbers, return_inverse=True)
        return dense.astype(np.int32), len(distinct)
    used = np.zeros(bound, dtype=bool)
    used[numbers] = True
    return (np.cumsum(used, dtype=np.int32) - 1)[numbers], int(used.sum())
