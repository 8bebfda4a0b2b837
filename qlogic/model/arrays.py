"""The arrays behind a model, and their one normal form."""

import itertools
import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import LimitError, ModelError

__all__ = [
    "MAX_EDGES",
    "MAX_WORLDS",
    "Edges",
    "Ints",
    "Labels",
    "check_size",
    "differences",
    "distinct_pairs",
    "encode",
    "entries_of",
    "label_text",
    "offsets_of",
    "owners",
    "pack_edges",
    "pack_labels",
    "propositions_of",
    "ranges",
    "real_valued",
    "row_text",
    "run_bounds",
]

MAX_WORLDS = 100_000_000
MAX_EDGES = 500_000_000

Ints = NDArray[np.signedinteger[Any]]
T = TypeVar("T")

_COLLECTION, _TEXT = (frozenset, list), {str}
_FLOAT = (float, np.floating)
_NUMBER = (int, np.integer, np.bool_, *_FLOAT)


class Labels(NamedTuple):
    """World i has the propositions `sets[ids[i]]`. The sets are distinct, sorted and all in use."""

    ids: Ints
    sets: tuple[frozenset[str], ...]

    def at(self, worlds: Ints) -> "Labels":
        """The labels of these worlds, which may repeat. The sets that are left stay in order."""
        ids = self.ids[worlds]
        used = _used(ids, len(self.sets))
        renumbered = np.zeros(len(self.sets), dtype=np.int32)
        renumbered[used] = np.arange(len(used))
        return Labels(renumbered[ids], tuple(map(self.sets.__getitem__, used)))


class Edges(NamedTuple):
    """Distinct edges, sorted by source, relation and target.

    World i's are those from `offsets[i]` to `offsets[i + 1]`. Edge e is in the relation
    `names[relations[e]]`. The names are sorted and all in use; unnamed edges have the name None.
    """

    offsets: Ints
    targets: Ints
    relations: Ints
    names: tuple[str | None, ...]

    def sources(self) -> Ints:
        return owners(self.offsets)

    def rows(self) -> Iterator[tuple[int, int, int]]:
        """The numbers of each edge's source, target and relation."""
        columns = self.sources(), self.targets, self.relations
        return zip(*(column.data for column in columns), strict=True)


def check_size(worlds: int, edges: int = 0) -> None:
    """Refuse a model past the limits, before any memory is spent on it."""
    for count, limit, what in ((worlds, MAX_WORLDS, "worlds"), (edges, MAX_EDGES, "edges")):
        if count > limit:
            raise LimitError(f"{count:,} {what} are more than the limit of {limit:,}")


def offsets_of(sizes: Ints | Sequence[int]) -> Ints:
    """Where each of several consecutive blocks starts, and where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, dtype=np.int64)
    offsets[1:] = sizes
    np.add.accumulate(offsets, out=offsets)
    return offsets


def differences(offsets: Ints) -> Ints:
    """The inverse of `offsets_of`."""
    return offsets[1:] - offsets[:-1]


def owners(offsets: Ints) -> Ints:
    """The block that each entry belongs to."""
    return np.arange(len(offsets) - 1, dtype=np.int32).repeat(differences(offsets))


def run_bounds(offsets: Ints, relations: Ints) -> Ints:
    """Where each row's entries of each relation start, and where the last ones end.

    >>> run_bounds(np.array([0, 3, 3, 4]), np.array([0, 0, 1, 1])).tolist()
    [0, 2, 3, 4]
    """
    is_bound = np.zeros(len(relations) + 1, dtype=bool)
    is_bound[1:-1] = relations[1:] != relations[:-1]
    is_bound[offsets] = True
    return is_bound.nonzero()[0]


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The ranges of the given starts and sizes, one after another.

    >>> ranges(np.array([5, 0]), np.array([2, 3])).tolist()
    [5, 6, 0, 1, 2]
    """
    offsets = offsets_of(sizes)
    indices: Ints = (starts - offsets[:-1]).repeat(sizes)
    indices += np.arange(offsets[-1])
    return indices


def entries_of(offsets: Ints, blocks: Ints) -> tuple[Ints, Ints]:
    """The places of the entries of these blocks, one block after another; and each one's size."""
    starts = offsets.take(blocks)
    sizes = offsets.take(blocks + 1) - starts
    return ranges(starts, sizes), sizes


def distinct_pairs(size: int, sources: Ints, targets: Ints) -> tuple[Ints, Ints]:
    """The targets of each source below `size`, in order and once each, as offsets and members."""
    keys = np.left_shift(sources, 32, dtype=np.int64)
    keys |= targets
    keys = _rising(keys)
    return offsets_of(np.bincount(keys >> 32, minlength=size)), keys.astype(np.int32)


def encode(values: Iterable[T]) -> tuple[Ints, list[T]]:
    """Number values by first appearance. Returns each one's number, and the distinct values."""
    numbers: dict[T, int] = defaultdict(itertools.count().__next__)
    ids = np.fromiter(map(numbers.__getitem__, values), np.int32)
    return ids, list(numbers)


def label_text(value: object) -> str:
    """A value's text. A whole number has the same text whether it is stored as 1 or as 1.0."""
    whole = isinstance(value, _FLOAT) and float(value).is_integer()
    return str(int(value)) if whole else str(value)  # type: ignore[call-overload]


def propositions_of(label: Any, source: str = "a world's label") -> frozenset[str]:
    """A list is several propositions, None is none, and any other value is one, by its text.

    A vector is one proposition, since position counts in it. A list with several numbers is a
    vector, unless they could be numbered propositions: they rise, and are not just 0 and 1.

    >>> [sorted(propositions_of(label)) for label in (["q", "p"], [0, 1], [2, 1], [1, 2], 2.0)]
    [['p', 'q'], ['0,1'], ['2,1'], ['1', '2'], ['2']]
    """
    if label is None:
        return frozenset()
    if type(label) is str:
        return frozenset([label])
    if isinstance(label, _COLLECTION) and _TEXT.issuperset(map(type, label)):
        return frozenset(label)
    if isinstance(label, dict):
        raise ModelError(f"a world's propositions must be a list of names, not {label!r}")
    if hasattr(label, "tolist") and not isinstance(label, np.generic):
        label = label.tolist()
    items = label if isinstance(label, list | tuple | set | frozenset) else [label]
    numbers = [item for item in items if isinstance(item, _NUMBER)]
    for number in numbers:
        if isinstance(number, _FLOAT) and np.isfinite(number) and number % 1:
            raise real_valued(source, number)
    row = isinstance(items, list | tuple) and len(numbers) > 1
    if row and (max(numbers) <= 1 or not all(map(operator.lt, numbers, numbers[1:]))):
        return frozenset([row_text(items)])
    return frozenset(map(label_text, items))


def row_text(items: Iterable[Any]) -> str:
    """A vector as one name, in which True is 1."""
    return ",".join(label_text(item + 0 if isinstance(item, _NUMBER) else item) for item in items)


def real_valued(source: str, example: object) -> ModelError:
    return ModelError(
        f"{source} holds real numbers, such as {str(example)[:40]}, and each value would be a "
        "proposition of its own. Turn them into names or whole numbers first, by thresholds or "
        "by rounding"
    )


def pack_labels(ids: Ints, sets: Sequence[frozenset[str]]) -> Labels:
    """Labels in normal form, from ids into sets that may repeat or go unused."""
    used = _used(ids, len(sets))
    distinct = sorted({sets[i] for i in used}, key=sorted)
    return Labels(_renumber(ids, used, sets, distinct), tuple(distinct))


def pack_edges(
    size: int, sources: Ints, targets: Ints, relations: Ints, names: Sequence[str | None]
) -> Edges:
    """Edges in normal form, from edges in any order, with ids into names that may repeat."""
    check_size(size, len(sources))
    used = _used(relations, len(names))
    if any(names[i] is not None for i in used):
        names = [name or "" for name in names]
    distinct = sorted({names[i] for i in used}, key=str)
    relations = _renumber(relations, used, names, distinct)
    sources, relations, targets = _sorted_set(size, len(distinct), sources, relations, targets)
    return Edges(
        offsets_of(np.bincount(sources, minlength=size)),
        targets.astype(np.int32),
        relations.astype(np.int32, copy=False),
        tuple(distinct),
    )


def _sorted_set(
    size: int, relation_count: int, sources: Ints, relations: Ints, targets: Ints
) -> tuple[Ints, Ints, Ints]:
    world_bits, relation_bits = size.bit_length(), relation_count.bit_length()
    if 2 * world_bits + relation_bits > 63:
        rows = np.unique(np.column_stack([sources, relations, targets]), axis=0)
        return rows[:, 0], rows[:, 1], rows[:, 2]
    keys = sources.astype(np.int64) << relation_bits
    keys |= relations
    keys <<= world_bits
    keys |= targets
    if (rising := _rising(keys)) is keys:
        return sources, relations, targets
    keys = rising
    targets = keys & ((1 << world_bits) - 1)
    keys >>= world_bits
    return keys >> relation_bits, keys & ((1 << relation_bits) - 1), targets


def _rising(keys: Ints) -> Ints:
    """The array itself if it rises, and else its distinct values. It is sorted on the way."""
    if not np.count_nonzero(keys[1:] <= keys[:-1]):
        return keys
    keys.sort()
    return np.concatenate([keys[:1], keys[1:][keys[1:] != keys[:-1]]])


def _used(ids: Ints, count: int) -> list[int]:
    seen = np.zeros(count, dtype=bool)
    seen[ids] = True
    used: list[int] = seen.nonzero()[0].tolist()
    return used


def _renumber(ids: Ints, used: list[int], old: Sequence[T], new: Sequence[T]) -> Ints:
    rank = {value: i for i, value in enumerate(new)}
    table = np.zeros(len(old), dtype=np.int32)
    table[used] = [rank[old[i]] for i in used]
    return table[ids]
