import itertools
import json
import pickle
import random

import pytest

import qlogic as ql
from qlogic import lab
from qlogic.lab import proofs
from qlogic.logic import conjunction
from tests import oracle
from tests.lab.frame_classes import FRAME_CLASSES, any_formula, in_class

AXIOMS = {
    "D": "[]p -> <>p",
    "T": "[]p -> p",
    "B": "p -> []<>p",
    "4": "[]p -> [][]p",
    "5": "<>p -> []<>p",
}
LETTERS = {"T": "DT", "B": "DTB", "S4": "DT4", "S5": "DTB45", "KB4": "B45"}


def worlds(answer):
    return len(answer.model.model.worlds)


@pytest.mark.parametrize("frame", FRAME_CLASSES)
def test_the_modal_cube(frame):
    for letter, axiom in AXIOMS.items():
        answer = ql.valid(axiom, frame.lower())
        assert bool(answer) == (letter in LETTERS.get(frame, FRAME_CLASSES[frame]))
        if not answer:
            model = answer.model.model
            assert answer.model.world not in oracle.extension(model, ql.parse(axiom))
            assert in_class(model, frame, None) and worlds(answer) <= 3


@pytest.mark.parametrize("frame", ["K", "D", "T", "KB", "K5", "S4", "S5"])
def test_the_prover_and_the_search_agree(frame):
    rng, verdicts = random.Random(frame), set()
    logic = "graded(3), majority, even, more" if frame in "KDT" else "basic"
    quantifiers = ql.Logic(logic).representation(3)
    for _ in range(15):
        formula = conjunction(oracle.random_formula(rng, quantifiers, size=6) for _ in range(3))
        answer, small = ql.satisfiable(formula, frame), lab.find_model(formula, 3, frame=frame)
        verdicts.add(bool(answer))
        if small is None:
            assert not answer or worlds(answer) > 3
        else:
            assert answer and answer.proved_smallest <= (worlds(answer) == len(small.model.worlds))
    assert verdicts == {True, False}


def test_the_reference_cases(data):
    for case in json.loads((data / "cases" / "proofs.json").read_text())["sat"][::10]:
        answer = ql.satisfiable(case["formula"])
        assert bool(answer) == case["satisfiable"]
        assert not answer or ql.holds(answer.model, case["formula"])


def test_premises_hold_at_the_same_world():
    assert ql.valid("<>q", premises=["<>p", "[](p -> q)"]) and ql.valid("p | q", premises="p")
    answer = ql.valid("[]p", premises=[ql.Prop("p")])
    assert ql.holds(answer.model, "p & ~[]p") and answer.headline.endswith("given 1 premise.")
    assert not ql.satisfiable("<>p", premises=["[]~p"])


def test_only_a_smallest_model_is_called_so():
    for formula, fewest in [("<>p & <>~p", 2), ("<exactly(5)>[]false", 6), ("<>" * 50 + "p", 1)]:
        answer = ql.satisfiable(formula)
        assert (worlds(answer), answer.proved_smallest) == (fewest, True)
    answer = ql.valid("~<atleast(9)>true")
    assert not answer.proved_smallest and "there may be a smaller one" in str(answer)


@pytest.mark.parametrize("frame", ["T", "S4"])
def test_deep_counting_is_first_tried_on_one_world(frame):
    answer = ql.valid("<majority>" * 3000 + "p -> q", frame, timeout=60)
    assert (worlds(answer), answer.proved_smallest) == (1, True)


@pytest.mark.parametrize(
    ("link", "fewest"),
    [("<even>p{0} & <odd>(p{0} & p{1})", 3), ("[@a*]<@a*>p{0} & <@a>~p{1}", 2)],
)
def test_wide_counting_or_iteration_is_first_tried_on_a_few_worlds(link, fewest, monkeypatch):
    monkeypatch.setattr(proofs, "decide", None)
    answer = ql.satisfiable(" & ".join(link.format(i, i + 1) for i in range(9)))
    assert (worlds(answer), answer.proved_smallest) == (fewest, True)


def test_a_quick_proof_does_not_wait_for_nested_fixpoints_to_be_unrolled(monkeypatch):
    asked = []
    monkeypatch.setattr(proofs.ModelSearch, "up_to", lambda _, worlds: asked.append(worlds))
    binders = "".join(f"nu X{i}. mu Y{i}. " for i in range(4))
    body = " | ".join(f"p{i} & <>X{i} | q{i} & <>Y{i}" for i in range(4))
    assert ql.valid(f"({binders}{body}) & [][]r -> [][]r")
    assert asked == [2]


def test_counting_over_s4_finds_a_small_model_whatever_the_tableau_guesses():
    two = "~<atmost(1)>(q | [atmost(1)]<most>(q & ~p, true))"
    formula = f"[atmost(1)]~p & <exactly(1)>([atmost(1)]~p & [atmost(1)]~p) & {two}"
    assert worlds(ql.satisfiable(formula, "S4")) == 2


def test_no_time_for_shrinking_keeps_the_verdict(monkeypatch):
    monkeypatch.setattr(proofs, "seconds_left", lambda: 0)
    answer = ql.satisfiable("<atleast(3)>p & <>(q & []false)")
    assert answer and not answer.proved_smallest and ql.holds(answer.model, answer.formula)


def test_a_model_too_large_to_write_is_given_by_its_counts():
    answer = ql.satisfiable("<atleast(1000000)>p")
    assert answer and answer.model is None and "1,000,000" in str(answer)
    assert not ql.valid("~<atleast(1000000)>p")


def test_a_users_own_quantifiers():
    third = ql.Quantifier("third", "3*k >= n and n > 0")
    assert ql.valid(ql.parse("<majority>p -> <third>p", [third]))
    assert ql.valid("<{k % 4 == 0}>p -> <even>p")
    square = ql.Quantifier("square", lambda k: k in (4, 9))
    assert worlds(ql.satisfiable(ql.parse("<square>p", [square]))) == 4


def test_what_the_prover_leaves_open_is_searched_for_and_else_unknown(monkeypatch):
    def undecided(*_):
        raise ql.UndecidedError("unknown: too hard")

    monkeypatch.setattr(proofs, "decide", undecided)
    answer = ql.satisfiable("<prime>p & <atleast(6)>p", "S5")
    assert (worlds(answer), answer.proved_smallest) == (7, True)
    monkeypatch.setattr(proofs, "LAST_RESORT", [(3, 60)])
    with pytest.raises(ql.UndecidedError, match=r"too hard.*no model of up to 3 worlds"):
        ql.valid("[]p -> [](p | q)")
    monkeypatch.setattr(proofs, "LAST_RESORT", [(500, 60)])
    with pytest.raises(ql.OutOfTimeError):
        ql.valid("[]p -> [](p | q)", timeout=0.1)


@pytest.mark.parametrize("named", [False, True])
def test_validity_on_a_frame_matches_all_valuations(named):
    rng, verdicts = random.Random(3), set()
    for _ in range(80):
        frame = oracle.random_model(rng, 5, 4, relations=["a", "b"] if named else [None])
        quantifiers = [oracle.random_quantifier(rng, rng.choice([1, 2, 3]))]
        plain = oracle.random_formula(rng, quantifiers, ["a" if named else None], "p", 6)
        formula = plain | any_formula(rng, named)
        models = [frame.with_proposition("p", chosen) for chosen in oracle.subsets(frame.worlds)]
        values = ql.truth_values(ql.GraphCollection.of(models), formula).reshape(len(models), -1)
        answer = ql.valid(formula, frame)
        verdicts.add(bool(answer))
        assert bool(answer) == values.all(), formula
        assert bool(ql.satisfiable(formula, frame)) == values.any(), formula
        assert bool(ql.valid(formula, frame.at(0))) == values[:, 0].all(), formula
        if not answer:
            assert answer.model.model.edges == frame.edges and not ql.holds(answer.model, formula)
    assert verdicts == {True, False}


def test_frames_of_hundreds_of_worlds():
    ring = [(w, (w + step) % 300) for w in range(300) for step in (1, 2, 3)]
    decided = "<majority>p | <majority>~p"
    assert ql.valid(decided, ql.KripkeModel(range(300), ring))
    assert ql.valid(decided, ql.KripkeModel(range(300), [*ring, (250, 7)])).model.world == 250
    cluster = ql.KripkeModel(range(80), itertools.product(range(80), repeat=2))
    assert ql.valid("<more>(p, q) -> []<more>(p, q)", cluster)
    assert ql.valid("<odd>p -> <odd>~p", cluster) and not ql.valid("<more>(p, q) -> p", cluster)


def test_a_frame_past_the_limits_is_refused():
    star = ql.KripkeModel(range(3000), [(0, w) for w in range(400)])
    for formula in ("<more>(p, q) -> p", "[@_*]p -> [@*]p"):
        with pytest.raises(ql.LimitError, match="past the limit"):
            ql.valid(formula, star)


def test_answers_print_and_travel():
    chain = ql.KripkeModel("abc", [("a", "b"), ("b", "c")])
    answer = ql.valid("[]p -> [][]p", chain)
    assert str(answer).splitlines() == [
        "Not valid on this frame.",
        "It is false at a under this valuation:",
        "  p: b",
    ]
    assert pickle.loads(pickle.dumps(answer)) == answer
    assert repr(ql.valid("p -> p", ["reflexive", "transitive"])) == "<Answer: Valid in S4.>"


def test_answers_display_in_a_notebook():
    bundle = ql.valid("[]p -> p")._repr_mimebundle_()
    assert "Not valid in K." in bundle["text/html"] and "<img" in bundle["text/html"]
    html = ql.satisfiable('<atleast(1000000)>"<i>"')._repr_mimebundle_()["text/html"]
    assert "1,000,000" in html and "<i>" not in html


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["True"], "the constant is true"),
        (["True", ql.KripkeModel("w")], "the constant is true"),
        (["p", "S3"], "unknown frame class"),
        (["p", None], "frame class"),
        (["<>p & <@a>p"], "@_"),
        (["p(y)"], "y is free"),
        (["<>p", ql.KripkeModel("w", [("w", "w", "a")])], "edges are named"),
        (["p", "K", [3]], "formula"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(ql.QLogicError, match=cause):
        ql.valid(*arguments)
