import itertools
import math
import random
from dataclasses import replace
from fractions import Fraction

import networkx as nx
import pytest
import sympy

import qlogic as ql
from qlogic import learn
from qlogic.exercises import EXERCISES, Exercise, ask, check, given, right, wrong
from qlogic.exercises.language import Language
from qlogic.exercises.tracing import traced
from qlogic.gallery import chain, cycle, dead_end, hexagon_and_triangles, loop, star
from qlogic.view.options import Options
from qlogic.view.palette import WHITE
from qlogic.view.subjects import load_subject, picture_of

n, k = sympy.symbols("n k")


def voters(*ballots):
    worlds = {"w": [], **{i: list(ballot) for i, ballot in enumerate(ballots)}}
    return ql.KripkeModel(worlds, [("w", i) for i in range(len(ballots))], "w")


def fan(*edges):
    return ql.KripkeModel({"a": [], "x": ["p"], "y": ["p"]}, map(tuple, edges))


def model(edges, p=""):
    worlds = {w: ["p"] * (w in p) for w in edges.replace(" ", "")}
    return ql.KripkeModel(worlds, map(tuple, edges.split()), "w")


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
            lambda n, k: n and k / n >= 2 / 3,
            lambda n, k: k >= max(1, math.ceil(2 * n / 3)),
            "{k > 0 and k/n >= 2/3}",
            "k > 0 and 3*k >= 2*n",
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
            hexagon_and_triangles,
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
            "mu X. <@*>(q | X)",
            "<@*>(q & ~p & <>p) & ~<atleast(11)@*>true",
        ],
    ),
    "pair-up": (
        [
            [("w", "v"), ("a", "c"), ("a", "d"), ("b", "e")],
            {"w v", "a c", "a d", "b e", "w e", "b v"},
            {"w": "v", "a": ["c", "d"], "b": "e"},
        ],
        [[], {"w": "v", "a": "c", "b": "e"}, [("w", "v"), ("a", "v")]],
    ),
    "contract": (
        [model("wa wb ac bc be cw", p="ce"), model("wa wb ac bc be cw", p="ce").at("w")],
        [given("contract"), model("wa ac cw", p="c")],
    ),
    "no-way-back": (
        ["<@converse(_)>p & [@converse(_)]p"],
        ["[@converse(_)]p", "<>p & []p"],
    ),
    "out-of-reach": (
        [(dead_end, ql.KripkeModel({"d": [], "far": ["p"]}, [], "d"))],
        [(chain(1).at(1), dead_end), (loop, cycle(2))],
    ),
    "timeout": (
        ["<@tau*>[@tau*;tea;tau*]false", "~[@(tau|i)*]<@(tau|i)*;tea;(tau|i)*>true"],
        ["<@tau*;tea;tau*>true", "false"],
    ),
    "flatten": (["[]p | <>q", "<>~p -> <>q"], ["[](p | q)", "p | <>q"]),
    "not-five": (
        [model("ww wa aa", p="w")],
        [model("wa wb", p="a"), model("ww wa aa aw", p="w"), dead_end],
    ),
    "refute": (["c", {"a", "b"}, {"w", "c"}], [set(), "a b c", {"b", "c"}]),
    "one-way": (
        ["<>p -> []p", "[]q | []~q", "<>p & <>q -> <>(p & q)", "[](p | q) -> []p | []q"],
        ["[]p -> <>p", "<>p <-> []p", "true", "[](<>p -> []p)"],
    ),
    "all-by-more": (
        ["~<more>(~p, false)", "~<more>(true, p)"],
        ["<more>(p, ~p)", "<more>(p, false)"],
    ),
    "knows-whether": (
        ["[@b](<@a>p -> [@a]p) & <@b>p & <@b>~p", "<@b>[@a]p & <@b>~p & [@b]([@a]p | [@a]~p)"],
        ["([@b][@a]p | [@b][@a]~p) & <@b>p & <@b>~p", "[@b]([@a]p | [@a]~p)"],
    ),
    "who-knows": (["a", ["a"]], [{"a", "b", "c"}, {}]),
    "no-news": (["p -> [@a](p -> q)", "~(p & <@a>(p & ~q))"], ["p -> [@a]q", "[@a](p -> q)"]),
    "inevitable": (
        ["mu Y. goal | (<>Y & []Y)", "~nu X. ~goal & ([]false | <>X)"],
        ["mu X. goal | []X", "nu X. goal | (<>true & []X)", "mu X. goal | <>X"],
    ),
    "seeds": (["a b g", {"c", "e", "h"}], [{"a", "b"}, "a b f"]),
    "recycle": (
        ["<some y>(_(x, y) & <some x>(_(y, x) & <some y>(_(x, y) & p(y))))"],
        ["<some y>(_(x, y) & <some x>(_(y, x) & p(x)))", "<some y>p(y)"],
    ),
    "cube": (
        [
            "[some x][some y](x = y | _(x, y) | <some z>(_(x, z) & _(z, y)))",
            "<some x><all y>(_(x, y) | <some z>(_(y, z) & _(x, z)))",
        ],
        ["<some x><some y><some z>(_(x, y) & _(y, z) & _(z, x))", "[some x]<some y>_(x, y)"],
    ),
    "one-more-pebble": (
        [(nx.complete_graph(3), nx.complete_graph(4)), (nx.empty_graph(5), nx.empty_graph(3))],
        [
            (nx.complete_graph(2), nx.complete_graph(3)),
            (nx.complete_graph(4), nx.complete_graph(5)),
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
@pytest.mark.parametrize(
    "answer", [7, True, "(p &", [[1.5], {}], [...], object(), nx.path_graph(2)]
)
def test_an_unreadable_answer_is_explained(name, answer):
    mark = check(name, answer)
    assert mark.correct is None, mark
    assert mark.problem


@pytest.mark.parametrize(
    ("name", "answer", "problem"),
    [
        ("tie", "<equal>(p, ~p)", "allows only majority"),
        ("safe-step", "<@*>p", "along unnamed edges, and you use @*"),
        ("traffic-light", {"gren"}, "did you mean 'green'"),
        ("two-thirds", lambda n, k: k / n >= 2 / 3, "divides by zero"),
        ("two-thirds", "more", "must take one"),
        ("opening", {"v1"}, "majority"),
        ("tadpole", ["a b d", "c", "e"], "exactly one class"),
        ("tadpole", ["a b d", "c d", "e", "f"], "exactly one class"),
        ("twins", (nx.Graph(), nx.Graph()), "at least one world"),
        ("twins", [nx.cycle_graph(500)] * 2, "at most 50 worlds"),
        ("one-more-pebble", (UTILITIES, PRISM), "from_networkx"),
        ("one-for-two", "graded", "one quantifier"),
        ("hidden-rule", "q & <>p", "whole graph"),
        ("hidden-rule", "q & <@*>(q & ~p & <>p)", "whole graph"),
        ("cube", "<some y>_(x, y)", "x is free"),
        ("cube", "<some x>E(x, x)", "the edges _(x, y), and you use E(x, y)"),
        ("cube", "<some x><some u>_(x, u)", "variables x, y, z, and you use u"),
        ("cube", "<atleast(2) x>true", "allows only basic, and you use atleast(2)"),
        ("recycle", "<><><>p", "you use unnamed edges"),
        ("flatten", "[](p | <>q)", "depth 2, and the limit is 1"),
        ("no-news", "[!p][@a]q", "an announcement"),
        ("knows-whether", "[]p", "each modality needs one"),
        ("inevitable", "<@a>goal", "have no names"),
        ("timeout", "<@tau>true", "@tau*;tea;tau*"),
        ("seeds", "a b c g", "the limit is 3"),
        ("traffic-light", {"red": True, "amber": False}, "a list, a tuple or a set"),
        ("traffic-light", [None], "not None"),
        ("pair-up", ("w", "v"), "a pair is written (w, v)"),
        ("safe-step", "<>True & []p", "the constant is true"),
        ("hidden-rule", "<some x>p(y)", "y is free"),
        ("forks", "[@_;_]p", "you use @_;_"),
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


def test_a_formula_that_only_a_large_model_refutes_is_wrong():
    exercise = ask.formula("<>p")
    mark = check(exercise, "<>p & ~<exactly(12)>p")
    assert mark.correct is False
    assert len(mark.counterexample.model.worlds) >= 12
    assert not mark.why.holds
    huge = check(exercise, "<>p & ~<exactly(5000000)>p")
    assert huge.correct is False and "5,000,000" in html(huge)


def test_a_quantifier_that_only_a_large_count_refutes_is_wrong():
    assert check("two-thirds", "{0 < n < 1000 and 3*k >= 2*n}").correct is False
    assert "proved" in str(check("two-thirds", "{0 < n and 3*k >= 2*n}"))
    assert check("two-thirds", lambda n, k: 0 < n < 1000 and 3 * k >= 2 * n).correct is False
    assert check("two-thirds", lambda n, k: n > 0 and k / n > 0.666).correct is False
    assert check("one-for-two", lambda n, k1, k2: k1 > k2 and n < 20).correct is False


def test_a_function_that_can_only_be_tried_is_unknown():
    mark = check("two-thirds", lambda n, k: n > 0 and 3 * k >= 2 * n and len(str(n)) < 4)
    assert mark.correct is None
    assert str(mark).startswith("Unknown") and "up to 100" in str(mark)


@pytest.mark.parametrize(
    "test",
    [
        lambda n, k: k % 3 in (0, 2) or abs(n - 2 * k) < 70,
        lambda n, k: (min(k, 50) > n // 4) != (100 - k < -n + 130),
        lambda n, k: math.floor(Fraction(2, 7) * n) == k or not k,
        lambda cells: cells[1] - 40 > cells[0],
        lambda k1, k2: k1 > 2 * k2 + 40,
        lambda n, k1, k3: k1 + 60 > k3 > n / 2,
        lambda n: True,
    ],
)
def test_a_traced_function_is_the_same_on_counts_that_were_not_compared(test):
    function, rng = ql.Quantifier("mine", test), random.Random(0)
    condition = traced(function)
    assert condition.condition is not None
    for _ in range(300):
        cells = [rng.randrange(100) for _ in range(2**function.width)]
        assert condition.holds(cells) == function.holds(cells)


def halves_to_one(k):
    while k > 1 and k % 2 == 0:
        k //= 2
    return k == 1


@pytest.mark.parametrize(
    "test",
    [halves_to_one, lambda k: k in {1, 500}, lambda k: isinstance(k, int), lambda k: k < math.inf],
)
def test_a_function_that_is_no_condition_is_left_alone(test):
    function = ql.Quantifier("mine", test)
    assert traced(function) is function


def test_what_the_prover_cannot_decide_is_unknown(monkeypatch):
    monkeypatch.setattr("qlogic.lab.proofs.LAST_RESORT", [(2, 5.0)])
    some = ql.Quantifier("mine", lambda n, k: k > 0)
    mark = check(ask.formula("<>p"), ql.diamond("p", quantifier=some))
    assert mark.correct is None
    assert str(mark).startswith("Unknown")


def test_an_axiom_without_a_proof_or_a_small_counterexample_is_unknown(monkeypatch):
    monkeypatch.setattr("qlogic.exercises.formulas.LARGE_FRAMES", 1)
    no_four_step_path = "[][][][]false"  # as good as three steps on frames of up to three worlds
    assert str(check(ask.axiom("[][][]false"), no_four_step_path)).startswith("Unknown")


@pytest.mark.parametrize(
    ("meant", "same", "other"),
    [
        ("[]p -> p", "q -> <>q", "[]p -> <>p"),
        ("[]p -> [][]p", "<><>p -> <>p", "[][]p -> []p"),
        ("p -> []<>p", "<>[]q -> q", "<>p -> []<>p"),
        ("<>p -> []<>p", "<>[]p -> []p", "<>[]p -> []<>p"),
        ("[]p -> <>p", "<>true", "[]<>true"),
        ("<>[]p -> []<>p", "~(<>[]q & <>[]~q)", "[]<>p -> <>[]p"),
    ],
)
def test_an_axiom_is_judged_by_its_frames(meant, same, other):
    assert check(ask.axiom(meant), same).correct is True
    mark = check(ask.axiom(meant), other)
    frame = getattr(mark.counterexample, "model", mark.counterexample)
    assert bool(ql.valid(meant, frame)) != bool(ql.valid(other, frame))


def test_an_axiom_may_be_asked_for_by_its_class():
    assert check(ask.axiom("euclidean"), "<>[]p -> []p").correct is True
    assert check(ask.axiom("S5"), "(p -> <>p) & (<>q -> []<>q)").correct is True
    assert check(ask.axiom(["reflexive", "transitive"]), "[]p -> p").correct is False


def test_the_frame_class_decides_a_formula_and_holds_its_countermodel():
    assert check(ask.formula("<><>p", frame="S4"), "<>p").correct is True
    mark = check(ask.formula("<><>p", frame="T"), "<>p")
    assert mark.correct is False and ql.is_frame(mark.counterexample, "T")
    short = ask.formula("<><>p", frame="S4", size=2, solution="<>p")
    assert "size 3, and the limit is 2" in str(check(short, "<><>p"))
    assert "does not speak of 'P'" in str(check("safe-step", "<>P & []P"))


@pytest.mark.parametrize(
    "logic", ["basic", "graded", "graded(2)", "doubling", "ratio", "ratio(4)", "majority, even"]
)
def test_a_logic_allows_just_its_own_quantifiers(logic):
    def table(quantifier):
        return tuple(quantifier(n, k) for n in range(9) for k in range(n + 1))

    members = set(map(table, ql.Logic(logic).representation(8)))
    shares = [f"morethan({i}/{n})" for n in (1, 3, 4) for i in range(n + 1)]
    for name in ["some", "majority", "even", "odd", *shares, *map("atleast({})".format, range(6))]:
        formula = ql.parse(f"<{name}>p")
        if table(formula.quantifier) in members:
            assert Language(logic).read(formula) is formula
        else:
            with pytest.raises(ql.ArgumentError, match="allows only"):
                Language(logic).read(formula)


def test_an_answer_may_name_the_quantifiers_of_a_lecturer():
    third = ql.Quantifier("third", "3*k >= n")
    exercise = ask.formula("<morethan(2/3)>p", logic=third, solution="[third]p")
    assert check(exercise, "~<third>~p").correct is True
    assert check(exercise, "<third>p").correct is False


def test_a_wrong_set_of_worlds_is_shown_on_the_picture_of_the_question():
    mark = check("traffic-light", {"red", "green"})
    load_subject(given("traffic-light"))
    question, answer = (picture_of(x, Options()) for x in (given("traffic-light"), mark.picture))
    [asked], [shown] = question.panels, answer.panels
    bare = tuple(replace(node, fill=WHITE, tags=()) for node in shown.nodes)
    assert replace(shown, nodes=bare, caption=()) == asked
    assert [node.name for node in shown.nodes if node.fill != WHITE] == ["red", "green"]
    assert [node.name for node in shown.nodes if node.tags] == ["off"]
    assert "left out, but the formula holds" in [key.meaning for key in answer.legend]
    assert "off has no successors" in html(mark)


def test_only_one_set_of_worlds_is_right():
    worlds = given("traffic-light").worlds
    sets = [set(s) for size in range(5) for s in itertools.combinations(worlds, size)]
    assert [s for s in sets if check("traffic-light", s)] == [{"red", "green", "off"}]


def test_worlds_may_be_numbers_or_have_spaces():
    numbers = ask.worlds(nx.path_graph(3), "<exactly(1)>true")
    assert all(check(numbers, answer) for answer in ({0, 2}, "0, 2", ["2", 0]))
    assert check(ask.worlds(nx.path_graph(3), "<exactly(2)>true"), 1)
    cities = ask.worlds(ql.KripkeModel({"New York": "p", "San Jose": "p", "Rome": []}), "p")
    assert check(cities, "New York, San Jose")


def test_whole_graphs_are_told_apart_by_a_sentence_of_a_plain_logic():
    exercise = ask.distinguishing_formula(nx.path_graph(3), nx.path_graph(4), "graded")
    answers = "~<atleast(4)@*>true", "<@*>true", "<>true"
    assert [check(exercise, answer).correct for answer in answers] == [True, False, None]


def test_an_opening_that_both_pebbles_see_is_right_if_it_wins_at_either():
    one, two = star("w", p=1), star("v", p=1, q=1)
    assert check(ask.opening(one, two, "even"), set()).correct is True
    assert check(ask.opening(two, one, "even"), set()).correct is True
    dead, alive = dead_end, star(p=1)
    assert check(ask.opening(alive, dead, "all"), set()).correct is True


def test_a_shortest_formula_is_so_among_the_connectives_that_were_searched():
    assert "connectives ~, & and |" in str(check("forks", "[]<>p"))


def test_a_proposition_may_be_true_nowhere():
    assert check(ask.worlds(chain(1), "[]q"), {1})


def test_a_lecturer_can_write_a_judge():
    def judge(answer):
        holds = ql.holds(answer, "<>p")
        return right("It sees p.") if holds else wrong("It sees no p.", answer, "<>p")

    exercise = Exercise("a pointed model", "Add an edge.", judge)
    assert [check(exercise, m).correct for m in (star(p=1), loop, 7)] == [True, False, None]
    assert "<img" in html(check(exercise, loop))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: ask.formula("<>p &"), "expected"),
        (lambda: ask.formula("p", frame="S6"), "unknown frame class"),
        (lambda: ask.formula("p", depth=-1), "whole number"),
        (lambda: ask.formula("<>p", graphs=[loop]), "whole graph"),
        (lambda: ask.formula("<><>p", depth=1), "give a solution"),
        (lambda: ask.formula("<><>p", depth=1, solution="<>p"), "not equivalent"),
        (lambda: ask.formula("<>p & <@a>p"), "all named or all unnamed"),
        (lambda: ask.axiom("<majority>p"), "allows only basic"),
        (lambda: ask.worlds("model.json", "p"), "expected a model"),
        (lambda: ask.worlds(given("traffic-light"), "<>stpo"), "did you mean 'stop'"),
        (lambda: ask.valuation(chain(1), "q", "<>p"), "does not speak of 'q'"),
        (lambda: ask.valuation(chain(1), "p", "p & <>p", most=1), "no solution"),
        (lambda: ask.bisimulation(chain(1), chain(2)), "no solution"),
        (lambda: ask.bisimulation(loop, loop, "basic with 2 variables"), "no solution"),
        (lambda: ask.countermodel("[]p -> p", frame="T"), "no solution"),
        (lambda: ask.countermodel("<>p", premise="<majority>p"), "no solution"),
        (lambda: ask.smallest_model(loop, "graded with converse"), "cannot take"),
        (lambda: ask.pair("basic", but_not="graded"), "no solution"),
        (lambda: ask.pair("basic", but_not="basic with global"), "no solution"),
        (lambda: ask.twins("graded", "<@*><atleast(2)>p"), "no solution"),
        (lambda: ask.twins("graded", "<>p"), "whole graph"),
        (lambda: ask.opening(loop, dead_end, "more"), "width 1"),
        (lambda: ask.opening(loop, cycle(2), "some"), "no solution"),
        (lambda: ask.distinguishing_formula(loop, cycle(2)), "no solution"),
        (lambda: ask.distinguishing_formula(chain(2), chain(3), depth=2), "takes depth 3"),
        (lambda: ask.distinguishing_formula(loop, PRISM), "has a start"),
        (lambda: ask.distinguishing_formula(PRISM, PRISM, shortest=True), "two pointed models"),
    ],
)
def test_a_faulty_exercise_is_refused_when_it_is_made(make, cause):
    with pytest.raises(ql.QLogicError, match=cause):
        make()
