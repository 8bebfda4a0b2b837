import itertools
import random
from collections import Counter, defaultdict

import networkx as nx
import numpy as np
import pytest

from qlogic import KripkeModel, LimitError, Logic, disjoint_union
from qlogic.frame import assignments
from qlogic.learn import Dataset, audit, classes
from qlogic.learn.copies import originals
from qlogic.model import GraphCollection
from tests import oracle
from tests.frame import definitions


@pytest.mark.parametrize("logic", ["basic", "graded", "majority", "even"])
def test_it_agrees_with_brute_force(logic):
    rng = random.Random(logic)
    graphs = [oracle.random_model(rng, 2, 2) for _ in range(24)]
    y = [rng.randrange(3) for _ in graphs]
    union = disjoint_union(*graphs)
    history = oracle.rounds(union, logic)
    for ceiling in audit(Dataset.from_graphs(graphs, y), logic, 2).ceilings:
        colors, groups = history[min(ceiling.depth, len(history) - 1)], defaultdict(list)
        for i in range(len(graphs)):
            row = sorted(c for (g, _), c in zip(union.worlds, colors, strict=True) if g == i)
            groups[tuple(row)].append(i)
        tallies = [Counter(y[i] for i in rows) for rows in groups.values()]
        assert (ceiling.types, ceiling.distinct_rows) == (len(set(colors)), len(groups))
        assert ceiling.best_accuracy == sum(max(t.values()) for t in tallies) / len(graphs)
        assert ceiling.conflicts == [g for g in groups.values() if len({y[i] for i in g}) > 1]


def test_a_hexagon_and_two_triangles_conflict_under_their_own_row_numbers():
    triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    graphs = [nx.path_graph(2), nx.cycle_graph(6), nx.path_graph(6), triangles]
    y = [[None, None], [1, 0], [1, 1], [0, None]]
    last = audit(Dataset.from_graphs(graphs, y), "graded").ceilings[-1]
    assert (last.conflicts, last.best_accuracy) == ([[1, 3]], 4 / 5)


@pytest.mark.parametrize("clause", ["", "converse, global", "weak", "2 variables", "3 variables"])
@pytest.mark.parametrize("quantifiers", ["basic", "graded", "majority"])
def test_classes_and_pairs_agree_with_brute_force(quantifiers, clause, monkeypatch):
    monkeypatch.setattr(classes, "BATCH_ASSIGNMENTS", 70)
    logic, rng, graphs = Logic(quantifiers, with_=clause), random.Random(clause), []
    for _ in range(7):
        graphs.append(oracle.random_model(rng, 3, 2, "p", ("a", "tau")[: 1 + (clause == "weak")]))
        graphs.append(definitions.near_copy(rng, graphs[-1]))
    history = definitions.rounds(graphs, logic)
    ends = list(itertools.accumulate((len(graph.worlds) for graph in graphs), initial=0))
    for depth in (0, 1, 2, None):
        last = len(history) if depth is None else depth - ("variables" in clause)
        colors = history[min(last, len(history) - 1)]
        seen = [colors[a:b] if last >= 0 else [] for a, b in itertools.pairwise(ends)]
        alike = [
            (i, j)
            for i, j in itertools.combinations(range(len(graphs)), 2)
            if definitions.look_alike(logic.representation(3), seen[i], seen[j])
        ]
        [count] = audit(graphs, logic, depth).classes
        assert sorted(p for rows in count.alike for p in itertools.combinations(rows, 2)) == alike
        assert count.pairs_not_told_apart == len(alike)
        assert count.classes == len(graphs) - len({j for _, j in alike})
        [pairs] = audit(graphs, logic, depth, pairs=True).pairs
        assert pairs.not_told_apart == [i for i in range(7) if (2 * i, 2 * i + 1) in alike]


def test_only_graphs_that_look_alike_need_to_fit_in_a_frame(monkeypatch):
    monkeypatch.setattr(assignments, "MAX_MEMBERS", 3 * 3_000)
    monkeypatch.setattr(classes, "BATCH_ASSIGNMENTS", 1_000)
    triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    graphs = [nx.path_graph(30), nx.star_graph(29), *[nx.cycle_graph(6), triangles] * 20]
    assert audit(graphs, "graded with 3 variables").classes[0].classes == 4
    assert audit(graphs, "graded with 3 variables", pairs=True).pairs[0].told_apart == 21
    assert audit([*graphs, nx.path_graph(30)], "graded with 3 variables").classes[0].classes == 4
    alike = [nx.cycle_graph(30), nx.disjoint_union(nx.cycle_graph(15), nx.cycle_graph(15))]
    with pytest.raises(LimitError, match="59,582 assignments on 2 graphs of 30 worlds"):
        audit([*graphs, *alike], "graded with 3 variables")


def test_copies_are_found_and_nothing_else_is_taken_for_one():
    rng = np.random.default_rng(0)
    shapes = [nx.circulant_graph(11, [1, k]) for k in (2, 3, 4)] + [nx.empty_graph(0)]
    shapes += [nx.random_regular_graph(3, 8, seed) for seed in range(8)] + [nx.star_graph(30)]
    shapes += [nx.gnp_random_graph(3, 0.5, seed, directed=True) for seed in range(12)]
    graphs = [
        KripkeModel(
            {w: ["p"] * (marked and w == 0) for w in rng.permutation(len(shape)).tolist()},
            [(a, b, name) for a, b in shape.edges],
            directed=shape.is_directed(),
        )
        for shape in shapes
        for marked, name in [(False, "r"), (True, "r"), (False, "s"), (False, "r")]
    ]
    found = originals(GraphCollection.of(graphs), np.zeros(len(graphs), dtype=int))
    for graph, original in zip(graphs, found, strict=True):
        pair = graph.to_networkx(), graphs[original].to_networkx()
        assert graph.relations == graphs[original].relations
        assert nx.is_isomorphic(*pair, node_match=lambda a, b: a == b)
    assert (found[3:16:4] == found[0:16:4]).all() and found[51] == 48
    apart = originals(GraphCollection.of(graphs), np.arange(len(graphs)))
    assert apart.tolist() == list(range(len(graphs)))
