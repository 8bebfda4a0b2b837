import itertools
import json
import pickle
import random

import pytest
import z3

import qlogic as ql
from qlogic import lab
from qlogic.decide.arithmetic import condition_on
from qlogic.decide.definability import counterexample
from qlogic.decide.definability.asymptotics import eventually, horizon, period
from qlogic.lab.fitting import fitted, mask_of
from qlogic.lab.stars import stars
from qlogic.logic import Prop
from qlogic.logic.parser import as_quantifier
from tests.lab.linear_cases import give_up_soon, random_linear, random_linear_logic


def assert_established(answer, rng):
    """Holds the reason against the prover and the model checker, Q-WL, or plain evaluation."""
    colors = 2**answer.quantifier.width
    if answer.formula is not None:
        assert answer.formula.quantifiers <= set(answer.logic.representation(40))
        assert ql.valid(answer.formula.iff(answer.target))
        for _ in range(10):
            star = stars({"w": tuple(rng.choice([0, 0, 1, 2, 3, 5, 9]) for _ in range(colors))})
            assert ql.holds(star, answer.formula) == ql.holds(star, answer.target)
    elif answer.separation is not None:
        assert not ql.compare(*answer.separation, answer.quantifier).equivalent
        assert ql.compare(*answer.separation, answer.logic).equivalent
    else:
        first, second = answer.rays.at(rng.randrange(10**6, 10**7))
        assert answer.quantifier.holds(first) and not answer.quantifier.holds(second)
        for q in answer.logic.representation(12):
            for cell_of in itertools.product(range(2**q.width), repeat=colors):
                cells = [[0] * 2**q.width for _ in "wv"]
                for cell, a, b in zip(cell_of, first, second, strict=True):
                    cells[0][cell] += a
                    cells[1][cell] += b
                assert q.holds(cells[0]) == q.holds(cells[1])


def kind(answer):
    return "formula" if answer else "pair" if answer.separation else "rays"


def test_random_quantifiers_in_random_logics():
    rng, kinds = random.Random(0), []
    for _ in range(45):
        answer = lab.definability(random_linear(rng), random_linear_logic(rng))
        assert_established(answer, rng)
        kinds.append(kind(answer))
    assert min(map(kinds.count, ["formula", "pair", "rays"])) >= 3


@pytest.mark.parametrize(
    ("quantifier", "logic", "formula"),
    [
        ("majority", "more", "<more>(p, ~p)"),
        ("all", "basic", "[]p"),
        ("odd", "even, graded", "~<even>p"),
        ("exactly(1000000)", "graded", "<atleast(1000000)>p & ~<atleast(1000001)>p"),
        ("{k >= 5 and n >= 1000}", "graded", "<atleast(5)>p & <atleast(1000)>true"),
        ("atmost(7)", "doubling", "~<atleast(8)>p"),
        ("morethan(28%)", "graded, ratio", "<morethan(7/25)>p"),
        ("{3*k >= n}", "ratio", "[morethan(2/3)]p"),
        ("{k1 > k2 and k2 > k3}", "more", "<more>(p, q) & <more>(q, r)"),
        ("prime", "some, prime", "<prime>p"),
        ("{k >= 0}", "even", "true"),
    ],
)
def test_definitions_are_short(quantifier, logic, formula):
    assert lab.define(quantifier, logic) is ql.parse(formula)


@pytest.mark.parametrize(
    ("quantifier", "logic"),
    [
        ("even", "graded"),
        ("majority", "graded"),
        ("more", "ratio"),
        ("most", "ratio, graded"),
        ("{2*k == n + 1}", "ratio, doubling"),
        ("morethan(1/3)", "graded, ratio(1000)"),
        ("{k % 4 == 0}", "graded, even"),
    ],
)
def test_a_family_may_separate_all_that_a_quantifier_does_and_not_define_it(quantifier, logic):
    answer = lab.definability(quantifier, logic)
    assert kind(answer) == "rays" and lab.define(quantifier, logic) is None
    assert_established(answer, random.Random(0))
    assert pickle.loads(pickle.dumps(answer)) == answer


def test_a_long_definition():
    answer = lab.definability("{k % 3 == 0 and k < 30}", "graded")
    assert answer.formula.size < 80
    for k in range(34):
        assert ql.holds(stars({"w": (2, k)}), answer.formula) == (k % 3 == 0 and k < 30)


def test_the_reference_cases(data):
    for case in json.loads((data / "cases" / "proofs.json").read_text())["define"]:
        formula = lab.define(case["quantifier"], case["logic"])
        assert (formula is not None) == case["definable"], case


def test_the_proof_of_a_formula_can_fail():
    exactly = as_quantifier("exactly(1000)")
    right = ql.parse("<atleast(1000)>p & [atleast(1001)]~p")
    assert counterexample(exactly, right, ["p"]) is None
    assert counterexample(exactly, ql.parse("<atleast(1000)>p -> false"), ["p"]) is not None
    assert counterexample(exactly, ql.parse("<atleast(1000)>p & ~<atleast(1002)>p"), "p")[1] == 1001


def test_a_quantifier_settles_along_a_ray_as_foretold():
    rng = random.Random(0)
    for _ in range(60):
        quantifier = as_quantifier(random_linear(rng))
        cells = z3.IntVector("cell", 2**quantifier.width)
        start, step = ([rng.choice([0, 0, 1, 2, 5]) for _ in cells] for _ in range(2))
        foretold = eventually(condition_on(quantifier, cells), cells, list(map(z3.IntVal, step)))
        foretold = z3.substitute(foretold, *zip(cells, map(z3.IntVal, start), strict=True))
        for late in (0, 1, 1000):
            t = period(quantifier) * (horizon(quantifier, sum(start)) + late)
            far = [a + t * b for a, b in zip(start, step, strict=True)]
            assert z3.is_true(z3.simplify(foretold)) == quantifier.holds(far)


def test_any_truth_table_is_fitted():
    rng, names = random.Random(0), "pqrst"
    worlds = {w: [p for i, p in enumerate(names) if w >> i & 1] for w in range(32)}
    model = ql.KripkeModel(worlds)
    atoms = {mask_of(p in worlds[w] for w in worlds): Prop(p) for p in names}
    for target in (rng.getrandbits(32) for _ in range(5)):
        formula = fitted(atoms, target, 32)
        assert mask_of(ql.holds(model.at(w), formula) for w in worlds) == target


def test_what_is_unknown_or_refused(monkeypatch):
    give_up_soon(monkeypatch)
    with pytest.raises(ql.UndecidedError, match="prime is not linear"):
        lab.define("prime", "graded")
    with pytest.raises(ql.ArgumentError, match=r"define cannot take .*with global"):
        lab.define("all", "basic with global")
    with pytest.raises(ql.QuantifierError, match="one quantifier"):
        lab.define("graded", "ratio")
    with pytest.raises(ql.OutOfTimeError):
        lab.define("even", "graded", timeout=0)


def test_the_reason_is_drawn():
    panels = ql.draw(lab.definability("even", "graded")).picture.panels
    assert [panel.nodes[1].name for panel in panels] == ["× 2t", "× 2t + 1"]
    assert len(ql.draw(lab.definability("even", "basic")).picture.panels) == 2
    assert "&lt;more&gt;" in lab.definability("majority", "more")._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize(
    ("quantifier", "logic", "status", "definable", "formula"),
    [
        ("majority", "more", 0, True, "<more>(p, ~p)"),
        ("even", "graded", 1, False, None),
        ("even", "basic", 1, False, None),
        ("{k * k > 0}", "basic", 3, None, None),
    ],
)
def test_the_command(cli, quantifier, logic, status, definable, formula, monkeypatch):
    give_up_soon(monkeypatch)
    result = cli("define", quantifier, "--in", logic, "--json")
    answer = json.loads(result.stdout)
    assert (result.exit_code, answer["definable"], answer["formula"]) == (
        status,
        definable,
        formula,
    )
