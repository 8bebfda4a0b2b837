"""Seeds, and stratified folds that tolerate small classes and keep groups whole."""

from typing import TypeAlias

import numpy as np

from qlogic.errors import whole_number
from qlogic.learn.targets import strata
from qlogic.model.arrays import Ints, encode

__all__ = ["RandomState", "numbered_folds", "seed_of", "stratified_folds"]

RandomState: TypeAlias = int | np.random.RandomState | np.random.Generator | None


def seed_of(random_state: RandomState) -> int:
    """A number is the seed itself. A generator gives one, and None a fresh one."""
    source = np.random.default_rng() if random_state is None else random_state
    if isinstance(source, np.random.RandomState | np.random.Generator):
        return int.from_bytes(source.bytes(4), "little")
    return whole_number(source, "random_state")


def stratified_folds(
    codes: Ints, folds: int, seed: int, groups: Ints | None = None
) -> list[tuple[Ints, Ints]]:
    """The training and test rows of each fold. With fewer rows than folds, each row is one.

    The rows are shuffled, sorted by class and dealt out in turn. So folds differ by at most one
    row, in all and in each class, and a small class is spread as widely as it can be. Classes are
    dealt in the order in which they first occur, so that renaming them changes no fold.

    With `groups`, whole groups are dealt instead, and with fewer groups than folds each is one.

    >>> codes = np.array([[0], [0], [0], [0], [1], [1]])
    >>> [sorted(codes[test, 0].tolist()) for _, test in stratified_folds(codes, 2, seed=0)]
    [[0, 0, 1], [0, 0, 1]]
    """
    shuffled = np.random.default_rng(seed).permutation(len(codes))
    stratum, _ = encode(strata(codes).tolist())
    if groups is not None:
        return numbered_folds(_deal_groups(stratum, groups, folds, seed))
    dealt = shuffled[np.argsort(stratum[shuffled], kind="stable")]
    return numbered_folds(np.argsort(dealt) % folds)


def numbered_folds(fold_of: Ints) -> list[tuple[Ints, Ints]]:
    """The training and test rows of each fold, given each row's. A row of fold -1 is in neither."""
    return [
        (np.flatnonzero((fold_of != fold) & (fold_of >= 0)), np.flatnonzero(fold_of == fold))
        for fold in np.unique(fold_of[fold_of >= 0])
    ]


def _deal_groups(stratum: Ints, groups: Ints, folds: int, seed: int) -> Ints:
    """Each group, the largest first, joins the fold that has the least of its classes so far."""
    _, group_of = np.unique(groups, return_inverse=True)
    counts = np.zeros((group_of.max() + 1, stratum.max() + 1))
    np.add.at(counts, (group_of, stratum), 1)
    shares, order = (
        counts / counts.sum(axis=0),
        np.random.default_rng(seed).permutation(len(counts)),
    )
    held, fold_of = np.zeros((min(folds, len(counts)), counts.shape[1])), np.zeros_like(order)
    for group in order[np.argsort(-counts[order].sum(axis=1), kind="stable")]:
        fold_of[group] = np.lexsort((held.sum(axis=1), held @ shares[group]))[0]
        held[fold_of[group]] += shares[group]
    return fold_of[group_of]
