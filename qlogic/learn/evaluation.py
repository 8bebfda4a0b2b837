"""Scores an estimator on graphs that it has not seen: by cross-validation, or on a given split."""

import copy
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.display import Displayed
from qlogic.errors import ArgumentError, option, whole_number
from qlogic.jobs import run_jobs
from qlogic.learn.batches import assignment_counts
from qlogic.learn.candidates import candidate_logics
from qlogic.learn.classifier import TableClassifier
from qlogic.learn.data import Dataset, Split
from qlogic.learn.labeled import Labeled, trained
from qlogic.learn.metrics import check_metric, figure
from qlogic.learn.regressor import TableRegressor
from qlogic.progress import task

if TYPE_CHECKING:
    from qlogic.learn.predictors import QWLClassifier, QWLRegressor

__all__ = [
    "Evaluation",
    "Run",
    "estimator_for",
    "evaluate",
    "experiment",
    "one_class_only",
    "seeds_from",
    "seeds_text",
]

# Below this many worlds, starting processes takes longer than the folds do.
PARALLEL_WORLDS = 10_000
# Past this many assignments, a fold takes gigabytes, which one process per core would multiply.
SERIAL_ASSIGNMENTS = 5_000_000


class Run(NamedTuple):
    """One training: what it chose, and its scores by metric, which are NaN where undefined.

    Of the `tested` graphs, `twins` have a twin in training, and `without_twins` scores the rest.
    """

    seed: int
    logic: str
    depth: int
    test: dict[str, float]
    validation: dict[str, float] | None
    tested: int
    twins: int
    without_twins: dict[str, float]


@dataclass(frozen=True, repr=False)
class Evaluation(Displayed):
    """`score` is the mean of the metric over the runs, and `std` its spread; 0 for one run.

    `positive` is the class that ROC-AUC and average precision rank, or None if each is in turn.
    """

    name: str
    metric: str
    protocol: str
    runs: tuple[Run, ...]
    seconds: float
    notes: tuple[str, ...]
    positive: Any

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

    @property
    def twins(self) -> int:
        """The test graphs of all the runs that have a twin in training."""
        return sum(run.twins for run in self.runs)

    @property
    def score_without_twins(self) -> float | None:
        """`score` on the other test graphs; None if no run has enough of them."""
        values = [run.without_twins[self.metric] for run in self.runs]
        defined = [value for value in values if not math.isnan(value)]
        return float(np.mean(defined)) if defined else None

    def __str__(self) -> str:
        score, std = figure(self.score, self.metric), figure(self.std, self.metric)
        spread = f" ± {std}" if len(self.values(self.metric)) > 1 else ""
        return f"{self.name}: {self.metric} {score}{spread} ({self.protocol})"

    def __repr__(self) -> str:
        return f"<Evaluation of {self}>"


def evaluate(
    data: Dataset,
    classifier: "QWLClassifier | QWLRegressor | None" = None,
    *,
    metric: str | None = None,
    positive: object = None,
    folds: int = 10,
    seed: int = 0,
    repeats: int = 1,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Evaluation:
    """Score a classifier on the data's own split or, without one, by stratified cross-validation.

    Measured data takes a regressor, and plain folds. Each run learns its vocabulary, chooses its
    depth and trains on its training rows alone.
    `seed` fixes the folds and the forest, and `repeats` adds runs with the seeds that follow it.
    `positive` is the class that ROC-AUC and average precision rank; by default 1 or the like,
    or else the rarer of two.
    """
    start, metric = time.perf_counter(), check_metric(metric or data.metric, data.measured)
    estimator = estimator_for(data, classifier)
    labeled = Labeled.of(data, candidate_logics(estimator.logic), positive)
    result, _ = experiment(labeled, metric, folds, seed, repeats, estimator, jobs, scheduler)
    return replace(result, seconds=time.perf_counter() - start)


def experiment(
    labeled: Labeled,
    metric: str,
    folds: int,
    seed: int,
    repeats: int,
    classifier: Any,
    jobs: int = 1,
    scheduler: str | None = None,
) -> tuple[Evaluation, tuple[NDArray[Any], ...]]:
    """`evaluate`, and what each run predicts for its test rows."""
    start, data, logics = time.perf_counter(), labeled.data, candidate_logics(classifier.logic)
    seeds = seeds_from(seed, repeats)
    plans = [(each, split) for each in seeds for split in labeled.splits(folds, each)]
    undefined = [split for _, split in plans if not labeled.is_defined(metric, split.test)]
    if len(undefined) == len(plans):
        raise one_class_only(metric, "graphs")
    run = partial(_run, labeled, classifier)
    if len(plans) == 1 and scheduler is None:
        results = [run(plans[0])]
    else:
        is_small = len(data.graphs.union.worlds) < PARALLEL_WORLDS
        assignments = max(assignment_counts(data.graphs, logic).sum() for logic in logics)
        if (jobs and is_small) or (jobs == -1 and assignments > SERIAL_ASSIGNMENTS):
            jobs = 1
        results = list(
            run_jobs(partial(_quietly, run), plans, "Folds", jobs=jobs, scheduler=scheduler)
        )
    runs, predictions = zip(*results, strict=True)
    if all(math.isnan(each.test[metric]) for each in runs):
        raise ArgumentError(f"{metric} needs test graphs whose values differ, and no run has them")
    notes = list(_notes(labeled, folds))
    if undefined:
        notes.append(f"{metric} leaves out {len(undefined)} folds that test a single class")
    splits = [split for each, split in plans if each == seed]
    protocol = f"{data.protocol(splits)}, {seeds_text(seeds)}"
    seconds = time.perf_counter() - start
    return Evaluation(
        data.name, metric, protocol, runs, seconds, tuple(notes), labeled.positive_name
    ), predictions


def estimator_for(data: Dataset, given: Any = None, **settings: Any) -> Any:
    """A copy of the given estimator, or else the default one for the data, with these settings."""
    kind = TableRegressor if data.measured else TableClassifier
    if given is None:
        return kind(**settings)
    if not isinstance(given, kind):
        task, name = ("measurements", "Regressor") if data.measured else ("classes", "Classifier")
        hint = "; or read it with measured=True" if isinstance(given, TableRegressor) else ""
        raise ArgumentError(
            f"{data.name} has {task}, and takes a QWL{name}, not a {type(given).__name__}{hint}"
        )
    clone = getattr(given, "__sklearn_clone__", partial(copy.copy, given))()
    vars(clone).update(settings)
    return clone


def _run(labeled: Labeled, classifier: Any, plan: tuple[int, Split]) -> tuple[Run, NDArray[Any]]:
    seed, split = plan
    estimator = estimator_for(labeled.data, classifier, random_state=seed)
    fitted = trained(estimator, labeled.data, split.train)
    scores = partial(labeled.scores, fitted, train=split.train)
    valid = scores(split.valid).overall if len(split.valid) else None
    test, without_twins, twins, predictions = scores(split.test)
    chosen = str(fitted.logic_), fitted.depth_
    return Run(seed, *chosen, test, valid, len(split.test), twins, without_twins), predictions


def _quietly(run: Any, plan: tuple[int, Split]) -> Any:
    with task("Fold"):  # never advanced, so a worker process draws no bars of its own
        return run(plan)


def _notes(labeled: Labeled, folds: int) -> Iterator[str]:
    if (split := labeled.data.split) is not None:
        if unlisted := len(labeled.data) - sum(map(len, split)):
            yield f"{unlisted:,} of the {len(labeled.data):,} rows are in no part of the split"
    elif not (labeled.targets.is_multilabel or labeled.data.measured):
        sizes = np.bincount(labeled.codes[labeled.codes >= 0])
        if sizes.min() < folds:
            smallest = labeled.targets.classes.tolist()[sizes.argmin()]
            yield f"the class {smallest!r} has fewer graphs ({sizes.min()}) than there are folds"


def seeds_from(seed: int, repeats: int) -> range:
    return range(whole_number(seed, "seed"), seed + whole_number(repeats, "repeats", 1))


def seeds_text(seeds: range) -> str:
    return f"seed {seeds[0]}" if len(seeds) == 1 else f"seeds {seeds[0]} to {seeds[-1]}"


def one_class_only(metric: str, tested: str) -> ArgumentError:
    return ArgumentError(
        f"{metric} needs two classes among the test {tested}, and no test part has them. "
        f"Use fewer folds ({option('folds')}) or {option('metric', 'accuracy')}"
    )
