import random

import numpy as np
import pytest

import qlogic as ql
from qlogic.logic import printing
from qlogic.wl import Vocabulary, count_table, type_formula
from tests import oracle
from tests.wl.cases import assert_in_logic, cases, stars


def test_plain_rounds_equal_brute_force(engine):
    for model, logic, rounds in cases():
        vocabulary, colors = Vocabulary.learn(model, logic, 3)
        expected = [rounds[min(d, len(rounds) - 1)] for d in range(4)]
        assert [oracle.partition(c.tolist()) for c in colors] == expected
        assert vocabulary.sizes == [max(c) + 1 for c in expected]


def test_new_worlds_get_the_color_of_equivalent_training_worlds():
    for union, logic, rounds in cases():
        half = len(union.worlds) // 2
        training, new = union.restrict(range(half)), union.restrict(range(half, 2 * half))
        vocabulary, learned = Vocabulary.learn(training, logic, 3)
        vocabulary = Vocabulary.from_arrays(logic, vocabulary.to_arrays())
        for depth, colors in enumerate(vocabulary.color(new)):
            true = rounds[min(depth, len(rounds) - 1)]
            known = dict(zip(true[:half], learned[depth].tolist(), strict=True))
            assert colors.tolist() == [known.get(color, -1) for color in true[half:]]


def test_each_color_has_an_exact_formula():
    rng = random.Random(7)
    for model, logic, _ in cases()[::2]:
        vocabulary, colors = Vocabulary.learn(model, logic, 3)
        for depth, short in [(0, True), (1, False), (2, True), (3, True), (3, False)]:
            color = rng.randrange(vocabulary.sizes[depth])
            formula = (vocabulary.short_formula if short else vocabulary.formula)(depth, color)
            assert formula.depth <= depth
            if short:
                assert_in_logic(formula, logic, model)
            assert ql.extension(model, formula) == set(np.flatnonzero(colors[depth] == color))


@pytest.mark.parametrize("work", [0, 1500, type_formula.MAX_SHORTENING_WORK])
@pytest.mark.parametrize("logic", ["graded", "majority with global"])
def test_a_short_formula_depends_only_on_the_worlds_of_its_type(logic, work, monkeypatch):
    monkeypatch.setattr(type_formula, "MAX_SHORTENING_WORK", work)
    rng = np.random.default_rng(1)
    model = ql.KripkeModel.from_arrays(
        60, *rng.integers(60, size=(2, 150)), rng.integers(3, size=60)
    )
    by_worlds = {}
    for order in (1, -1):
        vocabulary, colors = Vocabulary.learn(model, logic, 3)
        types = [(d, color) for d, size in enumerate(vocabulary.sizes) for color in range(size)]
        for depth, color in types[::order]:
            formula = vocabulary.short_formula(depth, color)
            worlds = frozenset(np.flatnonzero(colors[depth] == color))
            assert by_worlds.setdefault(worlds, formula) is formula
    assert all(ql.extension(model, formula) == worlds for worlds, formula in by_worlds.items())


@pytest.mark.parametrize("plain_size", [printing.PLAIN_SIZE, 20])
def test_the_texts_are_those_of_the_formulas(plain_size, monkeypatch):
    monkeypatch.setattr(printing, "PLAIN_SIZE", plain_size)
    for model, logic, _ in cases()[::7]:
        vocabulary, _ = Vocabulary.learn(model, logic, 2)
        types = [(d, color) for d, size in enumerate(vocabulary.sizes) for color in range(size)]
        texts = vocabulary.texts(np.arange(len(types)))
        for kind, text in zip(types, texts, strict=True):
            formula = vocabulary.formula(*kind)
            assert ql.parse(text, formula.quantifiers) is formula
            assert (text == str(formula)) == (formula.size <= plain_size)


def test_unseen_colors_relations_and_degrees():
    vocabulary, learned = Vocabulary.learn(stars([1]), "majority", 1)
    # One unseen color is inessential beside three known successors; four distinct ones are not.
    assert vocabulary.color(stars([3, 1], [3, 1, 1, 1, 1]))[1][:2].tolist() == [learned[1][0], -1]

    dead_end = ql.KripkeModel(range(2), [(1, 1, "b")])
    vocabulary, learned = Vocabulary.learn(dead_end, "even", 1)
    new = ql.KripkeModel(range(3), [(0, 1, "a"), (0, 2, "a"), (1, 1, "b"), (2, 2, "a")])
    assert vocabulary.color(new)[1].tolist() == [*learned[1].tolist(), -1]

    counting = ql.Family("counting", lambda top: [f"atleast({c + 1})" for c in range(top)])
    vocabulary, learned = Vocabulary.learn(stars([2]), counting, 1)
    assert vocabulary.color(stars([2], [3]))[1][:2].tolist() == [learned[1][0], -1]


def test_damaged_arrays_are_refused():
    arrays = Vocabulary.learn(stars([2, 1], [1]), "majority", 2)[0].to_arrays()
    for name, array in arrays.items():
        for damaged in (array[:-1], array + 100, array.astype(float)):
            with pytest.raises(ql.FormatError, match="damaged"):
                Vocabulary.from_arrays("majority", arrays | {name: damaged})


def test_the_table_counts_each_graph_and_skips_unseen_types():
    colors = [np.array([1, 1, 0, -1]), np.array([2, -1, 2, 0])]
    table = count_table(np.array([0, 3, 3, 4]), colors, [2, 3])
    assert table.toarray().tolist() == [[1, 2, 0, 0, 2], [0] * 5, [0, 0, 1, 0, 0]]
