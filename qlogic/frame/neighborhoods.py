"""The arrays that hold neighborhoods: a point's own, and those that many points share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from qlogic.errors import LimitError
from qlogic.logic import Relation
from qlogic.model.arrays import Ints, differences, entries_of, offsets_of, owners, ranges

__all__ = [
    "NO_ROWS",
    "Adjacency",
    "Block",
    "Shared",
    "check_members",
    "check_sample",
    "gather",
    "stacked",
]

MAX_MEMBERS = 100_000_000
SAMPLED_ROWS = 64


class Adjacency(NamedTuple):
    """Row i has the entries from `offsets[i]` to `offsets[i + 1]`: a target, in a relation."""

    offsets: Ints
    targets: Ints
    relations: Ints

    @classmethod
    def of(cls, offsets: Ints, targets: Ints, relations: Ints | None = None) -> "Adjacency":
        """The one kind of array that kernels are compiled for. By default all is relation 0."""
        relations = np.zeros(len(targets), dtype=np.int32) if relations is None else relations
        arrays = (
            np.ascontiguousarray(offsets, np.int64).view(),
            np.ascontiguousarray(targets, np.int32).view(),
            np.ascontiguousarray(relations, np.int32).view(),
        )
        for array in arrays:
            array.setflags(write=False)
        return cls(*arrays)

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def lengths(self) -> Ints:
        """The number of entries in each row."""
        return differences(self.offsets)

    def sources(self) -> Ints:
        """The row of each entry."""
        return owners(self.offsets if len(self.targets) else NO_ROWS.offsets)  # which spares a pass

    def rows(self, chosen: Ints) -> "Adjacency":
        """These rows, in this order. They may repeat."""
        entries, lengths = entries_of(self.offsets, chosen)
        return Adjacency.of(offsets_of(lengths), self.targets[entries], self.relations[entries])

    def where(self, kept: Ints) -> "Adjacency":
        """The same rows, with only the entries at these increasing places."""
        offsets = kept.searchsorted(self.offsets)
        return Adjacency.of(offsets, self.targets[kept], self.relations[kept])


NO_ROWS = Adjacency.of(np.zeros(1, dtype=np.int64), np.zeros(0, dtype=np.int32))


class Shared(NamedTuple):
    """The neighborhoods of the relations in which many points have the same one.

    In the j-th such relation, point p has the neighborhood numbered `of[p, j]`. It lies between
    `first[j]` and `first[j + 1]`, and its members are that row of `members`.
    """

    of: Ints
    first: Ints
    members: Adjacency

    def links(self) -> Adjacency:
        """A row for each point, whose targets are its neighborhoods."""
        points, relations = self.of.shape
        return Adjacency.of(np.arange(points + 1) * relations, self.of.ravel())

    def relation_of_each(self) -> Ints:
        """For each neighborhood, the place of its relation among the shared ones."""
        return owners(self.first)


class Block(NamedTuple):
    """Some relations, which `rows` numbers from 0.

    Point p has row p. Or the block is one shared relation, and p has the row `row_of[p]`.
    """

    relations: Sequence[Relation]
    rows: Adjacency
    row_of: Ints | None = None


def gather(blocks: Sequence[Block], size: int) -> tuple[tuple[Relation, ...], Adjacency, Shared]:
    """The relations of all blocks, the shared ones last; and their own and shared neighborhoods."""
    own = [block for block in blocks if block.row_of is None]
    shared = [block for block in blocks if block.row_of is not None]
    relations = tuple(relation for block in own + shared for relation in block.relations)
    return relations, _side_by_side(own, size), _one_after_another(shared, size)


def stacked(parts: Sequence[Adjacency]) -> Adjacency:
    """The rows of each in turn. They have one relation."""
    if len(parts) == 1:
        return parts[0]
    offsets = offsets_of(np.concatenate([part.lengths() for part in parts]))
    return Adjacency.of(offsets, np.concatenate([part.targets for part in parts]))


def check_members(count: float, what: str, *, estimated: bool = False) -> None:
    """Refuse neighborhoods that would be too large, before they are built."""
    if count > MAX_MEMBERS:
        size = f"about {int(float(f'{count:.2g}')):,}" if estimated else f"{int(count):,}"
        raise LimitError(
            f"the neighborhoods along {what} would have {size} members in all, and the limit is "
            f"{MAX_MEMBERS:,}. Use a logic without it, or a smaller model. Under basic with no "
            "converse or global, refine and compare count bisimilar worlds once"
        )


def check_sample(rows: int, lengths_of: Callable[[Ints], Ints], what: str) -> None:
    """Refuse so many rows at once if a sample shows them to be far too long.

    A few long rows, such as the root's in a tree, say nothing of the others. So the longest of the
    sample do not decide. What passes here is still counted as it is built.
    """
    sample = np.random.default_rng(0).choice(rows, min(rows, SAMPLED_ROWS), replace=False)
    lengths = np.sort(lengths_of(sample))
    if np.minimum(lengths, lengths[len(lengths) * 7 // 8]).mean() * rows > 2 * MAX_MEMBERS:
        check_members(lengths.mean() * rows, what, estimated=True)


def _side_by_side(blocks: Sequence[Block], size: int) -> Adjacency:
    """Each point's rows of all blocks, joined."""
    if len(blocks) == 1:
        return blocks[0].rows
    offsets = sum((block.rows.offsets for block in blocks), np.zeros(size + 1, dtype=np.int64))
    targets, relations = np.empty((2, offsets[-1]), dtype=np.int32)
    filled, first_relation = offsets[:-1], 0
    for block in blocks:
        lengths = block.rows.lengths()
        places = ranges(filled, lengths)
        targets[places] = block.rows.targets
        relations[places] = block.rows.relations + first_relation
        filled, first_relation = filled + lengths, first_relation + len(block.relations)
    return Adjacency.of(offsets, targets, relations)


def _one_after_another(blocks: Sequence[Block], size: int) -> Shared:
    of = np.empty((size, len(blocks)), dtype=np.int32)
    if not blocks:
        return Shared(of, NO_ROWS.offsets, NO_ROWS)
    first = offsets_of([block.rows.size for block in blocks])
    for j, block in enumerate(blocks):
        assert block.row_of is not None
        of[:, j] = block.row_of + np.int32(first[j])
    return Shared(of, first, stacked([block.rows for block in blocks]))
