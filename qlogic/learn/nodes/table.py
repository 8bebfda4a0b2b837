"""The table of a graph: a row for each world, which that world's own label never reaches."""

from collections.abc import Sequence

import numpy as np

from qlogic.learn.nodes.features import Features, Table
from qlogic.learn.nodes.layout import Block, Layout
from qlogic.learn.nodes.neighbors import Neighbors
from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint

__all__ = ["hiding_groups", "table_with_labels", "table_without_labels"]

HIDING_GROUPS = 10


def hiding_groups(worlds: int, seed: int) -> Ints:
    """A random group for each world, whose labels are erased together.

    Erasing one label at a time would mislead a learner: among the neighbors of a hub, those that
    count one less of a class are those that have it.
    """
    return np.random.default_rng(seed).permutation(worlds) % HIDING_GROUPS


def table_without_labels(layout: Layout, neighbors: Neighbors, features: Features) -> Table:
    layout.check_size(len(neighbors.model.worlds))
    facts = features.table(layout.atoms)
    return _measure(layout.blocks, neighbors, facts, facts, None)


def table_with_labels(
    layout: Layout, neighbors: Neighbors, features: Features, codes: Ints, groups: Ints
) -> Table:
    """A world without a label sees all labels. A labeled world's row is worked out with the labels
    of its whole group erased, so no path of any length brings its own back."""
    layout.check_size(len(codes))
    facts, is_about_labels = features.table(layout.atoms), layout.is_about_labels
    table = np.empty((len(codes), len(is_about_labels)), dtype=np.float32)
    blocks = layout.without_labels().blocks
    table[:, ~is_about_labels] = _measure(blocks, neighbors, facts, facts, None)
    blocks, groups = [b for b in layout.blocks if b.of_labels], np.where(codes < 0, -1, groups)
    for group in np.unique(groups) if blocks else []:
        rows = np.flatnonzero(groups == group)
        known = (codes[:, None] == np.arange(len(layout.classes))).astype(np.float32)
        known[rows] = 0
        table[np.ix_(rows, is_about_labels)] = _measure(blocks, neighbors, known, facts, rows)
    return table


def _measure(
    blocks: Sequence[Block], neighbors: Neighbors, atoms: Table, guards: Table, rows: Ints | None
) -> Table:
    """The blocks' columns at some rows or at all, given each world's atoms and guards."""
    inner: dict[Block, Table] = {}  # the blocks that others are built on, at all worlds

    def measured(block: Block, at: Ints | None) -> Table:
        checkpoint()
        if not block.steps:
            return atoms.take(block.atoms, axis=1)
        how, direction, guard = block.steps[-1]
        among = None if guard is None else np.flatnonzero(guards[:, guard])
        values = inner[block._replace(steps=block.steps[:-1])]
        return neighbors.measure(how, direction, values, at, among)

    needed = {b._replace(steps=b.steps[:n]) for b in blocks for n in range(len(b.steps))}
    for block in sorted(needed, key=lambda block: len(block.steps)):
        inner[block] = measured(block, None)
    chosen = slice(None) if rows is None else rows
    parts = [inner[block][chosen] if block in inner else measured(block, rows) for block in blocks]
    return np.column_stack([atoms[chosen, :0], *parts])
