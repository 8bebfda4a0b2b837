import random
import re

import numpy as np
import pytest

from qlogic import GraphCollection, KripkeModel, Logic, OutOfTimeError, QLogicError, parse
from qlogic.learn import Dataset, RuleClassifier, explain
from qlogic.learn.rules.operators import Operators
from qlogic.learn.rules.patterns import PatternSpace
from qlogic.semantics import truth_values
from tests import oracle
from tests.learn.samples import holds_somewhere, planted, random_graph


def generated(formula, count, seed, **shape):
    rng = random.Random(seed)
    graphs = GraphCollection.of(random_graph(rng, **shape) for _ in range(count))
    return graphs, truth_values(graphs, formula)[graphs.offsets[:-1]]


@pytest.mark.parametrize(
    ("logic", "formula", "shape"),
    [
        ("graded", "<@*>(p & <>(q & <>r))", {}),
        ("graded", "<atleast(2)@*>(p & <>(q & <atleast(2)>r))", {"size": 30}),
        ("graded", "<@*>(p & <exactly(1)>(q & <exactly(1)>r))", {"size": 20}),
        ("graded(3)", "<@*>(p & <exactly(2)><>q)", {"size": 20}),
        ("basic", "<@*>(q & <@a>(p & [@b]~r) & <@b>q)", {"size": 24, "relations": "ab"}),
        ("basic", "<atleast(3)@*>(r & []<>p)", {"size": 24}),
        ("majority", "<atleast(2)@*>(r & <majority><majority>p)", {"size": 24}),
    ],
)
def test_a_planted_formula_of_depth_2_is_recovered(logic, formula, shape):
    rules = RuleClassifier(logic).fit(*generated(formula, 400, 0, **shape))
    assert len(rules.rules_) == 2 and rules.rules_[0].formula.size <= parse(formula).size + 1
    assert rules.score(*generated(formula, 300, 1, **shape)) == 1


@pytest.mark.parametrize(
    ("logic", "counts"),
    [
        ("graded", [1, 2]),
        ("graded(3)", [1, 2]),
        ("graded(2)", [1]),
        ("doubling", [1]),
        ("basic", []),
        ("ratio", []),
    ],
)
def test_exact_counts_are_offered_only_where_the_logic_defines_them(logic, counts):
    names = {str(each.quantifier) for each in Operators(Logic(logic), np.arange(30)).operators}
    assert {name for name in names if "exactly" in name} == {f"exactly({c})" for c in counts}


@pytest.mark.parametrize(("logic", "length"), [("graded", 3), ("some, exactly(1)", 2)])
def test_an_exact_count_costs_what_it_is_short_for(logic, length):
    space = PatternSpace(generated("true", 5, 0)[0], Logic(logic), 1)
    patterns = (b.make(i) for b in space.neighbors(()) for i in range(b.truth.shape[1]))
    assert {space.length(x) for x in patterns if space.formula(x) is parse("<exactly(1)>p")} == {
        length
    }


def test_a_perfect_rule_is_kept_on_few_graphs():
    graphs, y = generated("<@*>(p & <>(q & <>r))", 60, 1, size=20)
    rules = RuleClassifier().fit(graphs, y)
    assert len(rules.rules_) == 2 and rules.score(graphs, y) == 1


def test_no_rule_says_what_the_last_one_would():
    graphs = [KripkeModel({"w": label}) for label in "pqr" for _ in range(100)]
    y = [1] * 100 + [0] * 100 + [0] * 60 + [1] * 40  # q and r differ, but both are mostly 0
    rules = RuleClassifier().fit(graphs, y).rules_
    assert [(rule.label, rule.counts) for rule in rules] == [(1, (0, 100)), (0, (160, 40))]


def test_wrong_labels_do_not_hide_it_and_noise_gets_no_rule():
    formula, rng = "<@*>(p & <>(q & <>r))", np.random.default_rng(0)
    graphs, y = generated(formula, 400, 0)
    rules = RuleClassifier().fit(graphs, y ^ (rng.random(400) < 0.1))
    assert rules.score(*generated(formula, 300, 1)) == 1
    assert RuleClassifier().fit(graphs, rng.permutation(y)).describe().startswith("always")


@pytest.mark.parametrize("logic", ["graded", "ratio", "even", "{n == 2}", "most"])
def test_the_search_counts_what_the_definitions_say(logic):
    rng = random.Random(logic)
    graphs = [oracle.random_model(rng, 6, 3, "pq", "ab") for _ in range(6)]
    space, pattern = PatternSpace(GraphCollection.of(graphs), Logic(logic), 2), ()
    for _ in range(25):
        batch = rng.choice(list(space.neighbors(pattern)))
        i = rng.randrange(batch.truth.shape[1])
        counts = space.table[:, batch.types] @ batch.truth[:, i]
        formula = space.formula(batch.make(i))
        assert counts.tolist() == [len(oracle.extension(graph, formula)) for graph in graphs]
        allowed = Logic("graded, exactly(1), exactly(2)" if logic == "graded" else logic)
        assert formula.depth <= 2 and formula.quantifiers <= set(allowed.representation(3))
        pattern = batch.make(i) if counts.any() else ()


def test_the_printed_rules_give_the_printed_score():
    graphs, y = planted("(p & <atleast(2)>p) | (q & <atleast(2)>r & <>q)", 200)
    result = explain(Dataset.from_graphs(graphs, y), max_rules=2, types=3)
    text = str(result)
    rules = re.findall(r"if (.*)\n  then (\d)", text)
    rules.append(("true", re.search(r"else (\d)", text)[1]))
    verdicts = [next(c for f, c in rules if holds_somewhere(graphs[i], f)) for i in result.held_out]
    accuracy = np.mean(np.array(verdicts, dtype=int) == y[list(result.held_out)])
    assert len(rules) == 3 and f"40 held-out graphs: rules {accuracy:.3f}" in text
    assert sum(sum(rule.counts) for rule in result.rules.rules_) == 160
    assert len(result.types) == 3 and all(str(each.formula) in text for each in result.types)


def test_graphs_without_worlds_or_edges():
    graphs = [KripkeModel([]), KripkeModel(["w"])] * 10
    assert RuleClassifier().fit(graphs, [0, 1] * 10).predict(graphs[:2]).tolist() == [0, 1]
    assert RuleClassifier().fit(graphs[::2], [0] + [1] * 9).predict(graphs[:2]).tolist() == [1, 1]


def test_several_targets_and_no_time():
    graphs, y = planted("p & <>p", 20)
    with pytest.raises(QLogicError, match="one target at a time"):
        explain(Dataset.from_graphs(graphs, np.column_stack([y, 1 - y])))
    with pytest.raises(OutOfTimeError):
        explain(Dataset.from_graphs(graphs, y), timeout=0)
