"""A data set made ready for an experiment: its splits, training on some rows, scoring on others."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, option, whole_number
from qlogic.learn.batches import check_frames
from qlogic.learn.data import Dataset, Split
from qlogic.learn.folds import numbered_folds, stratified_folds
from qlogic.learn.metrics import MEASURED_METRICS, METRICS, positive_class, score
from qlogic.learn.targets import Named, Targets, encode_labels
from qlogic.learn.twins import twin_groups
from qlogic.logic import Logic
from qlogic.model.arrays import Ints

__all__ = ["Labeled", "Scores", "trained"]


class Scores(NamedTuple):
    """Each metric on some rows, and on those without a twin in training. NaN where undefined.

    `predictions` are by row, target and class; a measurement is its target's only class.
    """

    overall: dict[str, float]
    without_twins: dict[str, float]
    twins: int
    predictions: NDArray[np.float64]


class Labeled(NamedTuple):
    """A data set with its labels by row and target, as `codes`.

    These are class numbers, and -1 on every row that is not usable. Of measured data they are the
    values themselves, and NaN on such a row; its `targets` have no classes.
    """

    data: Dataset
    targets: Targets
    codes: NDArray[Any]
    positive: int | None
    groups: Ints  # twins share a number

    @classmethod
    def of(cls, data: Dataset, logics: Sequence[Logic], positive: object = None) -> "Labeled":
        """The `logics` are those that will be trained, whose `with` decides what twins are."""
        if data.measured and positive is not None:
            raise ArgumentError(f"measurements have no classes, so leave out {option('positive')}")
        rows = data.require_usable()
        training = rows if data.split is None else np.intersect1d(data.split.train, rows)
        check_frames(data.graphs[training], logics)
        groups = np.full(len(data), -1)
        groups[rows] = twin_groups(data.graphs[rows], logics)
        if data.measured:
            values = np.full((len(data), len(data.targets)), np.nan)
            values[rows] = data.label_array(rows)
            return cls(data, Targets(data.targets, np.zeros(0)), values, None, groups)
        targets, known = encode_labels(Named(data.targets, data.label_array(rows)), len(rows))
        if all(len(set(column[column >= 0].tolist())) < 2 for column in known.T):
            only = "" if targets.is_multilabel else f", {targets.classes.tolist()[0]!r}"
            raise ArgumentError(
                f"{data.name} has a single class{only}, so there is nothing to learn"
            )
        codes = np.full((len(data), known.shape[1]), -1, dtype=known.dtype)
        codes[rows] = known
        return cls(data, targets, codes, positive_class(targets, known, positive), groups)

    @property
    def positive_name(self) -> Any:
        return None if self.positive is None else self.targets.classes.tolist()[self.positive]

    def splits(self, folds: int, seed: int) -> list[Split]:
        """The data's own split or folds, or else stratified folds of whole groups.

        All are of the usable rows. `Dataset.protocol` puts them in words.
        """
        data, rows = self.data, self.data.usable
        if data.split is None:
            classes = np.zeros((len(rows), 1), np.int32) if data.measured else self.codes[rows]
            groups = None if data.groups is None else data.groups[rows]
            found = (
                stratified_folds(classes, whole_number(folds, "folds", 2), seed, groups)
                if data.folds is None
                else numbered_folds(data.folds[rows])
            )
            if len(found) < 2:
                raise ArgumentError(
                    "all labeled graphs are in one group or fold: none can be held out"
                )
            return [Split(rows[train], rows[:0], rows[test]) for train, test in found]
        split = Split(*(np.intersect1d(part, rows) for part in data.split))
        if not (len(split.train) and len(split.test)):
            raise ArgumentError("the split has no labeled graph to train on, or none to test on")
        return [split]

    def is_defined(self, metric: str, rows: Ints) -> bool:
        """Whether these rows have the classes that the metric needs."""
        if self.data.measured:
            return True
        guesses = np.ones((*self.codes[rows].shape, len(self.targets.classes)))
        return not np.isnan(score(metric, self.codes[rows], guesses, self.positive))

    def scores(self, fitted: Any, rows: Ints, train: Ints) -> Scores:
        """How an estimator that was trained on `train` does. A class it lacks has probability 0."""
        graphs, codes = self.data.graphs[rows], self.codes[rows]
        if self.data.measured:
            predictions = fitted.values(graphs)[:, :, None]
        else:
            predictions = np.zeros((*codes.shape, len(self.targets.classes)))
            seen = np.searchsorted(self.targets.classes, fitted.targets_.classes)
            predictions[:, :, seen] = fitted.probabilities(graphs)
        evidence = dict.fromkeys(MEASURED_METRICS if self.data.measured else METRICS, predictions)
        if getattr(fitted, "estimator", None) is not None:  # may not pick the most probable class
            picks = fitted.predict(graphs).reshape(len(rows), -1, 1)
            evidence["accuracy"] = picks == self.targets.classes

        def on(part: Any) -> dict[str, float]:
            return {m: score(m, codes[part], evidence[m][part], self.positive) for m in evidence}

        has_twin, overall = np.isin(self.groups[rows], self.groups[train]), on(slice(None))
        without_twins = on(~has_twin) if has_twin.any() else overall
        return Scores(overall, without_twins, int(has_twin.sum()), predictions)


def trained(estimator: Any, data: Dataset, rows: Ints) -> Any:
    """The estimator, fitted on some rows."""
    return estimator.fit(data.graphs[rows], Named(data.targets, data.label_array(rows)))
