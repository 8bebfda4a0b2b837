"""Ridge regression on a sparse table, for a whole range of penalties at the cost of one."""

from typing import Any, NamedTuple

import numpy as np

from qlogic.learn.folds import stratified_folds
from qlogic.learn.learners import Floats
from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint

__all__ = ["Ridge", "cross_validate", "fit_ridge"]

FOLDS = 5
STEPS = 120
# In units of the mean squared length of a row.
PENALTIES = 2.0 ** np.arange(-30, 11)


class Ridge(NamedTuple):
    """For each penalty, the prediction for a row x is `intercepts + x @ table.T @ duals`."""

    table: Any
    duals: Floats
    intercepts: Floats

    def coefficients(self, penalty: int) -> Floats:
        coefficients: Floats = self.table.T @ self.duals[:, penalty]
        return coefficients


def fit_ridge(table: Any, y: Floats, weights: Floats) -> Ridge:
    """Minimizes the weighted squared error plus a penalty times the squared coefficients.

    With K the products of the centered rows, the duals solve (K + penalty) a = y. They are sought
    in the span of y, Ky, KKy, .., which is the same for every penalty. That is Lanczos's method,
    and is exact if the table's rank is less than `STEPS`.
    """
    shares = weights / weights.sum()
    roots, mean = np.sqrt(weights / weights.mean()), float(shares @ y)

    def spread(vectors: Floats) -> Floats:
        scaled = vectors.T * roots
        result: Floats = (scaled - scaled.sum(axis=-1, keepdims=True) * shares).T
        return result

    basis, images = np.zeros((2, min(STEPS, len(y)), len(y)))
    transposed = table.T
    vector = start = roots * (y - mean)
    for step in range(len(basis)):
        checkpoint()
        length = np.linalg.norm(vector)
        for _ in range(2):  # once leaves too much rounding error
            vector = vector - (basis[:step] @ vector) @ basis[:step]
        if (left := np.linalg.norm(vector)) <= 1e-10 * length:
            break
        basis[step] = vector / left
        products = table @ (transposed @ spread(basis[step]))
        vector = images[step] = roots * (products - shares @ products)
    values, vectors = np.linalg.eigh(basis @ images.T)
    penalties = PENALTIES * (shares @ np.ravel(table.power(2).sum(axis=1)) or 1)
    solutions = (vectors.T @ (basis @ start))[:, None] / (values.clip(0)[:, None] + penalties)
    duals = spread(basis.T @ (vectors @ solutions))
    return Ridge(table, duals, mean - table @ (transposed @ shares) @ duals)


def cross_validate(
    table: Any, y: Floats, weights: Floats, seed: int, groups: Ints | None
) -> tuple[int, Floats]:
    """The number of the best penalty, and its prediction for each row from the other folds."""
    groups = groups if groups is not None and np.ptp(groups) else None
    folds = stratified_folds(np.zeros((len(y), 1), dtype=np.int32), FOLDS, seed, groups)
    held_out = np.tile(y[:, None], len(PENALTIES))
    for train, test in folds if len(y) > 1 else []:
        seen, duals, intercepts = fit_ridge(table[train], y[train], weights[train])
        held_out[test] = table[test] @ (seen.T @ duals) + intercepts
    best = int((weights @ (held_out - y[:, None]) ** 2).argmin())
    return best, held_out[:, best]
