"""Graphs that look alike: they have equally many worlds of each color."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from qlogic.learn.classes import split_groups
from qlogic.logic import Logic
from qlogic.model import GraphCollection
from qlogic.model.arrays import Ints, encode
from qlogic.wl import Vocabulary, count_table

__all__ = ["equal_rows", "twin_groups"]

# Few rounds part most graphs, and only the rest need refining to the end.
_SIFTING_DEPTH = 2


def equal_rows(offsets: Ints, colors: Ints, types: int) -> Ints:
    """Numbers the graphs by their rows. The counts at one depth fix those at the depths below."""
    table = count_table(offsets, [colors], [types])
    entries = np.column_stack([table.indices, table.data])
    return encode(entries[start:end].tobytes() for start, end in pairwise(table.indptr.tolist()))[0]


def twin_groups(graphs: GraphCollection, logics: Iterable[Logic] = ()) -> Ints:
    """Numbers the graphs so that twins, and only they, share a number.

    Twins have equal rows under `graded` at every depth, as all copies of one graph do; and also
    under `graded` with the `with` of each of these logics. They have the same measurements too.

    >>> from qlogic.learn import read_smiles
    >>> twin_groups(read_smiles(["CCO", "COC", "OCC"])[0]).tolist()
    [0, 1, 0]
    """
    vocabulary, colors = Vocabulary.learn(graphs, "graded", _SIFTING_DEPTH)
    groups = equal_rows(graphs.offsets, colors[-1], vocabulary.sizes[-1])
    extended = (logic.with_members("graded") for logic in logics)
    for logic in dict.fromkeys([Logic("graded"), *extended]):
        groups = split_groups(graphs, groups, logic)
    if measurements := getattr(graphs, "measurements", None):
        rows = np.column_stack(list(measurements.values())).astype(np.float32) + 0  # -0 is 0
        worlds = encode(map(bytes, rows))[0]
        alike = equal_rows(graphs.offsets, worlds, int(worlds.max(initial=0)) + 1)
        groups = encode(zip(groups.tolist(), alike.tolist(), strict=True))[0]
    return groups
