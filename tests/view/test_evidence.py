"""The paths, stages, cycles and assignments of accounts, held against brute force."""

import functools
import itertools
import random
from collections import Counter

import numpy as np
import pytest

import qlogic as ql
from qlogic import gallery
from qlogic import logic as ast
from qlogic.logic.parser import as_quantifier
from qlogic.view.claims import claim_about
from qlogic.view.fixpoint_reasons import resolved
from qlogic.view.reasons import reasons
from tests import oracle
from tests.view.test_account import all_steps

SOME_AND_ALL = [as_quantifier("some"), as_quantifier("all")]
# Random fixpoints seldom take many stages, and these do.
DEEP = [
    "mu X. p | <majority@_>X",
    "nu X. ~p & <atleast(2)@_>X",
    "mu X. [@a]X & ~<@b>(p & ~X)",
    "mu X. p | <more@_>(X, ~X & q)",
    "nu X. mu Y. [@a]Y & [@b]X & ~(p & q)",
    "mu X. nu Y. <@a>X | <@b>Y & <@_>p | q",
    "mu X. p | <!~q><@_>X | <@*>(q & <@a>X)",
]


def moves(model, path):
    """The steps of a path, once it is seen to be one."""
    edges, steps = set(model.triples()), list(zip(path.relations, path.backward, strict=True))
    for (u, v), (relation, backward) in zip(itertools.pairwise(path.worlds), steps, strict=True):
        assert ((v, u, relation) if backward else (u, v, relation)) in edges
    return steps


def lengths(edges, worlds, term):
    """The fewest edges by which a term leads from one world to another, as a matrix."""
    stay = np.where(np.eye(worlds), 0, np.inf)

    def then(a, b):
        return (a[:, :, None] + b[None]).min(axis=1)

    if isinstance(term, ast.Other) or not isinstance(term, ast.Term):
        found = np.full_like(stay, np.inf)
        for pair in oracle.pairs(ql.KripkeModel(range(worlds), edges), term):
            found[pair] = 1
        return found
    parts = [lengths(edges, worlds, part) for part in term.parts]
    match term:
        case ast.Converse():
            return parts[0].T
        case ast.Union():
            return np.minimum.reduce(parts)
        case ast.Composition():
            return functools.reduce(then, parts)
    return functools.reduce(then, [np.minimum(stay, parts[0])] * worlds)


def test_a_path_along_a_term_spells_it_and_is_shortest():
    rng, steps_seen = random.Random(0), 0
    for _ in range(400):
        model = oracle.random_model(rng, 8, 2, "p", "ab")
        term, n = oracle.random_term(rng, "ab", rng.randint(2, 7)), len(model.worlds)
        formula = rng.choice([ql.diamond("p", relation=term), ql.box("~p", relation=term)])
        goals = [*oracle.extension(model, ql.parse("p"))]
        least = lengths(model.edges, n, term)[0, goals].min(initial=np.inf)
        path = ql.why(model.at(0), formula).path
        assert least == (np.inf if path is None else path.length)
        if path is not None:
            assert path.worlds[0] == 0 and path.worlds[-1] in goals
            line = [(i + b, i + 1 - b, r) for i, (r, b) in enumerate(moves(model, path))]
            assert lengths(line, path.length + 1, term)[0, -1] == path.length
            steps_seen += path.length
    assert steps_seen > 100


def test_parallel_edges_do_not_make_a_path_longer():
    edges = [*((0, 2, r) for r in "abc"), (0, 1, "a"), (1, 2, "a")]
    assert ql.why(ql.KripkeModel({0: [], 1: [], 2: "p"}, edges, 0), "<@_*>p").path.worlds == (0, 2)


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("mu X. p | <@a>X", "a*"),
        ("mu X. <@a>X | ~[@b]~X | p", "(a|b)*"),
        ("~(nu X. ~p & [@_]X)", "_*"),
        ("mu X. <@a>(p | X)", "a;a*"),
        ("mu X. p | <@a;converse(b)>X", "(a;converse(b))*"),
        ("mu X. p | <@a>(mu Y. X | <@b>Y)", "(a;b*)*"),
    ],
)
def test_reachability_by_a_fixpoint_has_a_shortest_path(text, term):
    rng, found = random.Random(text), Counter()
    for _ in range(40):
        model = oracle.random_model(rng, 9, 2, "p", "ab")
        goals = [*oracle.extension(model, ql.parse("p"))]
        least = lengths(model.edges, len(model.worlds), ast.parse_relation(term))[0, goals]
        if account := ql.why(model.at(0), text):
            assert len(moves(model, account.path)) == least.min()
            assert account.path.worlds[0] == 0 and account.path.worlds[-1] in goals
            found[account.path.length] += 1
    assert len(found) > 1


def test_stages_cycles_and_self_supporting_sets():
    rng, seen = random.Random(1), Counter()
    for i in range(300):
        model = oracle.random_model(rng, 6, 2, "pq", "ab")
        quantifiers = SOME_AND_ALL if i % 2 else tuple(oracle.TRENDS)
        relations = ["a", "b", oracle.random_term(rng, "ab", 3), rng.choice([*ql.Scope])]
        fixpoint = oracle.random_fixpoint(rng, quantifiers, relations, 7, announce=i % 5 == 0)
        iterates, worlds = oracle.iterates(model, fixpoint), set(model.worlds)
        account = ql.why(model.at(w := rng.choice(model.worlds)), fixpoint, steps=4)
        assert account.holds == (w in iterates[-1])
        changes = [i for i, now in enumerate(iterates) if (w in now) != (w in iterates[0])]
        assert account.stage == min(changes, default=None)
        assert (account.support is None) == bool(changes)
        if account.support is not None:
            support = set(account.support)
            value = support if account.holds else worlds - support
            body = oracle.extension(model, fixpoint.body, sets={fixpoint.variable: value})
            assert w in support <= (body if account.holds else worlds - body)
        if account.path is not None:
            assert account.path.worlds[0] == w
            seen["path"] += bool(moves(model, account.path))
        if account.cycle is not None:
            assert moves(model, account.cycle)
            assert account.cycle.worlds[0] == account.cycle.worlds[-1] == account.path.worlds[-1]
            assert account.cycle.worlds[0] in account.support
            seen["cycle"] += 1
        seen["late"] += (account.stage or 0) > 1
    assert min(seen.values()) > 10


@pytest.mark.parametrize("text", ["nu X. ~p & <>X", "mu X. p | []X", "nu X. ~p & <majority>X"])
def test_a_cycle_lies_inside_the_fixpoint(text):
    rng, cycles = random.Random(2), 0
    for _ in range(50):
        model = oracle.random_model(rng, 7, 2)
        account, inside = ql.why(model.at(0), text), oracle.extension(model, ql.parse(text))
        assert (account.cycle is None) != (account.stage is None)
        if account.cycle is not None:
            cycles += bool(moves(model, account.cycle))
            for world in *account.path.worlds, *account.cycle.worlds:
                assert (world in inside) == account.holds
    assert cycles > 10


def test_every_claim_is_true_and_stages_go_down():
    rng, descents = random.Random(3), 0
    for i in range(200):
        model = oracle.random_model(rng, 5, 2, "pq", "ab")
        quantifiers = SOME_AND_ALL if i % 2 else tuple(oracle.TRENDS)
        fixpoint = oracle.random_fixpoint(rng, quantifiers, ["a", "b"], 10, announce=i % 3 == 0)
        fixpoint = ql.parse(rng.choice(DEEP)) if i % 4 < 2 else fixpoint
        pending, done = [claim_about(model.at(w), fixpoint) for w in model.worlds], set()
        while pending:
            claim = pending.pop()
            if claim.key in done:
                continue
            done.add(claim.key)
            setting = claim.setting
            sets = {
                name: set(binder.setting.names(np.flatnonzero(atom.holds)))
                for name, (atom, binder) in claim.bindings.items()
            }
            left = model.restrict(setting.names(np.arange(setting.graphs.size)))
            true = oracle.extension(left, claim.formula, sets=sets)
            assert claim.holds == (setting.name(claim.world) in true) == resolved(claim).holds
            found = reasons(claim)
            pending += found.grounds
            if isinstance(claim.formula, ast.SetVariable) and found.stage is not None:
                binder = claim.bindings[claim.formula.name].binder
                assert found.stage < reasons(binder).stage
                descents += 1
    assert descents > 50


def test_each_step_is_true_under_its_assignment():
    rng, assigned = random.Random(4), 0
    quantifiers = ql.Logic("some, all, majority, exactly(1), more").members
    for i in range(120):
        model = oracle.random_model(rng, 4, 2, "pq", "ab")
        modal = ["a", ql.Scope.ALL_WORLDS, ast.parse_relation("b*")] if i % 2 else ()
        formula = oracle.random_first_order(rng, quantifiers, size=8, modal=modal)
        for step in all_steps(ql.why(model.at(0), formula, steps=12).root):
            true = oracle.extension(model, step.formula, step.assignment)
            assert step.holds == (step.world in true)
            assert step.assignment.get("x", step.world) == step.world
            assigned += bool(step.assignment)
    assert assigned > 200


def test_a_sentence_needs_no_start():
    account = ql.why(gallery.diffusion, "<some x><some y>(seed(x) & ~seed(y) & _(x, y))")
    assert (account.root.world, account.root.verdict) == (None, "holds in the model")
    assert "_(x, y) holds for x = a, y = c" in str(account)
    assert "x ranges over no worlds." in str(ql.why(ql.KripkeModel([]), "~<some x>p"))
    with pytest.raises(ql.ModelError, match="no start"):
        ql.why(gallery.diffusion, "<some y>_(x, y)")
    with pytest.raises(ql.ArgumentError, match="y is free"):
        ql.why(gallery.loop, "p(y)")


def test_two_variables_need_no_table_of_all_pairs():
    account = ql.why(gallery.chain(30_000).at(7), "<some y>(_(y, x) & x != y)")
    assert account.root.steps[0].assignment == {"x": 7, "y": 6}
    assert all(step.holds for step in account.root.steps[0].steps)


def test_an_announcement_is_explained_in_what_is_left():
    first = ql.why(gallery.traffic_light.at("amber"), "<!~go>[!<>true][]false").root
    second = first.steps[-1]
    assert (first.removed, second.removed) == (("green",), ("red", "off"))
    assert second.steps[-1].reasons[0] == "amber has no successors."
    refuted = ql.why(gallery.traffic_light, "[!go]false")
    assert refuted and [step.formula for step in refuted.root.steps] == [ql.parse("go")]


@pytest.mark.parametrize("text", ["<@_*>[]false", "mu X. []false | <>X", "nu X. <>true & []X"])
def test_a_long_path_is_elided(text):
    n = 20_000
    account = ql.why(ql.KripkeModel.from_arrays(n + 1, range(n), range(1, n + 1), start=0), text)
    assert account.path.worlds == tuple(range(n + 1))
    assert "11 -> 12 … 19,984 more steps … 19996 -> 19997" in str(account)
    assert len(str(account)) < 5_000 and len(account.html()) < 20_000


def test_the_alternating_bit_protocol(data):
    model, r, s = ql.load(data / "lts" / "abp.aut"), '"r1(d1)"', '"s4(d1)"'
    assert ql.why(model, "[@_*]<@_>true")
    often = ql.why(model, f"nu X. mu Y. <@{r}>X | <@!{r}>Y")
    assert ("r1(d1)", False) in moves(model, often.cycle)
    unread = ql.why(model, f"nu X. [@!{r}]X & [@{s}]false")
    assert unread and not any(model.successors(w, "s4(d1)") for w in unread.support)
    lost = ql.why(model, f"[@_*;{r}] mu Y. [@!{s}]Y")
    assert not lost and lost.path.relations == ("r1(d1)",)
    forever = {relation for relation, _ in moves(model, lost.root.steps[0].cycle)}
    assert "i" in forever and "s4(d1)" not in forever
    fair = ql.why(model, f"[@_*;{r}] nu X. mu Y. [@!({s}|i)]Y & [@i]X")
    assert fair and all(step.support and step.steps[0].stage for step in fair.root.steps)


def test_a_body_too_large_to_trace_is_explained_by_stages(monkeypatch):
    monkeypatch.setattr("qlogic.semantics.unfolding.MAX_PARTS", 2)
    account = ql.why(gallery.chain(3), "mu X. []false | <>X")
    assert account.path is None
    assert [step.stage for step in all_steps(account.root) if step.stage] == [4, 3, 2, 1]


def test_a_deep_nest_of_fixpoints_is_explained_without_unfolding_it():
    text = "".join(f"mu X{i + 1}. X{i} | <>" for i in range(400)) + "p"
    account = ql.why(ql.KripkeModel({0: "p"}, [(0, 0)], start=0), text, steps=1)
    assert (account.holds, account.stage, account.path) == (True, 1, None)
