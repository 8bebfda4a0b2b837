"""Seeded, stratified folds that tolerate small classes."""

import numpy as np

from qlogic.learn.targets import strata
from qlogic.model.arrays import Ints

__all__ = ["stratified_folds"]


def stratified_folds(codes: Ints, folds: int, seed: int) -> list[tuple[Ints, Ints]]:
    """The training and test rows of each fold. With fewer rows than folds, each row is one.

    The rows are shuffled, sorted by class and dealt out in turn. So folds differ by at most one
    row, in all and in each class, and a small class is spread as widely as it can be.

    >>> codes = np.array([[0], [0], [0], [0], [1], [1]])
    >>> [sorted(codes[test, 0].tolist()) for _, test in stratified_folds(codes, 2, seed=0)]
    [[0, 0, 1], [0, 0, 1]]
    """
    shuffled = np.random.default_rng(seed).permutation(len(codes))
    dealt = shuffled[np.argsort(strata(codes)[shuffled], kind="stable")]
    fold_of = np.argsort(dealt) % folds
    return [
        (np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
        for fold in range(min(folds, len(codes)))
    ]
