import itertools
import random

import pytest

import qlogic as ql
from qlogic.decide import FrameClass, decide
from qlogic.wl import Vocabulary, characteristic, characteristic_formula
from tests import oracle
from tests.frame import definitions
from tests.wl.cases import chain, reparsed, stars

CLOSED_FORMS = ["basic", "graded", "graded(2)", "graded(3)", "ratio"]
DESCRIBED = [
    *CLOSED_FORMS, "majority", "all", "atleast(2)", "atmost(1)", "morethan(2/3), atleast(3)",
    "doubling", "ratio(3)", "ratio, even", "graded(2), majority", "some, exactly(2)", "more",
    "some, most", "odd, doubling", "exactly(0)",
]  # fmt: skip
CLAUSES = ["converse", "global", "weak(a)", "@a*", "2 variables"]


def models(rng, count, size=5, degree=4, relations=(None,)):
    return [oracle.random_model(rng, size, degree, "p", relations) for _ in range(count)]


@pytest.mark.parametrize("logic", DESCRIBED)
def test_it_holds_at_exactly_the_equivalent_worlds_of_other_models(logic):
    rng, matches = random.Random(logic), 0
    others = ql.disjoint_union(*models(rng, 150, degree=5))
    for model, depth in itertools.product(models(rng, 6, size=4), range(3)):
        colors = ql.refine(ql.disjoint_union(model, others), logic).colors(depth)
        formula = reparsed(characteristic_formula(model.at(0), logic, depth, propositions="p"))
        assert formula.depth <= depth
        assert formula.quantifiers <= set(ql.Logic(logic).representation(20))
        expected = colors[len(model.worlds) :] == colors[0]
        assert ql.truth_values(others, formula).tolist() == expected.tolist()
        matches += depth == 2 and expected.any()
    assert matches


@pytest.mark.parametrize("clause", CLAUSES)
def test_it_takes_the_with_logics(clause):
    rng = random.Random(clause)
    for quantifiers in ("basic", "graded", "majority"):
        logic, graphs = ql.Logic(quantifiers, with_=clause), models(rng, 12, 3, 1, "ab")
        rounds = definitions.rounds(graphs, logic)
        for depth in (1, 2):
            colors = rounds[min(depth, len(rounds) - 1)]
            formula = characteristic_formula(
                graphs[0].at(0), logic, depth, propositions="p", relations=["a", "b"]
            )
            found = [truth for graph in graphs for truth in ql.truth_values(graph, formula)]
            assert found == [color == colors[0] for color in colors]


@pytest.mark.parametrize("logic", CLOSED_FORMS)
def test_the_prover_finds_that_it_settles_every_formula_of_its_depth(logic):
    rng, quantifiers = random.Random(logic), ql.Logic(logic).representation(4)
    for model in models(rng, 4, size=4, degree=2, relations="ab"):
        formula = characteristic_formula(
            model.at(0), logic, 2, propositions="p", relations=["a", "b"]
        )
        assert decide(formula, FrameClass.of("K")) is not None
        for _ in range(5):
            claim = oracle.random_formula(rng, quantifiers, "ab", "p")
            claim = claim if ql.holds(model.at(0), claim) else ~claim
            if claim.depth <= 2:
                assert decide(formula & ~claim, FrameClass.of("K")) is None


@pytest.mark.parametrize("logic", [*DESCRIBED, "even", "exactly(1)", "equal"])
def test_a_types_formula_counts_what_its_column_counts_on_unseen_graphs(logic):
    rng = random.Random(logic)
    training = ql.GraphCollection.of(models(rng, 8, 4, 2, "ab"))
    new = ql.GraphCollection.of(models(rng, 40, 5, 3, "ab") + models(rng, 9, 3, 1, "abc"))
    if logic in ("atleast(2)", "atmost(1)", "morethan(2/3), atleast(3)"):
        new = new[:40]  # these cannot say that there are no edges of other relations
    vocabulary, _ = Vocabulary.learn(training, logic, 2)
    for depth, colors in enumerate(vocabulary.color(new)):
        for color in range(vocabulary.sizes[depth]):
            holds = ql.truth_values(new, vocabulary.formula(depth, color))
            if logic in DESCRIBED:
                assert holds.tolist() == (colors == color).tolist()
            else:
                assert holds[colors == color].all()


def test_many_propositions_are_denied_in_shared_blocks():
    labels = {w: [f"p{w}"] for w in range(200)}
    edges = [(0, w) for w in range(1, 200)]
    formula = characteristic_formula(ql.KripkeModel(labels, edges).at(0), "graded", 1)
    assert len(formula.subformulas()) < 200 * 30
    for other in ("p0", "p99", "p199"):
        changed = ql.KripkeModel(labels | {7: ["p7", other]}, edges)
        assert not ql.holds(changed.at(0), formula)


def test_a_deep_formula():
    formula = characteristic_formula(chain(3000).at(0), "graded", 3001)
    assert ql.holds(chain(3000).at(0), formula)
    assert not ql.holds(chain(3001).at(0), formula)


def test_a_depth_that_a_cycle_makes_hopeless_is_refused(monkeypatch):
    monkeypatch.setattr(characteristic, "MAX_NESTING", 50)
    loop = ql.KripkeModel([0], [(0, 0)]).at(0)
    assert characteristic_formula(loop, "graded", 50).depth == 50
    assert characteristic_formula(chain(2).at(0), "graded", 10**9).depth == 3
    with pytest.raises(ql.LimitError, match="nests more than 50"):
        characteristic_formula(loop, "graded", 10**9)


def test_it_has_no_idle_truths():
    assert str(characteristic_formula(chain(2).at(0), "basic", 2)) == "<><>true & []<>true"


def test_what_has_none_is_refused():
    with pytest.raises(ql.ArgumentError, match="no characteristic formulas for even"):
        characteristic_formula(chain(1).at(0), "even", 1)
    with pytest.raises(ql.LimitError, match="1,024 sets"):
        characteristic_formula(stars([1] * 11).at(0), "majority", 1)
    with pytest.raises(ql.ArgumentError, match="unnamed"):
        characteristic_formula(chain(1).at(0), "basic", 1, relations=["a"])
