"""What only large games would meet, brought about in small ones and held against brute force."""

import itertools
import random

import numpy as np
import pytest

import qlogic as ql
from qlogic import KripkeModel, solve_game
from qlogic.game import Rules, copies, outcomes, positions, reach
from qlogic.game.shapes import Shape
from qlogic.game.values import EITHER, NEITHER
from tests.game.brute_force import VARIANTS, near_copies, player, random_game, random_logic


def assert_all_positions_are_right(model, w, v, logic, rounds, variant):
    solution = solve_game(model.at(w), model.at(v), logic, rounds, **variant)
    winner = player(model, logic, **variant)
    for (a, b), most in solution.solved_positions().items():
        for left in range(1 + (5 if most is None else most)):
            expected = winner(model.worlds[a], model.worlds[b], 1, left)
            assert solution.winner_at(a, b, left) == expected, (model.edges, a, b, logic, left)
    assert solution.sample_play().winner == solution.winner == winner(w, v, 1, rounds)
    return solution


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_a_game_between_kinds_has_the_same_values(variant, monkeypatch):
    monkeypatch.setattr(reach, "MERGE_FROM", 0)
    monkeypatch.setattr(copies, "_PASS_COST", -(10**9))
    rng, fewer = random.Random(str(variant)), 0
    for trial in range(12):
        game = near_copies(rng, 3) if trial % 2 else random_game(rng, size=5)
        model, w, v, logic = game
        merged = assert_all_positions_are_right(*game, 3, variant)
        plain = solve_game(model.at(w), model.at(v), logic, 3, **variant, method="saturation")
        fewer += merged.positions_solved < plain.positions_solved
    assert fewer


def test_kinds_are_not_taken_on_trust(monkeypatch):
    monkeypatch.setattr(reach, "MERGE_FROM", 0)
    monkeypatch.setattr(copies, "_PASS_COST", -(10**9))
    monkeypatch.setattr(copies, "_mixed", lambda digests: digests % np.uint64(2))
    rng = random.Random(0)
    for _ in range(30):
        assert_all_positions_are_right(*near_copies(rng, 3), 3, {})


def test_positions_that_are_hashed_and_outgrow_their_room(monkeypatch):
    allocate, rng = reach.Reach._allocate, random.Random(1)
    monkeypatch.setattr(
        reach.Reach, "_allocate", lambda self, n: allocate(self, n if self.rounds else 2)
    )
    for _ in range(25):
        model, w, v, logic = near_copies(rng, 3)
        labels = {u: model.propositions(u) for u in model.worlds}
        padded = KripkeModel(labels | {u: [] for u in range(6, 60)}, model.edges)
        assert_all_positions_are_right(padded, w, v, logic, 4, rng.choice(VARIANTS))


def test_a_game_that_ends_with_the_first_win_has_the_same_values(monkeypatch):
    monkeypatch.setattr(positions, "_SMALL", 0)
    rng, ended_early = random.Random(3), 0
    for trial in range(40):
        game = near_copies(rng, 3) if trial % 2 else random_game(rng, size=5)
        solution = assert_all_positions_are_right(*game, 4, {})
        ended_early += solution.winner == 1 and solution.least_rounds < 4
    assert ended_early > 5


def test_a_win_is_not_taken_to_last_after_a_round_that_was_not_forced(monkeypatch):
    """This family's representations are too small, so Player 2's wins are not transitive."""
    family = ql.Family("fickle", lambda n: [["exactly(2)"], ["even"], ["all"]][n % 3])
    rng, not_forced = random.Random(4), 0
    for _ in range(60):
        model, w, v, _ = random_game(rng, size=7, degree=4)
        general = solve_game(model.at(w), model.at(v), family, 5, method="saturation")
        with monkeypatch.context() as patch:
            patch.setattr(positions, "_SMALL", 0)
            solution = solve_game(model.at(w), model.at(v), family, 5)
        assert solution.winner == general.winner
        not_forced += not solution._positions._wins_last
    assert not_forced


def test_a_long_game_on_models_that_differ_early_is_not_played_out(monkeypatch):
    monkeypatch.setattr(reach, "MAX_POSITIONS", 5000)
    rng = random.Random(5)
    edges = [(w, rng.randrange(300)) for w in range(300) for _ in range(3)]
    model = KripkeModel(range(301), [*edges, (300, 0)])
    solution = solve_game(model.at(0), model.at(300), "graded", rounds=50)
    assert (solution.winner, solution.least_rounds, solution.sample_play().rounds) == (1, 1, 1)
    with pytest.raises(ql.LimitError, match="5,000 positions"):
        solution.sample_play(rounds=50)


def test_a_forced_round_is_won_if_some_union_of_classes_gets_two_answers():
    rng, seen = random.Random(2), set()
    for trial in range(60):
        logic = ql.Logic(rng.choice(["basic", "even", "majority", "ratio", random_logic(rng)]))
        sizes = [(n := rng.randint(1, 2), n) for _ in range(rng.randint(2, 4))]
        sizes.append((rng.randint(0, 2), rng.randint(1, 9 if trial % 5 else 20)))
        degree = max(Shape(tuple(sizes)).degrees)

        def answers(q, cells, side, sizes=sizes):
            counts = [size[side] for size in sizes]
            return q.holds(np.bincount(cells, counts, 2**q.width).astype(int).tolist())

        won = any(
            answers(q, cells, 0) != answers(q, cells, 1)
            for q in logic.representation(degree)
            for cells in itertools.product(range(2**q.width), repeat=len(sizes))
        )
        text = np.array([len(sizes), *itertools.chain(*sizes)], np.int32).tobytes()
        assert outcomes.Outcomes(logic, Rules(), True)[text] == (EITHER if won else NEITHER)
        seen.add(won)
    assert seen == {True, False}


def test_the_pebble_game_on_long_cycles():
    def rings(worlds, length):
        edges = [(w, w - w % length + (w + 1) % length) for w in range(worlds)]
        return KripkeModel(range(worlds), edges, directed=False)

    pair = rings(14, 14), rings(14, 7)
    solution = solve_game(*pair, "graded with 3 variables")
    assert solution.least_rounds == solution.formula.depth == 4
    assert solution.sample_play().winner == 1
