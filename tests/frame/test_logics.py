"""Q-WL, comparison and the tables under logics that have a `with`."""

import itertools
import random

import networkx as nx
import numpy as np
import pytest

import qlogic as ql
from qlogic import jit
from qlogic.frame import frame_of, matrices, neighborhoods, weak_steps
from qlogic.wl import Vocabulary, graph_classes, graphs_differ, hubs, splitting
from tests import oracle
from tests.frame import definitions
from tests.frame.definitions import cases
from tests.wl.cases import chain, reparsed


def at(rounds, depth):
    return rounds[min(depth, len(rounds) - 1)]


def first_true(values):
    return next((i for i, value in enumerate(values) if value), None)


def graph(g):
    return ql.KripkeModel.from_networkx(g)


@pytest.mark.parametrize("path", ["interpreted", "compiled", "all shared, all hubs"])
def test_every_round_equals_brute_force(path, monkeypatch):
    monkeypatch.setattr(jit, "INTERPRETED_WORK", 10**18 if path == "interpreted" else -1)
    if path == "all shared, all hubs":
        monkeypatch.setattr(weak_steps, "SHARING_GAIN", 0)
        monkeypatch.setattr(hubs, "HUB_DEGREE", 1)
        monkeypatch.setattr(splitting, "PASSES_BEFORE_HUBS", 0)
    for first, second, logic, expected in cases():
        graphs = ql.GraphCollection.of([first, second])
        frame = splitting.frame_to_refine(graphs, logic)
        refinement = ql.Refinement(frame, logic, splitting.Splitter(frame, logic).run(None))
        found = [refinement.colors(d).tolist() for d in range(len(expected))]
        assert found == expected, (logic, first.edges, second.edges)
        counts = [max(colors) + 1 for colors in expected]
        assert refinement.counts == counts[: counts.index(counts[-1]) + 1]


def test_the_sets_of_rare_and_of_common_relations():
    rng = random.Random(0)
    names = ["common"] * 40 + [f"r{i}" for i in range(40)]
    edges = [(rng.randrange(60), rng.randrange(60), rng.choice(names)) for _ in range(300)]
    model = ql.KripkeModel(range(60), edges)
    frame = frame_of(model, ql.Logic("graded"))
    for relation in frame.relations:
        offsets, members, of = frame.neighborhoods(relation)
        assert (of is None) == (sum(name == relation for *_, name in model.edges) >= 8)
        sets = [tuple(members[a:b]) for a, b in itertools.pairwise(offsets)]
        found = sets if of is None else [sets[number] for number in of]
        assert found == [model.successors(world, relation) for world in model.worlds]


def test_the_cases_are_not_trivial():
    assert sum(len(expected) > 2 for *_, expected in cases()) > 20
    assert sum(max(expected[-1]) + 1 < len(expected[-1]) for *_, expected in cases()) > 40


def test_witnesses_have_least_depth_and_stay_in_the_logic():
    for first, second, logic, expected in cases():
        border = len(first.worlds)
        depths = {
            (w, v): first_true(colors[w] != colors[border + v] for colors in expected)
            for w, v in itertools.product(first.worlds, second.worlds)
        }
        pairs = sorted(depths, key=lambda pair: depths[pair] or 0)
        for w, v in {*pairs[-2:], (0, 0)}:
            result = ql.compare(first.at(w), second.at(v), logic)
            assert result.depth == depths[w, v], (logic, first.edges, second.edges)
            if not result.equivalent:
                formula = reparsed(result.formula)
                assert formula.depth == result.depth
                assert formula.quantifiers <= set(logic.representation(border))
                assert w in oracle.extension(first, formula)
                assert v not in oracle.extension(second, formula)


def test_whole_graphs_are_compared_by_the_logics_own_quantifiers():
    plain = [(*case[:2], case[2].plain) for case in cases()[::2]]
    plain = [(*case, definitions.rounds(case[:2], case[2])) for case in plain]
    for first, second, logic, expected in [*cases(), *plain]:
        border = len(first.worlds)
        quantifiers = logic.representation(border)
        parting = first_true(
            not definitions.look_alike(quantifiers, colors[:border], colors[border:])
            for colors in expected
        )
        depth = None if parting is None else parting + bool(logic.modalities.variables)
        result = ql.compare(first, second, logic)
        assert result.depth == depth, (logic, first.edges, second.edges)
        graphs = ql.GraphCollection.of([first, second])
        for bound in (None, 0, 1, 2):
            differ = depth is not None and (bound is None or depth <= bound)
            assert graphs_differ(first, second, logic, bound) == differ
            assert len(set(graph_classes(graphs, logic, bound).tolist())) == 1 + differ
        assert ql.compare(first, second, logic, depth=1).at_every_depth in (depth is None, None)
        if depth is not None:
            sentence = reparsed(result.formula)
            assert (sentence.depth, sentence.free_variables) == (parting + 1, frozenset())
            assert sentence.quantifiers <= set(quantifiers)
            assert oracle.extension(first, sentence) == set(first.worlds)
            assert not oracle.extension(second, sentence)


def test_type_formulas_hold_at_exactly_one_class():
    rng = random.Random(3)
    for model, _, logic, _ in cases():
        expected, refinement = definitions.rounds([model], logic), ql.refine(model, logic)
        world, depth = rng.choice(model.worlds), rng.randrange(len(expected))
        formula = reparsed(refinement.formula(world, depth))
        colors = expected[depth]
        assert formula.depth <= depth
        assert oracle.extension(model, formula) == {
            w for w in model.worlds if colors[w] == colors[world]
        }


def test_a_stored_vocabulary_gives_other_graphs_the_colors_of_their_equals():
    for first, second, logic, expected in cases():
        border = len(first.worlds)
        vocabulary, learned = Vocabulary.learn(first, logic, 3)
        vocabulary = Vocabulary.from_arrays(logic, vocabulary.to_arrays())
        for depth, colors in enumerate(vocabulary.color(second)):
            true = at(expected, depth)
            assert oracle.partition(learned[depth].tolist()) == true[:border]
            assert sorted(set(learned[depth].tolist())) == list(range(vocabulary.sizes[depth]))
            known = dict(zip(true[:border], learned[depth].tolist(), strict=True))
            assert colors.tolist() == [known.get(color, -1) for color in true[border:]], logic


def test_each_type_of_a_table_has_a_formula():
    rng = random.Random(7)
    for first, second, logic, _ in cases()[::3]:
        vocabulary, colors = Vocabulary.learn(ql.GraphCollection.of([first, second]), logic, 2)
        for depth, short in [(1, False), (2, True), (2, False)]:
            color = rng.randrange(vocabulary.sizes[depth])
            formula = (vocabulary.short_formula if short else vocabulary.formula)(depth, color)
            formula = reparsed(formula)
            found = [w in ql.extension(g, formula) for g in (first, second) for w in g.worlds]
            assert found == (colors[depth] == color).tolist(), (logic, formula)


def test_damaged_arrays_of_shared_neighborhoods_are_refused():
    for logic in ("graded with global", "basic with 2 variables"):
        graphs = ql.GraphCollection.of([chain(2), chain(3)])
        arrays = Vocabulary.learn(graphs, logic, 2)[0].to_arrays()
        for name, array in arrays.items():
            for damaged in (array[:-1], array + 100) if len(array) else ():
                with pytest.raises(ql.FormatError, match="damaged"):
                    Vocabulary.from_arrays(logic, arrays | {name: damaged})


def test_a_loop_and_a_cycle():
    loop, cycle = ql.KripkeModel("a", [("a", "a")]), graph(nx.cycle_graph(2))
    verdicts = {lg: ql.compare(loop, cycle, lg).equivalent for lg in ("basic", "ratio", "graded")}
    assert verdicts == {"basic": True, "ratio": True, "graded": False}
    assert str(ql.compare(loop, cycle, "even").formula) == "~<even@*>true"


def test_a_shared_neighborhood_is_counted_and_not_stepped_into():
    two, three = ql.KripkeModel(range(2)), ql.KripkeModel(range(3))
    assert str(ql.compare(two.at(0), three.at(0), "even with global").formula) == "<even@*>true"
    assert ql.compare(two.at(0), three.at(0), "atleast(2) with global").equivalent


def test_three_variables_see_a_triangle():
    hexagon, triangles = graph(nx.cycle_graph(6)), ql.gallery.two_triangles
    assert ql.compare(hexagon, triangles, "graded with 2 variables", whole="logic").equivalent
    result = ql.compare(triangles, hexagon, "graded with 3 variables", whole="logic")
    assert (result.depth, result.formula.depth) == (3, 3)


def test_large_graphs_under_majority_need_no_diagram():
    labels = np.arange(6000) % 3000
    first = ql.KripkeModel.from_arrays(6000, [], [], labels)
    assert ql.compare(first, ql.disjoint_union(first, first), "majority").equivalent
    second = ql.KripkeModel.from_arrays(6000, [], [], [1, *labels[1:]])
    assert graphs_differ(first, second, ql.Logic("majority"))
    assert graphs_differ(first, second, ql.Logic("more"))


def test_large_components_and_long_silences_are_cheap():
    n = 50_000
    ring = ql.KripkeModel.from_arrays(n, range(n), np.roll(np.arange(n), -1), relations=["tau"] * n)
    assert ql.refine(ring, "graded with weak, global, @_*").count() == 1
    steps = ["tau"] * (n - 2) + ["a"]
    line = ql.KripkeModel.from_arrays(n, range(n - 1), range(1, n), relations=steps)
    assert ql.refine(line, "basic with weak").count() == 2


@pytest.mark.parametrize(
    ("logic", "message"),
    [
        ("graded with @_*", r"@_\* would have about [\d,]{13} members.*limit"),
        ("basic with 2 variables", r"2 variables have 10,000,400,004 assignments.*fewer variables"),
        ("basic with 30 variables", r"over 10\^150 assignments"),
    ],
)
def test_a_frame_that_is_too_large_is_refused_with_its_size(logic, message):
    with pytest.raises(ql.LimitError, match=message):
        ql.refine(chain(100_000), logic)


def test_graphs_without_worlds():
    empty, one = ql.KripkeModel([]), ql.KripkeModel([0])
    for clause in definitions.CLAUSES:
        assert ql.refine(empty, f"basic with {clause}").counts == [0]
        assert ql.compare(empty, empty, f"majority with {clause}").equivalent
        assert not ql.compare(empty, one, f"basic with {clause}").equivalent


@pytest.mark.parametrize("term", ["_*", "_;_*", "_*;_"])
def test_a_few_long_neighborhoods_are_not_taken_for_typical(term, monkeypatch):
    for module in (neighborhoods, matrices):
        monkeypatch.setattr(module, "MAX_MEMBERS", 12_000)
    monkeypatch.setattr(matrices, "STEPS_PER_BATCH", 1000)
    for seed in range(20):  # a tree of 1,023 worlds has a closure of 9,217 pairs
        name = np.random.default_rng(seed).permutation(1023)
        children = np.arange(1, 1023)
        tree = ql.KripkeModel.from_arrays(1023, name[(children - 1) // 2], name[children])
        assert frame_of(tree, ql.Logic(f"graded with @{term}")).size == 1023


def test_hidden_steps_within_a_component_are_not_followed_for_each_world(monkeypatch):
    searches, checkpoint = [], matrices.checkpoint  # one for each batch of steps
    monkeypatch.setattr(matrices, "checkpoint", lambda: searches.append(checkpoint()))
    monkeypatch.setattr(matrices, "STEPS_PER_BATCH", 0)
    clique, others = range(40), range(40, 240)
    edges = [(w, v, "tau") for w in clique for v in clique] + [(w, w % 40, "a") for w in others]
    assert ql.refine(ql.KripkeModel(range(240), edges), "graded with weak").count() == 2
    assert len(searches) < 40
