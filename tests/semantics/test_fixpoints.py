import itertools
import json
import random
import re

import numpy as np
import pytest

import qlogic as ql
from qlogic.logic import Diamond, Mu, Scope, SetVariable, Variable, relation_text
from qlogic.logic.monotonicity import _observed, linear_trend, trend
from qlogic.logic.parser import as_quantifier
from qlogic.semantics import Evaluator, fixpoints, terms
from tests import oracle


def random_cases(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        relations = ["a", "a", "b", Scope.ALL_WORLDS, Variable("x"), oracle.random_term(rng)]
        quantifiers = [*oracle.TRENDS, *[ql.logic.SOME] * 6]
        yield (
            oracle.random_model(rng, 9, 2, "pq", "ab"),
            oracle.random_fixpoint(
                rng, quantifiers, relations, rng.randint(2, 14), rng.random() < 0.3
            ),
        )


def test_fixpoints_and_their_stages_equal_naive_iteration():
    latest = 0
    for model, formula in random_cases(0, 400):
        iterates = oracle.iterates(model, formula)
        assert ql.extension(model, formula) == iterates[-1]
        stages = Evaluator(model).stages(formula)
        for i in range(1, len(model.worlds) + 2):
            before, after = (iterates[min(j, len(iterates) - 1)] for j in (i - 1, i))
            assert set(np.flatnonzero(stages == i)) == before ^ after
        latest = max(latest, stages.max())
    assert latest > 3


ALTERNATING = [
    "nu X. mu Y. p & <>X | <>Y",
    "mu X. nu Y. (p -> []X) & []Y",
    "nu X. <@_*>(p & <>X)",
    "nu X. mu Y. p & <>X | q & []Y | ~q & <>Y",
    "nu X. mu Y. p & <majority>X | <more>(Y, q) | <atleast(2)>Y",
    "mu X. ~(mu Y. p & ~[]X | <{k1 + k2 >= 2}>(Y, ~X & q))",
    "nu X. mu Y. p & <>X | <!~q | p><>Y | q & <majority@*>X",
    "mu Z. nu X. mu Y. q & <>Z | p & <>X | ~q & <>Y",
    "nu X. [@_*](q -> mu Y. p & <>X | <>Y)",
    "nu X. mu Y. p & <some y>(_(x, y) & ~_(y, x) & <some x>(x = y & X)) | <>Y",
]


def test_flipped_fixpoints_equal_naive_iteration(monkeypatch):
    monkeypatch.setattr(fixpoints, "SWEEPS_PER_FLIP", 1)
    rng = random.Random(3)
    cases = list(random_cases(4, 150))
    for text in ALTERNATING * 15:
        labels = {w: [p for p in "pq" if rng.random() < 0.4] for w in range(9)}
        steps = [(w, w + step) for w in labels for step in rng.sample([-1, 0, 0, 1, 1, 2], 2)]
        model = ql.KripkeModel(labels, [(w, v) for w, v in steps if v in labels])
        cases.append((model, ql.parse(text)))
    for model, formula in cases:
        assert ql.extension(model, formula) == oracle.extension(model, formula), formula


@pytest.mark.parametrize("text", ALTERNATING[:4])
@pytest.mark.parametrize("cycle", [1, 3])
def test_a_chain_of_cycles_takes_few_evaluations(text, cycle, monkeypatch):
    solved, solve = [], fixpoints.Network.solve
    monkeypatch.setattr(fixpoints.Network, "solve", lambda self: solved.append(1) or solve(self))
    size, period = 300 * (cycle + 1), cycle + 1
    edges = [(w, w + 1) for w in range(size - 1)]
    edges += [(w + cycle, w + 1) for w in range(0, size, period)]
    model = ql.KripkeModel({w: ["p"] * (w % period == 0) for w in range(size)}, edges)
    assert len(ql.extension(model, text)) == (size if text.startswith("mu") else 0)
    assert len(solved) < 2 * fixpoints.SWEEPS_PER_FLIP


def test_flips_that_settle_little_become_rare(monkeypatch):
    flips, flipped = [], fixpoints.Network._flipped
    monkeypatch.setattr(fixpoints.Network, "_flipped", lambda *a: flips.append(a) or flipped(*a))
    size = 1000
    edges = [(w, w + 1, "a") for w in range(size - 1)] + [(w, w, "a") for w in range(1, size, 2)]
    edges += [(w, w, "b") for w in range(size)]  # so each world depends on itself
    model = ql.KripkeModel({w: ["p"] * (w % 2 == 0) for w in range(size)}, edges)
    assert not ql.extension(model, "nu X. <@b>X & mu Y. p & <@a>X | <@a>Y")
    assert 0 < len(flips) < 8


def test_fixpoints_simplify_and_hold_locally_and_in_collections():
    cases = list(random_cases(1, 150))
    for (model, formula), (other, _) in itertools.pairwise(cases):
        expected = ql.truth_values(model, formula).tolist()
        simple = ql.simplify(formula)
        assert ql.truth_values(model, simple).tolist() == expected
        assert simple.depth <= formula.depth
        assert ql.holds(model.at(0), formula) == expected[0]
        together = ql.truth_values(ql.GraphCollection.of([other, model]), formula)
        assert together[len(other.worlds) :].tolist() == expected


def test_a_fixpoint_is_invariant_under_its_logic():
    rng = random.Random(2)
    for _ in range(60):
        quantifiers = rng.sample(list(oracle.TRENDS), 2)
        model = oracle.random_model(rng, 8, 2, "pq")
        true = ql.extension(model, oracle.random_fixpoint(rng, quantifiers))
        for alike in ql.refine(model, quantifiers).classes():
            assert true.issuperset(alike) or true.isdisjoint(alike)


def test_a_fixpoint_over_a_formula_with_variables():
    model = ql.KripkeModel({0: "p", 1: [], 2: [], 3: []}, [(1, 0), (1, 1), (2, 1), (3, 2), (3, 3)])
    assert ql.extension(model, "mu X. p | <>X & <some y>(_(x, y) & x = y)") == {0, 1}
    assert ql.extension(model, "mu X. p | <some y>(_(x, y) & <some x>(x = y & X))") == {0, 1, 2, 3}


def first_order_body(rng, size, here="x"):
    """A formula about one variable that is monotone in X. Most of its quantifiers are guarded."""
    if size <= 1:
        return rng.choice([f"X({here})"] * 3 + [f"p({here})", f"~q({here})"])
    there = rng.choice([name for name in "xyz" if name != here])
    rest, other = first_order_body(rng, size // 2, there), first_order_body(rng, size // 2, here)
    edges = ["a({0}, {1})", "a({1}, {0})", "_({0}, {1})", "{0} = {1}"]
    first, second = rng.choices([*edges, "~b({0}, {1})", "b({1}, {1})", "q({0})"], k=2)
    guards = [*edges, f"({first} | {second})", f"~(~{first} & ~{second})", f"({first} -> {second})"]
    edge = rng.choice(guards).format(here, there)
    counting = rng.choice(["some", "some", "atleast(2)", "majority"])
    return rng.choice(
        [
            f"<{counting} {there}>({edge} & {rest})",
            f"<{counting} {there}>({rest} & {edge} & {other})",
            f"~<atmost(1) {there}>({edge} & {rest})",
            f"[{counting} {there}]({edge} -> {rest})",
            f"<all {there}>(~({edge}) | {rest})",
            f"<{counting} {there}>({rest})",
            f"({other} {rng.choice('&|')} {first_order_body(rng, size - 1, here)})",
        ]
    )


def test_quantifiers_over_variables_in_a_fixpoint_equal_brute_force():
    rng = random.Random(11)
    for _ in range(300):
        model = oracle.random_model(rng, 5, 2, "pq", "ab")
        start = rng.choice(["mu X. p | ", "nu X. ~q & ", "mu X. p | <!~q>"])
        formula = ql.parse(f"{start}({first_order_body(rng, rng.randint(2, 5))})")
        assert ql.extension(model, formula) == oracle.extension(model, formula), formula


@pytest.mark.parametrize("brief", [terms.BRIEF_SEARCH, -1])
def test_a_count_along_a_path_after_an_announcement_equals_brute_force(brief, monkeypatch):
    monkeypatch.setattr(terms, "BRIEF_SEARCH", brief)
    rng = random.Random(12)
    for _ in range(100):
        model = oracle.random_model(rng, 7, 2, "pq", "ab")
        news, term = rng.choice(["~q", "~q", "false"]), oracle.random_term(rng, "ab", 4)
        step = f"<{rng.choice(['atleast(2)', 'majority'])}@{relation_text(term)}>X"
        start = rng.choice([f"mu X. p | <!{news}>", f"nu X. p & [!{news}]"])
        formula = ql.parse(start + step)
        assert ql.extension(model, formula) == oracle.extension(model, formula), formula


@pytest.mark.parametrize(
    "step",
    [
        "<some y>(_(x, y) & X(y))",
        "<some y>(~q(x) & (_(x, y) | _(y, x)) & X(y))",
        "<>true & <all y>(_(x, y) -> X(y) | <some z>(_(y, z) & X(z)))",
        "<!~q><majority@_|_;_>X | <!~q><atleast(1)@_>X",
    ],
)
def test_these_fixpoints_are_not_iterated(step, monkeypatch):
    chain = ql.KripkeModel.from_arrays(50, range(49), range(1, 50), [[]] * 49 + [["p"]])
    monkeypatch.delattr("qlogic.semantics.fixpoints.substitute")
    assert len(ql.extension(chain, f"mu X. p | {step}")) == 50


@pytest.mark.parametrize(
    "text", ["nu X. mu Y. p & <>X | <>Y", "nu X. <@_*>(p & <>X)", "~mu X. nu Y. (~p | []X) & []Y"]
)
def test_alternation_takes_no_round_for_each_world_of_a_chain(text, monkeypatch):
    chain = ql.KripkeModel.from_arrays(50, range(49), range(1, 50), [[], ["p"]] * 25)
    rounds, substitute = [], fixpoints.substitute
    monkeypatch.setattr(fixpoints, "substitute", lambda *a: rounds.append(a) or substitute(*a))
    assert not ql.extension(chain, text)
    assert len(rounds) == 1


def test_a_bound_name_can_be_applied_to_a_variable():
    model = ql.KripkeModel({0: "p", 1: [], 2: [], 3: "X"}, [(1, 0), (2, 1)])
    for text, worlds in {
        "mu X. p(x) | <some y>(_(x, y) & X(y))": {0, 1, 2},
        "nu X. X(x)": {0, 1, 2, 3},
        'nu X. X & "X"(x)': {3},
        "let a = <>p in <some y>(_(x, y) & a(y))": {2},
    }.items():
        formula = ql.parse(text)
        assert ql.extension(model, formula) == worlds
        assert ql.parse(str(formula)) is formula
    with pytest.raises(ql.FormulaSyntaxError, match="X at column 24"):
        ql.parse("mu X. <some y>(X(y) & ~X(y))")


def test_an_announcement_that_leaves_no_world_says_so():
    with pytest.raises(ql.ModelError, match="has no worlds"):
        ql.holds(ql.gallery.traffic_light.announce("false"), "go")


@pytest.mark.parametrize(
    "text",
    [
        "mu X. goal | <>X",
        "mu X. goal | <majority>X",
        "~nu X. ~goal & [@_*;_]true & []X",
        "mu X. goal | <more>(X, ~X)",
        "mu X. goal | <most>(true, X)",
        "mu X. mu Y. goal | <@_;_>X | <@_*>(goal & Y)",
        "mu X. goal | <{k1 + k2 > n + k3}>(X, X, false)",
        "~nu X. ~goal & <{k1 % 2 == 0 and k2 > 0}>(false, X)",
        "mu X. goal | [!true]<!<@_*>goal><majority>X",
        "mu X. <!true>mu Y. goal | <@_;_*>(X & Y)",
    ],
)
def test_a_long_chain_takes_one_pass(text):
    n = 20_000
    chain = ql.KripkeModel.from_arrays(n, range(n - 1), range(1, n), [[]] * (n - 1) + [["goal"]])
    evaluator, calls = Evaluator(chain), []
    evaluate = evaluator.evaluate
    evaluator.evaluate = lambda formula: calls.append(formula) or evaluate(formula)
    assert evaluator(ql.parse(text)).all()
    assert len(calls) <= 1 + 3 * text.count("!")


@pytest.mark.parametrize(
    ("text", "place", "reason"),
    [
        ("mu X. <>X | ~X", 13, "negated an odd number of times, last by ~"),
        ("nu X. X&(X->p)", 9, "before ->"),
        ("mu X. (nu X. X) & (p <-> X)", 25, "under <->"),
        ("mu X. nu Y. [!X]Y", 14, "being announced"),
        ("mu X. <atmost(1)>X", 17, "atmost(1), which is antitone"),
        ("mu X. <more>(X, X)", 16, "more, which is antitone"),
        ("mu X. <most>(X, p)", 13, "most is neither monotone nor antitone there (at n=4"),
        ("mu X. p | ~<even>~X", 18, "at n=4 it is true for k=0 and false for k=1"),
        ("mu X. <exactly(9)>X", 18, "false for k=8, true for k=9 and false for k=10"),
    ],
)
def test_a_body_must_be_monotone(text, place, reason):
    with pytest.raises(ql.FormulaSyntaxError, match=re.escape(reason)) as error:
        ql.parse(text)
    assert str(error.value).endswith(f"\n  {text}\n  {' ' * place}^")


def test_a_users_quantifier_is_judged_on_the_model_at_hand():
    formula = ql.parse("mu X. p | <>X & <{k == 1}>X")
    chain = ql.KripkeModel({0: [], 1: [], 2: "p"}, [(0, 1), (1, 2)])
    assert ql.extension(chain, formula) == {0, 1, 2}
    fork = ql.KripkeModel(range(3), [(0, 1), (0, 2)])
    with pytest.raises(
        ql.FormulaSyntaxError, match="at n=2 it is true for k=1 and false for k=2"
    ) as error:
        ql.extension(fork, formula)
    assert str(error.value).endswith(f"\n  {formula}\n  {' ' * 26}^")
    # It is monotone at the out-degrees 0 and 2, but an announcement may leave 1.
    with pytest.raises(ql.FormulaSyntaxError, match="at n=1"):
        ql.extension(fork, "mu X. [!p]<{n == 1 and k == 0}>X")


@pytest.mark.parametrize("text", ["mu X. <odd><{n > 1}>X", "mu X. <{k == 1}><{k >= 5}>X"])
def test_a_quantifier_that_ignores_its_argument_excuses_nothing_above_it(text):
    model = ql.KripkeModel(range(3), [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0)])
    with pytest.raises(ql.FormulaSyntaxError, match="neither monotone nor antitone"):
        ql.extension(model, text)
    assert ql.extension(model, "mu X. ~<{n > 1}>X") == {2}


def test_wide_quantifiers_and_announcements_in_a_fixpoint_equal_naive_iteration():
    bodies = [
        "p | <{2*k1 > k2}@a>(X, ~X & q)",
        "p | <{count(1 & ~2) > 1}@a|b>(X, q)",
        "q & <{k1 % 2 == 0 and count(2 | 3) > 1}@*>(p, X, <@a>X) | p & <@b>X",
        "p | <!q>[@a](X | [!<@b>true]<majority@_>X)",
        "p | [!q]<{k1 + k2 > n}@_>(X, <atleast(2)@a;b>X | p)",
    ]
    rng = random.Random(3)
    for body, kind, _ in itertools.product(bodies, ["mu", "nu"], range(12)):
        model, formula = oracle.random_model(rng, 9, 3, "pq", "ab"), ql.parse(f"{kind} X. {body}")
        assert ql.extension(model, formula) == oracle.iterates(model, formula)[-1]


def random_linear_condition(rng, size):
    if size > 1:
        left, right = (random_linear_condition(rng, size - 1) for _ in range(2))
        return rng.choice([f"({left} and {right})", f"({left} or {right})", f"(not {left})"])
    counts = ["k1", "k2", "k1", "k2", "n", "count(1 & 2)", "count(1 & ~2)", "count(1 | 2)"]
    sides = [f"{rng.choice(['1', '2', '0.5', '7/3'])} * {rng.choice(counts)}" for _ in range(2)]
    sides[1] = rng.choice([sides[1], f"{sides[1]} - 1", f"{sides[1]} + 1/2", "0", "2", "9" * 20])
    chained = rng.choice(["", "", "", " < 4"])
    return f"({rng.choice(['<', '<=', '>', '>=', '==', '!=']).join(sides)}{chained})"


@pytest.mark.parametrize(("few", "most"), [(10**6, 10**6), (0, 10**6), (0, 0)])
def test_linear_conditions_in_a_fixpoint_equal_naive_iteration(few, most, monkeypatch):
    monkeypatch.setattr(ql.logic.monotonicity, "FEW_CELLS", few)
    monkeypatch.setattr(ql.logic.monotonicity, "MAX_CELLS", most)
    rng, x, moved = random.Random(few + most), SetVariable("X"), 0
    for i in range(300):
        q = ql.Quantifier(f"q{i}", random_linear_condition(rng, rng.choice([1, 1, 2, 3])), 2)
        arguments = []
        for argument in range(2):
            read, seen = linear_trend(q, argument), _observed(q, argument, tuple(range(6)))
            assert not most or trend(q, argument, lambda: range(6))[:2] == seen[:2]
            assert read is None or (read.rises >= seen.rises and read.falls >= seen.falls)
            moving = rng.choice([x, x & ql.parse("q"), Diamond(ql.logic.SOME, x)])
            arguments.append(ql.parse("q") if read is None else ~moving if read.falls else moving)
        step = Diamond(q, *arguments, relation=rng.choice([None, None, Scope.ALL_WORLDS]))
        model, p = oracle.random_model(rng, 10, 5, "pq"), ql.parse("p")
        for formula in Mu("X", p | step), ql.logic.Nu("X", ~p & step):
            iterates = oracle.iterates(model, formula)
            assert ql.extension(model, formula) == iterates[-1]
            moved += len(set(map(frozenset, iterates))) > 2
    assert moved > 30


@pytest.mark.parametrize(
    "condition", ["k1 > 2 * k2", "k1 >= 2 and k1 / 3 > k2 or k1 == n", "count(2 & ~1) == 0"]
)
def test_a_linear_condition_in_a_fixpoint_has_no_limit_on_out_degrees(condition):
    rng, size = random.Random(6), 1500
    labels = {w: [p for p in "pq" if rng.random() < 0.2] for w in range(size)}
    edges = [(w, rng.randrange(size)) for w in [*labels] * 4 + [0, 1] * size]
    model, found = ql.KripkeModel(labels, edges), set()
    body = f"p | <{{{condition}}}>(x, q)"
    while (more := ql.extension(model.with_proposition("x", found), body)) != found:
        found = more
    assert ql.extension(model, f"mu x. {body}") == found
    with pytest.raises(ql.FormulaSyntaxError, match="antitone"):
        ql.extension(model, f"mu X. p | <{{{condition}}}>(q, X)")


@pytest.mark.parametrize("condition", ["k1 < 100 and k2 > 0", "k2 > 0 or k1 < 3 and n > 100"])
def test_an_argument_that_makes_no_difference_at_a_hub_may_have_any_sign(condition):
    star = ql.KripkeModel({w: "p" * (w == 1) or [] for w in range(80)}, [(0, w) for w in range(80)])
    assert ql.extension(star, f"mu X. p | <{{{condition}}}>(X, X)") == {0, 1}


def test_built_in_trends_are_the_real_ones():
    texts = [
        *ql.logic.builtin.PLAIN,
        "atleast(2)",
        "atmost(2)",
        "exactly(0)",
        "exactly(3)",
        "morethan(1/3)",
    ]
    for builtin in map(as_quantifier, texts):
        own = ql.Quantifier("own", lambda cells, q=builtin: q.holds(cells), builtin.width)
        for i in range(builtin.width):
            assert trend(builtin, i, list)[:2] == trend(own, i, lambda: range(7))[:2]


def test_formulas_built_in_python_are_checked_too():
    model, x = ql.KripkeModel([0], start=0), SetVariable("X")
    with pytest.raises(ql.FormulaSyntaxError, match=r"mu X\. ~X"):
        ql.holds(model, Mu("X", ~x))
    with pytest.raises(ql.ArgumentError, match="no mu or nu binds X"):
        ql.holds(model, Diamond(ql.logic.SOME, x))


def test_the_alternating_bit_protocol(data):
    abp = ql.load(data / "lts/abp.aut")
    for text, verdict in {
        "[@_*]<@_>true": True,
        "nu X. mu Y. <@{r}>X | <@!{r}>Y": True,
        "nu X. [@!{r}]X & [@{s}]false": True,
        "[@_*;{r}] mu Y. [@!{s}]Y": False,
        "[@_*;{r}] nu X. mu Y. [@!({s}|i)]Y & [@i]X": True,
    }.items():
        assert ql.holds(abp, text.format(r='"r1(d1)"', s='"s4(d1)"')) is verdict


def test_deadlocks_are_where_other_tools_find_them(data):
    facts = json.loads((data / "expected.json").read_text())
    verdicts = {name: fact["deadlock"] for name, fact in facts.items() if "deadlock" in fact}
    assert set(verdicts.values()) == {False, True}
    for name, deadlock in verdicts.items():
        assert ql.holds(ql.load(data / name), "[@_*]<@_>true") is not deadlock


def muddy_children(n):
    """A world is the set of muddy children, as bits. Each child sees all foreheads but its own."""
    worlds = {w: [f"m{i}" for i in range(n) if w >> i & 1] for w in range(2**n)}
    edges = [(w, v, f"c{i}") for w in worlds for i in range(n) for v in (w, w ^ 1 << i)]
    return ql.KripkeModel(worlds, edges)


@pytest.mark.parametrize("n", [1, 3, 5])
def test_m_muddy_children_know_after_m_minus_1_silences(n):
    model = muddy_children(n)
    father = " | ".join(f"m{i}" for i in range(n))
    silence = " & ".join(f"<@c{i}>m{i} & <@c{i}>~m{i}" for i in range(n))
    they_know = " & ".join(f"(m{i} -> [@c{i}]m{i})" for i in range(n))
    left = model.announce(father)
    for rounds in range(n):
        expected = {w for w in model.worlds if w.bit_count() == rounds + 1}
        assert (
            ql.extension(model, f"<!{father}>{f'<!{silence}>' * rounds}({they_know})") == expected
        )
        assert ql.extension(left, they_know) == expected
        left = left.announce(silence)
    assert left.worlds == ()
