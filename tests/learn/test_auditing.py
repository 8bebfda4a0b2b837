import random
from collections import Counter, defaultdict

import networkx as nx
import pytest

from qlogic import disjoint_union
from qlogic.learn import Dataset, audit
from tests import oracle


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
