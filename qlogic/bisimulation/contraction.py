"""Merges worlds before closures are taken, which could be quadratic in the model as given.

Whoever asks for a merge is not trusted: it is first shown to be a branching bisimulation, in about
linear time. Without hidden relations, that is a plain one.
"""

from collections.abc import Sequence

import numpy as np

from qlogic.bisimulation.neighborhoods import is_hidden
from qlogic.model import KripkeModel
from qlogic.model.arrays import Ints, differences, distinct_pairs, pack_edges, pack_labels
from qlogic.semantics.terms import strong_components

__all__ = ["contracted"]


def contracted(model: KripkeModel, blocks: Ints, hidden: Sequence[str]) -> KripkeModel | None:
    """A world for each block, or None if the blocks are no branching bisimulation.

    A hidden step within a block is inert. Each world has a path of inert steps to a bottom
    component, one that no inert step leaves. So it suffices that every bottom component has all
    the other steps that its block has.
    """
    size, count, edges = len(blocks), int(blocks.max(initial=-1)) + 1, model.adjacency
    labels = np.zeros(count, dtype=np.int32)
    labels[blocks] = model.labels.ids
    sources, targets = edges.sources(), edges.targets
    inert = is_hidden(model, hidden)[edges.relations] & (blocks[sources] == blocks[targets])
    tails, heads = sources[inert], targets[inert]
    component = strong_components(*distinct_pairs(size, tails, heads))
    is_bottom = np.ones(size, dtype=bool)
    is_bottom[component[tails[component[tails] != component[heads]]]] = False

    sources, steps = (
        sources[~inert],
        (blocks[targets[~inert]], edges.relations[~inert], edges.names),
    )
    of_blocks = pack_edges(count, blocks[sources], *steps)
    of_components = pack_edges(max(size, count), component[sources], *steps)
    found, wanted = differences(of_components.offsets), differences(of_blocks.offsets)
    has_all = found[component] == wanted[blocks]
    if (labels[blocks] != model.labels.ids).any() or (is_bottom[component] & ~has_all).any():
        return None
    return KripkeModel.from_packed(range(count), pack_labels(labels, model.labels.sets), of_blocks)
