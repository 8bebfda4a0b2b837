"""What predicts from a handful of labels: the labels nearby.

A labeled world does not see its own label. So with one or two in each class, it sees mostly those
of other classes, and a learner would conclude that a class is where its labels are not.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.learn.learners import Floats, Predictor
from qlogic.learn.nodes.features import Table
from qlogic.learn.nodes.layout import Layout
from qlogic.model.arrays import Ints

__all__ = ["Vote", "are_few"]

LABELS_PER_CLASS = 3
SAY = 0.8


def are_few(codes: Ints, classes: int) -> bool:
    """Whether there are too few labels to learn what a label nearby means."""
    return bool((codes >= 0).sum() < LABELS_PER_CLASS * classes)


@dataclass(frozen=True)
class Vote:
    """Each class by the chance that a short random walk ends at one of its labels.

    That has most of the say. The rest goes to a learner that sees no column about labels.
    """

    is_walk: NDArray[np.bool_]
    usual: Floats  # each class's mean chance over all worlds
    is_about_labels: NDArray[np.bool_]
    learned: Predictor

    @classmethod
    def of(cls, table: Table, layout: Layout, learned: Predictor) -> "Vote":
        is_walk = np.array(
            [b.of_labels and b.steps[0].how == "share" for b in layout.blocks for _ in b.atoms]
        )
        usual = _chances(table[:, is_walk], len(layout.classes)).mean(axis=0)
        return cls(is_walk, usual, layout.is_about_labels, learned)

    def probabilities(self, table: Any) -> Floats:
        learned = self.learned.probabilities(table[:, ~self.is_about_labels])
        votes = _chances(table[:, self.is_walk], len(self.usual)) / self.usual.clip(1e-12)
        total = votes.sum(axis=1)[:, None, None]
        voted = SAY * votes[:, None] / total.clip(1e-12) + (1 - SAY) * learned
        return np.where(total > 1e-12, voted, learned)


def _chances(walks: Table, classes: int) -> Floats:
    by_walk = walks.reshape(len(walks), walks.shape[1] // classes, classes)
    chances: Floats = by_walk.sum(axis=1, dtype=np.float64)
    return chances
