"""Graphs that look alike: they have equally many worlds of each color."""

from collections.abc import Iterable

import numpy as np

from qlogic.frame import Adjacency
from qlogic.learn.classes import split_groups
from qlogic.logic import Logic
from qlogic.model import GraphCollection
from qlogic.model.arrays import Ints, encode, offsets_of, ranges
from qlogic.wl import Vocabulary
from qlogic.wl.coarsening import Coloring
from qlogic.wl.tally import tally_all

__all__ = ["equal_rows", "twin_groups"]

# Few rounds part most graphs, and only the rest need refining to the end.
_SIFTING_DEPTH = 2


def equal_rows(offsets: Ints, colors: Ints | Coloring, groups: Ints | None = None) -> Ints:
    """Numbers the graphs, as they first occur, by their group and their counts of the colors."""
    if groups is None:
        groups = np.zeros(len(offsets) - 1, dtype=np.int32)
        worlds = np.arange(offsets[-1], dtype=np.int32)
    else:
        is_in_company = np.bincount(groups)[groups] > 1  # a graph alone needs no counts
        sizes = np.diff(offsets) * is_in_company
        offsets, worlds = offsets_of(sizes), ranges(offsets[:-1], sizes)
    own = colors.at(worlds) if isinstance(colors, Coloring) else colors[worlds]
    rows = Adjacency.of(offsets, np.arange(len(worlds), dtype=np.int32))
    return tally_all(rows, groups.astype(np.int32), own.astype(np.int32, copy=False))[0]


def twin_groups(graphs: GraphCollection, logics: Iterable[Logic] = ()) -> Ints:
    """Numbers the graphs so that twins, and only they, share a number.

    Twins have equal rows under `graded` at every depth, as all copies of one graph do; and also
    under `graded` with the `with` of each of these logics. They have the same measurements too.

    >>> from qlogic.learn import read_smiles
    >>> twin_groups(read_smiles(["CCO", "COC", "OCC"])[0]).tolist()
    [0, 1, 0]
    """
    _, colors = Vocabulary.learn(graphs, "graded", _SIFTING_DEPTH)
    groups = equal_rows(graphs.offsets, colors[-1])
    extended = (logic.with_members("graded") for logic in logics)
    for logic in dict.fromkeys([Logic("graded"), *extended]):
        groups = split_groups(graphs, groups, logic)
    if measurements := getattr(graphs, "measurements", None):
        rows = np.column_stack(list(measurements.values())).astype(np.float32) + 0  # -0 is 0
        groups = equal_rows(graphs.offsets, encode(map(bytes, rows))[0], groups)
    return groups
