"""Scores of predictions, over the labels that are known."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score, roc_auc_score

from qlogic.errors import ArgumentError, listing, suggestion
from qlogic.model.arrays import Ints

__all__ = ["METRICS", "check_metric", "score"]

METRICS = ("accuracy", "roc_auc", "average_precision")
_RANKINGS = {"roc_auc": roc_auc_score, "average_precision": average_precision_score}


def check_metric(metric: str) -> str:
    if metric not in METRICS:
        hint = suggestion(metric, METRICS) or f"; there are {listing(METRICS)}"
        raise ArgumentError(f"there is no metric {metric!r}{hint}")
    return metric


def score(metric: str, codes: Ints, probabilities: NDArray[Any]) -> float:
    """The metric, for class numbers by row and target, and probabilities by row, target and class.

    Of two classes the second is the positive one; more are each ranked against the rest. ROC-AUC
    and average precision are the mean over the rankings that have both positives and negatives,
    and NaN if there is none. A missing label, or a NaN for a probability, is left out.

    >>> probabilities = np.array([[[0.9, 0.1]], [[0.6, 0.4]], [[0, 1]]])
    >>> score("roc_auc", np.array([[0], [1], [-1]]), probabilities)
    1.0
    """
    known = (codes >= 0) & ~np.isnan(probabilities[:, :, 0])
    if metric == "accuracy":
        right = (probabilities.argmax(axis=2) == codes)[known]
        return float(right.mean()) if len(right) else math.nan
    classes, scores = probabilities.shape[2], []
    for target, rows in enumerate(known.T):
        for positive in [1] if classes == 2 else range(classes):
            truth = codes[rows, target] == positive
            if truth.any() and not truth.all():
                scores.append(_RANKINGS[metric](truth, probabilities[rows, target, positive]))
    return float(np.mean(scores)) if scores else math.nan
