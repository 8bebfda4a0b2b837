import csv
import json
import random
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from rdkit import Chem
from sklearn.linear_model import LogisticRegression

import qlogic as ql
from qlogic.errors import ArgumentError, SelfCheckError
from qlogic.learn import QWLClassifier, QWLRegressor, QWLVectorizer
from qlogic.learn.contributions import Contributions
from qlogic.learn.forest import Forest
from qlogic.learn.reasons import why
from qlogic.view import plots
from tests import oracle
from tests.learn.samples import molecules, planted, random_graph, write_table

GRAPHS, Y = planted("p & <>q", 40)
NEW = [random_graph(random.Random(seed)) for seed in range(100, 104)]
SIZES = np.array([len(graph.worlds) for graph in GRAPHS])
ALL = 10_000


def total(breakdown):
    return breakdown.base + sum(each.contribution for each in breakdown.reasons)


def test_contributions_by_hand():
    # Column 0 parts a leaf of 2 rows at 0 from a node at 6, which column 1 parts into 4 and 8.
    columns, children = np.array([0, -1, 1, -1, -1]), np.array([1, 0, 3, 1, 2])
    means, sizes = np.array([0, 4, 8.0]).reshape(3, 1, 1), np.array([2, 1, 1])
    found = Contributions(Forest(np.array([0]), columns, np.ones(5), children, means, sizes))
    assert found.base.item() == 3
    moves = found.of(scipy.sparse.csr_matrix([[1, 0], [0, 5]]), [[0], [0]])
    assert [each.tolist() for each in moves] == [[[3], [-2]], [[-3], [0]]]


@pytest.mark.parametrize(
    ("estimator", "y"),
    [
        (QWLClassifier("basic", 1), Y),
        (QWLClassifier("majority with global", 1), np.array(list("abc"))[SIZES % 3]),
        (QWLClassifier("graded", 2), np.column_stack([Y, SIZES > 8])),
        (QWLRegressor("graded", 1), np.column_stack([Y + SIZES / 2, SIZES * 1e-7])),
    ],
)
def test_all_contributions_add_up_and_all_worlds_are_right(estimator, y):
    estimator.set_params(trees=5).fit(GRAPHS, y)
    predicted = getattr(estimator, "predict_proba", estimator.predict)(NEW)
    predicted = predicted if y.ndim == 2 else predicted.max(axis=1, keepdims=True)
    table = estimator.vectorizer_.transform(NEW)
    for reasons, graph, numbers in zip(why(estimator, NEW, ALL), NEW, predicted, strict=True):
        assert [total(b) for b in reasons.breakdowns] == pytest.approx(numbers, rel=1e-5, abs=0)
        for reason in (each for b in reasons.breakdowns for each in b.reasons):
            assert set(reason.worlds) == oracle.extension(graph, reason.formula)
            count = len(reason.worlds) - len(reason.uncounted)
            assert {table[reasons.row, column] for column in reason.columns} == {count}


def test_the_planted_formula_is_the_reason_whether_present_or_absent():
    graphs = [make(n) for n in range(3, 12) for make in (nx.path_graph, nx.cycle_graph)]
    classifier = QWLClassifier(depth=1, trees=30).fit(graphs, ["path", "cycle"] * 9)
    new = [nx.path_graph("abcde"), nx.cycle_graph(5)]
    [path], [cycle] = (each.breakdowns for each in why(classifier, new, 1, of="path"))
    assert (path.reasons[0].worlds, cycle.reasons[0].worlds) == (("a", "e"), ())
    assert path.reasons[0].contribution > 0.3 > -0.3 > cycle.reasons[0].contribution
    assert total(path) + path.rest == pytest.approx(path.prediction, abs=1e-15)
    printed = sum(float(amount) for amount, _ in path.lines())
    assert printed == pytest.approx(round(path.prediction, 3), abs=1e-12)
    assert "nowhere" in str(cycle)


def test_a_world_of_a_new_type_is_said_not_to_count():
    graphs = [make(n) for n in range(3, 9) for make in (nx.path_graph, nx.cycle_graph)]
    classifier = QWLClassifier(depth=1, trees=30).fit(graphs, [0, 1] * 6)
    [reasons] = why(classifier, [nx.star_graph(3)], ALL)
    assert any(each.uncounted == (0,) for each in reasons.breakdowns[0].reasons)
    assert "not counted, being of a new type: 0" in str(reasons)


def test_reasons_do_not_depend_on_the_other_graphs_that_are_explained():
    rng = random.Random(0)
    graphs = [random_graph(rng) for _ in range(60)]
    y = [i % 2 for i in range(40)]
    forward, backward = (
        QWLClassifier(depth=2, random_state=0).fit(graphs[:40], y).why(graphs[::order])[::order]
        for order in (1, -1)
    )
    assert [each.breakdowns for each in forward] == [each.breakdowns for each in backward]


def test_a_wrong_formula_is_caught(monkeypatch):
    classifier = QWLClassifier(depth=1, trees=5).fit(GRAPHS, Y)
    monkeypatch.setattr(QWLVectorizer, "formula", lambda *_, **__: ql.parse("true"))
    with pytest.raises(SelfCheckError):
        why(classifier, NEW)


def test_thresholds_on_attributes():
    rng, graphs = random.Random(0), [nx.path_graph(4) for _ in range(30)]
    for i, graph in enumerate(graphs):
        nx.set_node_attributes(graph, {w: rng.random() + i % 2 for w in graph}, "x")
    [reasons] = why(QWLClassifier(depth=1, trees=10).fit(graphs, [0, 1] * 15), graphs[1:2], ALL)
    [breakdown] = reasons.breakdowns
    assert total(breakdown) == pytest.approx(breakdown.prediction)
    for reason in breakdown.reasons:
        [name] = reason.formula.propositions
        above = [w for w, x in graphs[1].nodes("x") if x > float(name.removeprefix("x > "))]
        assert (list(reason.worlds), reason.value) == (above, len(above) / 4)
    assert "x > " in ql.draw(reasons).picture.notes[1].text


def test_version_1_gives_reasons():
    classifier = QWLClassifier.load(Path(__file__).with_name("classifier_v1.qlc"))
    [breakdown] = why(classifier, ["CC=O"], ALL)[0].breakdowns
    assert total(breakdown) == pytest.approx(classifier.predict_proba(["CC=O"]).max())


def test_what_cannot_be_explained():
    with pytest.raises(ArgumentError, match="default forest"):
        why(QWLClassifier(depth=0, estimator=LogisticRegression()).fit(GRAPHS, Y), NEW)
    with pytest.raises(ArgumentError, match="takes one of"):
        why(QWLClassifier(depth=0, trees=2).fit(GRAPHS, Y), NEW, of="yes")


@pytest.mark.parametrize("given", ["[2H]OCC=O", Chem.AddHs(Chem.MolFromSmiles("OCC=O"))])
def test_the_marked_atoms_are_the_worlds(given, monkeypatch):
    classifier = QWLClassifier(depth=0, trees=20).fit(*zip(*molecules(), strict=True))
    [reasons], drawn, depict = why(classifier, [given], 1), [], plots._depiction
    monkeypatch.setattr(plots, "_depiction", lambda *given: drawn.append(given) or depict(*given))
    assert "<img" in reasons._repr_mimebundle_()["text/html"]
    [(molecule, marks)] = drawn
    assert [molecule.GetAtomWithIdx(i).GetSmarts() for i in marks] == ["O"]
    assert list(marks) == [3]


@pytest.mark.parametrize(("command", "column"), [("classify", "probability"), ("regress", "y")])
def test_the_command(cli, tmp_path, command, column):
    rows = [(s, y + len(s) / 7 * (command == "regress")) for s, y in molecules()]
    data, saved = write_table(tmp_path / "m.csv", ["smiles", "y"], rows), tmp_path / "m.qlc"
    cli(command, data, "--folds", 2, "--trees", 5, "--depth", 1, "--save", saved)
    new = write_table(tmp_path / "new.csv", ["smiles"], [["C1CC"], ["CCC=O"]])
    bad, good = json.loads(cli("predict", saved, new, "--why", "--json").stdout)
    [breakdown] = good["why"]
    parts = [
        breakdown["base"],
        breakdown["rest"],
        *(r["contribution"] for r in breakdown["reasons"]),
    ]
    assert (bad["why"], sum(parts)) == ([], pytest.approx(good[column], abs=1e-6))
    text = cli("predict", saved, new, "--draw", tmp_path / "w.png", "-o", tmp_path / "p.csv").stdout
    assert "not valid SMILES" in text
    assert breakdown["reasons"][0]["formula"] in text
    assert [each.name for each in tmp_path.glob("*.png")] == ["w-1.png"]
    written = list(csv.DictReader((tmp_path / "p.csv").read_text("utf-8").splitlines()))
    assert float(written[1][column]) == good[column]


def test_a_file_names_its_worlds(cli, tmp_path):
    graphs = [make(n) for n in range(3, 9) for make in (nx.path_graph, nx.cycle_graph)]
    QWLClassifier(depth=1, trees=20).fit(graphs, [0, 1] * 6).save(tmp_path / "c.qlc")
    nx.write_graphml(nx.path_graph(["z", "$m$", "<a>"]), tmp_path / "g.graphml")
    files = (tmp_path / name for name in ("c.qlc", "g.graphml"))
    assert "at z, <a>: " in cli("predict", *files, "--draw", tmp_path / "g.svg").stdout
    assert "$m$" in (tmp_path / "g.svg").read_text("utf-8")


def test_the_size_of_a_ring_is_a_reason():
    smiles = [ring + "C" * n for ring in ("C1CCCCC1.", "C1CC1.C1CC1.") for n in range(1, 9)]
    regressor = QWLRegressor(depth=0, trees=5).fit(smiles, [9.5] * 8 + [0.5] * 8)
    first = why(regressor, ["C.C1CCCCC1"])[0].breakdowns[0].reasons[0]
    assert (str(first.formula), first.worlds) == ('"ring_size > 3"', (1, 2, 3, 4, 5, 6))


def test_a_graph_without_worlds_has_no_share_above_a_threshold():
    graphs = [nx.path_graph(2) for _ in range(8)]
    for i, graph in enumerate(graphs):
        nx.set_node_attributes(graph, i + 0.5, "charge")
    classifier = QWLClassifier(depth=0, trees=5).fit(graphs, [0] * 4 + [1] * 4)
    [breakdown] = why(classifier, [nx.Graph()])[0].breakdowns
    assert {(r.worlds, r.value, r.is_share) for r in breakdown.reasons} == {((), 0, True)}
