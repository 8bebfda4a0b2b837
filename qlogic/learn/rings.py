"""Columns for the sizes of a molecule's rings, which no type can see.

They stand beside the types as thresholds, such as `"ring_size > 6"`. As atom features they would
split every type that is near a ring, and leave fewer examples of each.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from qlogic.jit import Kernel
from qlogic.learn.featurization import FeaturizedGraphs
from qlogic.learn.thresholds import ANY_LABEL, Thresholds
from qlogic.model.arrays import Ints

if TYPE_CHECKING:
    from qlogic.learn.tabulator import Tabulator

__all__ = ["RingSizes", "ring_sizes", "with_ring_sizes"]

MAX_RING = 8  # larger rings are too rare to learn from, and count as of this size


class RingSizes(Thresholds):
    """Thresholds whose values come from the bonds, so molecules need not be read in another way."""

    def _values(self, graphs: FeaturizedGraphs, attribute: int) -> NDArray[np.float64]:
        return ring_sizes(graphs).astype(np.float64)


def with_ring_sizes(vectorizer: "Tabulator", graphs: FeaturizedGraphs, table: Any) -> Any:
    """Give a vectorizer just fitted on molecules, and its table, a column for each size of ring."""
    import scipy.sparse

    if not graphs.featurization.atom_features:
        return table
    cuts = np.unique(ring_sizes(graphs))[:-1].astype(np.float64)
    if not len(cuts):
        return table
    attributes, labels = np.zeros(len(cuts), dtype=int), np.full(len(cuts), ANY_LABEL)
    thresholds = RingSizes(("ring_size",), attributes, labels, cuts, optional=True)
    shares = thresholds.shares(graphs, graphs.union.labels.ids)
    vectorizer.adopt(
        vectorizer.vocabulary_, vectorizer.types_, vectorizer.featurization_, thresholds
    )
    return scipy.sparse.hstack([shares, table], format="csr")


def ring_sizes(graphs: FeaturizedGraphs) -> Ints:
    """For each atom with the proposition `ring`, the shortest cycle through it; else 0.

    >>> from qlogic.learn import read_smiles
    >>> ring_sizes(read_smiles(["CC1CC12CCC2"])[0]).tolist()
    [0, 3, 3, 3, 4, 4, 4]
    """
    (ids, labels), edges = graphs.union.labels, graphs.union.adjacency
    sizes = np.array([MAX_RING * ("ring" in label) for label in labels], dtype=np.int32)[ids]
    scratch = np.zeros((3, len(sizes)), dtype=np.int32)
    offsets, targets = edges.offsets.astype(np.int64), edges.targets.astype(np.int32)
    _shorten.sized(20 * int(np.count_nonzero(sizes)))(offsets, targets, sizes, *scratch)
    return sizes


@Kernel
def _shorten(
    offsets: Ints, targets: Ints, sizes: Ints, queue: Ints, steps: Ints, branches: Ints
) -> None:
    """Searches breadth first from each ring atom. A cycle closes where two of its branches meet.

    `steps` counts the atoms on the path to an atom, and is 0 if the search has not reached it.
    """
    for start in range(len(sizes)):
        queue[0], steps[start], head, tail = start, 1, 0, 1
        while head < tail and 2 * steps[queue[head]] <= sizes[start]:
            atom, head = queue[head], head + 1
            for other in targets[offsets[atom] : offsets[atom + 1]]:
                if sizes[other] and not steps[other]:
                    steps[other], queue[tail], tail = steps[atom] + 1, other, tail + 1
                    branches[other] = other if atom == start else branches[atom]
                elif steps[other] > 1 and atom != start and branches[other] != branches[atom]:
                    sizes[start] = min(sizes[start], steps[atom] + steps[other] - 1)
        for atom in queue[:tail]:
            steps[atom] = 0
