"""Scores of predictions, over the labels that are known."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, listing, suggestion
from qlogic.learn.targets import Targets
from qlogic.model.arrays import Ints

__all__ = [
    "ERRORS",
    "MEASURED_METRICS",
    "METRICS",
    "check_metric",
    "figure",
    "fit_of",
    "positive_class",
    "score",
]

METRICS = ("accuracy", "roc_auc", "average_precision")
ERRORS = ("rmse", "mae")  # of these alone, less is better
MEASURED_METRICS = (*ERRORS, "r2")
_DENIALS = {"0/1", "-1/1", "false/true", "no/yes", "n/y", "negative/positive", "neg/pos"}


def check_metric(metric: str, measured: bool = False) -> str:
    fitting = MEASURED_METRICS if measured else METRICS
    if metric in fitting:
        return metric
    if metric in METRICS + MEASURED_METRICS:
        task = "measurements" if measured else "classes"
        raise ArgumentError(f"{metric} does not score {task}; there are {listing(fitting)}")
    hint = suggestion(metric, fitting) or f"; there are {listing(fitting)}"
    raise ArgumentError(f"there is no metric {metric!r}{hint}")


def figure(value: float, metric: str | None = None) -> str:
    """A score as text. An error keeps three digits at least, whatever its unit.

    >>> figure(0.91234), figure(0.0014), figure(0.00141, "rmse"), figure(1.4e20, "mae")
    ('0.912', '0.001', '0.00141', '1.4e+20')
    """
    least = 0.1 if metric in ERRORS else 0.001
    return f"{value:.3f}" if not value or least <= abs(value) < 1e6 else f"{value:.3g}"


def fit_of(
    metric: str, values: NDArray[Any], predicted: NDArray[Any], weights: Any = None
) -> float:
    """One of `MEASURED_METRICS`, for numbers by row and target, leaving out NaN.

    It is the mean over the targets where it is defined, or else NaN. r2 needs values that differ.

    >>> fit_of("mae", np.array([[1.0], [2], [np.nan]]), np.array([[2.0], [2], [9]]))
    0.5
    """
    scores, weights = [], np.ones(len(values)) if weights is None else weights
    for truth, errors in zip(values.T, (values - predicted).T, strict=True):
        if not (known := ~np.isnan(errors) & (weights > 0)).any():
            continue
        truth, errors, shares = truth[known], errors[known], weights[known] / weights[known].sum()
        if metric != "r2":
            scores.append(
                shares @ abs(errors) if metric == "mae" else math.sqrt(shares @ errors**2)
            )
        elif np.ptp(truth):
            scores.append(1 - shares @ errors**2 / (shares @ (truth - shares @ truth) ** 2))
    return float(np.mean(scores)) if scores else math.nan


def positive_class(targets: Targets, codes: Ints, asked: object = None) -> int | None:
    """The number of the class that is ranked against the rest; None if each is in turn.

    Unless one is asked for, it is the one of two classes that the other denies, as 0 denies 1 and
    `inactive` denies `active`. Otherwise it is the rarer or, if they are equally common, the one
    that occurs first. With several targets it is 1.
    """
    classes = targets.classes.tolist()
    if asked is not None:
        texts = [str(each).casefold() for each in classes]
        if asked in classes:
            return int(classes.index(asked))
        if texts.count(text := str(asked).casefold()) == 1:
            return texts.index(text)
        raise ArgumentError(f"the positive class is one of {listing(classes)}, not {asked!r}")
    if targets.is_multilabel:
        return 1
    if len(classes) != 2:
        return None
    for number, (name, other) in enumerate([classes, classes[::-1]]):
        if _denies(str(other).casefold(), str(name).casefold()):
            return number
    known = codes[codes >= 0]
    sizes = np.bincount(known, minlength=2)
    return int(known[0] if sizes[0] == sizes[1] else sizes.argmin())


def _denies(other: str, name: str) -> bool:
    pair = f"{other.removesuffix('.0')}/{name.removesuffix('.0')}"
    return pair in _DENIALS or bool(
        re.fullmatch(rf"(in|im|un|no[nt]?)[ _-]?{re.escape(name)}", other)
    )


def score(
    metric: str, codes: NDArray[Any], probabilities: NDArray[Any], positive: int | None = None
) -> float:
    """The metric, for class numbers by row and target, and probabilities by row, target and class.

    The `positive` class is ranked against the rest or, if there is none, each class is. ROC-AUC
    and average precision are the mean over the rankings that have both positives and negatives,
    and NaN if there is none. A missing label, or a NaN for a probability, is left out.
    For measurements it is `fit_of`.

    >>> probabilities = np.array([[[0.9, 0.1]], [[0.6, 0.4]], [[0, 1]]])
    >>> score("roc_auc", np.array([[0], [1], [-1]]), probabilities)
    1.0
    """
    if metric in MEASURED_METRICS:
        return fit_of(metric, codes, probabilities.reshape(codes.shape))
    known = (codes >= 0) & ~np.isnan(probabilities[:, :, 0])
    if metric == "accuracy":
        right = (probabilities.argmax(axis=2) == codes)[known]
        return float(right.mean()) if len(right) else math.nan
    scores = []
    for target, rows in enumerate(known.T):
        for ranked in range(probabilities.shape[2]) if positive is None else [positive]:
            truth = codes[rows, target] == ranked
            if truth.any() and not truth.all():
                scores.append(_ranking(metric, truth, probabilities[rows, target, ranked]))
    return float(np.mean(scores)) if scores else math.nan


def _ranking(metric: str, truth: NDArray[np.bool_], scores: NDArray[Any]) -> float:
    """ROC-AUC or average precision. scikit-learn's take 20 times as long on a fold, mostly to check
    their input, and a study of many targets calls them tens of thousands of times."""
    _, level = np.unique(-scores.astype(np.float64), return_inverse=True)
    rows, hits = np.bincount(level), np.bincount(level, truth)
    found, misses = hits.cumsum(), rows - hits
    if metric == "roc_auc":
        return float(misses @ (found - hits / 2) / (found[-1] * misses.sum()))
    return float(hits @ (found / rows.cumsum()) / found[-1])
