"""Scores a classifier on graphs that it has not seen: by cross-validation, or on a given split."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from qlogic.display import Displayed
from qlogic.errors import ArgumentError, whole_number
from qlogic.jobs import run_jobs
from qlogic.learn.classifier import QWLClassifier
from qlogic.learn.data import Dataset, Split
from qlogic.learn.folds import stratified_folds
from qlogic.learn.metrics import METRICS, check_metric, score
from qlogic.learn.targets import Targets, encode_labels
from qlogic.model.arrays import Ints
from qlogic.progress import task

__all__ = ["Evaluation", "Labeled", "Run", "evaluate"]

# Below this many worlds, starting processes takes longer than the folds do.
PARALLEL_WORLDS = 10_000


class Labeled(NamedTuple):
    """A data set with its labels as class numbers, which are -1 on every row that is not usable."""

    data: Dataset
    targets: Targets
    codes: Ints

    @classmethod
    def of(cls, data: Dataset) -> "Labeled":
        if not len(rows := data.usable):
            raise ArgumentError(f"no row of {data.name} has both a graph and a label")
        targets, known = encode_labels(data.labels(rows), len(rows))
        if all(len(set(column[column >= 0].tolist())) < 2 for column in known.T):
            only = "" if targets.is_multilabel else f", {targets.classes.tolist()[0]!r}"
            raise ArgumentError(
                f"{data.name} has a single class{only}, so there is nothing to learn"
            )
        codes = np.full((len(data), known.shape[1]), -1, dtype=known.dtype)
        codes[rows] = known
        return cls(data, targets, codes)

    def splits(self, folds: int, seed: int) -> list[Split]:
        """The data's own split or else stratified folds, in both cases of the usable rows."""
        rows = self.data.usable
        if self.data.split is None:
            found = stratified_folds(self.codes[rows], whole_number(folds, "folds", 2), seed)
            return [Split(rows[train], rows[:0], rows[test]) for train, test in found]
        split = Split(*(np.intersect1d(part, rows) for part in self.data.split))
        if not (len(split.train) and len(split.test)):
            raise ArgumentError("the split has no labeled graph to train on, or none to test on")
        return [split]

    def fit(self, classifier: Any, rows: Ints) -> Any:
        return classifier.fit(self.data.graphs[rows], self.data.labels(rows))

    def scores(self, fitted: Any, rows: Ints) -> dict[str, float]:
        """Every metric on some rows. A class that training lacked has probability 0."""
        probabilities: NDArray[Any] = np.zeros((*self.codes[rows].shape, len(self.targets.classes)))
        seen = np.searchsorted(self.targets.classes, fitted.targets_.classes)
        probabilities[:, :, seen] = fitted.probabilities(self.data.graphs[rows])
        scores = {metric: score(metric, self.codes[rows], probabilities) for metric in METRICS}
        if getattr(fitted, "estimator", None) is not None:  # may not pick the most probable class
            predicted = fitted.predict(self.data.graphs[rows]).reshape(len(rows), -1, 1)
            picks = predicted == self.targets.classes
            scores["accuracy"] = score("accuracy", self.codes[rows], picks)
        return scores


class Run(NamedTuple):
    """One training: what it chose, and its scores by metric, which are NaN where undefined."""

    seed: int
    logic: str
    depth: int
    test: dict[str, float]
    validation: dict[str, float] | None


@dataclass(frozen=True, repr=False)
class Evaluation(Displayed):
    """`score` is the mean of the metric over the runs, and `std` its spread; 0 for one run."""

    name: str
    metric: str
    protocol: str
    runs: tuple[Run, ...]
    seconds: float
    notes: tuple[str, ...]

    def values(self, metric: str) -> list[float]:
        """A metric's test score in each run where it is defined."""
        return [run.test[metric] for run in self.runs if not math.isnan(run.test[metric])]

    @property
    def score(self) -> float:
        return float(np.mean(self.values(self.metric)))

    @property
    def std(self) -> float:
        values = self.values(self.metric)
        return float(np.std(values, ddof=1)) if len(values) > 1 else 0.0

    def __str__(self) -> str:
        spread = f" ± {self.std:.3f}" if len(self.values(self.metric)) > 1 else ""
        return f"{self.name}: {self.metric} {self.score:.3f}{spread} ({self.protocol})"

    def __repr__(self) -> str:
        return f"<Evaluation of {self}>"


def evaluate(
    data: Dataset,
    classifier: QWLClassifier | None = None,
    *,
    metric: str | None = None,
    folds: int = 10,
    seed: int = 0,
    repeats: int = 1,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Evaluation:
    """Score a classifier on the data's own split or, without one, by stratified cross-validation.

    Each run learns its vocabulary, chooses its depth and trains on its training rows alone.
    `seed` fixes the folds and the forest, and `repeats` adds runs with the seeds that follow it.
    """
    start, labeled, metric = (
        time.perf_counter(),
        Labeled.of(data),
        check_metric(metric or data.metric),
    )
    seeds = range(whole_number(seed, "seed"), seed + whole_number(repeats, "repeats", 1))
    plans = [(each, split) for each in seeds for split in labeled.splits(folds, each)]
    undefined = [split for _, split in plans if not _is_defined(metric, labeled, split.test)]
    if len(undefined) == len(plans):
        raise ArgumentError(
            f"{metric} needs two classes among the test graphs, and no test part has them. "
            "Use fewer folds (--folds) or --metric accuracy"
        )
    run = partial(_run, labeled, QWLClassifier() if classifier is None else classifier)
    if len(plans) == 1 and scheduler is None:
        runs = [run(plans[0])]
    else:
        jobs = 1 if jobs and len(data.graphs.union.worlds) < PARALLEL_WORLDS else jobs
        runs = list(
            run_jobs(partial(_quietly, run), plans, "Folds", jobs=jobs, scheduler=scheduler)
        )
    notes = list(_notes(labeled, folds))
    if undefined:
        notes.append(f"{metric} leaves out {len(undefined)} folds that test a single class")
    protocol = _protocol(data, [split for each, split in plans if each == seed], seeds)
    seconds = time.perf_counter() - start
    return Evaluation(data.name, metric, protocol, tuple(runs), seconds, tuple(notes))


def _run(labeled: Labeled, classifier: QWLClassifier, plan: tuple[int, Split]) -> Run:
    seed, split = plan
    fitted = labeled.fit(clone(classifier).set_params(random_state=seed), split.train)
    validation = labeled.scores(fitted, split.valid) if len(split.valid) else None
    test = labeled.scores(fitted, split.test)
    return Run(seed, str(fitted.logic_), fitted.depth_, test, validation)


def _quietly(run: Any, plan: tuple[int, Split]) -> Any:
    with task("Fold"):  # never advanced, so a worker process draws no bars of its own
        return run(plan)


def _is_defined(metric: str, labeled: Labeled, rows: Ints) -> bool:
    codes = labeled.codes[rows]
    return not math.isnan(
        score(metric, codes, np.ones((*codes.shape, len(labeled.targets.classes))))
    )


def _notes(labeled: Labeled, folds: int) -> Iterator[str]:
    if (split := labeled.data.split) is not None:
        if unlisted := len(labeled.data) - sum(map(len, split)):
            yield f"{unlisted:,} of the {len(labeled.data):,} rows are in no part of the split"
    elif not labeled.targets.is_multilabel:
        sizes = np.bincount(labeled.codes[labeled.codes >= 0])
        if sizes.min() < folds:
            smallest = labeled.targets.classes.tolist()[sizes.argmin()]
            yield f"the class {smallest!r} has fewer graphs ({sizes.min()}) than there are folds"


def _protocol(data: Dataset, splits: list[Split], seeds: range) -> str:
    seeded = f"seed {seeds[0]}" if len(seeds) == 1 else f"seeds {seeds[0]} to {seeds[-1]}"
    if data.split is None:
        return f"{len(splits)}-fold cross-validation, {seeded}"
    train, _, test = splits[0]
    return f"its own split, {len(train):,} to train and {len(test):,} to test, {seeded}"
