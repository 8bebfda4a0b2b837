"""A frame with a point of each type in a table, on which the types' short formulas are built."""

from collections.abc import Iterator

import numpy as np

from qlogic.frame import Adjacency, Block, Frame, gather
from qlogic.model.arrays import Ints, offsets_of, ranges
from qlogic.wl.layers import Layer
from qlogic.wl.type_table import TypeTable

__all__ = ["Exemplars"]


class Exemplars:
    """The `frame`, and its `History`.

    The point of a depth-d type has its example's neighbors among the points of depth d - 1, in as
    many copies as are needed. So it agrees up to depth d with all training points of its type.
    Types of all depths are numbered in a row here.
    """

    def __init__(self, table: TypeTable, variables: tuple[str, ...]) -> None:
        parents = [table.parents(d + 1) for d in range(len(table.rounds))]
        sizes = [len(table.atoms), *map(len, parents)]
        self._first_type = offsets_of(sizes)
        self._depth = np.repeat(np.arange(len(sizes)), sizes)
        self._parent, label = _ancestry(sizes[0], parents)
        own, shared, links = self._examples(table)

        copies = np.ones(sum(sizes), dtype=np.int64)
        for layer in (own, shared):
            np.maximum.at(copies, layer.color, layer.number)
        self._first_point = offsets_of(copies)
        self._type = np.repeat(np.arange(len(copies)), copies)

        blocks = [Block(table.own_relations, self._adjacency(own.rows(self._type)))]
        for j, relation in enumerate(table.shared_relations):
            used, row_of = np.unique(links[:, j], return_inverse=True)
            blocks.append(Block([relation], self._adjacency(shared.rows(used)), row_of[self._type]))
        neighborhoods = gather(blocks, len(self._type))
        self.frame = Frame(label[self._type], table.atoms, *neighborhoods, variables)
        self._views = self._type.data, self._parent.data, self._depth.data  # quicker for one item
        self._by_parent = np.argsort(self._parent, kind="stable")
        self._first_child = offsets_of(np.bincount(self._parent + 1, minlength=len(copies) + 1))

    def points(self, depth: int) -> Ints:
        """The point of each type of a depth."""
        return self._first_point[self._first_type[depth] : self._first_type[depth + 1]]

    def color(self, point: int, depth: int) -> int:
        type_of, parent, depth_of = self._views
        kind = type_of[point]
        while depth_of[kind] > depth:
            kind = parent[kind]
        return kind

    def colors(self, points: Ints, depth: int) -> Ints:
        kinds = self._type[points]
        while len(deeper := np.flatnonzero(self._depth[kinds] > depth)):
            kinds[deeper] = self._parent[kinds[deeper]]
        return kinds

    def parting_depth(self, first: int, second: int) -> int | None:
        type_of, parent, depth_of = self._views
        a, b, depth = type_of[first], type_of[second], None
        while a != b:
            a, b, depth = parent[a], parent[b], depth_of[a]
        return depth

    def splits(self, point: int, depth: int) -> Iterator[tuple[int, list[int]]]:
        for kind in (self.color(point, d) for d in range(depth, -1, -1)):
            first, last = self._first_child[self._parent[kind] + 1 :][:2]
            siblings = self._by_parent[first:last]
            yield (
                self._first_point.item(kind),
                self._first_point[siblings[siblings != kind]].tolist(),
            )

    def _examples(self, table: TypeTable) -> tuple[Layer, Layer, Ints]:
        """Over all depths: each type's own neighbors, each type of shared neighborhood's members,
        and each type's shared neighborhoods. Those of depth 0 are empty."""
        count = len(table.shared_relations)
        own, shared = [_empty(len(table.atoms))], [_empty(count)]
        links = [np.tile(np.arange(count), (len(table.atoms), 1))]
        first_neighborhood = count
        for (seen, members, linked), below in zip(table.examples, self._first_type, strict=False):
            links.append(linked + first_neighborhood)
            first_neighborhood += len(members.parent)
            own.append(seen._replace(color=seen.color + below))
            in_a_block = 0 * members.relation  # each shared relation is one of its own
            shared.append(members._replace(color=members.color + below, relation=in_a_block))
        return _stacked(own), _stacked(shared), np.concatenate(links)

    def _adjacency(self, examples: Layer) -> Adjacency:
        """The examples' neighbors as points: of each type, its first so many copies."""
        targets = ranges(self._first_point[examples.color], examples.number)
        offsets = offsets_of(examples.number)[examples.offsets]
        return Adjacency.of(offsets, targets, np.repeat(examples.relation, examples.number))


def _ancestry(roots: int, parents: list[Ints]) -> tuple[Ints, Ints]:
    """From each level's parents in the level before: every node's parent, and its root."""
    parent, root, first = [np.full(roots, -1)], [np.arange(roots)], 0
    for level in parents:
        parent.append(level + first)
        first += len(root[-1])
        root.append(root[-1][level])
    return np.concatenate(parent), np.concatenate(root)


def _empty(rows: int) -> Layer:
    nothing = np.zeros(0, dtype=np.int64)
    return Layer(np.zeros(rows, np.int64), np.zeros(rows + 1, np.int64), nothing, nothing, nothing)


def _stacked(layers: list[Layer]) -> Layer:
    joined = Layer(*map(np.concatenate, zip(*layers, strict=True)))
    return joined._replace(offsets=offsets_of(np.concatenate([np.diff(x.offsets) for x in layers])))
