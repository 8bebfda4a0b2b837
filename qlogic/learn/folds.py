"""Seeds, and stratified folds that tolerate small classes."""

from typing import TypeAlias

import numpy as np

from qlogic.errors import whole_number
from qlogic.learn.targets import strata
from qlogic.model.arrays import Ints, encode

__all__ = ["RandomState", "seed_of", "stratified_folds"]

RandomState: TypeAlias = int | np.random.RandomState | np.random.Generator | None


def seed_of(random_state: RandomState) -> int:
    """A number is the seed itself. A generator gives one, and None a fresh one."""
    source = np.random.default_rng() if random_state is None else random_state
    if isinstance(source, np.random.RandomState | np.random.Generator):
        return int.from_bytes(source.bytes(4), "little")
    return whole_number(source, "random_state")


def stratified_folds(codes: Ints, folds: int, seed: int) -> list[tuple[Ints, Ints]]:
    """The training and test rows of each fold. With fewer rows than folds, each row is one.

    The rows are shuffled, sorted by class and dealt out in turn. So folds differ by at most one
    row, in all and in each class, and a small class is spread as widely as it can be. Classes are
    dealt in the order in which they first occur, so that renaming them changes no fold.

    >>> codes = np.array([[0], [0], [0], [0], [1], [1]])
    >>> [sorted(codes[test, 0].tolist()) for _, test in stratified_folds(codes, 2, seed=0)]
    [[0, 0, 1], [0, 0, 1]]
    """
    shuffled = np.random.default_rng(seed).permutation(len(codes))
    stratum, _ = encode(strata(codes).tolist())
    dealt = shuffled[np.argsort(stratum[shuffled], kind="stable")]
    fold_of = np.argsort(dealt) % folds
    return [
        (np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
        for fold in range(min(folds, len(codes)))
    ]
