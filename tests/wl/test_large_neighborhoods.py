"""Neighborhoods that are too large for a decision diagram, or for naming each of their colors."""

import itertools
import random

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
    refinement,
    signature,
    witness,
)
from tests import oracle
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


QUANTIFIERS = [
    "majority", "even", "exactly(3)", "morethan(3/4), atleast(9)", "prime", "{k % 3 == 1}, some",
    "ratio(3)", "doubling", "more", "equal", "most, odd", "{5*k1 > 2*k2}", "{k1 + k2 - k3 == 2}",
    "{100*k1 > 99*k2}", "{k1 * k2 > n}", "{k1 > k2 and k2 % 2 == 0}",
    ql.Quantifier("leads", lambda k1, k2: k1 > k2 + 1),
    ql.Quantifier("second", lambda n, k2: 3 * k2 > n),
]  # fmt: skip


def similar_vectors(rng, colors):
    """Multiples of a few vectors, some of them a little off: many look alike, and many nearly."""
    bases = [[rng.choice([0, 1, 1, 1, 2, 3, 12]) for _ in range(colors)] for _ in range(3)]
    vectors = np.array([rng.choice(bases) for _ in range(16)])
    vectors *= np.array(rng.choices([1, 1, 2, 3, 5], k=len(vectors)))[:, None]
    for vector in vectors:
        vector[rng.randrange(colors)] += rng.choice([0, 1, 1, 2])
    return vectors


def answers(quantifiers, counts, choices):
    """For each quantifier and each row of `choices`, which has a Venn cell for each color."""
    cells = ((choices % 2**q.width)[..., None] == np.arange(2**q.width) for q in quantifiers)
    return tuple(
        q.holds_for_each(counts @ chosen).tobytes()
        for q, chosen in zip(quantifiers, cells, strict=True)
    )


@pytest.mark.parametrize("quantifiers", QUANTIFIERS, ids=str)
def test_grouping_without_diagrams_equals_trying_every_choice(quantifiers, monkeypatch):
    monkeypatch.setattr(jit, "INTERPRETED_WORK", -1)
    monkeypatch.setattr(signature, "FIRST_CREDIT", -(10**9))
    monkeypatch.setattr(cuts, "MANY_CHOICES", 1)
    monkeypatch.setattr(cut_search, "FIRST_SAMPLE", 1)
    monkeypatch.setattr(pairwise, "FIRST_STATES", 2)
    rng, logic, verdicts = random.Random(0), ql.Logic(quantifiers), set()
    members = logic.representation(500)
    cells = 2 ** max(q.width for q in members)
    for colors in {2: [1, 3, 5, 7, 8], 4: [2, 3, 3, 4], 8: [2, 3]}[cells]:
        vectors = similar_vectors(rng, colors)
        choices = np.array(list(itertools.product(range(cells), repeat=colors)))
        expected = oracle.partition(answers(members, v, choices) for v in vectors)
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


def test_a_deep_witness_in_a_large_model_is_checked_but_not_shortened(monkeypatch):
    monkeypatch.setattr(refinement, "shorten", None)
    model = chain(11_000)
    formula = ql.refine(model, "basic").distinguish(10_970, 10_971)
    assert formula.depth == 30
    assert (ql.holds(model.at(10_970), formula), ql.holds(model.at(10_971), formula)) == (
        True,
        False,
    )
