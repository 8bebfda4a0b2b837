"""Whether a difference between two scores is more than chance."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

__all__ = ["LEVEL", "Estimate", "corrected_t_test", "holm", "jackknife_test"]

LEVEL = 0.05


class Estimate(NamedTuple):
    """A difference, its 95% confidence interval, and the two-sided p-value of its being 0."""

    difference: float
    low: float
    high: float
    p: float


def corrected_t_test(differences: ArrayLike, test_to_train: float) -> Estimate:
    """The corrected resampled t-test of Nadeau and Bengio (2003), on the differences of J folds.

    Folds share training rows, so the variance of their mean is taken to be (1/J + n_test/n_train)
    times their sample variance, where the usual test has only 1/J. There are J - 1 degrees of
    freedom.

    >>> round(corrected_t_test([0.01, 0.02, 0.03], test_to_train=1 / 2).p, 4)
    0.1598
    """
    values = np.asarray(differences, dtype=np.float64)
    variance = (1 / len(values) + test_to_train) * values.var(ddof=1)
    return _estimate(float(values.mean()), variance, len(values) - 1)


def jackknife_test(difference: float, without_each_part: ArrayLike) -> Estimate:
    """Tukey's jackknife, given the difference on a sample, and again without each of its G parts.

    The variance is G - 1 times the mean square of the latter's deviations, with G - 1 degrees of
    freedom. For a mean, with one item in each part, this is the paired t-test.
    """
    values = np.asarray(without_each_part, dtype=np.float64)
    return _estimate(difference, (len(values) - 1) * values.var(), len(values) - 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction: rejecting all below a level errs with at most that chance, in all.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected: list[float] = np.maximum.accumulate(scaled).clip(max=1)[order.argsort()].tolist()
    return corrected


def _estimate(difference: float, variance: float, freedom: int) -> Estimate:
    error = math.sqrt(variance)
    margin = error * float(stdtrit(freedom, 1 - LEVEL / 2))
    p = 2 * float(stdtr(freedom, -abs(difference) / error)) if error else float(difference == 0)
    return Estimate(difference, difference - margin, difference + margin, p)
