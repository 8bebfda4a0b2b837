import pickle
import random
import re
from statistics import fmean
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import NotFittedError
from sklearn.svm import LinearSVC

import qlogic as ql
from qlogic.errors import ArgumentError, LimitError, ModelError
from qlogic.learn.nodes import QWLNodeClassifier, layout
from qlogic.learn.nodes.table import hiding_groups

STEP = re.compile(r"(count|share|mean|max|min)(@\(_\|converse\(_\)\)|@converse\(\w+\)|@\w+)?\(")
ATOM = r'(?:"[^"]*"|\w+)'
KINDS = {"undirected": ([None], False), "directed": ([None], True), "named": ("ab", True)}


def random_model(seed, kind="named", size=14, edges=30):
    """With loops, dead ends and edges that lead straight back."""
    rng, (relations, directed) = random.Random(seed), KINDS[kind]
    worlds = {w: [p for p in "pq" if rng.random() < 0.5] for w in range(size)}
    ends = [(rng.randrange(1, size), rng.randrange(size)) for _ in range(edges)]
    ends += [(1, 1), (1, 2), (2, 1)]
    triples = [(*pair, rng.choice(relations)) for pair in ends]
    return ql.KripkeModel(worlds, triples, directed=directed)


def tabulated(X, y, **settings):
    return QWLNodeClassifier(estimator=DummyClassifier(), **settings).fit(X, y)


def names(classifier):
    return classifier.get_feature_names_out().tolist()


def successors(model, term):
    """By the model checker: w has the successor v where <@term> leads to a mark on v."""
    marked = {v: model.with_proposition("mark", [v]) for v in model.worlds}
    sees = {v: ql.extension(marked[v], f"<{term or '@_'}>mark") for v in model.worlds}
    return {w: [v for v in model.worlds if w in sees[v]] for w in model.worlds}


def meaning(name, world, holds, along):
    if not (step := STEP.match(name)):
        return holds(name, world)
    inner, around = name[step.end() : -1], along(step[2])[world]
    if guard := re.match(rf"({ATOM}): ", inner):
        inner, around = inner[guard.end() :], [v for v in around if holds(guard[1], v)]
    values = [meaning(inner, v, holds, along) for v in around]
    how = {"count": sum, "share": fmean, "mean": fmean, "max": max, "min": min}[step[1]]
    return how(values) if values else 0


@pytest.mark.parametrize("kind", KINDS)
def test_every_column_is_what_its_name_says(kind):
    model, rng = random_model(3, kind), random.Random(0)
    numbers = [round(rng.uniform(-1, 1), 2) for _ in model.worlds]
    y = [rng.choice(["a", "b", None]) for _ in model.worlds]
    fitted = tabulated((model, np.array(numbers)), y, depth=3)
    groups, columns = hiding_groups(len(y), 0), names(fitted)
    terms = {step[2] or None for name in columns for step in STEP.finditer(name)}
    along = {term: successors(model, term) for term in terms}.get
    assert len(terms) == {"undirected": 1, "directed": 3, "named": 5}[kind]
    assert len(set(columns)) == len(columns) == fitted.table_.shape[1]
    for w in model.worlds:

        def holds(atom, v, w=w):
            name = atom.strip('"')
            if name.startswith("class="):
                return y[v] == name[-1] and (y[w] is None or groups[v] != groups[w])
            if name.startswith("x"):
                return numbers[v] if name == "x" else numbers[v] > float(name[2:])
            return name == "true" or name in model.propositions(v)

        expected = [meaning(name, w, holds, along) for name in columns]
        np.testing.assert_allclose(fitted.table_[w], expected, atol=1e-5)


def test_thresholds_on_columns_are_formulas():
    model = random_model(5, size=40, edges=200)
    fitted = tabulated(model, {0: 0, 1: 1}, depth=2)
    table = dict(zip(names(fitted), fitted.table_.T, strict=True))
    for found, formula in [
        (table["count@a(p)"] >= 2, "<atleast(2)@a>p"),
        (table["share@converse(b)(q)"] > 0.5, "<majority@converse(b)>q"),
        (table["max@b(q: count@a(p))"] >= 2, "<@b>(q & <atleast(2)@a>p)"),
        (table["min@a(count@b(q))"] >= 1, "<@a>true & [@a]<@b>q"),
    ]:
        assert set(np.flatnonzero(found)) == ql.extension(model, formula) != set()


@pytest.mark.parametrize("kind", KINDS)
def test_a_label_never_reaches_its_own_row(kind):
    model, rng = random_model(1, kind, size=24, edges=60), np.random.default_rng(1)
    X, y = (model, rng.normal(size=(24, 1))), rng.integers(2, size=24)
    before, moved = tabulated(X, y).table_, 0
    for world in range(0, 24, 1 if kind == "undirected" else 6):
        after = tabulated(X, y ^ (np.arange(24) == world)).table_
        assert np.array_equal(before[world], after[world])
        moved += not np.array_equal(before, after)
    assert moved >= 3


@pytest.mark.parametrize("graph", [nx.star_graph(299), nx.gnm_random_graph(300, 900, seed=0)])
def test_the_rows_of_random_labels_say_nothing_of_them(graph):
    """Around a hub, erasing one label at a time would let a learner read it off the row."""
    y = np.random.default_rng(0).integers(2, size=300)
    table = tabulated(graph, y).table_
    learner = LinearSVC().fit(table[:150] - table.mean(axis=0), y[:150])
    assert 0.35 < learner.score(table[150:] - table.mean(axis=0), y[150:]) < 0.65
    fitted = QWLNodeClassifier(trees=20).fit(graph, dict(enumerate(y[:150])))
    assert 0.35 < fitted.score(graph, dict(enumerate(y[150:], 150))) < 0.65


def test_it_learns_a_formula_and_carries_it_to_another_graph():
    model, other = (random_model(seed, "directed", 400, 800) for seed in (0, 1))
    y, other_y = (
        [w in found for w in m.worlds]
        for m in (model, other)
        for found in [ql.extension(m, "<>(p & <>q)")]
    )
    fitted = QWLNodeClassifier(depth=2, trees=20).fit(model, y[:200] + [None] * 200)
    assert fitted.score(model, [None] * 200 + y[200:]) > 0.95
    assert fitted.score(other, other_y) > 0.95
    assert names(fitted)[fitted.feature_importances_.argmax()] == "max(p: count(q))"


def test_labels_of_others_are_used_unless_refused():
    graph = nx.planted_partition_graph(3, 30, 0.3, 0.01, seed=0)
    known, rest = ({w: w // 30 for w in graph if w % 2 == odd} for odd in (0, 1))
    fitted = QWLNodeClassifier(node_label=False, trees=20).fit(graph, known)
    assert fitted.score(graph, rest) > 0.95
    assert not any(
        "class" in n for n in names(tabulated(nx.Graph(graph.edges), known, use_labels=False))
    )


@pytest.mark.parametrize("known", [(0, 33), (0, 1, 32, 33), (0, 5, 33)])
def test_a_handful_of_labels_spreads_to_the_worlds_nearby(known):
    club = nx.karate_club_graph()
    fitted = QWLNodeClassifier(trees=10).fit(club, {w: club.nodes[w]["club"] for w in known})
    assert fitted.score(club, "club") > 0.8


def test_every_form_of_a_graph_and_of_labels_gives_one_table():
    rng = np.random.default_rng(0)
    graph, x = nx.gnm_random_graph(20, 40, seed=0), rng.normal(size=(20, 2))
    edges, y = np.array(graph.edges), [0, 1, None, 1] * 5
    both = np.concatenate([edges, edges[:, ::-1]])
    attributed = graph.copy()
    for w in graph:
        attributed.add_node(w, x=x[w], kind=y[w])
    expected = tabulated((graph, x), y).table_
    for X, labels in [
        (attributed, "kind"),
        (attributed, y),
        ((ql.KripkeModel.from_networkx(graph), x.tolist()), np.array(y, dtype=float)),
        ((both, scipy.sparse.csr_array(x)), {w: c for w, c in enumerate(y) if c is not None}),
        ((both.T, pd.DataFrame(x)[::-1]), pd.Series(y)[::-1]),
        ((nx.to_scipy_sparse_array(graph), x), np.ma.masked_equal([0, 1, -1, 1] * 5, -1)),
        ({"edges": edges, "node_features": x}, y),
        (SimpleNamespace(edge_index=both.T, x=x), y),
    ]:
        assert np.array_equal(tabulated(X, labels).table_, expected)


def test_attributes_become_propositions():
    graph = nx.path_graph(12)
    for w in graph:
        graph.add_node(w, props=["p"] * (w % 2), hue="rgb"[w % 3], legs=w % 3 * 2, id=w, tall=w > 5)
        graph.add_node(w, **({"age": str(w * 1.5)} if w else {}))
    fitted = tabulated(graph, {0: 0, 1: 1, 2: 1, 3: 0}, depth=0)
    assert [name.strip('"') for name in names(fitted)] == (
        "p hue=b hue=g hue=r legs legs=0 legs=2 legs=4 tall age age>4.5 age>9 age>12".split()  # noqa: SIM905
    )
    assert fitted.table_[0, -4] < 1.5
    assert not fitted.table_[0, -3:].any()


def test_the_attribute_with_the_labels_is_no_feature():
    club = nx.karate_club_graph()
    for y in ("club", {0: "Mr. Hi", 33: "Officer"}):
        assert not any("club" in name for name in names(tabulated(club, y)))
    with pytest.raises(ArgumentError, match="'club' is the labels under other names"):
        tabulated(club, {0: 0, 33: 1})
    with pytest.raises(ArgumentError, match="cannot be a feature"):
        tabulated(club, "club", node_label="club")
    model = random_model(0, "undirected")
    fitted = tabulated(model, "p", depth=1)
    assert fitted.classes_.tolist() == [False, True]
    assert "count(q)" in names(fitted)
    assert "count(p)" not in names(fitted)


@pytest.mark.parametrize("form", ["model", "props", "frame"])
def test_the_source_of_the_labels_gives_no_held_out_one_away(form):
    def table(kinds):
        graph = nx.cycle_graph(12)
        if form == "frame":
            X = graph, pd.DataFrame({"kind": list(kinds), "id": np.arange(12) % 3})
        else:
            nx.set_node_attributes(graph, {w: [kinds[w], f"p{w % 3}"] for w in graph}, "props")
            X = graph if form == "props" else ql.KripkeModel.from_networkx(graph)
        fitted = tabulated(X, dict(enumerate(kinds[:6])), depth=1)
        assert np.array_equal(fitted.predict_proba(X), fitted.predict_proba())
        assert {"id", "p0"} & set(names(fitted))
        return fitted.table_

    assert np.array_equal(table("aabbab" + "aaabbb"), table("aabbab" + "bbabaa"))


def test_a_column_or_a_listed_proposition_can_be_the_target():
    graph, bits = nx.path_graph(40), np.arange(40) % 2
    frame = pd.DataFrame({"odd": bits, "low": np.arange(40) < 9})
    assert names(tabulated((graph, frame), "odd", depth=0)) == ["low"]
    assert "odd" in names(tabulated((graph, frame), {0: "a", 1: "b"}, depth=0))
    with pytest.raises(ArgumentError, match="'odd' is the labels under other names"):
        tabulated((graph, frame), ["a", "b"] * 20)
    nx.set_node_attributes(graph, {w: ["p"] * (w % 2) + ["q"] * (w < 9) for w in graph}, "props")
    fitted = tabulated(graph, "p", depth=0)
    assert (fitted.classes_.tolist(), names(fitted)) == ([False, True], ["q"])


def test_tensors_and_masks_are_taken():
    def tensor(values):
        return SimpleNamespace(numpy=lambda: np.asarray(values))

    ends, x = np.array([[0, 1, 1, 2, 3], [1, 0, 2, 1, 2]]), np.eye(2)[[0, 1, 1, 0, 1, 0]]
    y, mask = np.array([0, 1, 1, 0, 0, 1]), np.arange(6) > 3
    expected = QWLNodeClassifier(trees=3).fit((ends.T, x), y).predict_proba()[4:]
    for X, labels, worlds in [
        (SimpleNamespace(edge_index=tensor(ends), x=tensor(x)), tensor(y), tensor(mask)),
        ({"edge_index": ends, "node_feat": x, "num_nodes": 6}, y[:, None], mask),
        ((tensor(ends), tensor(x)), y, tensor([4, 5])),
    ]:
        fitted = QWLNodeClassifier(trees=3).fit(X, labels)
        assert fitted.predict_proba(worlds=worlds) == pytest.approx(expected)
    with pytest.raises(ArgumentError, match="mask has 2 entries for 6 worlds"):
        fitted.predict(worlds=[True, False])


def test_it_keeps_the_estimator_contract():
    graph, y = nx.barbell_graph(5, 1), {0: "a", 1: "a", 9: "b", 10: "b"}
    classifier = QWLNodeClassifier(trees=10)
    with pytest.raises(NotFittedError):
        classifier.predict(graph)
    probabilities = classifier.fit(graph, y).predict_proba(graph.copy())
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-6)
    for same in (clone(classifier).fit(graph, y), pickle.loads(pickle.dumps(classifier))):
        assert np.array_equal(same.predict_proba(), probabilities)
    weights = [w != 10 for w in graph]
    unweighed = clone(classifier).fit(graph, {**y, 10: None}).predict_proba()
    assert np.allclose(clone(classifier).fit(graph, y, weights).predict_proba(), unweighed)
    other = QWLNodeClassifier(estimator=LinearSVC(dual=False)).fit(graph, y)
    assert other.predict(worlds=[2, 8]).tolist() == ["a", "b"]
    assert classifier.predict(worlds=[]).shape == (0,)


@pytest.mark.parametrize("depth", [0, 2])
@pytest.mark.parametrize("y", [{0: "a"}, {0: "a", 1: "b"}])
def test_a_graph_with_nothing_to_learn(depth, y):
    fitted = QWLNodeClassifier(depth, trees=3).fit(nx.empty_graph(4), y)
    assert set(fitted.predict()) <= set(y.values())
    assert np.isfinite(fitted.predict_proba()).all()


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (nx.path_graph(3), [0, 1], "2 labels for 3 worlds"),
        (nx.path_graph(3), [None] * 3, "no world has a label"),
        (nx.path_graph(3), None, "y must have a label for each world"),
        (nx.path_graph(3), {7: 0}, "no world 7"),
        (nx.path_graph(3), "kind", "no node has the attribute 'kind'"),
        (nx.path_graph(3), [0.5, 1, 2], "measurement"),
        ([nx.path_graph(3)], [0], "expected a KripkeModel"),
        ((nx.path_graph(3), np.eye(2)), [0, 1, 0], "2 rows of features for 3 worlds"),
        (([[0, 1]], [[np.inf], [0]]), [0, 1], "infinite"),
        (([[0, 1]], [["a"], ["b"]]), [0, 1], "row of numbers"),
        (([[0, 2]], np.eye(2)), [0, 1], "numbered from 0"),
        (([[0, 1, 1]], np.eye(2)), [0, 1], "array of pairs"),
    ],
)
def test_bad_input_is_named(X, y, message):
    with pytest.raises((ArgumentError, ModelError), match=message):
        tabulated(X, y)


def test_a_table_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(layout, "MAX_CELLS", 100)
    with pytest.raises(LimitError, match=r"14 worlds and .* columns"):
        tabulated(random_model(0), {0: 0, 1: 1})
