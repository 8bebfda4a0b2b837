"""`check_bisimulation` against the definitions, and `compare` against a broken refinement."""

import itertools
import random

import networkx as nx
import numpy as np
import pytest

import qlogic as ql
from qlogic.bisimulation import choices, confirm_classes, counts, is_basic, neighborhoods
from qlogic.logic import Diamond
from qlogic.semantics import terms
from qlogic.wl import decision_diagram, splitting, whole_graphs
from qlogic.wl.split_tree import SplitTree
from tests import oracle
from tests.count_vectors import QUANTIFIERS, groups
from tests.frame import definitions
from tests.wl.cases import stars


def spelled_out(first, second, logic):
    """Both models as one, whose stored relations are all that the logic ranges over."""
    if count := logic.modalities.variables:
        return ql.disjoint_union(*(definitions.of_assignments(m, count) for m in (first, second)))
    names = sorted({*first.relations, *second.relations}, key=str)
    return ql.disjoint_union(*(definitions.saturated(m, logic, names) for m in (first, second)))


def first_failing(union, pairs, logic):
    pairs = [((0, w), (1, v)) for w, v in pairs]
    related, graph = set(pairs), nx.Graph(pairs)
    graph.add_nodes_from(union.worlds)
    color = {w: i for i, part in enumerate(nx.connected_components(graph)) for w in part}

    def agree(here, there):
        if is_basic(logic):
            forth = all(any((a, b) in related for b in there) for a in here)
            return forth and all(any((a, b) in related for a in here) for b in there)
        sides = [color[a] for a in here], [color[b] for b in there]
        return definitions.look_alike(logic.representation(8), *sides)

    for w, v in pairs:
        sees = ((union.successors(w, r), union.successors(v, r)) for r in union.relations)
        if union.propositions(w) != union.propositions(v) or not all(
            itertools.starmap(agree, sees)
        ):
            return w[1], v[1]
    return None


def as_tuple(point, count):
    return tuple(map(point.get, "xyz"[:count])) if count else point


def candidates(rng, first, second, logic):
    """The largest bisimulation if there is one, with and without some pairs; and any pairs."""
    found = ql.compare(first, second, logic, whole="logic").bisimulation
    pairs = list(found or itertools.product(first.worlds, second.worlds))
    if logic.modalities.variables and not found:
        pairs = [({"x": w}, {"x": v}) for w, v in pairs]
    rng.shuffle(pairs)
    return [pairs, pairs[1:], pairs[: len(pairs) // 2]]


def cases():
    rng = random.Random(5)
    for clause in ["", "", "", *definitions.CLAUSES]:
        for quantifiers in (
            oracle.LOGICS if not clause else ["basic", *rng.sample(oracle.LOGICS, 2)]
        ):
            logic = ql.Logic(quantifiers, with_=clause)
            is_wide = any(q.width > 1 for q in logic.representation(2))
            size = 2 if clause == "3 variables" else 3 if is_wide or "variable" in clause else 4
            names = ("a", "tau") if clause or rng.random() < 0.3 else (None,)
            first = oracle.random_model(rng, size, 3, "p", names)
            for second in (first, definitions.near_copy(rng, first)):
                for pairs in candidates(rng, first, second, logic):
                    yield first, second, pairs, logic


def test_it_names_the_pair_that_the_definition_names():
    clauses = set()
    for first, second, pairs, logic in cases():
        count = logic.modalities.variables
        plain = [(as_tuple(w, count), as_tuple(v, count)) for w, v in pairs]
        expected = first_failing(spelled_out(first, second, logic), plain, logic)
        result = ql.check_bisimulation(first, second, pairs, logic)
        found = result.pair and tuple(as_tuple(point, count) for point in result.pair)
        assert found == expected, (logic, first.edges, second.edges, pairs)
        assert str(result).startswith("a bisimulation" if expected is None else "not a")
        clauses.add(result.clause)
        if result.clause == "quantifier" and not count:
            assert_the_sets_show_it(first, second, result)
    assert clauses == {None, "atoms", "forth", "back", "quantifier"}


def assert_the_sets_show_it(first, second, result):
    names, answers = [f"s{i}" for i in range(len(result.sets))], []
    formula = Diamond(result.quantifier, *map(ql.Prop, names), relation=result.relation)
    for side, model in enumerate((first, second)):
        for name, worlds in zip(names, result.sets, strict=True):
            model = model.with_proposition(name, worlds[side])
        answers.append(ql.holds(model.at(result.pair[side]), formula))
    assert answers[0] != answers[1]


@pytest.mark.parametrize("quantifiers", QUANTIFIERS, ids=str)
def test_its_shortcuts_equal_trying_every_choice(quantifiers, monkeypatch):
    monkeypatch.setattr(choices, "FEW_CHOICES", 0)
    monkeypatch.setattr(choices, "FEW_PAIRS", 0)
    monkeypatch.setattr(choices, "PAIRS_PER_BATCH", 8)
    monkeypatch.setattr(counts, "MANY_CASES", 1)
    rng, logic = random.Random(1), ql.Logic(quantifiers)
    for vectors, seen in groups(logic):
        model = stars(*vectors.tolist(), [1] * vectors.shape[1])
        leaves = [(w, (len(vectors), w[1], 0)) for w in model.worlds if isinstance(w, tuple)]
        leaves += [(v, w) for w, v in leaves]
        roots = list(itertools.combinations(range(len(vectors)), 2))
        alike = [(w, v) for w, v in roots if seen[w] == seen[v]]
        assert ql.check_bisimulation(model, model, leaves + alike, logic)
        unlike = [(w, v) for w, v in roots if seen[w] != seen[v]]
        for wrong in [rng.sample(unlike, 2) for _ in range(2) if unlike]:
            result = ql.check_bisimulation(model, model, leaves + alike + wrong, logic)
            assert result.pair == wrong[0]
            assert_the_sets_show_it(model, model, result)


@pytest.mark.parametrize(
    ("logic", "first", "second"),
    [
        ("more", range(1, 300), range(2, 600, 2)),
        ("{k1 > 1 and k2 > 0}", range(2, 100), range(99, 1, -1)),
        ("even", range(1, 400), range(399, 0, -1)),
        ("majority", [1] * 2001, [3] * 2000 + [2]),
        ("majority", [*range(200), 20_000], [*range(200, 0, -1), 30_000]),
    ],
)
def test_hubs_that_look_alike_are_confirmed_in_few_steps(logic, first, second, monkeypatch):
    monkeypatch.setattr(choices, "MAX_PAIRS", 20_000)
    assert ql.compare(fan(first), fan(second), logic).at_every_depth


def fan(sizes):
    labels = ["hub", *np.repeat(np.arange(len(sizes)), sizes).tolist()]
    leaves = np.arange(1, len(labels))
    return ql.KripkeModel.from_arrays(len(labels), 0 * leaves, leaves, labels, start=0)


def test_basic_takes_the_pairs_as_given():
    first = ql.KripkeModel("wab", [("w", "a")])
    second = ql.KripkeModel("vcd", [("v", "c")])
    pairs = [("w", "v"), ("a", "d"), ("b", "d"), ("b", "c")]  # they generate (a, c)
    result = ql.check_bisimulation(first, second, pairs, "basic")
    assert str(result) == (
        "not a bisimulation under basic: (w, v) fails forth: in the first model w moves to a, "
        "and no move of v ends at a partner of a"
    )
    assert ql.check_bisimulation(first, second, pairs, "graded")


def test_a_plain_world_is_an_assignment_of_x():
    loop = ql.KripkeModel("w", [("w", "w")])
    assert ql.check_bisimulation(loop, loop, [("w", "w")], "graded with 1 variable")
    result = ql.check_bisimulation(loop, loop, [("w", "w")], "basic with 2 variables")
    assert (result.pair, result.move) == (({"x": "w"},) * 2, {"x": "w", "y": "w"})
    assert "also lists the assignments" in str(result)
    rest = [({"y": "w"},) * 2, ({"x": "w", "y": "w"},) * 2]
    assert ql.check_bisimulation(loop, loop, [("w", "w"), *rest], "basic with 2 variables")


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (["ww"], "is no pair"),
        ("ww", "expected pairs"),
        ([("w", "u")], "in the second model there is no world 'u'"),
        ([({"x": "w"}, "w")], "the logic has no variables"),
    ],
)
def test_bad_pairs_are_refused(pairs, message):
    with pytest.raises(ql.QLogicError, match=message):
        ql.check_bisimulation(ql.KripkeModel("w"), ql.KripkeModel("w"), pairs)


def test_the_relation_of_a_comparison_is_its_equivalent_pairs():
    rng = random.Random(3)
    for logic in ["basic", "even", "majority", "basic with weak", "graded with 2 variables"] * 4:
        first = oracle.random_model(rng, 4, 2, "p", ("a", "tau"))
        for second in (first, first.restrict(reversed(first.worlds))):
            relation = ql.compare(first.at(0), second.at(0), logic).bisimulation
            assert len(relation) == len(list(relation))
            assert ql.check_bisimulation(first, second, relation, logic)
            for w, v in itertools.product(first.worlds, repeat=2):
                is_equivalent = ql.compare(first.at(w), second.at(v), logic).equivalent
                assert ((w, v) in relation) == is_equivalent


def test_the_relation_leaves_out_what_was_too_large_to_refine(monkeypatch):
    monkeypatch.setattr(decision_diagram, "MAX_STEPS", 20)
    leaves = {i: f"p{i}" for i in range(9)}
    edges = [("w", 0), ("v", 0), *(("hub", leaf) for leaf in leaves)]
    first = ql.KripkeModel({"hub": [], "w": [], "v": [], **leaves}, edges)
    for second, more in ((first, {("w", "w"), ("v", "w"), ("v", "v")}), (first.with_start(0), ())):
        relation = ql.compare(first.at("w"), second.at("v"), "majority").bisimulation
        assert set(relation) == {("w", "v"), (0, 0), *more}
        assert ql.check_bisimulation(first, second, relation, "majority")


def test_classes_within_one_model_can_matter():
    """`even` does not see two equivalent successors, and no pair across the models relates them."""
    first = ql.KripkeModel({"w": [], "a": "p", "b": "p"}, [("w", "a"), ("w", "b")], start="w")
    second = ql.KripkeModel("v", start="v")
    relation = ql.compare(first, second, "even").bisimulation
    assert list(relation) == [("w", "v")]
    assert ql.check_bisimulation(first, second, relation, "even")
    assert not ql.check_bisimulation(first, second, list(relation), "even")


def test_choices_do_not_multiply_across_the_two_sides():
    """One class has the majority, and 40 others would give over 2^20 pairs of cell sizes."""
    first, second = (fan([4_000, *random.Random(i).choices(range(100), k=40)]) for i in (0, 1))
    assert ql.compare(first, second, "majority").at_every_depth


def stop_after(monkeypatch, rounds):
    """Break the refinement: it calls itself stable too early."""
    run = splitting.Splitter.run

    def broken(self, *_, **__):
        tree = run(self, rounds)
        return SplitTree(tree.final, tree._parent, tree.born, None)

    monkeypatch.setattr(splitting.Splitter, "run", broken)


def path(length, relation="a"):
    edges = [(i, i + 1, relation) for i in range(length)]
    return ql.KripkeModel(range(length + 1), edges, start=0)


@pytest.mark.parametrize(
    "logic",
    [
        "graded", "basic", "graded(2)", "ratio", "majority", "more", "ratio(3)", "basic with weak",
        "graded with weak", "basic with @a;a", "graded with converse", "basic with 2 variables",
    ],
)  # fmt: skip
@pytest.mark.parametrize("bound", [None, 1])
def test_a_refinement_that_stops_early_is_caught(monkeypatch, logic, bound):
    stop_after(monkeypatch, 1)
    with pytest.raises(ql.SelfCheckError, match="the checker rejected"):
        ql.compare(path(6), path(7), logic, bound)
    with pytest.raises(ql.SelfCheckError, match="the checker rejected"):
        ql.compare(path(6), path(7), logic, bound, whole="types")


@pytest.mark.parametrize(
    ("logic", "coarser", "sizes"),
    [
        ("graded", "graded(2)", [(2, 1), (3, 1)]),
        ("graded(2)", "basic", [(1, 1), (2, 1)]),
        ("basic", "majority", [(2, 0), (2, 1)]),
        ("ratio", "some, majority", [(2, 1), (3, 1)]),
        ("majority", "basic", [(2, 1), (1, 2)]),
    ],
)
def test_a_wrong_signature_is_caught(monkeypatch, logic, coarser, sizes):
    of = splitting.Signer.of
    monkeypatch.setattr(splitting.Signer, "of", lambda _, frame: of(ql.Logic(coarser), frame))
    fans = []
    for plain, marked in sizes:
        labels = [None] * (1 + plain) + ["p"] * marked
        leaves = np.arange(1, len(labels))
        fans.append(ql.KripkeModel.from_arrays(len(labels), 0 * leaves, leaves, labels, start=0))
    with pytest.raises(ql.SelfCheckError, match="the checker rejected"):
        ql.compare(*fans, logic)


def test_a_wrong_verdict_on_whole_graphs_is_caught(monkeypatch):
    monkeypatch.setattr(whole_graphs.TwoGraphs, "_differ", lambda *_: False)
    with pytest.raises(ql.SelfCheckError, match="whole graphs"):
        ql.compare(ql.KripkeModel("a"), ql.KripkeModel("ab"), "graded")


def test_a_proposed_merge_is_not_trusted():
    model = ql.KripkeModel("wab", [("w", "a", "tau"), ("w", "b", "go")])
    graphs, logic, merged = ql.GraphCollection.of([model]), ql.Logic("basic with weak"), [0, 0, 1]
    with pytest.raises(ql.SelfCheckError, match="merged"):
        confirm_classes(graphs, np.array(merged), logic, np.array(merged))


def test_a_term_past_the_model_checkers_limit_is_still_checked(monkeypatch):
    monkeypatch.setattr(terms, "MAX_SEARCH", 0)
    assert ql.compare(path(3), path(3), "graded with @a*").at_every_depth
    assert not ql.check_bisimulation(path(3), path(4), {0: 0}, "graded with @a*")


def test_too_many_weak_steps_are_refused(monkeypatch):
    monkeypatch.setattr(neighborhoods, "MAX_WEAK_STEPS", 0)
    monkeypatch.setattr(neighborhoods, "STEPS_PER_PRODUCT", 1)
    with pytest.raises(ql.LimitError, match="weak steps"):
        ql.check_bisimulation(path(2), path(2), {0: 0, 1: 1, 2: 2}, "basic with weak")
