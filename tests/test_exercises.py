import networkx as nx
import pytest
import sympy

import qlogic as ql
from qlogic import learn
from qlogic.exercises import EXERCISES, check, given
from qlogic.gallery import chain, cycle, dead_end, hexagon_and_triangles, loop, star

n, k = sympy.symbols("n k")


def voters(*ballots):
    worlds = {"w": [], **{i: list(ballot) for i, ballot in enumerate(ballots)}}
    return ql.KripkeModel(worlds, [("w", i) for i in range(len(ballots))], "w")


def fan(*edges):
    return ql.KripkeModel({"a": [], "x": ["p"], "y": ["p"]}, map(tuple, edges))


THREE_STEPS = ql.KripkeModel({0: [], 1: ["p"], 2: []}, [(0, 1), (1, 2)], 0)
PRISM, UTILITIES = nx.circular_ladder_graph(3), nx.complete_bipartite_graph(3, 3)

# For each exercise: right answers, spelled in different ways, and wrong ones.
ANSWERS = {
    "safe-step": (["<>true & []p", "◇p ∧ ¬◇¬p", ql.parse("<all>p & <>p")], ["[]p", "<>p", "p"]),
    "traffic-light": (
        [
            {"red", "green", "off"},
            ["off", "green", "red"],
            "{red, green, off}",
            "['red', 'green', 'off']",
        ],
        [{"red", "green"}, "red green amber off", set()],
    ),
    "two-steps": (
        [THREE_STEPS, ql.KripkeModel({"a": [], "b": ["p"]}, [("a", "b"), ("b", "a")]).at("a")],
        [loop, star(p=1)],
    ),
    "tie": (
        ["~<majority>p & ~<majority>~p", "[majority]p and [majority]not p"],
        ["~<majority>p", "<majority>p <-> ~<majority>~p"],
    ),
    "two-majorities": (
        [voters("p", "pq", "q"), voters("p", "pq", "pq", "q").at("w")],
        [voters("p", "q"), voters("pq")],
    ),
    "two-thirds": (
        [
            lambda n, k: n > 0 and 3 * k >= 2 * n,
            "{k > 0 and k/n >= 2/3}",
            (k >= 2 * (n - k)) & (k > 0),
            ql.Quantifier("mine", "n > 0 and 3*k >= 2*n"),
        ],
        [lambda n, k: 3 * k >= 2 * n, "morethan(2/3)", "majority", "morethan(66%)"],
    ),
    "opening": (
        [{"w1", "w2", "w3", "w4"}, "w4, w3, w2, w1"],
        [{"w1", "w2", "w3"}, "v1 v3 v4", "w1 w2 w3 w4 w5"],
    ),
    "three-rounds": (
        [(chain(2), chain(3)), [loop.at(), chain(5).at(3)]],
        [(chain(1), chain(2)), (chain(3), chain(4)), (loop, cycle(2))],
    ),
    "tadpole": (
        [[{"a", "b", "d"}, {"c"}, {"e"}, {"f"}], ("f", "e", "c", "d, b, a")],
        [["a b d e", "c", "f"], ["a b", "c", "d", "e", "f"]],
    ),
    "only-sum": (
        [(star(p=2), star(p=3)), [star(p=4, q=4).at(), star(p=2, q=2).at()]],
        [(star(p=1), star(p=2)), (star(p=2, q=2), star(p=2, q=3)), hexagon_and_triangles],
    ),
    "twins": (
        [
            (PRISM, UTILITIES),
            [ql.KripkeModel.from_networkx(nx.petersen_graph()), nx.circular_ladder_graph(5)],
        ],
        [
            (PRISM, nx.relabel_nodes(PRISM, str)),
            (nx.path_graph(4), nx.star_graph(3)),
            (cycle(6, directed=False), ql.gallery.two_triangles),
            (nx.cycle_graph(3), nx.cycle_graph(4)),
        ],
    ),
    "forks": (["[]<>p", "□ <some> p"], ["<><>p", "[][]p", "~<>~<>p"]),
    "stuck": (
        ["<majority>[majority]false", "[majority] [majority] ⊥"],
        ["<majority>true", "~<majority><majority>true"],
    ),
    "one-for-two": (["more", lambda k1, k2: k1 > k2, "most"], ["majority", "some", "even"]),
    "too-few": (
        [(star(p=1), star(p=2)), [star(plain=2).at(), loop]],
        [(loop, loop), (star(p=1), star(p=1, q=1))],
    ),
    "same-row": (
        [(fan("ax", "ay"), fan("ax")), [fan("ay").to_networkx(), fan("ax", "ay")]],
        [(fan("ax"), fan("ay")), (fan("ax", "ay"), fan())],
    ),
    "hidden-rule": (
        [
            "<@*>(q & ~p & <>p)",
            "~[@*](<>p & q -> p)",
            "<some y><some z>(q(y) & ~p(y) & _(y, z) & p(z))",
        ],
        [
            "<@*>(q & <>p)",
            "<@*>true",
            "q & <@*>(q & ~p & <>p)",
            "mu X. <@*>(q | X)",
            "<some y>_(x, y)",
        ],
    ),
}


def cases(column):
    return [(name, answer) for name, row in ANSWERS.items() for answer in row[column]]


def html(mark):
    return mark._repr_mimebundle_()["text/html"]


def test_every_exercise_has_answers_here():
    assert ANSWERS.keys() == EXERCISES.keys()


@pytest.mark.parametrize(("name", "answer"), cases(0))
def test_a_right_answer_is_accepted_in_any_spelling(name, answer):
    mark = check(name, answer)
    assert mark.correct is True, mark
    assert "Right" in html(mark)
    assert "Hint" not in html(mark)


@pytest.mark.parametrize(("name", "answer"), cases(1))
def test_a_wrong_answer_gets_a_drawn_counterexample(name, answer):
    mark = check(name, answer)
    assert mark.correct is False, mark
    assert not mark
    assert "<img" in html(mark)


@pytest.mark.parametrize("name", EXERCISES)
def test_no_answer_gets_a_prompt(name):
    mark = check(name, ...)
    assert mark.correct is None
    assert str(mark).startswith("Your turn")
    assert "Hint" in html(mark)


@pytest.mark.parametrize("name", EXERCISES)
@pytest.mark.parametrize("answer", [7, "(p &", [[1.5], {}], object(), nx.path_graph(2)])
def test_an_unreadable_answer_is_explained(name, answer):
    mark = check(name, answer)
    assert mark.correct is None, mark
    assert mark.problem


@pytest.mark.parametrize(
    ("name", "answer", "problem"),
    [
        ("tie", "<equal>(p, ~p)", "allows only majority"),
        ("safe-step", "<@*>p", "neither @_ nor @"),
        ("traffic-light", {"gren"}, "did you mean 'green'"),
        ("two-thirds", lambda n, k: k / n >= 2 / 3, "divides by zero"),
        ("two-thirds", "more", "must take one"),
        ("opening", {"v1"}, "majority"),
        ("tadpole", ["a b d", "c", "e"], "exactly one class"),
        ("tadpole", ["a b d", "c d", "e", "f"], "exactly one class"),
        ("twins", (nx.Graph(), nx.Graph()), "at least one world"),
        ("twins", [nx.cycle_graph(500)] * 2, "at most 50 worlds"),
        ("one-for-two", "graded", "one quantifier"),
        ("hidden-rule", "q & <>p", "whole graph"),
        ("hidden-rule", "<some x>p(y)", "y is free"),
        ("forks", "[@_;_]p", "relation term"),
        ("stuck", "mu X. <majority>X", "a fixpoint"),
        ("safe-step", "<!true>(<>p & []p)", "an announcement"),
        ("safe-step", "<>p(x) & []p", "variables"),
        ("tie", "<majority y>p(y)", "variables"),
    ],
)
def test_an_answer_outside_the_rules_is_not_marked(name, answer, problem):
    mark = check(name, answer)
    assert mark.correct is None
    assert problem in str(mark)


def test_counterexamples_are_real():
    point = check("tie", "~<majority>p").counterexample
    seen = [point.model.propositions(v) for v in point.model.successors(point.world)]
    assert 2 * sum("p" in label for label in seen) < len(seen)

    point = check("two-thirds", "morethan(2/3)").counterexample
    assert point.model == star(p=2, plain=1)

    pair = check("one-for-two", "even").counterexample
    assert ql.compare(*pair, "even").equivalent
    assert not ql.compare(*pair, "some, majority").equivalent

    assert check("opening", {"v1", "v3", "v4"}).counterexample.winner == 2
    assert check("traffic-light", {"red", "green"}).counterexample.point.world == "off"

    tree = check("hidden-rule", "<@*>(q & <>p)").counterexample
    assert ql.extension(tree, "q & <>p") and not ql.extension(tree, "q & ~p & <>p")


def test_the_hint_for_the_hidden_rule_leads_to_it():
    rules = learn.explain(learn.Dataset.from_graphs(*given("hidden-rule")), depth=1).rules.rules_
    assert check("hidden-rule", rules[0].formula if rules[0].label else ~rules[0].formula)


def test_names_in_an_answer_stay_text():
    model = ql.KripkeModel(["<script>$x$"], [], "<script>$x$")
    assert "<script>" not in html(check("two-steps", model))
    assert "<script>" not in html(check("safe-step", "<script>p"))


def test_unknown_names_are_errors():
    with pytest.raises(ql.ArgumentError, match="did you mean 'tadpole'"):
        check("tadpol", dead_end)
    with pytest.raises(ql.ArgumentError, match="no model or data"):
        given("tie")
