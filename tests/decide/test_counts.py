import json
import random

import pytest

from qlogic import parse
from qlogic.decide import Counts, FrameClass, decide
from qlogic.decide.counts import Kind
from qlogic.errors import UndecidedError
from qlogic.logic import Scope, parse_relation
from qlogic.logic.parser import as_quantifier
from tests import oracle
from tests.decide.frame_cases import NAMES


def random_counts(rng, relations):
    copies = [rng.choice([1, 2, 5, 7]) for _ in range(rng.randint(1, 3))]

    def seen():
        sizes = {j: rng.choice([0, n, n, rng.randint(1, n)]) for j, n in enumerate(copies)}
        return {j: size for j, size in sizes.items() if size}

    labels = [frozenset(p for p in "pq" if rng.random() < 0.5) for _ in copies]
    kinds = zip(labels, copies, strict=True)
    return Counts(tuple(Kind(true, n, {r: seen() for r in relations}) for true, n in kinds))


def test_counts_answer_as_the_model_that_they_stand_for():
    rng = random.Random(0)
    quantifiers = list(map(as_quantifier, ["some", "majority", "odd", "exactly(5)", "more"]))
    relations = ["a", Scope.ALL_WORLDS, *map(parse_relation, ["_", "!a", "a|b"])]
    for _ in range(60):
        counts = random_counts(rng, "abc")
        model, formula = counts.model(), oracle.random_formula(rng, quantifiers, relations)
        assert (len(model.worlds), model.edge_count) == (counts.world_count, counts.edge_count)
        assert counts.satisfies(formula) == ("w0" in oracle.extension(model, formula))


def test_shrinking_keeps_the_frame_conditions():
    rng, frames = random.Random(1), list(map(FrameClass.of, NAMES))
    for _ in range(200):
        counts = random_counts(rng, [None])
        models = counts.model(), counts.shrunk().model()
        for frame in frames:
            assert len({frame.violation(model, [None]) is None for model in models}) == 1


@pytest.mark.parametrize("frame", ["K", "D", "T", "S4", "S5"])
def test_a_huge_model_is_given_by_its_counts(frame):
    found = decide(parse("<exactly(1000000)>p & <majority>~p"), FrameClass.of(frame))
    assert found.model is None and "1,000,00" in str(found.counts)
    kinds = json.loads(json.dumps(found.counts.to_json()))
    with_p = [s["count"] for s in kinds[0]["sees"] if kinds[s["kind"]]["propositions"] == ["p"]]
    assert sum(with_p) == 1_000_000


def test_a_model_that_cannot_be_checked_is_no_answer():
    with pytest.raises(UndecidedError, match="cannot be checked on its counts"):
        decide(parse("<@a;a><atleast(1000000)@a>p & [@a][@a][@a][@a]false"), FrameClass())
