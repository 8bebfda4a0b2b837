"""Neighborhoods that are too large for a decision diagram, or for naming each of their colors."""

import itertools

import numpy as np
import pytest

import qlogic as ql
from qlogic import jit
from qlogic.wl import (
    Vocabulary,
    cut_search,
    cuts,
    decision_diagram,
    graphs_differ,
    pairwise,
    signature,
    witness,
)
from tests.count_vectors import QUANTIFIERS, answers, groups
from tests.frame import definitions
from tests.wl.cases import chain, stars


def one_edge_apart(worlds, labels, sources):
    rng = np.random.default_rng(0)
    tails, heads = rng.integers(sources, size=3 * worlds), rng.integers(worlds, size=3 * worlds)
    label_of = rng.integers(labels, size=worlds)
    return [ql.KripkeModel.from_arrays(worlds, tails[i:], heads[i:], label_of) for i in (0, 1)]


@pytest.fixture
def small_diagrams(monkeypatch):
    monkeypatch.setattr(decision_diagram, "MAX_STEPS", 100_000)


@pytest.mark.parametrize("quantifiers", QUANTIFIERS, ids=str)
def test_grouping_without_diagrams_equals_trying_every_choice(quantifiers, monkeypatch):
    monkeypatch.setattr(jit, "INTERPRETED_WORK", -1)
    monkeypatch.setattr(signature, "FIRST_CREDIT", -(10**9))
    monkeypatch.setattr(cuts, "MANY_CHOICES", 1)
    monkeypatch.setattr(cut_search, "FIRST_SAMPLE", 1)
    monkeypatch.setattr(pairwise, "FIRST_STATES", 2)
    logic, verdicts = ql.Logic(quantifiers), set()
    members = logic.representation(500)
    for vectors, expected in groups(logic):
        model = stars(*vectors.tolist())
        found = ql.refine(model, logic, 1).colors()[: len(vectors)]
        assert found.tolist() == expected
        assert Vocabulary.learn(model, logic, 1)[1][1][: len(vectors)].tolist() == expected
        finder = cuts.CutFinder(logic, 500)
        for i, j in itertools.combinations(range(8), 2):
            first, second = vectors[[i, j]]
            chosen = finder.telling_cells(tuple(first.tolist()), tuple(second.tolist()))
            assert (chosen is None) == (expected[i] == expected[j])
            if chosen is not None:
                ours, theirs = (answers(members, v, np.array([chosen])) for v in (first, second))
                assert ours != theirs
            verdicts.add(chosen is None)
    assert verdicts == {True, False}


@pytest.mark.parametrize("logic", ["majority", "more", "majority with global"])
def test_many_colors_get_a_short_sentence(logic, small_diagrams):
    first, second = one_edge_apart(3000, labels=12, sources=3000)
    result = ql.compare(first, second, logic)
    assert result.depth == 1
    assert result.formula.size < 400
    assert (ql.holds(first, result.formula), ql.holds(second, result.formula)) == (True, False)


def test_worlds_of_large_graphs_under_the_global_modality(small_diagrams):
    first, second = one_edge_apart(3000, labels=12, sources=3000)
    result = ql.compare(first.at(0), second.at(0), "majority with global")
    assert (result.depth, result.formula.size < 400) == (2, True)


def test_a_type_that_most_worlds_have_decides_every_majority(small_diagrams):
    labels = [0] * 4000 + list(range(1, 1500))
    first = ql.KripkeModel.from_arrays(len(labels), [], [], labels)
    second = ql.KripkeModel.from_arrays(len(labels) - 700, [], [], labels[:-700])
    assert graphs_differ(first, second, ql.Logic("majority")) is False


def test_small_models_come_out_the_same_by_these_means(monkeypatch):
    monkeypatch.setattr(signature, "FIRST_CREDIT", -(10**9))
    monkeypatch.setattr(witness, "NAMED_COLORS", 0)
    monkeypatch.setattr(cuts, "MANY_CHOICES", 1)
    monkeypatch.setattr(cut_search, "FIRST_SAMPLE", 1)
    for first, second, logic, expected in definitions.cases():
        border = len(first.worlds)
        for w, v in zip(first.worlds, second.worlds, strict=False):
            parted = (d for d, colors in enumerate(expected) if colors[w] != colors[border + v])
            result = ql.compare(first.at(w), second.at(v), logic)
            assert result.depth == next(parted, None), logic
            assert result.equivalent or result.formula.depth == result.depth


def test_a_deep_witness_in_a_large_model_is_checked():
    model = chain(11_000)
    formula = ql.refine(model, "basic").distinguish(10_970, 10_971)
    assert formula.depth == 30
    assert (ql.holds(model.at(10_970), formula), ql.holds(model.at(10_971), formula)) == (
        True,
        False,
    )
