"""Counts computed independently, some of them published, on public data sets."""

import json
from collections import Counter

import pytest

import qlogic as ql
from qlogic.formats import load_graphs
from qlogic.wl import Vocabulary, count_table


def entries(data, folder):
    expected = json.loads((data / "expected.json").read_text())
    found = {name: entry for name, entry in expected.items() if name.startswith(folder)}
    assert found
    return found.items()


def rows_of(graphs):
    refinement = ql.refine(graphs.union, "graded")
    table = count_table(graphs.offsets, [refinement.colors()], [refinement.count()]).tolil()
    return [(tuple(r), tuple(d)) for r, d in zip(table.rows, table.data, strict=True)]


def test_tu_data_sets_under_both_drivers(data):
    for name, entry in entries(data, "tu/"):
        model = ql.load(data / name)
        for logic, counts in entry["classes_to_depth_3"].items():
            assert ql.refine(model, logic, depth=3).counts == counts, (name, logic)
            assert Vocabulary.learn(model, logic, 3)[0].sizes == (counts + counts[-1:] * 3)[:4]


def test_quotients_of_transition_systems(data):
    for name, entry in entries(data, "lts/"):
        model = ql.load(data / name)
        for logic, count in entry["stable_classes"].items():
            assert ql.refine(model, logic).count() == count, (name, logic)


def test_the_connected_graphs_on_8_nodes_that_1_wl_confuses(data):
    ((name, entry),) = entries(data, "expressivity/")
    groups = Counter(rows_of(load_graphs(data / name)))
    assert len(groups) == entry["graded_classes_of_graphs"]
    assert sum(n * (n - 1) // 2 for n in groups.values()) == entry["pairs_not_told_apart"]


def test_1_wl_parts_no_pair_of_brec(data):
    rows = [r for p in (data / "expressivity/brec").iterdir() for r in rows_of(load_graphs(p))]
    assert len(rows) == 800
    assert rows[::2] == rows[1::2]


@pytest.mark.parametrize("name", ["abp.aut", "vasy_5_9.aut.gz", "vasy_8_24.aut.gz"])
def test_one_changed_transition_gives_a_short_formula(data, name):
    model = ql.load(data / "lts" / name)
    edges = model.edges
    source, target, _ = edges[len(edges) // 50]
    edges[len(edges) // 50] = source, target, "changed"
    changed = ql.KripkeModel(model.worlds, edges, model.start)
    result = ql.compare(model.at(), changed.at(), "basic")
    assert ql.holds(model.at(), result.formula)
    assert not ql.holds(changed.at(), result.formula)
    assert result.formula.size <= 2 * result.depth + 2
