"""Shortest paths and cycles that an automaton allows, with the edges that they follow."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from qlogic.logic import Step, Union
from qlogic.model.arrays import Ints, entries_of, owners
from qlogic.progress import checkpoint
from qlogic.semantics.graphs import Graphs
from qlogic.semantics.structure import Mask
from qlogic.semantics.terms import Transition, product

__all__ = ["Walk", "Walks"]


class Walk(NamedTuple):
    """Step i goes from `worlds[i]` to `worlds[i + 1]`, by an edge of relation `relations[i]`."""

    worlds: Ints
    relations: Ints
    backward: Mask  # the steps that go against their edge
    visits: Ints  # a row (state, world) for each move of the automaton, which may stay at a world


class Walks:
    """The runs of an automaton on a model. They start in state 0, at the world asked about.

    A state that is in `allowed` can be entered only at those worlds.

    >>> from qlogic.model import KripkeModel
    >>> ring = Graphs(KripkeModel(range(3), [(0, 1, "a"), (1, 2, "a"), (2, 1, "a")]))
    >>> [walk.worlds.tolist() for walk in Walks(ring, [(0, "a", 0)], {}).lasso(0)]
    [[0, 1], [1, 2, 1]]
    """

    def __init__(
        self, graphs: Graphs, transitions: Iterable[Transition], allowed: Mapping[int, Mask]
    ) -> None:
        from scipy.sparse import csr_array

        self._graphs, self._size = graphs, graphs.size
        self._steps: dict[tuple[int, int], list[Step]] = {}
        transitions = list(transitions)
        for source, step, target in transitions:
            if step is not None:
                self._steps.setdefault((source, target), []).append(step)
        nodes, tails, heads = product(transitions, graphs.size, graphs.edges)
        # An entry is the number of the model's edges that it follows: 1, or next to none.
        lengths = [1e-9 if step is None else 1.0 for _, step, _ in transitions]
        ends = np.concatenate(tails, dtype=np.int32), np.concatenate(heads, dtype=np.int32)
        self._graph = csr_array((np.repeat(lengths, list(map(len, tails))), ends), (nodes, nodes))
        np.minimum(self._graph.data, 1, out=self._graph.data)  # parallel edges were added up
        self._graph.data *= self._nodes(allowed, otherwise=True)[self._graph.indices]
        self._graph.eliminate_zeros()

    def reached(self, world: int) -> Ints:
        """The worlds at which a run is in state 0."""
        from scipy.sparse.csgraph import breadth_first_order

        nodes: Ints = breadth_first_order(self._graph, world, return_predecessors=False)
        return np.sort(nodes[nodes < self._size])

    def shortest(self, world: int, ends: Mapping[int, Mask]) -> Walk | None:
        """A run with the fewest edges that ends in one of these states, at one of its worlds."""
        nodes = self._nearest(world, self._nodes(ends))
        return None if nodes is None else self._walk(nodes)

    def lasso(self, world: int) -> tuple[Walk, Walk] | None:
        """A shortest run to a world where state 0 can recur, and a shortest cycle from there."""
        tails, heads, recurring = self._cycles
        if (stem := self._nearest(world, recurring)) is None:
            return None
        out, before = _search(self._graph, stem[-1])
        # A cycle has a last edge, after which the automaton only has to come back to state 0.
        back, after = _search(self._reversed, stem[-1], limit=0.5)
        edge = (out[tails] + back[heads]).argmin()
        cycle = _to_root(before, int(tails[edge]))[::-1] + _to_root(after, int(heads[edge]))
        return self._walk(stem), self._walk(cycle)

    @cached_property
    def _reversed(self) -> Any:
        return self._graph.T.tocsr()

    @cached_property
    def _cycles(self) -> tuple[Ints, Ints, Mask]:
        """The moves along an edge that lie on a cycle, and the nodes of state 0 on such a cycle."""
        from scipy.sparse.csgraph import connected_components

        _, component = connected_components(self._graph, connection="strong")
        tails, heads = owners(self._graph.indptr), self._graph.indices
        inner = (self._graph.data == 1) & (component[tails] == component[heads])
        recurring = np.isin(component[: self._size], component[tails[inner]])
        return tails[inner], heads[inner], self._nodes({0: recurring})

    def _nodes(self, chosen: Mapping[int, Mask], otherwise: bool = False) -> Mask:
        nodes = np.full(self._graph.shape[0], otherwise).reshape(-1, self._size)
        for state, worlds in chosen.items():
            nodes[state] = worlds
        return nodes.ravel()

    def _nearest(self, world: int, ends: Mask) -> list[int] | None:
        if ends[world] or not ends.any():
            return [world] if ends[world] else None
        distance, previous = _search(self._graph, world)
        distance[~ends] = np.inf
        end = int(distance.argmin())
        return None if np.isinf(distance[end]) else _to_root(previous, end)[::-1]

    def _walk(self, nodes: list[int]) -> Walk:
        states, worlds = np.divmod(np.array(nodes), self._size)
        offsets, targets, numbers, _ = self._graphs.model.adjacency
        relations, backward = np.full(len(nodes) - 1, -1), np.zeros(len(nodes) - 1, dtype=bool)
        for (source, target), steps in self._steps.items():
            moves = np.flatnonzero((states[:-1] == source) & (states[1:] == target))
            followed = self._graphs.followed(Union.of_all(steps))
            for way in (1, 0):  # forward comes last, so it wins where both would do
                tails, heads = worlds[moves + way], worlds[moves + 1 - way]
                edges, degrees = entries_of(offsets, tails)
                fits = (targets[edges] == heads.repeat(degrees)) & followed[way, numbers[edges]]
                found = moves.repeat(degrees)[fits]
                relations[found], backward[found] = numbers[edges[fits]], way
        moved = relations >= 0
        visits = np.column_stack([states, worlds])
        return Walk(worlds[np.append(True, moved)], relations[moved], backward[moved], visits)


def _search(graph: Any, node: int, limit: float = np.inf) -> Any:
    """Each node's distance from this one, and the node before it on a shortest path."""
    from scipy.sparse.csgraph import dijkstra

    checkpoint()
    return dijkstra(graph, indices=node, return_predecessors=True, limit=limit)


def _to_root(previous: Ints, node: int) -> list[int]:
    nodes = [node]
    while (node := previous.item(node)) >= 0:
        nodes.append(node)
    return nodes
