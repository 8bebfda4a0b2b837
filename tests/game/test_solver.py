import itertools
import json
import pickle
import random

import numpy as np
import pytest

import qlogic as ql
from qlogic import KripkeModel, solve_game
from qlogic.game import RULE_NAMES, reach
from qlogic.game.round_problem import find_twins
from qlogic.game.values import EITHER, NEITHER
from tests import oracle
from tests.game.brute_force import LOOP_AND_PAIR, VARIANTS, near_copies, player, random_game


def chain(length):
    return KripkeModel.from_arrays(length + 1, range(length), range(1, length + 1)).at(0)


def star(leaves):
    return KripkeModel.from_arrays(leaves + 1, [0] * leaves, range(1, leaves + 1)).at(0)


def test_reference_cases(data):
    for case in json.loads((data / "cases" / "game.json").read_text()):
        model = KripkeModel(**case["model"])
        variant = {key: case[key] for key in ("without", "unfinished") if key in case}
        solution = solve_game(*map(model.at, case["at"]), case["logic"], case["rounds"], **variant)
        assert solution.winner == case["winner"], case


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_the_winner_is_the_brute_force_players(variant):
    rng, winners = random.Random(str(variant)), set()
    for trial in range(20):
        model, w, v, logic = near_copies(rng, 3) if trial % 2 else random_game(rng, size=5)
        winner = player(model, logic, **variant)
        for rounds in range(4):
            found = solve_game(model.at(w), model.at(v), logic, rounds, **variant).winner
            assert found == winner(w, v, 1, rounds), (model.edges, w, v, logic, rounds)
            winners.add((rounds, found))
    assert {(3, 1), (3, 2)} <= winners


def test_several_changes_of_rules_at_once():
    rng = random.Random(1)
    for _ in range(40):
        model, w, v, logic = random_game(rng, size=4, degree=2)
        variant = rng.sample(RULE_NAMES, rng.randint(2, 6)), rng.choice(["defender", "player2"])
        found = solve_game(model.at(w), model.at(v), logic, 3, *variant).winner
        assert found == player(model, logic, *variant)(w, v, 1, 3), (model.edges, logic, variant)


def test_the_winner_is_the_verdict_of_q_wl_and_the_formula_shows_it():
    rng, depths = random.Random(2), set()
    for trial in range(150):
        model, w, v, logic = near_copies(rng) if trial % 2 else random_game(rng, 9, 4)
        a, b = model.at(w), model.at(v)
        for rounds in (1, 2, 3, None):
            solution, verdict = solve_game(a, b, logic, rounds), ql.compare(a, b, logic, rounds)
            assert (solution.winner == 2) == verdict.equivalent, (model.edges, w, v, logic, rounds)
            assert solution.least_rounds == (None if verdict.equivalent else verdict.depth)
        depths.add(solution.least_rounds)
        if solution.winner == 2:
            assert solution.formula is None
            continue
        assert oracle.extension(model, solution.formula) & {w, v} == {w}
        assert solution.formula.depth == solution.least_rounds
        assert solution.formula.quantifiers <= set(ql.Logic(logic).representation(9))
    assert {None, 0, 1, 2, 3, 4} <= depths


def test_saturation_agrees_with_the_shortcut():
    rng = random.Random(3)
    for trial in range(50):
        model, w, v, logic = near_copies(rng, 4) if trial % 2 else random_game(rng, degree=4)
        quick, general = (
            solve_game(model.at(w), model.at(v), logic, method=method)
            for method in ("auto", "saturation")
        )
        assert (quick.winner, quick.least_rounds) == (general.winner, general.least_rounds)
        assert general.winner == 2 or general.formula.depth == quick.least_rounds


def test_the_shortcut_needs_an_equivalence():
    def is_equivalence(*attacker_wins):
        table = np.where(attacker_wins, EITHER, NEITHER).astype(np.uint8)
        return find_twins([0], range(1, len(table)), table)[1].is_equivalence

    assert is_equivalence((0, 1), (1, 0))
    assert not is_equivalence((1, 1), (1, 0))
    assert not is_equivalence((0, 0, 1), (0, 0, 0), (1, 0, 0))


def test_unfinished_plays_decide_the_loop_against_the_pair():
    a, b = LOOP_AND_PAIR.at("w"), LOOP_AND_PAIR.at("v")
    for rounds in (1, 2, 7, 10**9):
        assert solve_game(a, b, "exactly(1)", rounds).winner == 1
        assert solve_game(a, b, "exactly(1)", rounds, unfinished="player2").winner == 2


@pytest.mark.parametrize(
    ("logic", "edges", "period"),
    [
        ("even", [(0, 1), (0, 2), (1, 0), (2, 0)], 2),
        ("exactly(1)", [(0, 0), (0, 1), (0, 2), (1, 0), (2, 2)], 3),
    ],
)
def test_a_winner_that_alternates_is_known_for_any_number_of_rounds(logic, edges, period):
    model = KripkeModel(range(3), edges)
    expected = [player(model, logic, ["spill"])(0, 1, 1, rounds) for rounds in range(30)]
    assert set(expected[-period:]) == {1, 2} and expected[9:-period] == expected[9 + period :]

    def winner(rounds):
        return solve_game(model.at(0), model.at(1), logic, rounds, "spill").winner

    assert list(map(winner, range(30))) == expected
    assert [winner(rounds + period * 10**9) for rounds in range(24, 30)] == expected[24:]


def test_deep_models_need_no_recursion():
    solution = solve_game(chain(1500), chain(1501), "basic")
    assert solution.least_rounds == solution.formula.depth == 1501
    assert solve_game(chain(1500), chain(1500), "basic", rounds=10**9).winner == 2


def test_only_positions_within_reach_are_solved():
    assert solve_game(chain(500), chain(501), "basic", rounds=2).positions_solved == 4
    forked = KripkeModel.from_arrays(501, [0, *range(500)], [500, *range(1, 501)])
    assert solve_game(forked.at(0), chain(500), "graded").positions_solved == 1


@pytest.mark.parametrize(
    ("logic", "winner"), [("graded", 1), ("even", 1), ("ratio", 2), ("more", 2)]
)
def test_stars(logic, winner):
    assert solve_game(star(40), star(41), logic).winner == winner


def test_names_change_nothing():
    names = ['a"b', "tab\there", "é", "x). y(", 1, "1", "%* \n", (0, 1)]
    rng = random.Random(5)
    for _ in range(15):
        model, w, v, logic = random_game(rng, size=8)
        odd = KripkeModel(
            {names[u]: [f'"{p}\t' for p in model.propositions(u)] for u in model.worlds},
            [(names[s], names[t], f"{r}é\n") for s, t, r in model.triples()],
        )
        plain = solve_game(model.at(w), model.at(v), logic)
        renamed = solve_game(odd.at(names[w]), odd.at(names[v]), logic)
        assert (renamed.winner, renamed.least_rounds) == (plain.winner, plain.least_rounds)
        shown = list(map(renamed.game.name, model.worlds))
        assert list(map(renamed.game.world, shown)) == list(model.worlds)
        assert all(line.isprintable() for line in renamed.sample_play().transcript)


def test_a_quantifier_whose_meaning_changes_is_asked_afresh():
    threshold = 2
    q = ql.Quantifier("enough", lambda k: k >= threshold)
    assert solve_game(star(1), star(2), q).winner == 1
    threshold = 1
    assert solve_game(star(1), star(2), q).winner == 2


def test_a_solution_survives_pickling():
    solution = pickle.loads(pickle.dumps(solve_game(chain(2), chain(3), "graded")))
    assert (solution.formula.depth, solution.sample_play().winner) == (3, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"without": ["spill"]}, "needs a number of rounds"),
        ({"unfinished": "player2"}, "needs a number of rounds"),
        ({"rounds": 1, "without": ["too_few"]}, "did you mean 'too-few'"),
        ({"rounds": 1, "without": 5}, "no rule 5"),
        ({"rounds": 1, "unfinished": "attacker"}, "'defender' or 'player2'"),
        ({"rounds": -1}, "whole number"),
        ({"rounds": 1.5}, "whole number"),
        ({"method": "guess"}, "'auto' or 'saturation'"),
        ({"timeout": "soon"}, "number of seconds"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ql.ArgumentError, match=message):
        solve_game(star(1), star(2), "basic", **arguments)


def test_limits_are_stated(monkeypatch):
    with pytest.raises(ql.LimitError, match="limit of 1,000"):
        solve_game(star(1001), star(2), "basic")
    with pytest.raises(ql.LimitError, match="width 4"):
        solve_game(star(30), star(31), "{k1 > k4}")
    with pytest.raises(ql.LimitError, match="2,000,000 ground rules"):
        solve_game(star(80), star(81), "more", rounds=1, without="spill")
    dense = KripkeModel(range(400), itertools.combinations(range(400), 2))
    with pytest.raises(ql.LimitError, match="2,000,000,000 pairs of successors"):
        solve_game(dense.at(0), dense.at(1), "basic", rounds=2)
    monkeypatch.setattr(reach, "MAX_POSITIONS", 100)
    with pytest.raises(ql.LimitError, match="more than 100 positions"):
        solve_game(chain(200), chain(201), "basic")


def test_out_of_time_is_unknown():
    with pytest.raises(ql.OutOfTimeError, match="unknown"):
        solve_game(star(1), star(1), "basic", timeout=0)
    worlds = {w: [f"p{w}"] for w in range(30)} | {"w": [], "v": []}
    model = KripkeModel(worlds, itertools.product("wv", range(30)))
    with pytest.raises(ql.OutOfTimeError, match="unknown"):
        solve_game(model.at("w"), model.at("v"), "equal", 1, "contest-reply", timeout=0.5)


def test_a_solution_is_sound_after_an_interrupt():
    interrupt_at = {3}

    def some(n, k):
        if n in interrupt_at:
            interrupt_at.clear()
            raise KeyboardInterrupt
        return k > 0

    model = KripkeModel("wvabxyz", map(tuple, ["wa", "vb", "ax", "ay", "az"]))
    solution = solve_game(model.at("w"), model.at("v"), ql.Quantifier("any", some), rounds=1)
    with pytest.raises(KeyboardInterrupt):
        solution.sample_play(rounds=2)
    assert (solution.winner, solution.sample_play(rounds=2).winner) == (2, 1)
