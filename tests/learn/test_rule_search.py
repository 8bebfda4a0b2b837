import numpy as np
import pytest
import scipy.sparse
import scipy.stats

from qlogic.learn.rules.products import by_count
from qlogic.learn.rules.search import _best_thresholds


@pytest.mark.parametrize("seed", range(5))
def test_outcomes_are_looked_up_by_a_product_of_matrices(seed):
    rng = np.random.default_rng(seed)
    table = rng.integers(0, 4, (9, 7)) * (rng.random((9, 7)) < 0.5)
    rows, types, starts = np.array([8, 0, 3]), rng.permutation(7)[:4], np.array([0, 5, 2])
    truth, outcomes = rng.random((4, 6)) < 0.5, rng.permutation(8).astype(np.uint8)
    found = by_count(scipy.sparse.csr_matrix(table), rows, types, truth, outcomes, starts)
    places = starts[:, None] + table[rows][:, types] @ truth
    assert found.tolist() == outcomes[places.clip(max=7)].tolist()


@pytest.mark.parametrize("seed", range(5))
def test_the_best_threshold_gains_most_and_is_the_least_such(seed):
    rng = np.random.default_rng(seed)
    counts, classes = rng.choice([0, 1, 4, 5], (12, 8)).astype(np.uint8), rng.integers(0, 3, 12)

    def left(chosen):
        return (
            chosen.sum() * scipy.stats.entropy(np.bincount(classes[chosen])) if chosen.any() else 0
        )

    for column, gain, least in zip(counts.T, *_best_thresholds(counts, classes), strict=True):
        gains = [left(column >= 0) - left(column >= c) - left(column < c) for c in range(1, 7)]
        assert gain == pytest.approx(max(gains), abs=1e-6)
        assert least == 1 + np.round(gains, 6).argmax()
