"""What a fitted classifier or regressor consists of. Predicting with it needs no scikit-learn."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.learn.targets import Targets

if TYPE_CHECKING:
    from qlogic.learn.tabulator import Rows, Tabulator

__all__ = ["Fitted", "check_fitted", "predicted_for"]


class Fitted(NamedTuple):
    """The fields are named as an estimator's attributes, so either can stand for the other."""

    vectorizer_: "Tabulator"
    targets_: Targets
    predictor_: Any
    feature_importances_: Any


def check_fitted(estimator: Any, attribute: str) -> None:
    if not hasattr(estimator, attribute):
        from qlogic.learn.scikit import NotFittedError

        raise NotFittedError(f"this {type(estimator).__name__} is not fitted yet; call fit first")


def predicted_for(fitted: Any, rows: "Rows") -> NDArray[np.float64]:
    """Probabilities by row, target and class. A measurement is its target's only class."""
    if fitted.targets_.is_measured:
        found = fitted.predictor_.values(rows.counts)[:, :, None]
    else:
        found = fitted.predictor_.probabilities(rows.counts)
    return np.where(rows.is_unread[:, None, None], np.nan, found)
