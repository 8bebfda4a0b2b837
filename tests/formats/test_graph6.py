import random

import networkx as nx
import pytest

import qlogic as ql
from qlogic.formats import load_graphs


def test_legal_and_illegal_bytes(read):
    assert read("g.g6", "Bw\r\n") == ql.KripkeModel.from_networkx(nx.complete_graph(3))
    assert read("g.d6", "&AO").edges == [(0, 1)]
    with pytest.raises(ql.FormatError, match="line 1: '!' cannot occur"):
        read("g.g6", "B!")


def test_the_examples_in_nautys_description(read):
    assert read("g.d6", ">>digraph6<<&DI?AO?").edges == [(0, 2), (0, 4), (3, 1), (3, 4)]
    edges = read("g.s6", ":Fa@x^").edges
    assert [edge for edge in edges if edge[0] < edge[1]] == [(0, 1), (0, 2), (1, 2), (5, 6)]


@pytest.mark.parametrize("encode", [nx.to_graph6_bytes, nx.to_sparse6_bytes])
def test_against_networkx(file, encode):
    rng = random.Random(1)
    sizes = [*range(1, 19)] * 12 + [32, 62, 63, 64, 70]
    graphs = [nx.gnp_random_graph(n, rng.random() ** 2, rng) for n in sizes]
    if encode is nx.to_sparse6_bytes:
        for graph in graphs[::5]:
            graph.add_edge(*[rng.randrange(len(graph))] * 2)
    found = load_graphs(file("g.g6", b"".join(map(encode, graphs))))
    assert list(found) == [ql.KripkeModel.from_networkx(graph) for graph in graphs]


def test_one_graph_of_several(read):
    notes = []
    assert len(read("g.g6", "Bw\n\nA_\n", notify=notes.append).worlds) == 5
    assert "2 graphs, read as their disjoint union" in notes[0]
    assert read("g.g6", "Bw\n\nA_\n", graph=1).edges == [(0, 1), (1, 0)]
    with pytest.raises(ql.ArgumentError, match="0 to 1"):
        read("g.g6", "Bw\nA_\n", graph=2)


@pytest.mark.parametrize("line", ["B", "Bww", "Bx", "&A", "&", "~?", ":", ";Fa", "Bé", ":B~~~"])
def test_a_bad_line_is_named(read, line):
    with pytest.raises(ql.FormatError, match="line 2: "):
        read("g.g6", f"Bw\n{line}\n")
