"""Outside answers for weak steps (from mCRL2) and for variables (published)."""

import json
from collections import Counter

import pytest

import qlogic as ql
from qlogic.formats import load_graphs
from qlogic.wl import graph_classes, graphs_differ

THREE = ql.Logic("graded with 3 variables")


@pytest.fixture
def systems(data, tmp_path):
    """The pairs with their verdicts, and a function that loads a system by name."""
    given = json.loads((data / "lts/weak_pairs.json").read_text())

    def load(name):
        (tmp_path / "system.aut").write_text(given["systems"][name])
        return ql.load(tmp_path / "system.aut")

    return given["pairs"], load


def test_weak_bisimilarity_of_pairs(systems):
    pairs, load = systems
    assert len(pairs) == 40
    for pair in pairs:
        left, right = load(pair["left"]), load(pair["right"])
        assert ql.compare(left, right, "basic").equivalent == pair["strong"], pair
        assert ql.compare(left, right, "basic with weak").equivalent == pair["weak"], pair
        # `all` is the dual of `some`, but gets no contraction.
        assert ql.compare(left, right, "all with weak").equivalent == pair["weak"], pair


def test_the_alternating_bit_protocol_is_a_buffer(data, systems):
    protocol, buffer = ql.load(data / "lts/abp.aut", hide="c*"), systems[1]("buffer1")
    assert ql.compare(protocol, buffer, "basic with weak").equivalent
    assert not ql.compare(ql.load(data / "lts/abp.aut"), buffer, "basic with weak").equivalent


def test_weak_classes(data):
    expected = json.loads((data / "expected.json").read_text())
    counts = {name: e["weak_classes"] for name, e in expected.items() if "weak_classes" in e}
    assert len(counts) >= 9
    found = {name: ql.refine(ql.load(data / name), "basic with weak").count() for name in counts}
    assert found == counts


@pytest.mark.parametrize(
    ("part", "told_apart"), [("basic", 60), ("regular", 50), ("extension", 100), ("str", 0)]
)
def test_three_variables_on_the_small_parts_of_brec(data, part, told_apart):
    graphs = load_graphs(data / f"expressivity/brec/{part}.g6")
    pairs = range(0, len(graphs), 2)
    assert sum(graphs_differ(graphs[i], graphs[i + 1], THREE) for i in pairs) == told_apart


def test_three_variables_on_skip_links_and_strongly_regular_graphs(data):
    skip_links = load_graphs(data / "expressivity/csl.g6")[::5]
    assert sorted(Counter(graph_classes(skip_links, THREE).tolist()).values()) == [3] * 10
    strongly_regular = load_graphs(data / "expressivity/sr251256.g6")
    assert graph_classes(strongly_regular, THREE).tolist() == [0] * 15


def test_four_variables_tell_the_rooks_graph_from_shrikhandes(data):
    first, second = load_graphs(data / "expressivity/brec/str.g6")[:2]
    result = ql.compare(first, second, "graded with 4 variables")
    assert len(first.worlds) == 16
    assert ql.holds(first, result.formula)
    assert not ql.holds(second, result.formula)
