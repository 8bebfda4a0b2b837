import json
import math
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import scipy.stats

from qlogic.errors import ArgumentError, FormatError
from qlogic.learn import Dataset, QWLClassifier, QWLRegressor, Split, audit, evaluate
from qlogic.learn.significance import corrected_t_test, holm, jackknife_test
from qlogic.learn.studies import study
from qlogic.view.plots import plot
from tests.learn.samples import molecules, planted, write_table

SMALL = QWLClassifier(depth=1, trees=10)
HALVES = Split(np.arange(30), np.arange(0), np.arange(30, 60))


@pytest.fixture(scope="module")
def stars():
    """Stars and paths of equal sizes, which only a logic that counts tells apart."""
    makers = nx.path_graph, lambda n: nx.star_graph(n - 1)
    return Dataset.from_graphs([make(n) for n in range(5, 35) for make in makers], [0, 1] * 30)


def test_the_corrected_t_test_by_hand():
    # The mean is 2 and the variance 1, so t = 2 / sqrt(1/3 + 1/2). With 2 degrees of freedom,
    # p = 1 - t / sqrt(2 + t^2), and the tables give 4.303 for 95%.
    error = math.sqrt(5 / 6)
    t, margin = 2 / error, 4.303 * error
    expected = 2, 2 - margin, 2 + margin, 1 - t / math.sqrt(2 + t * t)
    assert corrected_t_test([1, 2, 3], 1 / 2) == pytest.approx(expected, abs=1e-3)
    assert corrected_t_test([0, 0, 0], 1 / 2) == (0, 0, 0, 1)


def test_both_tests_extend_the_paired_t_test():
    values = np.random.default_rng(0).normal(0.3, size=12)
    plain = scipy.stats.ttest_1samp(values, 0)
    expected = pytest.approx((values.mean(), *plain.confidence_interval(), plain.pvalue))
    assert corrected_t_test(values, 0) == expected
    assert jackknife_test(values.mean(), (values.sum() - values) / 11) == expected


def test_holm_by_hand():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]


def test_counting_wins_where_it_is_needed(stars):
    result = study(stars, ["basic", "graded", "graded with converse"], SMALL, folds=4, repeats=2)
    basic, graded, _ = result.scores
    assert graded.evaluation.runs == evaluate(stars, SMALL, folds=4, repeats=2).runs
    assert (basic.ceiling.best_accuracy, graded.ceiling.best_accuracy) == (0.5, 1)
    gaps = np.subtract(graded.evaluation.values("accuracy"), basic.evaluation.values("accuracy"))
    assert result.differences[0][:2] == ("graded", "basic")
    assert result.differences[0][2:6] == pytest.approx(corrected_t_test(gaps, 1 / 3))
    assert [each.is_significant for each in result.differences] == [True, True, False]
    assert "graded beats basic" in str(result)
    assert "<img" in result._repr_mimebundle_()["text/html"]
    with pytest.raises(FormatError, match="png"):
        plot(result).tikz()


def test_a_fixed_split_is_tested_over_its_test_graphs():
    graphs, y = planted("p & <atleast(2)>q")
    data = replace(Dataset.from_graphs(graphs, y), split=HALVES)
    result = study(data, ["basic", "graded"], SMALL)
    [pair] = result.differences
    fitted = [QWLClassifier(each, 1, trees=10).fit(graphs[:30], y[:30]) for each in pair[:2]]
    right = [(each.predict(graphs[30:]) == y[30:]) * 1.0 for each in fitted]
    assert pair.p == pytest.approx(scipy.stats.ttest_rel(*right).pvalue)
    assert "jackknife" in result.test
    assert "other training sets" in result.notes[0]


def test_each_target_has_its_score(stars):
    is_large = np.arange(60) % 4 < 2  # so that both classes are in every fold
    data = Dataset.from_graphs(stars.graphs, np.column_stack([stars.y, is_large]))
    for each in study(data, ["basic", "graded"], SMALL, metric="roc_auc", folds=3).scores:
        assert np.mean(list(each.targets.values())) == pytest.approx(each.evaluation.score)
        assert (each.targets["label0"] > 0.9) == (each.logic == "graded")


@pytest.mark.parametrize("split", [None, Split(np.r_[:60:3, 1:60:3], np.arange(0), np.r_[2:60:3])])
def test_less_error_is_better(stars, split):
    data = replace(Dataset.from_graphs(stars.graphs, stars.y * 3.0, measured=True), split=split)
    result = study(data, ["basic", "graded"], QWLRegressor(depth=1, trees=5), folds=3)
    [pair] = result.differences
    assert (pair.first, pair.is_significant) == ("graded", True)
    assert pair.high < 0
    assert [each.ceiling.best_rmse for each in result.scores] == [1.5, 0]
    assert "best rmse" in str(audit(data, "basic", 0))


def test_one_logic_is_no_study(stars):
    with pytest.raises(ArgumentError, match="two that differ"):
        study(stars, ["graded", "graded"])


def test_the_command(cli, tmp_path):
    path = write_table(tmp_path / "m.csv", ["smiles", "y"], molecules())
    command = "study", path, "--folds", 2, "--trees", 5, "--depth", 1
    result = cli(*command, "--json", "--plot", tmp_path / "chart.svg")
    found = json.loads(result.stdout)
    assert [each["logic"] for each in found["logics"]] == ["basic", "majority", "ratio", "graded"]
    assert len(found["differences"]) == 6
    assert "--atom-features element" in result.stderr
    assert "basic − majority" in (tmp_path / "chart.svg").read_text("utf-8")
    assert ".png" in cli(*command, "--plot", tmp_path / "chart.txt").stderr


def test_repeats_on_given_folds_are_no_new_evidence():
    data = replace(Dataset.from_graphs(*planted("p & <atleast(2)>q")), folds=np.arange(60) % 3)
    result = study(data, ["basic", "graded"], SMALL, repeats=2)
    a, b = (np.reshape(each.evaluation.values("accuracy"), (2, 3)) for each in result.scores)
    assert result.differences[0].p == pytest.approx(corrected_t_test((a - b).mean(axis=0), 1 / 2).p)


def test_the_ceiling_knows_the_columns_that_are_no_types():
    rings = Dataset.from_graphs(["C1CCCCC1", "C1CC1.C1CC1"], [0.5, 2.5], measured=True)
    graphs = [nx.path_graph(2), nx.path_graph(2)]
    for graph, x in zip(graphs, [0.1, 0.9], strict=True):
        nx.set_node_attributes(graph, x, "x")
    assert audit(rings, "graded", 0).ceilings[0].best_rmse == 0
    assert audit(Dataset.from_graphs(graphs, [0, 1]), "graded", 0).ceilings[0].best_accuracy == 1
