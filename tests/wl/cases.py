"""Seeded models and logics, with the colors that brute force gives them."""

import functools
import random

import qlogic as ql
from tests import oracle


def with_near_copy(rng, model):
    """The model beside a copy with an edge changed, so that worlds part late or never."""
    n, edges = len(model.worlds), list(model.triples())
    copied = [(s + n, t + n, r) for s, t, r in edges]
    if copied:
        source, _, relation = copied.pop(rng.randrange(len(copied)))
        copied.append((source, n + rng.randrange(n), relation))
    worlds = {w + shift: model.propositions(w) for shift in (0, n) for w in model.worlds}
    return ql.KripkeModel(worlds, edges + copied)


@functools.cache
def cases():
    rng, found = random.Random(1), []
    logics = [ql.Logic(text) for text in oracle.LOGICS * 4]
    for width in [1] * 30 + [2] * 12 + [3] * 4:
        extra = [oracle.random_quantifier(rng)] if rng.random() < 0.3 else []
        logics.append(ql.Logic([oracle.random_quantifier(rng, width), *extra]))
    for logic in logics:
        width = max(q.width for q in logic.representation(2))
        relations = rng.choice([(None,), (None,), "ab"])
        size, degree = {1: (7, 5), 2: (5, 3), 3: (4, 2)}[width]
        model = oracle.random_model(rng, size, rng.randint(1, degree), "p", relations)
        model = with_near_copy(rng, model)
        found.append((model, logic, oracle.rounds(model, logic)))
    return found


def assert_in_logic(formula, logic, model):
    allowed = set(logic.representation(model.max_degree))
    assert formula.quantifiers <= allowed, (formula, logic)
    assert formula.relations <= set(model.relations)


def reparsed(formula):
    return ql.parse(str(formula), formula.quantifiers)


def chain(length, labels=None):
    return ql.KripkeModel.from_arrays(length + 1, range(length), range(1, length + 1), labels)


def stars(*count_vectors):
    """A root for each vector, with that many leaves of each label."""
    worlds, edges = {root: [] for root in range(len(count_vectors))}, []
    for root, counts in enumerate(count_vectors):
        for label, count in enumerate(counts):
            for copy in range(count):
                worlds[root, label, copy] = [f"c{label}"]
                edges.append((root, (root, label, copy)))
    return ql.KripkeModel(worlds, edges)
