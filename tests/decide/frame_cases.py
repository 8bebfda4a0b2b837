"""Frame classes straight from their conditions, and random questions about them."""

import itertools

from qlogic import KripkeModel
from qlogic import logic as ast
from qlogic.decide import decide
from tests import oracle

NAMES = ["K", "D", "T", "KB", "K4", "K5", "K45", "KB4"]
NAMES += ["KDB", "KD4", "KD5", "KD45", "B", "S4", "S5"]


def missing(frame, pairs):
    """The edges that symmetry, transitivity and Euclideanness ask for, and that are not there."""
    asked = {(v, w) for w, v in pairs if frame.symmetric}
    for (w, v), (x, u) in itertools.product(pairs, repeat=2):
        if frame.transitive and v == x:
            asked.add((w, u))
        if frame.euclidean and w == x:
            asked.add((v, u))
    return asked - pairs


def in_class(frame, worlds, pairs):
    return (
        not missing(frame, pairs)
        and (not frame.reflexive or all((w, w) in pairs for w in worlds))
        and (not frame.serial or {w for w, _ in pairs} == set(worlds))
    )


def all_frames(frame, size):
    every = list(itertools.product(range(size), repeat=2))
    return [pairs for pairs in oracle.subsets(every) if in_class(frame, range(size), pairs)]


def random_model(rng, frame, relations, size=5):
    worlds = range(rng.randint(1, size))
    edges = []
    for relation in relations:
        share = rng.choice([0.1, 0.2, 0.4])
        pairs = {pair for pair in itertools.product(worlds, repeat=2) if rng.random() < share}
        pairs |= {(w, w) for w in worlds if frame.reflexive}
        if frame.serial:
            pairs |= {(w, rng.choice(worlds)) for w in worlds if all(v != w for v, _ in pairs)}
        while more := missing(frame, pairs):
            pairs |= more
        edges += [(w, v, relation) for w, v in sorted(pairs)]
    return KripkeModel({w: [p for p in "pq" if rng.random() < 0.5] for w in worlds}, edges)


def true_of(model, formulas):
    """The conjunction of the formulas, each negated if it fails at the model's first world."""
    return ast.conjunction(f if 0 in oracle.extension(model, f) else ~f for f in formulas)


def checked(formula, frame):
    """The prover's verdict. A model is held against the definitions."""
    found = decide(formula, frame)
    if found is not None and len(found.model.model.worlds) <= 12:
        model = found.model.model
        assert found.model.world == "w0" and "w0" in oracle.extension(model, formula), formula
        for relation in {*model.relations, *formula.relation_names} or {None}:
            assert in_class(frame, model.worlds, oracle.pairs(model, relation)), formula
    return found is not None
