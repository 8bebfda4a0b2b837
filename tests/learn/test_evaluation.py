import dataclasses
from functools import partial

import networkx as nx
import numpy as np
import pytest
import sklearn.metrics
from sklearn.base import clone
from sklearn.metrics import average_precision_score, roc_auc_score

from qlogic import QLogicError
from qlogic.learn import Dataset, QWLClassifier, QWLRegressor, Split, evaluate, read_smiles, study
from qlogic.learn.folds import stratified_folds
from qlogic.learn.metrics import score
from qlogic.learn.twins import twin_groups
from tests.learn.samples import planted

GRAPHS, Y = planted("p & <>p", 60)
SMALL = QWLClassifier(depth=1, trees=20)


def test_folds_are_a_seeded_stratified_partition():
    codes = np.repeat([0, 1, 2], [31, 14, 2])[:, None]
    folds = stratified_folds(codes, 5, seed=3)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(47))
    assert all(sorted([*train, *test]) == list(range(47)) for train, test in folds)
    by_class = np.array([np.bincount(codes[test, 0], minlength=3) for _, test in folds])
    assert np.ptp(by_class, axis=0).max() == np.ptp(by_class.sum(axis=1)) == 1
    assert np.array_equal(folds[0][1], stratified_folds(codes, 5, seed=3)[0][1])
    assert not np.array_equal(folds[0][1], stratified_folds(codes, 5, seed=4)[0][1])


@pytest.mark.parametrize(
    ("metric", "reference"),
    [("roc_auc", roc_auc_score), ("average_precision", average_precision_score)],
)
def test_rankings_leave_out_missing_labels_and_constant_targets(metric, reference):
    rng = np.random.default_rng(0)
    codes, p = rng.integers(-1, 2, (50, 3)), rng.random((50, 3))
    codes[:, 2] = 0
    expected = [reference(c[c >= 0], q[c >= 0]) for c, q in zip(codes.T[:2], p.T, strict=False)]
    assert score(metric, codes, np.stack([1 - p, p], axis=2), 1) == pytest.approx(np.mean(expected))


def test_it_learns_a_pattern_and_cannot_learn_noise():
    assert evaluate(Dataset.from_graphs(GRAPHS, Y), SMALL, folds=4, metric="roc_auc").score > 0.85
    noise = np.random.default_rng(0).integers(0, 2, 60)
    assert (
        evaluate(Dataset.from_graphs(GRAPHS, noise), QWLClassifier(trees=20), folds=4).score < 0.65
    )


def test_a_split_trains_on_its_training_rows_alone():
    split = Split(np.arange(30), np.arange(30, 40), np.arange(40, 60))
    classifier = QWLClassifier(trees=20)
    by_hand = QWLClassifier(trees=20, random_state=7).fit(GRAPHS[:30], Y[:30])
    for y in (Y, np.append(Y[:30], 1 - Y[30:])):
        data = dataclasses.replace(Dataset.from_graphs(GRAPHS, y), split=split)
        result = evaluate(data, classifier, seed=7)
        assert (result.score, result.std) == (by_hand.score(GRAPHS[40:], y[40:]), 0)
        assert result.runs[0].validation["accuracy"] == by_hand.score(GRAPHS[30:40], y[30:40])


def test_parallel_folds_give_the_same_runs(monkeypatch):
    import joblib

    monkeypatch.setattr("qlogic.learn.evaluation.PARALLEL_WORLDS", 0)
    data = Dataset.from_graphs(GRAPHS, Y)
    with joblib.parallel_config(backend="threading"):
        runs = [evaluate(data, SMALL, folds=3, repeats=2, jobs=jobs).runs for jobs in (1, 2)]
    assert runs[0] == runs[1] and [run.seed for run in runs[0]] == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("metric", ["average_precision", "roc_auc"])
@pytest.mark.parametrize("rare", [11, 30])
def test_the_score_does_not_depend_on_the_names_of_the_classes(metric, rare):
    is_active = np.isin(np.arange(60), [0, *1 + np.argsort(-Y[1:])[: rare - 1]])
    results = [
        evaluate(
            Dataset.from_graphs(GRAPHS, np.where(is_active, *names)), SMALL, metric=metric, folds=4
        )
        for names in [(1, 0), ("toxic", "safe"), ("active", "inactive"), ("a", "b")]
    ]
    assert [result.positive for result in results] == [1, "toxic", "active", "a"]
    assert len({result.score for result in results}) == 1


@pytest.mark.parametrize(
    "names",
    [(1, 0), (1.0, -1.0), (True, False), ("Yes", "No"), ("active", "inactive"), ("x", "non-x")],
)
def test_a_class_that_the_other_denies_is_positive_however_common(names):
    data = Dataset.from_graphs(GRAPHS[:12], np.where(np.arange(12) % 4, *names))
    assert evaluate(data, SMALL, metric="average_precision", folds=2).positive == names[0]


@pytest.mark.parametrize("y", [Y, Y + np.arange(60) % 2])
def test_the_positive_class_can_be_named(y):
    split = Split(np.arange(40), np.arange(0), np.arange(40, 60))
    data = dataclasses.replace(Dataset.from_graphs(GRAPHS, y), split=split)
    shares = clone(SMALL).fit(GRAPHS[:40], y[:40]).predict_proba(GRAPHS[40:])
    for positive in (0, "1"):
        result = evaluate(data, SMALL, metric="average_precision", positive=positive)
        expected = average_precision_score(y[40:] == int(positive), shares[:, int(positive)])
        assert (result.positive, result.score) == (int(positive), pytest.approx(expected))


def test_twins_are_counted_and_scored_without():
    graphs = [nx.path_graph(n) for n in range(2, 32)]
    copies = [nx.relabel_nodes(graph, lambda w: -w) for graph in graphs[:8]]
    y = np.random.default_rng(0).integers(0, 2, 30)
    data = Dataset.from_graphs(graphs + copies, np.append(y, y[:8]))

    def tested_on(rows):
        split = Split(np.arange(20), np.arange(0), rows)
        return evaluate(dataclasses.replace(data, split=split), SMALL)

    mixed, new, copied = (tested_on(np.arange(*ends)) for ends in [(20, 38), (20, 30), (30, 38)])
    assert (mixed.twins, new.twins, copied.twins) == (8, 0, 8)
    assert mixed.score > mixed.score_without_twins == new.score == new.score_without_twins
    assert copied.score_without_twins is None


def test_graphs_that_part_only_at_a_great_depth_are_no_twins():
    amines = ["C" * left + "N" + "C" * (30 - left) for left in (14, 15, 16)]
    assert twin_groups(read_smiles(amines)[0]).tolist() == [0, 1, 0]


def test_a_class_smaller_than_the_folds_is_noted():
    data = Dataset.from_graphs(GRAPHS[:21], ["a rare one"] + ["common"] * 19 + [None])
    result = evaluate(data, SMALL, folds=4)
    assert result.score == pytest.approx(0.95) and "'a rare one' has fewer" in result.notes[0]
    assert "leaves out 3 folds" in evaluate(data, SMALL, folds=4, metric="roc_auc").notes[1]


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([5] * 4, {}, "single class, 5"),
        ([0, 1, 0, 1], {"metric": "roc_auc"}, "fewer folds"),
        ([0, 1, 0, 1], {"metric": "roc-auc"}, "did you mean 'roc_auc'"),
        ([0, 1, 0, 1], {"positive": "yes"}, "one of 0, 1, not 'yes'"),
        ([0, 1, 0, 1], {"folds": 1}, "folds must be"),
    ],
)
def test_what_cannot_be_scored_is_named(y, options, message):
    with pytest.raises(QLogicError, match=message):
        evaluate(Dataset.from_graphs(GRAPHS[:4], y), SMALL, **options)


@pytest.mark.parametrize("levels", [1, 2, 7, 1000])
def test_rankings_agree_with_scikit_learn(levels):
    rng = np.random.default_rng(levels)
    truth, scores = rng.integers(2, size=60), rng.integers(levels, size=60) / levels
    probabilities = np.column_stack([1 - scores, scores])[:, None]
    for metric in ("roc_auc", "average_precision"):
        expected = getattr(sklearn.metrics, f"{metric}_score")(truth, scores)
        assert score(metric, truth[:, None], probabilities, 1) == pytest.approx(expected, abs=1e-14)


@pytest.mark.parametrize("score", [evaluate, partial(study, logic=["basic", "graded"])])
def test_an_estimator_must_fit_the_task(score):
    graphs = [nx.path_graph(n) for n in range(2, 8)]
    classes = Dataset.from_graphs(graphs, [0, 1] * 3)
    measurements = Dataset.from_graphs(graphs, [0.5 * n for n in range(6)], measured=True)
    key = "classifier" if score is evaluate else "estimator"
    for data, estimator, message in [
        (classes, QWLRegressor(), "has classes, and takes a QWLClassifier.*measured=True"),
        (classes, "forest", "takes a QWLClassifier, not a str$"),
        (measurements, QWLClassifier(), "has measurements, and takes a QWLRegressor"),
    ]:
        with pytest.raises(QLogicError, match=message):
            score(data, **{key: estimator})
