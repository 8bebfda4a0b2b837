"""Scores a classifier on worlds whose labels it has not seen: on given splits, or by folds."""

import time
from functools import partial

import numpy as np
from sklearn.base import clone

from qlogic.errors import ArgumentError, counted, whole_number
from qlogic.jobs import run_jobs
from qlogic.learn.data import Split
from qlogic.learn.evaluation import Evaluation, Run, one_class_only, seeds_from, seeds_text
from qlogic.learn.folds import stratified_folds
from qlogic.learn.metrics import METRICS, check_metric, positive_class, score
from qlogic.learn.nodes.classifier import QWLNodeClassifier
from qlogic.learn.nodes.files import NodeData
from qlogic.model.arrays import Ints
from qlogic.progress import task

__all__ = ["evaluate_nodes"]

# With fewer labeled worlds, starting processes takes longer than the folds do.
PARALLEL_WORLDS = 2_000


def evaluate_nodes(
    data: NodeData,
    classifier: QWLNodeClassifier | None = None,
    *,
    metric: str | None = None,
    positive: object = None,
    folds: int = 10,
    seed: int = 0,
    repeats: int = 1,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Evaluation:
    """As `evaluate`, for worlds. A run sees the whole graph, and the labels of its training part.

    The default metric is ROC-AUC for two classes on the data's own splits, and else accuracy.
    """
    start, classes = time.perf_counter(), data.targets.classes.tolist()
    metric = check_metric(
        metric or ("roc_auc" if data.splits and len(classes) == 2 else "accuracy")
    )
    if len(classes) < 2:
        raise ArgumentError(f"every labeled world has the class {classes[0]!r}; it takes two")
    ranked = positive_class(data.targets, data.codes, positive)
    seeds = seeds_from(seed, repeats)
    plans = [(each, split) for each in seeds for split in _splits(data, folds, each)]
    uniform = np.ones((len(data.codes), 1, len(classes)))
    undefined = sum(np.isnan(_scores(data, uniform, s.test, ranked)[metric]) for _, s in plans)
    if undefined == len(plans):
        raise one_class_only(metric, "worlds")
    if jobs and (len(plans) == 1 or (data.codes >= 0).sum() < PARALLEL_WORLDS):
        jobs = 1
    run = partial(_run, data, QWLNodeClassifier() if classifier is None else classifier, ranked)
    runs = tuple(run_jobs(run, plans, "Splits", jobs=jobs, scheduler=scheduler))
    notes = (
        (f"{metric} leaves out {undefined} parts that test a single class",) if undefined else ()
    )
    protocol = f"{len(plans) // repeats}-fold cross-validation over the labeled worlds"
    if data.splits:
        protocol = counted(len(data.splits), "split") + " of its own"
    protocol += f", {seeds_text(seeds)}"
    name = None if ranked is None else classes[ranked]
    return Evaluation(data.name, metric, protocol, runs, time.perf_counter() - start, notes, name)


def _splits(data: NodeData, folds: int, seed: int) -> list[Split]:
    if data.splits:
        return list(data.splits)
    rows = np.flatnonzero(data.codes >= 0)
    dealt = stratified_folds(data.codes[rows, None], whole_number(folds, "folds", 2), seed)
    return [Split(rows[train], rows[:0], rows[test]) for train, test in dealt]


def _run(
    data: NodeData, classifier: QWLNodeClassifier, ranked: int | None, plan: tuple[int, Split]
) -> Run:
    seed, (train, valid, test) = plan
    with task("Split"):  # never advanced, so a worker process draws no bars of its own
        fitted = clone(classifier).set_params(random_state=seed).fit(data.graph, data.labels(train))
    probabilities = np.zeros((len(data.codes), 1, len(data.targets.classes)))
    rows, seen = np.append(valid, test), np.searchsorted(data.targets.classes, fitted.classes_)
    worlds = [fitted.worlds_[row] for row in rows.tolist()]
    probabilities[rows[:, None], 0, seen] = fitted.predict_proba(worlds=worlds)
    scores = _scores(data, probabilities, test, ranked)
    validation = _scores(data, probabilities, valid, ranked) if len(valid) else None
    return Run(seed, "graded, ratio", fitted.depth, scores, validation, len(test), 0, scores)


def _scores(
    data: NodeData, probabilities: np.ndarray, rows: Ints, ranked: int | None
) -> dict[str, float]:
    return {m: score(m, data.codes[rows, None], probabilities[rows], ranked) for m in METRICS}
