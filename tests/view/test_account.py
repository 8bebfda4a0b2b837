import random

import pytest

import qlogic as ql
from qlogic import gallery
from qlogic.logic import Box, Modality
from qlogic.logic.builtin import PARAMETRIC, PLAIN
from qlogic.view.reasons import meaning
from tests import oracle


def all_steps(step):
    yield step
    for ground in step.steps:
        yield from all_steps(ground)


def test_every_step_agrees_with_brute_force():
    rng, counts_seen = random.Random(0), 0
    quantifiers = ql.Logic("some, all, majority, even, more, {k*k > n}").members
    relations = ("a", "b", *ql.Scope)
    for _ in range(150):
        model = oracle.random_model(rng, props="pq", relations=("a", "b"))
        formula = oracle.random_formula(rng, quantifiers, relations)
        for step in all_steps(ql.why(model.at(0), formula).root):
            f, text = step.formula, " ".join(step.reasons)
            assert step.holds == (step.world in oracle.extension(model, f))
            if isinstance(f, Modality) and "With n" in text:
                seen = oracle.successors(model, step.world, f.relation)
                inside = seen & oracle.extension(model, f.children[0])
                k = len(seen - inside if isinstance(f, Box) else inside)
                counts = f" and k = {k}," if len(f.children) == 1 else f", k1 = {k},"
                assert f"With n = {len(seen)}{counts}" in text
                assert ("says yes" in text) == (step.holds != isinstance(f, Box))
                counts_seen += 1
    assert counts_seen > 100


def test_the_outline():
    assert str(ql.why(gallery.traffic_light.at("amber"), "stop -> []<>true")).split("\n") == [
        "stop -> []<>true fails at amber",
        "  Its premise holds, but its conclusion fails.",
        "  - stop holds at amber",
        "      The propositions true at amber: stop.",
        "  - []<>true fails at amber",
        "      amber has 2 successors: red, off.",
        "      <>true fails at 1 of them: off.",
        "      A box allows no exception, and finds 1.",
        "      - <>true fails at off",
        "          off has no successors.",
        "          some asks for k ≥ 1. With n = 0 and k = 0, it says no.",
    ]


def test_a_users_own_quantifier():
    third = ql.Quantifier("third", lambda n, k: 3 * k >= n)
    account = ql.why(gallery.star(p=1, plain=2), ql.parse("<third>p", quantifiers=[third]))
    assert account
    assert "With n = 3 and k = 1, third says yes." in str(account)


def test_every_built_in_quantifier_has_a_meaning():
    assert all(map(meaning, [*PLAIN.values(), *(make(1) for make in PARAMETRIC.values())]))


def test_huge_inputs_give_a_short_account_that_says_what_it_left_out():
    deep = doubled = ql.TRUE
    for _ in range(3000):
        deep = ql.diamond(deep)
    for _ in range(60):
        doubled = doubled.iff(ql.diamond(doubled))
    hub = gallery.star(p=20_000)
    for model, formula in (gallery.loop, deep), (gallery.loop, doubled), (hub, "<all>~q"):
        account = ql.why(model, formula)
        assert account.holds
        assert "left out" in str(account)
        assert len(str(account)) < 40_000 and len(account.html()) < 100_000


def test_the_number_of_steps():
    formula = "<majority><majority>~yes"
    assert len([*all_steps(ql.why(gallery.election, formula, steps=5).root)]) == 5
    assert "left out" not in str(ql.why(gallery.election, formula))
    with pytest.raises(ql.LimitError):
        ql.why(gallery.election, formula, steps=10**6)
