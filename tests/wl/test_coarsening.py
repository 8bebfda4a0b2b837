import networkx as nx
import pytest

from qlogic import KripkeModel, Logic
from qlogic.model import GraphCollection
from qlogic.wl import Vocabulary
from qlogic.wl.coarsening import colorings

LOGICS = ["basic", "majority", "ratio", "graded", "graded(2)", "more", "basic with converse"]


@pytest.mark.parametrize("seed", range(5))
def test_each_logic_gets_the_colors_that_it_has_alone(seed):
    graphs = GraphCollection.of(
        KripkeModel(
            {w: ["p"] * (w % 3 == 0) for w in range(n)},
            [
                (a, b, "rs"[(a + b) % 4 == 0])
                for a, b in nx.gnp_random_graph(n, 0.3, seed, True).edges
            ],
        )
        for n in [*range(12), 7, 9]
    )
    logics = list(map(Logic, LOGICS))
    for logic, colors in zip(logics, colorings(graphs, logics, 3), strict=True):
        alone = Vocabulary.learn(graphs, logic, 3)[1]
        assert [each.at(slice(None)).tolist() for each in colors] == [
            each.tolist() for each in alone
        ]
