"""The Boolean matrices behind relation terms, against dense ones."""

import numpy as np
import pytest

from qlogic import jit
from qlogic.frame import matrices
from qlogic.frame.matrices import matrix_of, product, strong_components


def dense(matrix, columns):
    counts = np.zeros((matrix.size, columns), dtype=int)
    np.add.at(counts, (matrix.sources(), matrix.targets), 1)
    return counts.tolist()


@pytest.mark.parametrize("work", [10**18, -1], ids=["interpreted", "compiled"])
def test_products_closures_and_components_equal_those_of_dense_matrices(work, monkeypatch):
    monkeypatch.setattr(jit, "INTERPRETED_WORK", work)
    monkeypatch.setattr(matrices, "FIRST_STEPS", 1)
    rng = np.random.default_rng(0)
    for n in [*range(16)] * 6:
        a, b = rng.random((rng.integers(9), n)) < 0.3, rng.random((n, n)) * n < 1.5
        left, right = (matrix_of(*m.nonzero(), len(m)) for m in (a, b))
        star = np.linalg.matrix_power(b | np.eye(n, dtype=bool), n)
        assert dense(product(left, right, n, "r"), n) == (a @ b).tolist()
        assert dense(product(left, right, n, "r", star=True), n) == (a @ star).tolist()
        count, component = strong_components(right)
        assert set(component.tolist()) == set(range(count))
        assert ((component[:, None] == component) == star & star.T).all()
