import numpy as np
import pytest
import scipy.sparse
from scipy.stats import entropy
from sklearn.ensemble import RandomForestClassifier

from qlogic import jit
from qlogic.learn.forest import binning, train_forest
from qlogic.learn.forest.growth import grow
from qlogic.learn.forest.layout import Labels, Table, Workspace


def random_counts(rng, rows, columns):
    return rng.integers(1, 7, (rows, columns)) * (rng.random((rows, columns)) < rng.random(columns))


def disorder(codes, weights):
    tallies = [np.bincount(c[c >= 0], weights[c >= 0]) for c in codes.T]
    return sum(tally.sum() * entropy(tally) for tally in tallies if tally.sum())


@pytest.mark.parametrize("seed", range(6))
def test_with_all_columns_drawn_each_split_is_the_best_by_brute_force(seed):
    rng = np.random.default_rng(seed)
    counts, codes = random_counts(rng, 30, 4), rng.integers(-1, 3, (30, 1 + seed % 2))
    codes[:, 0] = abs(codes[:, 0])
    labels, highest = Labels.of(codes, 3), counts.max(axis=0)
    work = Workspace.of(labels, np.count_nonzero(counts), highest)
    weights = work.weights[:] = rng.multinomial(30, np.full(30, 1 / 30))
    work.random[0] = seed + 1
    size = grow.sized(0)(Table.of(scipy.sparse.csc_matrix(counts), highest), labels, work, 4)

    def left_by(reached, passes):
        sides = [weights * (reached & passes), weights * (reached & ~passes)]
        return sum(disorder(codes, w) for w in sides) if all(map(any, sides)) else np.inf

    reach = {0: np.ones(30, dtype=bool)}
    for node in range(size):
        rows = reach[node]
        best = min(left_by(rows, column >= k) for column in counts.T for k in set(column[rows]))
        if work.columns[node] < 0:
            assert best == np.inf or disorder(codes, weights * rows) == 0
            assert (work.leaves[rows] == node).all()
        else:
            passes = counts[:, work.columns[node]] >= work.thresholds[node]
            assert left_by(rows, passes) == pytest.approx(best)
            reach[work.children[node]], reach[work.children[node] + 1] = (
                rows & ~passes,
                rows & passes,
            )


def test_it_predicts_as_scikit_learns_forest_does():
    counts = random_counts(np.random.default_rng(1), 500, 30)
    y = (counts[:, :3].sum(axis=1) > np.median(counts[:, :3].sum(axis=1))).astype(int)
    table = scipy.sparse.csr_matrix(counts)
    ours = train_forest(table[:300], y[:300, None], 2, trees=300, seed=0)
    theirs = RandomForestClassifier(300, criterion="entropy", oob_score=True, random_state=0)
    theirs.fit(counts[:300], y[:300])
    predicted = ours.forest.probabilities(table[300:])[:, 0]
    assert abs(predicted - theirs.predict_proba(counts[300:])).mean() < 0.04
    assert abs(ours.out_of_bag[:, 0] - theirs.oob_decision_function_).mean() < 0.06
    assert abs(ours.importances - theirs.feature_importances_).max() < 0.04


def test_out_of_bag_votes_do_not_know_the_label():
    rng = np.random.default_rng(0)
    table, noise = (
        scipy.sparse.csr_matrix(random_counts(rng, 300, 20)),
        rng.integers(0, 2, (300, 1)),
    )
    trained = train_forest(table, noise, 2, trees=50, seed=0)
    assert (trained.forest.probabilities(table).argmax(axis=2) == noise).mean() > 0.98
    assert (trained.out_of_bag.argmax(axis=2) == noise).mean() < 0.6


def test_compiled_and_interpreted_forests_are_the_same(monkeypatch):
    rng = np.random.default_rng(0)
    table, codes = scipy.sparse.csr_matrix(random_counts(rng, 40, 9)), rng.integers(0, 2, (40, 2))
    results = []
    for limit in (-1, 10**18):
        monkeypatch.setattr(jit, "INTERPRETED_WORK", limit)
        forest = train_forest(table, codes, 2, trees=3, seed=5).forest
        results.append([*forest, forest.probabilities(table)])
    assert all(map(np.array_equal, *results))


def test_a_table_without_columns_predicts_the_class_shares():
    table = scipy.sparse.csr_matrix((40, 0), dtype=np.int32)
    trained = train_forest(table, np.array([[0]] * 30 + [[1]] * 10), 2, trees=100, seed=0)
    assert trained.forest.probabilities(table[:1])[0, 0] == pytest.approx([0.75, 0.25], abs=0.03)


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_matrix])
def test_real_columns_are_cut_where_the_classes_part(form):
    random = np.random.default_rng(0)
    table = np.column_stack([random.normal(size=700), random.integers(0, 3, 700) * 10.0**9])
    codes = ((table[:, :1] > -0.5) & (table[:, 1:] > 0)).astype(int)
    forest = train_forest(form(table), codes, 2, trees=10, seed=0).forest
    new = np.array([[-0.6, 1e9], [-0.4, 1e9], [0, 2e9], [3, 0], [-9, 2e9]])
    assert forest.probabilities(form(new))[:, 0].argmax(axis=1).tolist() == [0, 1, 1, 0, 0]


def test_measurements_are_split_as_by_scikit_learn():
    from sklearn.tree import DecisionTreeRegressor

    random = np.random.default_rng(1)
    table = random.integers(0, 6, (200, 3))
    y = table[:, :1] * table[:, 1:2] + random.normal(size=(200, 1))
    forest = train_forest(table, y, None, trees=1, seed=3, drawn=3).forest
    sampling = np.random.default_rng(3)
    sampling.permutation(3)
    sample = sampling.choice(200, 200)
    tree = DecisionTreeRegressor(min_samples_split=5).fit(table[sample], y[sample])
    assert forest.means(table[sample]).ravel() == pytest.approx(
        tree.predict(table[sample]), abs=1e-4
    )
    assert forest.node_shares()[0].item() == pytest.approx(y[sample].mean())


def test_real_columns_count_the_cuts_that_they_reach(monkeypatch):
    monkeypatch.setattr(binning, "MAX_CUTS", 5)
    monkeypatch.setattr(binning, "_BLOCK", 100)
    rng = np.random.default_rng(0)
    table = rng.integers(-2, 2 + np.arange(12) ** 2, (40, 12)) * (rng.random((40, 12)) < 0.7) / 4
    table[:, 3], table[:, 7] = rng.integers(0, 9, 40), 0.5
    counts, cuts, starts = binning.Binned.of(table)
    for column, (values, ranks) in enumerate(zip(table.T, counts.toarray().T, strict=True)):
        own, distinct = cuts[starts[column] : starts[column + 1]], np.unique(values)
        halfway = (distinct[:-1] + distinct[1:]) / 2
        if column == 3:
            assert not len(own) and (ranks == values).all()
            continue
        if len(halfway) > 5:
            rest = np.sort(values[values > distinct[0]])
            quantiles = rest[np.arange(5) * len(rest) // 5]
            halfway = halfway[np.isin(distinct[1:], quantiles)]
        assert own.tolist() == halfway.tolist()
        assert ranks.tolist() == (values[:, None] >= own).sum(axis=1).tolist()
