import random

import pytest

import qlogic as ql
from qlogic import lab
from qlogic.lab import circuits
from qlogic.logic import conjunction
from tests import oracle
from tests.lab.frame_classes import FRAME_CLASSES, any_formula, in_class


@pytest.fixture(params=["truth table", "clingo"])
def either_way(request, monkeypatch):
    if request.param == "clingo":
        monkeypatch.setattr(circuits, "_BRIEF_INPUTS", -1)


def fewest_worlds(formula, collections):
    return next((n for n, all_ in collections if ql.truth_values(all_, formula).any()), None)


@pytest.mark.parametrize(
    ("names", "scopes", "most"),
    [(1, [None], 3), (1, [None, *ql.Scope], 3), (["a", "other"], ["a", *ql.Scope], 2)],
)
def test_the_fewest_worlds_match_brute_force(names, scopes, most, either_way):
    rng = random.Random(1)
    collections = [
        (n, ql.GraphCollection.of(list(lab.all_models(n, props=1, relations=names))))
        for n in range(1, most + 1)
    ]
    sizes = set()
    for _ in range(70):
        quantifiers = [*ql.Logic(rng.sample(oracle.LOGICS, 3)).representation(3)]
        quantifiers.append(oracle.random_quantifier(rng, rng.choice([1, 2, 3])))
        parts = (oracle.random_formula(rng, quantifiers, scopes, "p", 5) for _ in range(30))
        formula = conjunction([part for part in parts if part.depth][:3])
        point = lab.find_model(formula, most)
        size = point and len(point.model.worlds)
        assert size == fewest_worlds(formula, collections), formula
        assert point is None or point.world in oracle.extension(point.model, formula)
        sizes.add(size)
    assert sizes >= {None, 1, 2}


@pytest.mark.parametrize("frame", FRAME_CLASSES)
def test_the_fewest_worlds_in_a_class_match_brute_force(frame, either_way):
    rng, sizes = random.Random(frame), set()
    collections = [
        (n, ql.GraphCollection.of(list(lab.all_models(n, props=1, frame=frame)))) for n in (1, 2, 3)
    ]
    quantifiers = ql.Logic("graded(2), majority").representation(2)
    for _ in range(15):
        parts = (oracle.random_formula(rng, quantifiers, [None], "p", 5) for _ in range(30))
        formula = conjunction([part for part in parts if part.depth][:2])
        point = lab.find_model(formula, 3, frame=frame)
        sizes.add(size := point and len(point.model.worlds))
        assert size == fewest_worlds(formula, collections), formula
        assert point is None or in_class(point.model, frame, None)
    assert len(sizes) > 1


@pytest.mark.parametrize(("names", "most"), [(1, 3), (["a", "other"], 2)])
def test_terms_variables_fixpoints_and_announcements_match_brute_force(names, most):
    rng, sizes = random.Random(2), set()
    collections = [
        (n, ql.GraphCollection.of(list(lab.all_models(n, props=1, relations=names))))
        for n in range(1, most + 1)
    ]
    for _ in range(60):
        formula = conjunction(any_formula(rng, named=names != 1) for _ in range(3))
        point = lab.find_model(formula, most)
        sizes.add(size := point and len(point.model.worlds))
        assert size == fewest_worlds(formula, collections), formula
    assert sizes >= {None, 1, 2}


@pytest.mark.parametrize(
    ("formula", "frame", "worlds", "relations"),
    [
        ("[@!a]false", "T", 1, 1),
        ("<@_><@_>p & [@_]~p", "S4", 3, 2),
        ("<><>p & []~p & <@_>true", "S4", None, None),
        ("<>true & ~p & [](p & <>~p)", "KB", 2, 1),
        ("<><>true & [][][]false", "D", None, None),
    ],
)
def test_a_class_holds_of_each_relation_that_a_model_has(formula, frame, worlds, relations):
    point = lab.find_model(formula, 3, frame=frame)
    assert (point and len(point.model.worlds)) == worlds
    assert (point and len(point.model.relations)) == relations


@pytest.mark.parametrize(
    ("formula", "worlds"),
    [
        ("<>p & <>~p", 2),
        ("<atleast(5)>true", 5),
        ("<exactly(3)>[]false", 4),
        ("<><><>[]false & [][][][]false", 4),
        ("<prime>p & <even>p & <more>(~p, p)", 5),
        ("[]false & <atleast(3)@*>true", 3),
        ("<@_>p & [@other]false", 1),
        ('<@"a b">"Cl-" & ~"Cl-"', 2),
    ],
)
def test_known_sizes(formula, worlds):
    point = lab.find_model(formula, 6)
    assert len(point.model.worlds) == worlds and ql.holds(point, formula)
    assert worlds == 1 or lab.find_model(formula, worlds - 1) is None


def test_nothing_is_there_to_spare():
    model = lab.find_model("<atleast(3)>true & (p | q)", 3).model
    assert model.edge_count == 3 and sum(len(model.propositions(w)) for w in model.worlds) == 1


def test_bad_input_and_time_limits():
    with pytest.raises(ql.ArgumentError, match="@_"):
        lab.find_model("<>p & <@a>p", 2)
    with pytest.raises(ql.ArgumentError, match="max_worlds"):
        lab.find_model("p", 0)
    with pytest.raises(ql.ArgumentError, match="y is free"):
        lab.find_model("p(y) & false", 1)
    with pytest.raises(ql.OutOfTimeError):
        lab.find_model("<>p & []~p", 10**6, timeout=0.2)


def test_a_truth_table_agrees_with_clingo(monkeypatch):
    rng = random.Random(0)
    answers = set()
    for _ in range(60):
        circuit = circuits.Circuit()
        inputs = [circuit.input() for _ in range(rng.randint(1, 5))]
        nodes = list(inputs)
        for _ in range(6):
            parts = [rng.choice([1, -1]) * node for node in rng.choices(nodes, k=rng.randint(2, 5))]
            nodes.append(circuit.at_least(rng.randint(1, len(parts)), parts))
        goal = circuit.all(nodes[-2:])
        chosen = circuit.solve(goal)
        answers.add(chosen is None)
        setting = [] if chosen is None else [x if x in chosen else -x for x in inputs]
        with monkeypatch.context() as patch:
            patch.setattr(circuits, "_BRIEF_INPUTS", -1)
            assert (circuit.solve(circuit.all([goal, *setting])) is None) == (chosen is None)
    assert answers == {True, False}
