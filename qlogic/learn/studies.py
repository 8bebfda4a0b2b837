"""Does the choice of quantifiers matter? Several logics on the same folds, with paired tests."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from qlogic.display import Displayed
from qlogic.errors import ArgumentError, counted, option
from qlogic.jobs import run_jobs
from qlogic.learn.auditing import LOGICS, Ceiling, Floor, aligned, audit
from qlogic.learn.candidates import candidate_depths, candidate_logics
from qlogic.learn.data import Dataset, Split
from qlogic.learn.evaluation import Evaluation, estimator_for, experiment, seeds_from
from qlogic.learn.labeled import Labeled
from qlogic.learn.metrics import ERRORS, check_metric, figure, score
from qlogic.learn.significance import LEVEL, Estimate, corrected_t_test, holm, jackknife_test
from qlogic.logic import Logic, LogicLike
from qlogic.model.arrays import Ints

__all__ = ["Difference", "LogicScore", "Study", "study"]

JACKKNIFE_PARTS = 100
MAX_TARGETS_SHOWN = 30


class LogicScore(NamedTuple):
    """`ceiling` is at the greatest depth tried. `targets` has each one's score, if several."""

    logic: str
    evaluation: Evaluation
    ceiling: Ceiling | Floor
    targets: dict[str, float]


class Difference(NamedTuple):
    """The score of `first` less that of `second`, which did no better.

    `low` to `high` is a 95% confidence interval and `p` a p-value, each for this pair alone.
    `p_holm` allows for all the pairs that were tested.
    """

    first: str
    second: str
    difference: float
    low: float
    high: float
    p: float
    p_holm: float

    @property
    def is_significant(self) -> bool:
        return self.p_holm < LEVEL


@dataclass(frozen=True, repr=False)
class Study(Displayed):
    """Each logic's score, and a difference for each pair of logics, by the `test` that it names."""

    name: str
    metric: str
    protocol: str
    scores: tuple[LogicScore, ...]
    test: str
    differences: tuple[Difference, ...]
    notes: tuple[str, ...]

    @property
    def heading(self) -> str:
        return f"{self.name}: {self.metric} ({self.protocol})"

    @property
    def conclusion(self) -> str:
        """What the tests support, in words."""
        beaten: dict[str, list[str]] = {}
        for each in self.differences:
            if each.is_significant:
                beaten.setdefault(each.first, []).append(each.second)
        if not beaten:
            return f"No difference is significant at {LEVEL:.0%}. That does not show there is none."
        found = (f"{first} beats {' and '.join(others)}" for first, others in beaten.items())
        return f"Significant at {LEVEL:.0%}: {'; '.join(found)}."

    def __str__(self) -> str:
        bound = self.scores[0].ceiling._fields[4].replace("_", " ")
        scores = [("logic", self.metric, "std", bound, "seconds")] + [
            (logic, figure(e.score, e.metric), _spread(e), figure(ceiling[4]), f"{e.seconds:.1f}")
            for logic, e, ceiling, _ in self.scores
        ]
        scale = max(abs(each.evaluation.score) for each in self.scores) or 1
        gap = f"+z.{max(3, 2 - math.floor(math.log10(scale)))}f"  # as many digits as the scores
        pairs = [("pair", "difference", "95% interval", "p", "Holm's p")] + [
            (f"{a} - {b}", f"{d:{gap}}", f"{low:{gap}} to {high:{gap}}", *map(p_text, ps))
            for a, b, d, low, high, *ps in self.differences
        ]
        parts = [f"{self.heading}\n{aligned(scores)}"]
        if names := list(self.scores[0].targets):
            rows = [(n, *(figure(e.targets[n], self.metric) for e in self.scores)) for n in names]
            header = ("target", *(each.logic for each in self.scores))
            more = len(rows) - MAX_TARGETS_SHOWN
            parts.append(aligned([header, *rows[:MAX_TARGETS_SHOWN]]))
            parts[-1] += f"\nand {counted(more, 'more target')}" * (more > 0)
        return "\n\n".join([*parts, f"By {self.test}:\n{aligned(pairs)}", self.conclusion])

    def __repr__(self) -> str:
        return f"<Study of {self.name}: {counted(len(self.scores), 'logic')}>"


def _spread(evaluation: Evaluation) -> str:
    return figure(evaluation.std, evaluation.metric) if len(evaluation.runs) > 1 else "-"


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def study(
    data: Dataset,
    logic: LogicLike = LOGICS,
    estimator: Any = None,
    *,
    metric: str | None = None,
    positive: object = None,
    folds: int = 10,
    seed: int = 0,
    repeats: int = 1,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Study:
    """`evaluate` the estimator under each logic, on the same folds, and test each pair of logics.

    Under cross-validation the test is the corrected resampled t-test. The data's own split cannot
    be resampled, so there it is a jackknife over the test graphs, which says nothing of other
    training sets. The p-values get Holm's correction.
    """
    if len(logics := candidate_logics(logic)) < 2:
        raise ArgumentError(f"a study compares logics; give {option('logic')} two that differ")
    entrants = [estimator_for(data, estimator, logic=each) for each in logics]
    metric = check_metric(metric or data.metric, data.measured)
    depth, labeled = max(candidate_depths(entrants[0].depth)), Labeled.of(data, logics, positive)
    splits = [split for each in seeds_from(seed, repeats) for split in labeled.splits(folds, each)]
    is_shared = len({each.modalities for each in logics}) == 1
    run = partial(_experiment, labeled, is_shared, (metric, folds, seed, repeats))
    if data.split is None:
        results = [run(each, jobs=jobs, scheduler=scheduler) for each in entrants]
    else:
        if jobs == -1 and any(each.modalities.variables for each in logics):
            jobs = 1  # each may take gigabytes
        results = list(run_jobs(run, entrants, "Logics", jobs=jobs, scheduler=scheduler))
    evaluations, predictions = zip(*results, strict=True)
    first = evaluations[0]
    if data.split is None:
        test = "the corrected resampled t-test"
        estimates = _over_folds(evaluations, splits, 1 if data.folds is None else repeats)
    else:
        test = "a jackknife over the test graphs"
        estimates = _over_test_graphs(evaluations, predictions, labeled, splits[0].test)
    ceilings = [each for each in audit(data, logics, depth).ceilings if each.depth == depth]
    targets = (_by_target(metric, labeled, splits, each) for each in predictions)
    scores = tuple(map(LogicScore, map(str, logics), evaluations, ceilings, targets))
    differences = tuple(_differences(logics, list(estimates), metric))
    notes = (*first.notes, *_notes(data))
    return Study(data.name, metric, first.protocol, scores, test, differences, notes)


def _experiment(
    labeled: Labeled, is_shared: bool, protocol: Sequence[Any], estimator: Any, **where: Any
) -> tuple[Evaluation, Sequence[np.ndarray]]:
    """What twins are depends on a logic's `with`, so logics that differ in it have their own."""
    if not is_shared:
        labeled = Labeled.of(labeled.data, [estimator.logic], labeled.positive_name)
    metric, folds, seed, repeats = protocol
    return experiment(labeled, metric, folds, seed, repeats, estimator, **where)


def _over_folds(
    evaluations: Sequence[Evaluation], splits: Sequence[Split], alike: int
) -> Iterator[Estimate]:
    """So many runs are `alike` in their rows, as given folds make them. They count as one."""
    scores = np.array([[run.test[e.metric] for run in e.runs] for e in evaluations])
    scores = scores.reshape(len(scores), alike, -1).mean(axis=1)
    ratio = sum(len(each.test) for each in splits) / sum(len(each.train) for each in splits)
    for a, b in combinations(_defined(scores, evaluations[0].metric), 2):
        yield corrected_t_test(a - b, ratio)


def _over_test_graphs(
    evaluations: Sequence[Evaluation], predictions: Sequence[Any], labeled: Labeled, rows: Ints
) -> Iterator[Estimate]:
    """The data's groups or else twins are not independent, and so are left out together."""
    groups = labeled.groups if labeled.data.groups is None else labeled.data.groups
    _, group = np.unique(groups[rows], return_inverse=True)
    parts = np.random.default_rng(0).permutation(group.max() + 1)[group] % JACKKNIFE_PARTS
    metric, codes = evaluations[0].metric, labeled.codes[rows]

    def without(part: int, runs: Sequence[np.ndarray]) -> float:
        kept = parts != part
        return float(np.mean([score(metric, codes[kept], r[kept], labeled.positive) for r in runs]))

    scores = np.array([[without(part, runs) for part in np.unique(parts)] for runs in predictions])
    for (a, but_a), (b, but_b) in combinations(
        zip(evaluations, _defined(scores, metric), strict=True), 2
    ):
        yield jackknife_test(a.score - b.score, but_a - but_b)


def _defined(scores: np.ndarray, metric: str) -> np.ndarray:
    """Of scores by logic and sample, those of the samples on which the metric is defined."""
    if (kept := ~np.isnan(scores).any(axis=0)).sum() < 2:
        raise ArgumentError(f"too few of the test graphs have the labels for a test of {metric}")
    return scores[:, kept]


def _differences(
    logics: Sequence[Logic], estimates: Sequence[Estimate], metric: str
) -> Iterator[Difference]:
    pairs, corrected = combinations(map(str, logics), 2), holm([each.p for each in estimates])
    for (a, b), (d, low, high, p), p_holm in zip(pairs, estimates, corrected, strict=True):
        if d > 0 if metric in ERRORS else d < 0:
            a, b, d, low, high = b, a, -d, -high, -low
        yield Difference(a, b, d, low, high, p, p_holm)


def _by_target(
    metric: str, labeled: Labeled, splits: Sequence[Split], runs: Sequence[np.ndarray]
) -> dict[str, float]:
    """Each target's mean score over the runs in which it is defined."""
    names, means = labeled.data.targets, {}
    for target, name in enumerate(names if len(names) > 1 else ()):
        scores = [
            score(
                metric, labeled.codes[split.test][:, [target]], run[:, [target]], labeled.positive
            )
            for split, run in zip(splits, runs, strict=True)
        ]
        means[name] = math.nan if np.isnan(scores).all() else float(np.nanmean(scores))
    return means


def _notes(data: Dataset) -> Iterator[str]:
    if data.split is not None:
        yield (
            "one fixed split cannot be resampled, so the test is about these trained models on "
            "other test graphs, and says nothing of other training sets"
        )
    if {"degree", "hydrogens"} & set(data.graphs.featurization.atom_features or ()):
        yield (
            "an atom's degree and hydrogens are counts, which hides the difference between logics; "
            f"{option('atom_features', 'element')} leaves them out"
        )
