import random

import numpy as np
import pytest

import qlogic as ql
from qlogic.logic import printing
from qlogic.model import GraphCollection
from qlogic.wl import Vocabulary, descriptions, templates

# Names that could be taken for a part's own, or for a place in a template.
PROPOSITIONS, RELATIONS = ["t1", "tt2", "{0}"], ["{}", "\0" + "0\0"]
LOGICS = [
    "graded",
    "basic with converse",
    "ratio with global",
    "graded(2) with @_;_, @_*",
    "more",
    "some, equal",
    "even",
    "most, exactly(2)",
    "odd with global",
    "{3*k >= n}",
    "graded with 2 variables",
    "even with 2 variables",
]


def random_graphs(rng, count):
    def graph(n):
        worlds = {w: [p for p in PROPOSITIONS if rng.random() < 0.15] for w in range(n)}
        pairs = [(a, b) for a in range(n) for b in range(n) if rng.random() < 0.4]
        return ql.KripkeModel(worlds, [(a, b, rng.choices(RELATIONS, [5, 1])[0]) for a, b in pairs])

    return GraphCollection.of(graph(rng.randint(1, 5)) for _ in range(count))


def worlds_where(formula, graphs):
    return {
        first + world
        for first, graph in zip(graphs.offsets.tolist(), graphs, strict=False)
        for world in ql.extension(graph, formula)
    }


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("most_choices", [descriptions.MAX_CHOICES, 3])
@pytest.mark.parametrize("logic", LOGICS)
def test_each_text_holds_at_the_worlds_of_its_type(logic, most_choices, monkeypatch):
    monkeypatch.setattr(descriptions, "MAX_CHOICES", most_choices)
    monkeypatch.setattr(printing, "PLAIN_SIZE", 30)
    monkeypatch.setattr(templates, "BLOCK", 20)
    rng = random.Random(logic)
    training, new = random_graphs(rng, 7), random_graphs(rng, 4)
    vocabulary, colors = Vocabulary.learn(training, logic, 2)
    unseen = vocabulary.color(new)
    types = [(d, color) for d, size in enumerate(vocabulary.sizes) for color in range(size)]
    chosen = rng.sample(range(len(types)), min(12, len(types)))
    for number, text in zip(chosen, vocabulary.texts(np.array(chosen)), strict=True):
        (depth, color), formula = types[number], ql.parse(text, vocabulary.logic)
        assert formula is vocabulary.formula(depth, color) and formula.depth <= depth
        assert (text == str(formula)) == (formula.size <= 30)
        assert worlds_where(formula, training) == set(np.flatnonzero(colors[depth] == color))
        assert worlds_where(formula, new) >= set(np.flatnonzero(unseen[depth] == color))


def test_no_types_have_no_texts():
    vocabulary, _ = Vocabulary.learn(random_graphs(random.Random(0), 2), "graded", 1)
    assert list(vocabulary.texts(np.zeros(0, dtype=int))) == []


def test_more_says_only_what_is_not_implied():
    star = ql.KripkeModel({"w": [], "a": ["p"], "b": []}, [("w", "a"), ("w", "b")])
    # Each kind is more than none, and neither is more than the other; nor are all others.
    assert str(ql.characteristic_formula(star.at("w"), "more", 1)).count("<more>") == 5


def test_an_equation_alone_keeps_its_parentheses():
    graphs = GraphCollection.of(ql.KripkeModel(range(n), []) for n in (1, 3))
    vocabulary, _ = Vocabulary.learn(graphs, "graded with 2 variables", 1)
    *_, text = vocabulary.texts(np.arange(3))
    assert text == str(vocabulary.formula(1, 1)) and "(x != y)" in text


@pytest.mark.parametrize("logic", ["more", "equal"])
def test_a_long_question_hides_no_proposition_behind_a_let(logic):
    def star(leaves):
        worlds = {"hub": ["hub"]} | {i: [name] for i, name in enumerate(leaves)}
        return ql.KripkeModel(worlds, [("hub", i) for i in range(len(leaves))])

    # Both arguments list half of the leaves, and x1 is the printer's first name for a shared part.
    leaves = [*(f"a{i}" for i in range(149)), "x1"]
    graphs = GraphCollection.of([star(leaves), star([*leaves, "x1"])])
    vocabulary, colors = Vocabulary.learn(graphs, logic, 1)
    hubs = graphs.offsets[:-1]
    texts = vocabulary.texts(vocabulary.sizes[0] + colors[1][hubs])
    assert [worlds_where(ql.parse(text), graphs) for text in texts] == [{hub} for hub in hubs]
