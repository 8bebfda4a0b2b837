"""Labels of every kind in one form: a class number for each row and target, or -1 if missing.

A measurement stays a number, and is NaN if missing.
"""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, LimitError, listing, option
from qlogic.model.arrays import Ints

__all__ = [
    "MIN_SCALE",
    "Named",
    "Targets",
    "check_weights",
    "encode_labels",
    "is_missing",
    "read_measurements",
    "strata",
]

MAX_CLASSES = 1_000
MIN_SCALE, MAX_MEASUREMENT = 1e-30, 1e30  # leaves hold 32-bit numbers


@dataclass(frozen=True, eq=False)
class Targets:
    """What is predicted: one target with any classes, or several with the classes 0 and 1.

    Measurements, one or several, have no classes.
    """

    names: tuple[str, ...]
    classes: NDArray[Any]

    @property
    def is_multilabel(self) -> bool:
        return len(self.names) > 1

    @property
    def is_measured(self) -> bool:
        return not len(self.classes)

    def known(self, labels: NDArray[Any]) -> NDArray[np.bool_]:
        """Which of these class numbers, or measurements, are not missing."""
        known: NDArray[np.bool_] = ~np.isnan(labels) if self.is_measured else labels >= 0
        return known

    def decode(self, codes: Ints, missing: object = None) -> NDArray[Any]:
        """Class numbers as the classes that they stand for, in the shape of `y`."""
        codes = codes if self.is_multilabel else codes[:, 0]
        values = self.classes[codes]
        if (codes < 0).any():
            values = values.astype(object)
            values[codes < 0] = missing
        return values


@dataclass(frozen=True, eq=False)
class Named:
    """Labels by row and target, as a DataFrame would hold them. Importing pandas takes a while."""

    columns: tuple[str, ...]
    values: NDArray[Any]

    def __array__(self, *arguments: Any, **keywords: Any) -> NDArray[Any]:
        return self.values


def is_missing(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Which values are None, NaN or one of pandas's own, which cannot occur unless it is loaded."""
    if pandas := sys.modules.get("pandas"):
        return np.asarray(pandas.isna(values))
    is_none = np.equal(values, np.array(None)) if values.dtype == object else False
    return np.asarray(is_none | (values != values))


def encode_labels(y: Any, rows: int) -> tuple[Targets, Ints]:
    """The targets of `y`, and its class numbers. None and NaN are missing labels.

    >>> targets, codes = encode_labels([1, -1, None], 3)
    >>> targets.classes.tolist(), codes.tolist()
    ([-1, 1], [[1], [0], [-1]])
    """
    values = _table(y, rows)
    known = ~is_missing(values)
    if not known.any():
        raise ArgumentError("no graph has a label")
    classes, numbers = _classes(values[known])
    if values.shape[1] > 1:
        if not set(classes.tolist()) <= {0, 1}:
            found = listing(classes.tolist())
            raise ArgumentError(f"with several targets, labels are 0, 1 or missing; found {found}")
        classes, numbers = np.arange(2), classes[numbers].astype(int)
    codes = np.full(values.shape, -1, dtype=np.int32)
    codes[known] = numbers
    return Targets(_names(y, values.shape[1], "class", "label"), classes), codes


def read_measurements(y: Any, rows: int) -> tuple[Targets, NDArray[np.float64]]:
    """The targets of `y`, and its numbers by row and target. None and NaN are missing values.

    >>> read_measurements([1.5, None], 2)[1].tolist()
    [[1.5], [nan]]
    """
    given = _table(y, rows)
    values, known = np.full(given.shape, np.nan), ~is_missing(given)
    try:
        values[known] = given[known].astype(object)
    except (TypeError, ValueError, OverflowError) as error:
        raise ArgumentError(f"each measurement must be a real number: {error}") from None
    if np.isnan(values).all():
        raise ArgumentError("no graph has a label")
    for row, target in np.argwhere(abs(values) > MAX_MEASUREMENT)[:1].tolist():
        raise ArgumentError(
            f"graph {row} measures {values[row, target]:g}, which is infinite or past "
            f"the limit of {MAX_MEASUREMENT:g}"
        )
    return Targets(_names(y, given.shape[1], "target", "target"), np.zeros(0)), values


def check_weights(sample_weight: Any, rows: int) -> NDArray[np.float64]:
    """A weight for each row. None weighs all alike."""
    try:
        weights = np.asarray(1 if sample_weight is None else sample_weight, dtype=np.float64)
    except (TypeError, ValueError):
        raise ArgumentError("sample_weight must be numbers") from None
    if weights.ndim and weights.shape != (rows,):
        raise ArgumentError(f"sample_weight has the shape {weights.shape}, for {rows:,} graphs")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise ArgumentError("sample_weight must be finite, not negative, and not all zero")
    return np.full(rows, weights)


def strata(codes: Ints) -> Ints:
    """What to stratify folds by: the class or, with several targets, the rarest that holds."""
    if codes.shape[1] == 1:
        return codes[:, 0]
    positive = codes[:, np.argsort((codes == 1).sum(axis=0), kind="stable")] == 1
    rarest: Ints = np.where(positive.any(axis=1), positive.argmax(axis=1), codes.shape[1])
    return rarest


def _table(y: Any, rows: int) -> NDArray[Any]:
    if y is None:
        raise ArgumentError(
            "training needs labels: it requires y to be passed, but the target y is None"
        )
    # Without dtype=object, numpy would turn a NaN among strings into the class "nan".
    dtype = object if isinstance(y, list | tuple) else None
    values = np.asarray(y.toarray() if hasattr(y, "toarray") else y, dtype=dtype)
    if values.ndim not in (1, 2):
        raise ArgumentError("y must have a label, or a row of labels, for each graph")
    if len(values) != rows:
        raise ArgumentError(f"there are {len(values):,} labels for {rows:,} graphs")
    return values[:, None] if values.ndim == 1 else values


def _classes(values: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    try:
        classes, numbers = np.unique(values, return_inverse=True)
        classes = np.array(classes.tolist()) if classes.dtype == object else classes
    except (TypeError, ValueError):
        raise ArgumentError("the labels must be all numbers or all text") from None
    if classes.ndim != 1 or classes.dtype.kind not in "biufU":
        raise ArgumentError("each label must be one number or one text")
    if strays := [c for c in classes.tolist() if isinstance(c, float) and not c.is_integer()]:
        raise ArgumentError(
            f"a label such as {strays[0]} is a continuous measurement, not a class. "
            "This is a regression target, for `qlogic regress` or QWLRegressor. "
            "If each value is meant as a class, use "
            + option("as_classes", in_python="text labels")
        )
    if len(classes) > MAX_CLASSES:
        raise LimitError(
            f"{len(classes):,} classes are past the limit of {MAX_CLASSES:,}; are the labels ids?"
        )
    return classes, numbers


def _names(y: Any, count: int, alone: str, prefix: str) -> tuple[str, ...]:
    if isinstance(y, Named) or ((pd := sys.modules.get("pandas")) and isinstance(y, pd.DataFrame)):
        return tuple(map(str, y.columns))
    if count == 1:
        return (str(getattr(y, "name", None) or alone),)
    return tuple(f"{prefix}{i}" for i in range(count))
