"""Shortcuts for quantifiers that depend on one sum, from a list of their answers at every sum."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from qlogic.logic import Quantifier
from qlogic.logic.builtin import times
from qlogic.logic.families import Ratio
from qlogic.logic.sums import Sum, cells_by_weight, diagrams_with
from qlogic.model.arrays import Ints, offsets_of, ranges
from qlogic.progress import checkpoint
from qlogic.semantics.structure import Mask

__all__ = ["Asker", "Stretches", "answers_of"]

Asker = Quantifier | Ratio  # which stands for all its thresholds


def answers_of(asker: Asker, diagrams: Ints) -> np.ndarray:
    checkpoint()
    if isinstance(asker, Quantifier):
        return asker.holds_for_each(diagrams)
    assert asker.steps is not None
    # The number of thresholds i/steps that lie below k/n.
    return np.asarray(-(times(-diagrams[:, 1], asker.steps) // np.maximum(diagrams.sum(axis=1), 1)))


class Stretches:
    """For neighborhoods of the given sizes. Its methods take arrays of a size n and a sum."""

    def __init__(self, askers: Sequence[Asker], weights: Sum, sizes: Ints) -> None:
        self._top, sizes = max(weights), np.unique(sizes)
        lengths = self._top * sizes + 1
        offsets, sums = offsets_of(lengths), ranges(np.zeros_like(sizes), lengths)
        cells = cells_by_weight(weights)
        diagrams = diagrams_with(cells, len(weights), np.repeat(sizes, lengths), sums)
        answers = np.zeros(len(sums), dtype=np.int64)  # one number for those of all askers
        for asker in askers:
            found = answers_of(asker, diagrams)
            if found.dtype != bool:
                found = np.unique(found, return_inverse=True)[1]
            if answers.max() >= 2**31:
                answers = np.unique(answers, return_inverse=True)[1]
            answers = answers * (int(found.max()) + 1) + found
        self._answers, self._stretch = answers, np.cumsum(np.diff(answers, prepend=0) != 0)
        self._start = np.zeros(sizes[-1] + 1, dtype=np.int64)
        self._start[sizes] = offsets[:-1]
        self._earliest = np.concatenate([_earliest(answers[a:b]) for a, b in pairwise(offsets)])

    def is_settled(self, n: Ints, sums: Ints, rest: Ints) -> Mask:
        """Whether the answers stay the same, wherever so many more members go."""
        places = self._start[n] + sums
        return np.asarray(self._stretch[places] == self._stretch[places + self._top * rest])

    def earliest(self, n: Ints, sums: Ints) -> Ints:
        """A sum from which on the answers run as they do from this one."""
        return self._earliest[self._start[n] + sums]

    def agree_in_proportion(self, n: Ints, parts: Ints) -> Mask:
        """For rows of two sizes, each in so many equal parts: whether all shares are alike."""
        lengths = self._top * parts + 1
        shares = ranges(np.zeros_like(parts), lengths)
        ours, theirs = (
            self._answers[
                np.repeat(self._start[size], lengths) + shares * np.repeat(size // parts, lengths)
            ]
            for size in n.T
        )
        return np.asarray(np.logical_and.reduceat(ours == theirs, offsets_of(lengths)[:-1]))


def _earliest(answers: Ints) -> Ints:
    """If the later half of the answers is periodic, each sum is taken back by whole periods."""
    sums, backwards = np.arange(len(answers)), (answers[::-1] % 251).astype(np.uint8).tobytes()
    period = backwards.find(backwards[: len(answers) // 2], 1)  # a guess, which is then checked
    if period > 0:
        start = np.flatnonzero(answers[period:] != answers[:-period]).max(initial=-1) + 1
        sums[start:] = start + (sums[start:] - start) % period
    return sums
