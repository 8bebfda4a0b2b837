"""Finds graphs that are copies of earlier ones under other names. No logic tells those apart."""

from itertools import pairwise

import numpy as np

from qlogic.frame import frame_of
from qlogic.logic import Logic
from qlogic.model import GraphCollection, KripkeModel
from qlogic.model.arrays import Ints, encode, pack_labels
from qlogic.wl.splitting import Splitter
from qlogic.wl.tally import first_with_each

__all__ = ["originals"]

# So many worlds of a graph are singled out, at most. Any that are still alike keep their order.
_MOST_MARKS = 12


def originals(graphs: GraphCollection, groups: Ints) -> Ints:
    """For each graph, an isomorphic one of its group: the first that is found, or else itself.

    Each graph's worlds are put in an order that seldom depends on their names. Graphs that are then
    equal are isomorphic. Others may be so too, since this does not search.
    """
    ordered, offsets = graphs.union.submodel(_order(graphs)), graphs.offsets
    edges, labels = ordered.adjacency, ordered.labels.ids
    sources, firsts = edges.sources(), np.repeat(offsets[:-1], graphs.sizes)
    triples = np.column_stack([sources - firsts[sources], edges.targets - sources, edges.relations])
    numbers, _ = encode(
        (group, labels[a:b].tobytes(), triples[edges.offsets[a] : edges.offsets[b]].tobytes())
        for group, (a, b) in zip(groups.tolist(), pairwise(offsets.tolist()), strict=True)
    )
    return first_with_each(numbers)[numbers]


def _order(graphs: GraphCollection) -> Ints:
    """By graph and color, after refining and marking a world of the least shared color in turn."""
    union, graded = graphs.union, Logic("graded")
    graph_of = np.repeat(np.arange(len(graphs)), graphs.sizes)
    labels, sets = union.labels
    marks = np.zeros(len(graph_of), dtype=np.int64)
    for mark in range(1, _MOST_MARKS + 2):
        kinds, ids = np.unique(marks * len(sets) + labels, return_inverse=True)
        marked = pack_labels(ids, [frozenset([str(kind)]) for kind in kinds.tolist()])
        model = KripkeModel.from_packed(range(len(ids)), marked, union.adjacency)
        colors = Splitter(frame_of(model, graded), graded).run(None).final
        order = np.lexsort((colors, graph_of))
        alike = order[:-1][(np.diff(colors[order]) == 0) & (np.diff(graph_of) == 0)]
        if not len(alike):
            break
        marks[alike[np.diff(graph_of[alike], prepend=-1) > 0]] = mark
    return order
