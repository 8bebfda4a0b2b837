import io
import pickle
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
from sklearn.utils.estimator_checks import check_estimator

from qlogic import FormatError, QLogicError
from qlogic.learn import (
    Dataset,
    QWLClassifier,
    QWLRegressor,
    RuleClassifier,
    RuleRegressor,
    evaluate,
    explain,
    load_predictor,
    read_smiles,
    why,
)
from qlogic.learn.forest import train_forest
from qlogic.learn.metrics import fit_of
from qlogic.learn.regression import Columns
from qlogic.learn.ridge import PENALTIES, fit_ridge
from qlogic.learn.rings import ring_sizes
from tests.learn.samples import molecules, planted
from tests.learn.test_scikit_learn import DEPARTURES, OnNumbers

SMILES = [smiles for smiles, _ in molecules()]
OXYGENS = np.array([smiles.count("O") for smiles in SMILES], dtype=float)
CARBONS = np.array([smiles.upper().count("C") - smiles.count("Cl") for smiles in SMILES], float)


def quick(**settings):
    return QWLRegressor(**{"depth": 1, "trees": 10} | settings)


@pytest.mark.parametrize("shape", [(60, 8), (20, 50)])
def test_ridge_is_that_of_scikit_learn(shape):
    random = np.random.default_rng(0)
    table, y = random.poisson(0.5, shape).astype(float), random.normal(5, 1, shape[0])
    weights = random.uniform(0.1, 3, shape[0])
    ours = fit_ridge(scipy.sparse.csr_matrix(table), y, weights)
    for penalty in (20, 30, 35):
        alpha = PENALTIES[penalty] * np.average((table**2).sum(axis=1), weights=weights)
        theirs = Ridge(alpha).fit(table, y, weights / weights.mean())
        assert ours.coefficients(penalty) == pytest.approx(theirs.coef_, abs=1e-6)
        assert ours.intercepts[penalty] == pytest.approx(theirs.intercept_, abs=1e-6)


def test_the_metrics_are_those_of_scikit_learn():
    values, predicted, (weights, *_) = np.random.default_rng(0).random((3, 9, 9))
    theirs = {"rmse": root_mean_squared_error, "mae": mean_absolute_error, "r2": r2_score}
    for metric, function in theirs.items():
        expected = function(values, predicted, sample_weight=weights)
        assert fit_of(metric, values, predicted, weights) == pytest.approx(expected)


def test_a_threshold_is_left_to_the_forest():
    graphs, holds = planted("q & <>p", count=240, size=7)
    regressor = quick(trees=40).fit(graphs[:200], 10.0 * holds[:200])
    assert regressor.score(graphs[200:], 10.0 * holds[200:]) > 0.5


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-12, 0), (1e9, 1e18)])
def test_several_targets_with_missing_values_in_any_unit(unit, offset):
    y = pd.DataFrame({"oxygens": OXYGENS * unit + offset, "carbons": CARBONS})
    y.iloc[::5, 0], y.iloc[1::4, 1] = np.nan, None
    regressor = quick().fit(SMILES, y)
    predicted = regressor.predict(SMILES)
    assert regressor.targets_.names == ("oxygens", "carbons")
    assert (predicted[:, 0] - offset) / unit == pytest.approx(OXYGENS, abs=0.2)
    assert predicted[:, 1] == pytest.approx(CARBONS, abs=0.5)


def test_the_linear_terms_and_the_forest_add_up():
    regressor = quick().fit(SMILES, OXYGENS * CARBONS)
    table, (linear, forest) = regressor.vectorizer_.rows(SMILES).counts, regressor.predictor_
    parts = linear.intercepts + np.ravel(linear.terms(table, 0).sum(axis=1))
    assert parts + forest.means(table).ravel() == pytest.approx(regressor.predict(SMILES))
    assert regressor.feature_importances_.sum() == pytest.approx(1)


def test_weights_weigh():
    graphs = [nx.path_graph(3)] * 40
    weighted = quick(trees=100).fit(graphs, [0, 10] * 20, [1, 9] * 20)
    assert weighted.predict(graphs[:1])[0] == pytest.approx(9, abs=0.2)
    without = quick().fit(["CCS", *SMILES], [99, *OXYGENS], [0] + [3] * len(SMILES))
    assert without.predict(SMILES) == pytest.approx(quick().fit(SMILES, OXYGENS).predict(SMILES))


@pytest.mark.parametrize("smiles", [["CCO"], ["C", "O"], SMILES])
def test_a_constant_is_predicted_from_however_few_graphs(smiles):
    regressor = QWLRegressor(trees=3).fit(smiles, [0.1] * len(smiles))
    assert regressor.predict(["CCCCN"]) == pytest.approx([0.1])


def test_an_unread_molecule_is_left_out_and_not_predicted():
    graphs, _ = read_smiles(["C(", *SMILES])
    predicted = quick().fit(graphs, [1e6, *OXYGENS]).predict(graphs)
    assert np.isnan(predicted[0]) and predicted[1:] == pytest.approx(OXYGENS, abs=0.1)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["high", "low"], "real number"),
        ([1j, 2], "real number"),
        ([1, np.inf], "graph 1 measures inf"),
        ([None, np.nan], "no graph has a label"),
        ([[1, None], [2, None]], "no training graph has a value for .?target1"),
        ([1e-170, -3e-170], "smaller unit"),
        ([1], "1 labels for 2 graphs"),
    ],
)
def test_bad_values_are_named(y, message):
    with pytest.raises(QLogicError, match=message):
        quick().fit(["CC", "CO"], y)


def test_a_group_is_out_of_the_bag_as_a_whole():
    groups = np.repeat(np.arange(30), 6)
    table, y = np.eye(30, dtype=int)[groups], np.random.default_rng(0).normal(size=(30, 1))[groups]
    by_row, by_group = (
        fit_of("r2", y, train_forest(table, y, None, 20, 0, groups=each).out_of_bag[:, :, 0])
        for each in (None, groups)
    )
    assert by_row > 0.5 and by_group < 0.1


def test_saving(tmp_path):
    regressor = quick().fit(SMILES, np.column_stack([OXYGENS * CARBONS, CARBONS]))
    regressor.save(path := tmp_path / "model")
    for copy in (
        QWLRegressor.load(path),
        load_predictor(path),
        pickle.loads(pickle.dumps(regressor)),
    ):
        assert np.array_equal(copy.predict(["CCCCN=O"]), regressor.predict(["CCCCN=O"]))
    with pytest.raises(FormatError, match="a saved regressor"):
        QWLClassifier.load(path)
    with zipfile.ZipFile(path) as whole, zipfile.ZipFile(tmp_path / "damaged", "w") as damaged:
        for name in whole.namelist():
            damaged.writestr(name, whole.read(name.replace("coefficients", "intercepts")))
    with pytest.raises(FormatError, match="linear part"):
        load_predictor(tmp_path / "damaged")


def test_evaluate_and_explain():
    data = Dataset.from_graphs(SMILES, 3 * (OXYGENS > 0) + 0.5, measured=True)
    result = evaluate(data, quick(), folds=3, metric="r2")
    assert result.score > 0.5 and set(result.runs[0].test) == {"rmse", "mae", "r2"}
    found = explain(data, depth=1)
    assert isinstance(found.rules, RuleRegressor) and found.rule_score == 0
    assert {rule.label for rule in found.rules.rules_} == {0.5, 3.5}
    for wrong in ({"metric": "accuracy"}, {"positive": 1}, {"classifier": QWLClassifier()}):
        with pytest.raises(QLogicError, match="measurements"):
            evaluate(data, **wrong)


class OnRows(OnNumbers, QWLRegressor):
    def fit(self, X, y, sample_weight=None):
        return super().fit(self.graphs(X, reset=True), y, sample_weight)

    def values(self, X):
        return super().values(self.graphs(X))


def test_the_checks_of_scikit_learn():
    departures = DEPARTURES | {"check_supervised_y_no_nan": "NaN is a missing value"}
    results = check_estimator(
        OnRows(depth=0, trees=5), expected_failed_checks=departures, on_fail=None, on_skip=None
    )
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
    assert sum(result["status"] == "passed" for result in results) > 35


def test_a_real_valued_attribute_adds_up(tmp_path):
    random = np.random.default_rng(0)
    graphs = [nx.path_graph(int(size)) for size in random.integers(3, 20, 150)]
    for graph in graphs:
        nx.set_node_attributes(graph, {node: random.normal() for node in graph}, "mass")
    y = [sum(mass for _, mass in graph.nodes(data="mass")) for graph in graphs]
    quick().fit(graphs[:120], y[:120]).save(tmp_path / "model")
    assert load_predictor(tmp_path / "model").score(graphs[120:], y[120:]) > 0.9


def test_ring_sizes_are_those_of_rdkit():
    from rdkit import Chem

    smiles = ["C1CC2CCC1C2", "C12C3C4C1C5C2C3C45", "c1ccc2cccc2cc1", "C1CC1C1CCCCCCCC1", "CCO"]
    molecules = list(map(Chem.MolFromSmiles, smiles))  # their ring info dies with them
    rings = [(m.GetRingInfo(), m.GetNumAtoms()) for m in molecules]
    expected = [
        min(info.MinAtomRingSize(atom), 8) for info, atoms in rings for atom in range(atoms)
    ]
    assert ring_sizes(read_smiles(smiles)[0]).tolist() == expected


def test_one_large_ring_is_told_from_two_small_ones_also_after_saving(tmp_path):
    one, two = "C1CCCCC1", "C1CC1.C1CC1"
    quick().fit([one, two] * 10, [1.5, 0] * 10).save(tmp_path / "model")
    assert load_predictor(tmp_path / "model").predict([one, two]) == pytest.approx(
        [1.5, 0], abs=0.01
    )
    blind = quick().fit(read_smiles([one, two] * 10, "element")[0], [1.5, 0] * 10)
    assert np.ptp(blind.predict([one, two])) == 0


def test_the_size_of_a_molecule_leaves_out_the_thresholds():
    smiles = ["C1CCCCC1", "C1CC1.C1CC1C", "CCC"] * 3
    vectorizer = quick().fit(smiles, range(9)).vectorizer_
    columns = Columns.of(vectorizer)
    assert columns.thresholds == 2
    assert columns.sizes(vectorizer.transform(smiles[:3])).tolist() == [6, 7, 3]


@pytest.mark.parametrize("kind", [QWLClassifier, QWLRegressor])
def test_an_estimator_tells_why(kind):
    fitted = kind(depth=1, trees=10).fit(SMILES, OXYGENS > 0)
    (reasons,) = fitted.why(["CCCO"], top=1)
    assert len(reasons.breakdowns[0].reasons) == 1
    assert str(reasons) == str(why(fitted, ["CCCO"], 1)[0])
    with pytest.raises(QLogicError, match="nothing"):
        fitted.why(["CCCO"], of="nothing")


@pytest.mark.parametrize("kind", [RuleClassifier, RuleRegressor])
def test_rules_see_real_valued_attributes(kind):
    random = np.random.default_rng(0)
    graphs, y = [nx.path_graph(4) for _ in range(60)], np.arange(60) % 2
    for graph, high in zip(graphs, y, strict=True):
        nx.set_node_attributes(graph, {node: random.random() + 2 * high for node in graph}, "x")
    rules = kind(depth=0, node_label="x").fit(graphs[:40], y[:40])
    assert '"x > ' in rules.describe() and np.mean(rules.predict(graphs[40:]) == y[40:]) >= 0.9
    with pytest.warns(UserWarning, match="every training graph had values"):
        kind(depth=0).fit(graphs, y).predict([nx.path_graph(4)])


def test_measurements_have_no_positive_class_to_explain():
    with pytest.raises(QLogicError, match="no classes"):
        explain(Dataset.from_graphs(SMILES, OXYGENS, measured=True), positive=1)


@pytest.mark.parametrize("member", ["forest/thresholds.npy", "importances.npy", "header.json"])
def test_damage_that_fits_the_shapes_is_refused(member, tmp_path):
    quick().fit(SMILES, OXYGENS).save(path := tmp_path / "model")
    with zipfile.ZipFile(path) as whole, zipfile.ZipFile(tmp_path / "damaged", "w") as damaged:
        for name in whole.namelist():
            content = whole.read(name)
            if name == member == "header.json":
                content = content.replace(b'"version": 2', b'"version": 1')
            elif name == member:
                np.save(stream := io.BytesIO(), np.load(io.BytesIO(content)) * np.nan)
                content = stream.getvalue()
            damaged.writestr(name, content)
    with pytest.raises(FormatError, match=r"thresholds|importances|version"):
        load_predictor(tmp_path / "damaged")
