"""What makes an estimator one of scikit-learn's. Importing that takes most of a second."""

from typing import Any

import sklearn.exceptions
from sklearn.base import BaseEstimator

from qlogic.errors import QLogicError

__all__ = ["GraphEstimator", "NotFittedError"]


class NotFittedError(QLogicError, sklearn.exceptions.NotFittedError):  # type: ignore[misc]
    """An estimator was used before `fit`."""


class GraphEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose samples are graphs or molecules, and not rows of numbers."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags
