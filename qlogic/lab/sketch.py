"""Small models in a form that is cheap to edit, for the generators and the shrinker."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from qlogic.model import KripkeModel, Pointed
from qlogic.model.arrays import encode, pack_edges, pack_labels
from qlogic.model.kripke import pointed
from qlogic.model.union import concatenate

__all__ = ["Edge", "Pair", "Sketch", "describe", "pair_of", "side_by_side"]

Edge = tuple[int, int, str | None]
Pair = tuple[Pointed, Pointed]


@dataclass(frozen=True)
class Sketch:
    """A model on the worlds 0..n-1, pointed at 0. Its edges are distinct and sorted."""

    labels: tuple[frozenset[str], ...]
    edges: tuple[Edge, ...]

    @classmethod
    def new(cls, labels: Iterable[Iterable[str]], edges: Iterable[Edge]) -> "Sketch":
        return cls(tuple(map(frozenset, labels)), tuple(sorted(set(edges))))

    @classmethod
    def of(cls, point: Pointed | KripkeModel) -> "Sketch":
        point = pointed(point)
        model = point.model
        (ids, sets), edges = model.labels, model.adjacency
        relations = map(edges.names.__getitem__, edges.relations.tolist())
        triples = zip(edges.sources().tolist(), edges.targets.tolist(), relations, strict=True)
        sketch = cls.new(map(sets.__getitem__, ids.tolist()), triples)
        return sketch.pointed_at(point.index) if point.index else sketch

    @property
    def worlds(self) -> range:
        return range(len(self.labels))

    @property
    def size(self) -> tuple[int, int]:
        """The number of worlds, and then that of edges and labels."""
        return len(self.labels), len(self.edges) + sum(map(len, self.labels))

    @property
    def max_degree(self) -> int:
        """The most successors that a world has in one relation."""
        return max(Counter((s, r) for s, _, r in self.edges).values(), default=0)

    def edges_from(self, world: int) -> list[Edge]:
        first, last = (bisect_left(self.edges, (source,)) for source in (world, world + 1))
        return list(self.edges[first:last])

    def distances(self, start: int = 0) -> dict[int, int]:
        """The steps from the point, or another start, to each world in reach, nearest first."""
        steps, queue = {start: 0}, [start]
        for world in queue:
            for _, target, _ in self.edges_from(world):
                if target not in steps:
                    steps[target] = steps[world] + 1
                    queue.append(target)
        return steps

    def on(self, worlds: Iterable[int]) -> "Sketch":
        """The submodel on these worlds, renumbered in the order given."""
        new = {world: i for i, world in enumerate(worlds)}
        edges = [(new[s], new[t], r) for s, t, r in self.edges if s in new and t in new]
        return self.new((self.labels[world] for world in new), edges)

    def pointed_at(self, world: int) -> "Sketch":
        return self.on([world, *(other for other in self.worlds if other != world)])

    def reachable(self) -> "Sketch":
        return self.on(self.distances())

    def with_edges(self, edges: Iterable[Edge]) -> "Sketch":
        return self.new(self.labels, edges)

    def with_label(self, world: int, label: Iterable[str]) -> "Sketch":
        return self.new([*self.labels[:world], label, *self.labels[world + 1 :]], self.edges)

    def inflated(self, world: int, copies: int) -> "Sketch":
        """So many worlds in the place of this one, which see and are seen as it is.

        Copies of a world with a loop see each other, so no frame class is left.
        """
        twins = {world: [world, *range(len(self.labels), len(self.labels) + copies - 1)]}
        edges = [
            (source, target, relation)
            for s, t, relation in self.edges
            for source, target in product(twins.get(s, [s]), twins.get(t, [t]))
        ]
        return self.new([*self.labels, *[self.labels[world]] * (copies - 1)], edges)

    def model(self, prefix: str = "w") -> KripkeModel:
        """The model on the worlds w0, w1, .., which starts at w0."""
        worlds = tuple([f"{prefix}{world}" for world in self.worlds])
        sources, targets, relations = zip(*self.edges, strict=True) if self.edges else ((), (), ())
        ends = np.array([sources, targets], dtype=np.int64)
        edges = pack_edges(len(worlds), ends[0], ends[1], *encode(relations))
        return KripkeModel.from_packed(worlds, pack_labels(*encode(self.labels)), edges, worlds[0])


def pair_of(sketches: Sequence[Sketch]) -> Pair:
    """Two sketches as models pointed at w0 and v0. They share no world's name."""
    first, second = sketches
    return first.model("w").at(), second.model("v").at()


def side_by_side(pair: Pair) -> KripkeModel:
    """The two models of `pair_of` as one, with their worlds' names kept."""
    first, second = (point.model for point in pair)
    union, _ = concatenate([first, second])
    worlds = (*first.worlds, *second.worlds)
    return KripkeModel.from_packed(worlds, union.labels, union.adjacency, pair[0].world)


def describe(*models: KripkeModel) -> str:
    """Small models in full: a line for each world, with its propositions and successors.

    >>> print(describe(KripkeModel({"w": [], "v": ["p"]}, [("w", "w"), ("w", "v")])))
      w -> w, v
      v {p}
    """
    lines = []
    for model in models:
        for index, world in enumerate(model.worlds):
            label = ", ".join(sorted(model.propositions_at(index)))
            parts = [f"  {world} {{{label}}}" if label else f"  {world}"]
            for relation, targets in model.neighborhood_at(index).items():
                parts.append("->" if relation is None else f"-{relation}->")
                parts.append(", ".join(str(model.worlds[target]) for target in targets))
            lines.append(" ".join(parts))
    return "\n".join(lines)
