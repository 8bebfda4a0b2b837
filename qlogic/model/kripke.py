"""Kripke models, and models with a chosen world."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter, length_hint
from types import NoneType
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from qlogic import hooks
from qlogic.collector import collector_paused
from qlogic.display import Displayed
from qlogic.errors import ArgumentError, ModelError, listing, suggestion, whole_number
from qlogic.model.arrays import (
    Edges,
    Ints,
    Labels,
    check_size,
    differences,
    encode,
    entries_of,
    pack_edges,
    pack_labels,
    propositions_of,
    run_bounds,
)
from qlogic.model.inputs import column, endpoints, index_worlds, relation_name
from qlogic.model.union_names import UnionNames

if TYPE_CHECKING:
    import networkx as nx

    from qlogic.logic import Formula

__all__ = ["Attribute", "KripkeModel", "Pointed", "World", "pointed"]

World = Hashable
Attribute = str | Literal[False] | None


class KripkeModel(Displayed):
    """Finitely many worlds, a set of propositions at each, and relations between them.

    `worlds` maps each world to its propositions, or just lists the worlds; their order is kept.
    An edge is (source, target) or (source, target, relation). A repeated edge counts once, and a
    loop counts. If some edges are named, the others get the name "". Models are immutable.

    >>> m = KripkeModel({"w": ["p"], "v": []}, [("w", "v"), ("w", "w"), ("w", "v")])
    >>> m.successors("w"), m.propositions("w")
    (('w', 'v'), frozenset({'p'}))

    The engines work on `labels` and `adjacency`, where a world is its index in `worlds`.
    """

    worlds: Sequence[World]
    start: World | None
    labels: Labels
    adjacency: Edges

    def __init__(
        self,
        worlds: Mapping[Any, Any] | Iterable[World],
        edges: Iterable[Sequence[Any]] = (),
        start: World | None = None,
        *,
        directed: bool = True,
    ) -> None:
        if not isinstance(worlds, Iterable) or not isinstance(edges, Iterable):
            raise ModelError("a model takes a list or a mapping of worlds, and a list of edges")
        check_size(length_hint(worlds))
        names = vars(self)["worlds"] = tuple(worlds)
        vars(self)["_indices"] = index_worlds(names)
        given = worlds.values() if isinstance(worlds, Mapping) else [None] * len(names)
        labels = pack_labels(*encode(map(propositions_of, given)))
        sources, targets, relations, relation_names = self._read_edges(edges)
        if not directed:
            sources, targets = np.append(sources, targets), np.append(targets, sources)
            relations = np.tile(relations, 2)
        adjacency = pack_edges(len(names), sources, targets, relations, relation_names)
        self._assemble(names, labels, adjacency, start)

    @classmethod
    def from_packed(
        cls, worlds: Sequence[World], labels: Labels, adjacency: Edges, start: World | None = None
    ) -> "KripkeModel":
        """A model of distinct worlds and the results of `pack_labels` and `pack_edges`."""
        model = cls.__new__(cls)
        model._assemble(worlds, labels, adjacency, start)
        return model

    @classmethod
    def from_arrays(
        cls,
        n: int,
        sources: ArrayLike,
        targets: ArrayLike,
        labels: Iterable[Any] | None = None,
        relations: Iterable[Any] | None = None,
        *,
        start: int | None = None,
    ) -> "KripkeModel":
        """The model on worlds 0..n-1 with an edge from each `sources[e]` to `targets[e]`.

        `labels` has an item for each world: a list is several propositions, and any other value
        is one, by its text. `relations` has a name for each edge.
        """
        check_size(n := whole_number(n, "n"))
        tails, heads = endpoints(sources, n, "sources"), endpoints(targets, n, "targets")
        if len(tails) != len(heads):
            raise ModelError(f"there are {len(tails):,} sources but {len(heads):,} targets")
        label_ids, values = column(labels, n, "labels", "worlds")
        relation_ids, names = column(relations, len(tails), "relations", "edges")
        return cls.from_packed(
            range(n),
            pack_labels(label_ids, [propositions_of(value) for value in values]),
            pack_edges(n, tails, heads, relation_ids, [relation_name(name) for name in names]),
            start,
        )

    @classmethod
    def from_networkx(
        cls, g: "nx.Graph", node_label: Attribute = None, edge_label: Attribute = None
    ) -> "KripkeModel":
        """The model of a networkx graph; an undirected edge becomes two pairs.

        Propositions come from the node attribute `props`, and relations from the edge attribute
        `relation` or else `label`. `node_label` and `edge_label` name other attributes, or are
        False for none. Attributes that could be labels are never dropped unasked.
        """
        from qlogic.model.networkx_graphs import read_networkx

        with collector_paused():
            return cls(*read_networkx(g, node_label, edge_label), directed=g.is_directed())

    def to_networkx(self) -> "nx.DiGraph":
        """A DiGraph with `props` on its nodes; with named relations, a MultiDiGraph."""
        from qlogic.model.networkx_graphs import write_networkx

        with collector_paused():
            return write_networkx(self)

    def at(self, world: World | None = None) -> "Pointed":
        """This model, pointed at a world; by default at its start."""
        if world is None and not self.worlds:
            raise ModelError("this model has no worlds, so there is none to start at")
        if world is None and self.start is None:
            raise ModelError("this model has no start world, so name one: model.at(world)")
        return Pointed(self, self.worlds[self.index(self.start if world is None else world)])

    def index(self, world: World) -> int:
        """The place of a world in `worlds`."""
        try:
            if isinstance(self.worlds, range):
                return self.worlds.index(int(world) if isinstance(world, np.integer) else world)  # type: ignore[arg-type]
            if type(self.worlds) is UnionNames:
                return self.worlds.place_of(world)
            return self._indices[world]
        except (KeyError, TypeError, ValueError):
            known = f"; the worlds are {listing(self.worlds)}" if self.worlds else ""
            hint = suggestion(world, self.worlds) or known
            raise ModelError(f"there is no world {world!r}{hint}") from None

    @property
    def relations(self) -> tuple[str | None, ...]:
        """The names of the relations, sorted: (None,) if edges are unnamed, () without edges."""
        return self.adjacency.names

    @property
    def has_named_edges(self) -> bool:
        return self.relations not in ((), (None,))

    @property
    def edge_count(self) -> int:
        """The number of distinct ordered pairs, summed over the relations."""
        return len(self.adjacency.targets)

    @property
    def edges(self) -> list[tuple[Any, ...]]:
        """The edges as the constructor takes them: pairs, or triples if they are named."""
        return list(self.triples()) if self.has_named_edges else [e[:2] for e in self.triples()]

    def triples(self) -> Iterator[tuple[World, World, str | None]]:
        """Each edge as (source, target, relation), where an unnamed edge's relation is None."""
        worlds, names = self.worlds, self.relations
        return ((worlds[s], worlds[t], names[r]) for s, t, r in self.adjacency.rows())

    def propositions(self, world: World | None = None) -> frozenset[str]:
        """The propositions true at a world, or without one, those true anywhere."""
        if world is None:
            return frozenset().union(*self.labels.sets)
        return self.propositions_at(self.index(world))

    def propositions_at(self, index: int) -> frozenset[str]:
        """`propositions` of the world with this index."""
        return self.labels.sets[self.labels.ids.item(index)]

    def successors(self, world: World, relation: str | None = None) -> tuple[World, ...]:
        """The successors of a world in a relation, or along unnamed edges."""
        if relation is None and self.has_named_edges:
            raise ModelError(f"name one of this model's relations: {listing(self.relations)}")
        return tuple(self.worlds[i] for i in self.successors_at(self.index(world), relation))

    def successors_at(self, index: int, relation: str | None) -> list[int]:
        """`successors`, with indices for worlds."""
        offsets, targets, relations, names = self.adjacency
        if (number := self.relation_ids.get(relation)) is None:
            return []
        first, last = offsets.item(index), offsets.item(index + 1)
        if len(names) > 1:
            first = bisect_left(relations, number, first, last)
            last = bisect_left(relations, number + 1, first, last)
        successors: list[int] = targets[first:last].tolist()
        return successors

    def neighborhood_at(self, index: int) -> dict[str | None, list[int]]:
        """The indices of a world's successors, for each relation in which it has any."""
        offsets, targets, relations, names = self.adjacency
        span = slice(offsets.item(index), offsets.item(index + 1))
        found: dict[str | None, list[int]] = {}
        for relation, target in zip(relations[span].tolist(), targets[span].tolist(), strict=True):
            found.setdefault(names[relation], []).append(target)
        return found

    @cached_property
    def relation_ids(self) -> Mapping[str | None, int]:
        """The place of each name in `relations`."""
        return {name: i for i, name in enumerate(self.relations)}

    @cached_property
    def max_degree(self) -> int:
        """The most successors that any world has in one relation."""
        offsets, _, relations, _ = self.adjacency
        return int(differences(run_bounds(offsets, relations)).max(initial=0))

    def reachable(self, *worlds: World) -> list[World]:
        """The given worlds and all that paths from them lead to, in world order."""
        offsets, targets, *_ = self.adjacency
        seen = set(map(self.index, worlds))
        unexplored = list(seen)
        while unexplored:
            world = unexplored.pop()
            found = set(targets[offsets[world] : offsets[world + 1]].tolist()) - seen
            seen |= found
            unexplored += found
        return [self.worlds[i] for i in sorted(seen)]

    def restrict(self, worlds: Iterable[World]) -> "KripkeModel":
        """The submodel on the given worlds, in the order given."""
        indices = np.array(list(dict.fromkeys(map(self.index, worlds))), dtype=np.int64)
        return self._named_submodel(indices)

    def submodel(self, indices: Ints | list[int]) -> "KripkeModel":
        """`restrict`, by distinct world indices. The worlds of the result are 0, 1, .."""
        indices = np.arange(len(self.worlds))[indices]
        renumbered = np.full(len(self.worlds), -1)
        renumbered[indices] = np.arange(len(indices))
        offsets, targets, relations, names = self.adjacency
        edges, degrees = entries_of(offsets, indices)
        tails, heads = np.repeat(np.arange(len(indices)), degrees), renumbered[targets[edges]]
        kept = heads >= 0
        return self.from_packed(
            range(len(indices)),
            self.labels.at(indices),
            pack_edges(len(indices), tails[kept], heads[kept], relations[edges][kept], names),
        )

    def announce(self, formula: "Formula | str") -> "KripkeModel":
        """The submodel on the worlds where a formula holds.

        If it is false at the start, the result has no start; if everywhere, no worlds.

        >>> KripkeModel({"w": "p", "v": []}, [("w", "v"), ("w", "w")]).announce("p").edges
        [('w', 'w')]
        """
        return self._named_submodel(np.flatnonzero(hooks.truth_values(self, formula)))

    def with_proposition(self, name: str, worlds: Iterable[World]) -> "KripkeModel":
        """The same model, but with a proposition true at exactly these worlds.

        >>> KripkeModel({"w": "p", "v": "q"}).with_proposition("p", ["v"]).propositions("w")
        frozenset()
        """
        if not isinstance(name, str):
            raise ArgumentError(f"a proposition's name is text, not {name!r}")
        if isinstance(worlds, str) or not isinstance(worlds, Iterable):
            raise ArgumentError(f"expected a list or a set of worlds, not {worlds!r}")
        holds = np.zeros(len(self.worlds), dtype=bool)
        if isinstance(worlds, np.ndarray) and worlds.dtype == bool:  # as from `truth_values`
            if worlds.shape != holds.shape:
                raise ArgumentError(f"expected a truth value for each of {len(holds):,} worlds")
            holds[:] = worlds
        else:
            holds[list(map(self.index, worlds))] = True
        sets = [new for label in self.labels.sets for new in (label - {name}, label | {name})]
        labels = pack_labels(2 * self.labels.ids + holds, sets)
        return self.from_packed(self.worlds, labels, self.adjacency, self.start)

    def merge_relations(self) -> "KripkeModel":
        """The same model with one unnamed relation, the union of all."""
        edges = self.adjacency
        unnamed = np.zeros(self.edge_count, dtype=np.int32)
        merged = pack_edges(len(self.worlds), edges.sources(), edges.targets, unnamed, [None])
        return self.from_packed(self.worlds, self.labels, merged, self.start)

    def without_propositions(self) -> "KripkeModel":
        """The same model with no proposition true anywhere."""
        labels = pack_labels(np.zeros(len(self.worlds), dtype=np.int32), [frozenset()])
        return self.from_packed(self.worlds, labels, self.adjacency, self.start)

    def with_start(self, start: World | None) -> "KripkeModel":
        """The same model with another start world, or with none."""
        return self.from_packed(self.worlds, self.labels, self.adjacency, start)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, KripkeModel):
            return NotImplemented
        return self is other or (
            self.start == other.start
            and (self.labels.sets, self.relations) == (other.labels.sets, other.relations)
            and np.array_equal(self.labels.ids, other.labels.ids)
            and all(map(np.array_equal, self.adjacency[:3], other.adjacency[:3]))
            and tuple(self.worlds) == tuple(other.worlds)
        )

    def __hash__(self) -> int:
        return hash((len(self.worlds), self.edge_count, self.start))

    def __repr__(self) -> str:
        start = "" if self.start is None else f", start={self.start!r}"
        return f"<KripkeModel: {len(self.worlds):,} worlds, {self.edge_count:,} edges{start}>"

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a KripkeModel is immutable; build a new one")

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_packed, (self.worlds, self.labels, self.adjacency, self.start)

    @cached_property
    def _indices(self) -> dict[World, int]:
        return index_worlds(self.worlds)

    def _named_submodel(self, indices: Ints) -> "KripkeModel":
        part, names = self.submodel(indices), tuple(self.worlds[i] for i in indices.tolist())
        start = self.start if self.start in names else None
        return self.from_packed(names, part.labels, part.adjacency, start)

    def _assemble(
        self, worlds: Sequence[World], labels: Labels, adjacency: Edges, start: World | None
    ) -> None:
        for array in (labels.ids, *adjacency[:3]):
            array.setflags(write=False)
        vars(self).update(worlds=worlds, labels=labels, adjacency=adjacency, start=start)
        if start is not None:
            try:
                self.index(start)
            except ModelError as error:
                raise ModelError(f"the start is not a world: {error}") from None

    def _read_edges(self, given: Iterable[Any]) -> tuple[Ints, Ints, Ints, list[str | None]]:
        """The sources, the targets and the relations as numbers, and the relations' names."""
        edges = given.tolist() if isinstance(given, np.ndarray) else list(given)
        if not ({tuple, list}.issuperset(map(type, edges)) and {2, 3}.issuperset(map(len, edges))):
            self._check_edges(edges)
        try:
            sources, targets = (
                np.fromiter(map(self._indices.__getitem__, map(itemgetter(end), edges)), np.int32)
                for end in (0, 1)
            )
        except (KeyError, TypeError):
            self._check_edges(edges)
            raise
        names = [edge[2] if len(edge) == 3 else None for edge in edges]
        are_names = {str, NoneType}.issuperset(map(type, names))
        return sources, targets, *encode(names if are_names else map(relation_name, names))

    def _check_edges(self, edges: list[Any]) -> None:
        for edge in edges:
            if not isinstance(edge, tuple | list | np.ndarray) or len(edge) not in (2, 3):
                shapes = "[source, target] or [source, target, relation]"
                raise ModelError(f"an edge is {shapes}: {edge!r}")
            try:
                self.index(edge[0]), self.index(edge[1])
            except ModelError as error:
                raise ModelError(f"in the edge {list(edge)!r}, {error}") from None


@dataclass(frozen=True)
class Pointed(Displayed):
    """A model with one of its worlds, as `model.at(world)` returns."""

    model: KripkeModel
    world: World

    @property
    def index(self) -> int:
        return self.model.index(self.world)


def pointed(value: object) -> Pointed:
    """The argument as a pointed model. A plain model stands for its start world."""
    if isinstance(value, KripkeModel):
        return value.at()
    if not isinstance(value, Pointed):
        raise ArgumentError(f"expected model.at(world), not a {type(value).__name__}")
    return value
