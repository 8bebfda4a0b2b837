import random
from collections import Counter
from itertools import product

import pytest

from qlogic.decide import FrameClass, decide, sizes
from qlogic.decide.circuit import TRUE
from qlogic.decide.peeling import peeled
from qlogic.logic import parse


def census(types):
    having = Counter()
    for literals, number in types:
        for literal in literals:
            having[literal] += number
            having[-literal] += 0
    return dict(having)


def avoiding(conflicts):
    return lambda literals: not any(conflict <= literals for conflict in conflicts)


@pytest.mark.parametrize("scale", [3, 10**9])
def test_the_types_make_up_the_sizes_in_few_steps(scale):
    rng, measures, succeeded = random.Random(scale), range(2, 8), 0
    types = [frozenset([TRUE, *signs]) for signs in product(*((x, -x) for x in measures))]
    for _ in range(200):
        conflicts = [
            frozenset(rng.sample(sorted(rng.choice(types) - {TRUE}), rng.randint(2, 3)))
            for _ in range(4)
        ]
        is_possible = avoiding(conflicts)
        planted = rng.choices(list(filter(is_possible, types)), k=5)
        wanted = census((literals, rng.randint(1, scale)) for literals in planted)
        found = []
        for literals, number in peeled(wanted, conflicts, is_possible):
            if not is_possible(literals):
                break
            found.append((literals, number))
            assert literals in types and number > 0 and len(found) < 30
        else:
            assert census(found) == wanted
            succeeded += 1
    assert succeeded > 180


@pytest.mark.parametrize(
    "link",
    [
        "<even>p{0} & <odd>(p{0} & p{1})",
        "<exactly(10)>(p{0} | q{0}) & <atmost(6)>p{0} & <atmost(6)>q{0} & <>(q{0} & ~p{1})",
        "<more>(p{0} & q{0}, p{1}) & <atleast(7)>~q{0}",
    ],
)
def test_overlapping_arguments_need_few_rounds_of_arithmetic(link, monkeypatch):
    problems, solve = [], sizes.Arithmetic.solve
    monkeypatch.setattr(
        sizes.Arithmetic, "solve", lambda self, p: problems.append(p) or solve(self, p)
    )
    assert decide(parse(" & ".join(link.format(i, i + 1) for i in range(12))), FrameClass())
    assert len(problems) < 15
