"""The scaffold split of the Open Graph Benchmark, which tests on kinds of molecule unseen."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from qlogic.learn.data.splits import Split
from qlogic.learn.rdkit_jobs import in_runs
from qlogic.model.arrays import Ints, encode

__all__ = ["scaffold_groups", "scaffold_split"]

_EFFORT = 3  # times that of reading the molecules


def scaffold_groups(smiles: Sequence[str], jobs: int = 1) -> Ints:
    """Numbers readable molecules by their Bemis-Murcko scaffolds: the rings and what links them.

    Molecules without a ring share the empty scaffold.

    >>> scaffold_groups(["Cc1ccccc1", "CCO", "c1ccccc1CCN", "C1CCCCC1", "N"]).tolist()
    [0, 1, 0, 2, 1]
    """
    runs = in_runs(_scaffolds, smiles, "Finding scaffolds", jobs, _EFFORT)
    return encode(chain.from_iterable(runs))[0]


def _scaffolds(smiles: Sequence[str]) -> list[str]:
    from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

    return [MurckoScaffoldSmiles(text.strip(), includeChirality=True) for text in smiles]


def scaffold_split(groups: Ints) -> Split:
    """Each group in turn goes to the first part with room: 80% to train, 10% to validate, or test.

    Larger groups go first and, of equally large ones, the one that begins later. A row whose
    group is negative is in no part.
    """
    rows = np.flatnonzero(groups >= 0)
    _, first, group_of, sizes = np.unique(
        groups[rows], return_index=True, return_inverse=True, return_counts=True
    )
    parts, train, valid = np.full(len(sizes), 2), 0, 0
    for group in np.lexsort((first, sizes))[::-1].tolist():
        if 10 * (train + sizes[group]) <= 8 * len(rows):
            parts[group], train = 0, train + sizes[group]
        elif 10 * (train + valid + sizes[group]) <= 9 * len(rows):
            parts[group], valid = 1, valid + sizes[group]
    return Split(*(rows[parts[group_of] == part] for part in range(3)))
