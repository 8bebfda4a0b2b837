"""What only large games would meet, brought about in small ones and held against brute force."""

import contextlib
import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import qlogic as ql
from qlogic import KripkeModel, asp, jit, solve_game
from qlogic.game import Game, Rules, Solution, instances, outcomes, positions, reach, small_rounds
from qlogic.game.rounds import FORCED, solve_round
from qlogic.game.shapes import Shape
from qlogic.game.values import EITHER, NEITHER
from qlogic.progress import time_limit
from tests import oracle
from tests.game.brute_force import VARIANTS, near_copies, player, random_game, random_logic
from tests.game.test_frames import by_hand, games, sides


def assert_all_positions_are_right(model, w, v, logic, rounds, variant):
    solution = solve_game(model.at(w), model.at(v), logic, rounds, **variant)
    winner = player(model, logic, **variant)
    for (a, b), most in solution.solved_positions().items():
        for left in range(1 + (5 if most is None else most)):
            expected = winner(model.worlds[a], model.worlds[b], 1, left)
            assert solution.winner_at(a, b, left) == expected, (model.edges, a, b, logic, left)
    assert solution.sample_play().winner == solution.winner == winner(w, v, 1, rounds)
    if model.propositions(w) == model.propositions(v):
        assert (asp.solve(solution.export()) is not None) == (solution.winner == 1)
    if solution.formula is not None:
        assert oracle.extension(model, solution.formula) & {w, v} == {w}
    return solution


# For each shortcut, the thresholds at which small games take it, or are denied it.
THRESHOLDS = {
    "wins last": {"positions._SMALL": 0},
    "no coarser rounds": {"outcomes._promising_parts": lambda _: []},
    "attacks by merged classes": {"positions._FEW_CLASSES": 0},
    "no stand-ins": {"small_rounds._FEW_ARRANGEMENTS": 0},
    "no shared grounding": {"small_rounds._FEW_CHOICES": 0, "small_rounds._FEW_CELLS": 0},
    "long searches": {
        f"small_rounds.wins_{way}": lambda *_: None for way in ("forced", "searched")
    },
    "no room": {
        "reach._FIRST_CAPACITY": 1,
        "reach.BATCH": 0,
        "shapes.BATCH": 0,
        "induction._CHANGES_AT_ONCE": 1,
        "shapes._TEXT": 0,
        "outcomes._MEMORY": 600,
    },
}


@pytest.fixture(params=THRESHOLDS)
def rng(request, monkeypatch):
    monkeypatch.setattr(outcomes, "_remembered", outcomes.Outcomes)
    for name, value in THRESHOLDS[request.param].items():
        monkeypatch.setattr(f"qlogic.game.{name}", value)
    return random.Random(request.param)


def test_each_shortcut_leaves_all_values_as_they_are(rng):
    for trial, variant in enumerate([*VARIANTS, {}, {}, {}, {}, {}, {}]):
        model, w, v, logic = near_copies(rng, 3) if trial % 2 else random_game(rng, size=5)
        labels = {u: model.propositions(u) for u in model.worlds}
        unreached = {u: [] for u in range(6, 60)}  # so that positions are hashed
        padded = KripkeModel(labels | unreached, model.edges)
        assert_all_positions_are_right(padded, w, v, logic, 3, variant)


def test_each_shortcut_holds_on_frames(rng):
    for first, second, logic, whole in games(rng.choice(["converse, global", "2 variables"]), 3):
        model, w, v = by_hand(first, second, logic, whole)
        winner = player(model, logic.plain.representation(3))
        assert solve_game(*sides(first, second, whole), logic, 3).winner == winner(w, v, 1, 3)


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_peers_are_interchangeable(variant):
    """Successors with labels of their own, of which some occur at both pebbles."""
    rng = random.Random(str(variant))
    for _ in range(6):
        labels = {u: [f"p{u // rng.choice([1, 1, 2])}"] for u in range(5)} | {"w": [], "v": []}
        edges = [(w, u) for w in "wv" for u in rng.sample(range(5), rng.randint(3, 4))]
        model, q = KripkeModel(labels, edges), oracle.random_quantifier(rng)
        solution = solve_game(model.at("w"), model.at("v"), q, 1, **variant, method="saturation")
        assert solution.winner == player(model, q, **variant)("w", "v", 1, 1)


@pytest.mark.parametrize("variant", [{}, {"without": "spill"}], ids=str)
def test_twins_are_told_apart_by_rows_of_several_words(variant, monkeypatch):
    """The kernel's shape of the first round is the one that `find_twins` gives."""

    def outline(shape):
        return sorted(shape.sizes), sorted(shape.values)

    rng, written = random.Random(8), []
    monkeypatch.setattr(outcomes, "_remembered", outcomes.Outcomes)
    monkeypatch.setattr(Shape, "read", lambda t, read=Shape.read: written.append(t) or read(t))
    for degree in range(4, 13):
        labels = {u: [f"p{u // 4}"] for u in range(14)} | {"w": [], "v": []}
        edges = [(u, x) for u in range(14) for x in rng.sample(range(4), rng.randrange(4))]
        edges += [(w, u) for w in "wv" for u in rng.sample(range(14), degree)]
        model = KripkeModel(labels, edges)
        solution = solve_game(model.at("w"), model.at("v"), "even", 2, **variant)
        [problem] = solution._positions.problems(*solution.game.start, 2)
        assert outline(problem.shape) in [outline(Shape.read(text)) for text in written.copy()]
        written.clear()


def test_neighborhoods_with_the_same_members_share_a_round(monkeypatch):
    monkeypatch.setattr(reach, "MAX_ENCOUNTERS", 3)
    a, b = (KripkeModel(range(n), itertools.product(range(n), repeat=2)).at(0) for n in (30, 31))
    assert solve_game(a, b, "majority").winner == 2
    loopless = KripkeModel(range(5), itertools.permutations(range(5), 2))
    with pytest.raises(ql.LimitError, match="3 different pairs of neighborhoods"):
        solve_game(loopless.at(0), loopless.at(1), "basic")


def test_a_position_counts_once_however_many_relations_it_has(monkeypatch):
    model = KripkeModel(range(9), [(w, (w + 1) % 9, f"r{r}") for w in range(9) for r in range(40)])
    monkeypatch.setattr(reach, "MAX_POSITIONS", 18)
    assert solve_game(model.at(0), model.at(1), "graded").positions_solved == 18
    monkeypatch.setattr(reach, "MAX_MOVES", 18 * 40 - 1)
    with pytest.raises(ql.LimitError, match="719 positions, counted once in each relation"):
        solve_game(model.at(0), model.at(1), "graded")


def test_few_successors_may_have_any_number_of_pairs(monkeypatch):
    model = KripkeModel(range(5), itertools.permutations(range(5), 2))
    monkeypatch.setattr(reach, "MAX_PAIRS", 100)
    assert solve_game(model.at(0), model.at(1), "basic").winner == 2
    monkeypatch.setattr(reach, "MAX_SUCCESSORS", 100)
    with pytest.raises(ql.LimitError, match="100 pairs of successors"):
        solve_game(model.at(0), model.at(1), "basic")


def test_trouble_far_from_the_start_is_found_in_few_attempts(monkeypatch):
    def broom(mark):
        labels = {w: ["p"] * (w == mark) for w in range(303)}
        return KripkeModel(labels, [*itertools.pairwise(range(302)), (300, 302)]).at(0)

    attempts, solve = [], positions.solve_positions
    monkeypatch.setattr(positions, "solve_positions", lambda *a: attempts.append(1) or solve(*a))
    partial = ql.Quantifier("partial", lambda n, k: k / (2 - n) > 0)
    with pytest.raises(ql.QuantifierError, match="divides by zero"):
        solve_game(broom(None), broom(None), partial)
    assert len(attempts) < 30
    assert solve_game(broom(None), broom(300), partial).least_rounds == 300


def test_a_hard_round_beyond_the_first_win_is_not_waited_for():
    labels = {u: [f"p{u}"] for u in range(30)} | {"w": [], "v": [], "hub": []}
    model = KripkeModel(labels, [("w", "hub"), *(("hub", u) for u in range(30))])
    solution = solve_game(model.at("w"), model.at("v"), "equal", timeout=30, method="saturation")
    assert solution.least_rounds == 1


def test_no_winner_is_given_for_what_was_not_solved():
    model = KripkeModel(range(9), itertools.pairwise(range(9)))
    solution = solve_game(model.at(0), model.at(1), "basic", 2)
    assert solution.winner_at(2, 1, 1) == 2
    for w, v, rounds in (7, 8, 1), (0, 1, 8), (0, 1, None), (1, 2, 2), (0, 9, 0), (-1, 0, 0):
        with pytest.raises(ql.ArgumentError, match="did not solve"):
            solution.winner_at(w, v, rounds)


def test_remembered_rounds_go_by_meaning_and_not_by_name():
    model = KripkeModel("wvab", map(tuple, ["wa", "va", "vb"]))
    for condition, winner in ("k > 1", 1), ("k > 0", 2), ("k > 1", 1):
        q = ql.Quantifier("enough", condition)
        for logic in q, ql.Family("own", lambda _, q=q: [q]):
            assert solve_game(model.at("w"), model.at("v"), logic).winner == winner


def test_threads_and_interrupts_leave_the_remembered_rounds_sound(monkeypatch):
    rng, admits = random.Random(6), asp.OpenProgram.admits
    cases = [(*near_copies(rng, 3)[:3], rng.choice(VARIANTS)) for _ in range(16)]
    logic, calls = "{k % 3 == 1 or n == k + 3}", itertools.count()

    def interrupted(self, facts):
        if next(calls) % 5 == 0:
            raise KeyboardInterrupt
        return admits(self, facts)

    def winner(model, w, v, variant):
        while True:
            with contextlib.suppress(KeyboardInterrupt):
                return solve_game(model.at(w), model.at(v), logic, 3, **variant).winner

    small_rounds.wins_forced.cache_clear()
    small_rounds.wins_searched.cache_clear()
    monkeypatch.setattr(asp.OpenProgram, "admits", interrupted)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(winner, *zip(*cases, strict=True)))
    assert found == [player(m, logic, **variant)(w, v, 1, 3) for m, w, v, variant in cases]
    assert next(calls) > 10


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


@pytest.mark.parametrize("coarsens", [True, False])
def test_a_forced_round_is_won_if_some_union_of_classes_gets_two_answers(monkeypatch, coarsens):
    if not coarsens:
        monkeypatch.setattr(outcomes, "_promising_parts", lambda _: [])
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


@pytest.mark.parametrize(
    ("logic", "size"),
    [
        ("even", lambda i: (i % 7 + 1, i % 5 * 2 + (i % 7 + 1) % 2)),
        ("majority", lambda i: (i % 6 + 1, 2 * (i % 6 + 1))),
        ("basic", lambda i: (i % 7 + 1, i % 4 + 1)),
    ],
)
def test_a_lost_round_of_many_uneven_classes_takes_few_conflicts(logic, size):
    shape = Shape(tuple(sorted(map(size, range(40)))))
    offered = list(enumerate(ql.Logic(logic).representation(max(shape.degrees))))
    facts = instances.forced_facts(instances.Instance([shape], [offered]))
    program = asp.encoding("qlogic.game", "forced.lp")
    assert asp.OpenProgram(program, facts, [("unused",)]).admits([]) is False


def test_solutions_of_one_game_share_only_what_was_finished(monkeypatch):
    rng, calls, append = random.Random(7), itertools.count(), reach.append

    def interrupted(*arguments):
        if next(calls) == 3:
            raise KeyboardInterrupt
        append(*arguments)

    monkeypatch.setattr(jit, "_IS_DISABLED", True)
    monkeypatch.setattr(reach, "append", interrupted)
    for _ in range(12):
        model, w, v, logic = near_copies(rng, 3)
        game, winner = Game(model.at(w), model.at(v), logic), player(model, logic)
        calls = itertools.count()
        with contextlib.suppress(KeyboardInterrupt):
            Solution(game, 3)
        calls = itertools.count(4)
        for rounds in rng.sample([1, 2, 3, None], 4):
            solution = Solution(game, rounds, method=rng.choice(["auto", "saturation"]))
            for (a, b), most in solution.solved_positions().items():
                left = 3 if most is None else most
                expected = winner(model.worlds[a], model.worlds[b], 1, left)
                assert solution.winner_at(a, b, left) == expected


def test_a_solution_does_not_depend_on_earlier_ones_of_its_game():
    model = KripkeModel("abc", [("a", "b"), ("b", "c"), ("c", "c")])
    for without, rounds in itertools.product([(), "spill"], range(1, 5)):
        fresh, used = (Game(model.at("a"), model.at("b"), "even", without) for _ in range(2))
        expected = Solution(fresh, rounds).solved_positions()
        Solution(used, 9)
        assert Solution(used, rounds).solved_positions() == expected


def test_a_time_limit_holds_in_a_round_of_few_classes_and_many_cells():
    model = KripkeModel({"w": [], "a": ["p"], "b": []}, [("w", "a"), ("w", "b")]).at("w")
    offer = small_rounds.Offer([(0, ql.Quantifier("wide", "k1 > k8"))])
    assert [*small_rounds.forced_verdicts(Shape(((1, 1),)), offer)] == [None]  # it can be stopped
    with pytest.raises(ql.OutOfTimeError):
        solve_game(model, model, "{k1 > k7}", timeout=0.1)


def test_a_time_limit_holds_while_the_facts_of_a_round_are_made():
    class Unread(list):
        def __iter__(self):
            yield from itertools.repeat(("gap", 0), 20_000)
            pytest.fail("all facts were read after time had run out")

    with pytest.raises(ql.OutOfTimeError), time_limit(0):
        solve_round(FORCED, Unread(), Shape(((1, 1),) * 20), width=1)
    with pytest.raises(ql.OutOfTimeError), time_limit(0):
        instances.rule_facts(Rules(), {2: 5})
