"""The game under logics that have a `with`, against brute force on frames defined by hand."""

import random
import re

import pytest

import qlogic as ql
from qlogic import asp, gallery, solve_game
from qlogic.game import Attack, Contest, Game, Match, Referee
from qlogic.logic import Converse, Scope, Variable
from tests import oracle
from tests.frame import definitions
from tests.game.brute_force import player
from tests.game.test_strategy import explore

QUANTIFIERS = ["basic", "graded", "majority", "even", "exactly(1)", "more"]
CLAUSES = [
    "converse", "global", "converse, global", "weak", "weak, converse", "@_*", "@a;tau",
    "1 variable", "2 variables", "3 variables",
]  # fmt: skip


def startless(model):
    return ql.KripkeModel(model.worlds, model.edges)


HEXAGON, TRIANGLES = startless(gallery.hexagon), startless(gallery.two_triangles)


def by_hand(first, second, logic, whole):
    """One plain model on which the game is played, and the two worlds at which it starts."""
    if count := logic.modalities.variables:
        parts = [definitions.of_assignments(graph, count) for graph in (first, second)]
        start = (None if whole else 0, *[None] * (count - 1))
    else:
        names = sorted({*first.relations, *second.relations}, key=str)
        parts, start = [definitions.saturated(graph, logic, names) for graph in (first, second)], 0
    return ql.disjoint_union(*parts), (0, start), (1, start)


def games(clause, count):
    """Two similar graphs, a logic, and whether they are taken as wholes."""
    rng = random.Random(clause)
    for i in range(count):
        logic = ql.Logic(QUANTIFIERS[i % len(QUANTIFIERS)], with_=clause)
        small = logic.modalities.variables == 3 or str(logic).startswith("more")
        graph = oracle.random_model(rng, 2 if small else 3, 2, "p", ("a", "tau"))
        if len(graph.worlds) == 1 or not graph.edge_count:
            graph = ql.KripkeModel(range(2), [(0, 1, "a"), (1, 0, "tau"), (1, 1, "a")])
        whole = bool(logic.modalities.variables) and rng.random() < 0.5
        yield definitions.near_copy(rng, graph), definitions.near_copy(rng, graph), logic, whole


def sides(first, second, whole):
    return (first, second) if whole else (first.at(0), second.at(0))


@pytest.mark.parametrize("clause", CLAUSES)
def test_the_winner_is_the_brute_force_players_and_the_formula_shows_it(clause):
    winners = set()
    for first, second, logic, whole in games(clause, 12):
        model, w, v = by_hand(first, second, logic, whole)
        winner = player(model, logic.plain.representation(3))
        for rounds in range(4):
            solution = solve_game(*sides(first, second, whole), logic, rounds)
            assert solution.winner == winner(w, v, 1, rounds), (first.edges, second.edges, logic)
        winners.add(solution.winner)
        assert solution.sample_play().winner == solution.winner
        if (formula := solution.formula) is not None:
            assert formula.depth == min(d for d in range(4) if winner(w, v, 1, d) == 1)
            assert formula.free_variables <= (set() if whole else {"x"})
            assert 0 in oracle.extension(first, formula) - oracle.extension(second, formula)
    assert winners == {1, 2}


@pytest.mark.parametrize("clause", ["converse, global", "weak", "2 variables"])
@pytest.mark.parametrize("variant", [{"without": ["spill"]}, {"unfinished": "player2"}], ids=str)
def test_variants_and_exported_rounds(clause, variant):
    for first, second, logic, whole in games(clause, 5):
        model, w, v = by_hand(first, second, logic, whole)
        solution = solve_game(*sides(first, second, whole), logic, 2, **variant)
        winner = player(model, logic.plain.representation(3), **variant)
        assert solution.winner == winner(w, v, 1, 2)
        if winner(w, v, 1, 0) == 2:
            assert (asp.solve(solution.export(), []) is not None) == (solution.winner == 1)


def test_the_least_rounds_are_the_depth_that_compare_finds():
    depths = set()
    for first, second, logic, _ in definitions.cases():
        for whole in {False, bool(logic.modalities.variables)}:
            pair = sides(first, second, whole)
            depths.add(depth := solve_game(*pair, logic).least_rounds)
            assert depth == ql.compare(*pair, logic).depth, (first.edges, second.edges, logic)
    assert {None, 1, 2} <= depths


@pytest.mark.parametrize("clause", ["converse", "weak, global", "1 variable"])
def test_the_strategy_beats_every_opponent(clause):
    first, second = (ql.KripkeModel(range(2), [(0, 1, "a"), (1, u, "tau")]) for u in (0, 1))
    solution = solve_game(first.at(0), second.at(0), ql.Logic("basic", with_=clause), 2)
    assert explore(solution)[0] == solution.winner


@pytest.mark.parametrize("quantifiers", ["basic", "graded"])
def test_three_pebbles_tell_a_hexagon_from_two_triangles(quantifiers):
    assert solve_game(HEXAGON, TRIANGLES, f"{quantifiers} with 2 variables").winner == 2
    solution = solve_game(HEXAGON, TRIANGLES, f"{quantifiers} with 3 variables")
    assert solution.least_rounds == solution.formula.depth == 3
    assert "True in graph A and false in graph B: " in str(solution)
    assert oracle.extension(HEXAGON, solution.formula) == set(HEXAGON.worlds)
    assert not oracle.extension(TRIANGLES, solution.formula)
    transcript = solution.sample_play().transcript
    assert transcript[0].startswith("Round 1 of 3: no pebble is on the graphs A and B yet")
    assert any(line.startswith("Round 3 of 3") for line in transcript)  # she resists to the end


def test_an_empty_graph_has_a_game_too():
    empty = ql.KripkeModel([])
    assert str(solve_game(HEXAGON, empty, "basic with 2 variables").formula) == "<some x>true"
    assert solve_game(empty, empty, "basic with 2 variables").sample_play().winner == 2


def test_a_pebble_game_is_told_in_worlds():
    game = Game(gallery.hexagon, gallery.two_triangles, "basic with 3 variables")
    referee, (w, v) = Referee(game, 2), game.start
    [some] = game.quantifiers(w, v, y := Variable("y"))
    one, three, b = game.world("1", w, "y"), game.world("3", w, "y"), game.world("b", v, "y")
    assert game.name(one) == "(x=0, y=1)"
    with pytest.raises(ql.ModelError, match=re.escape("y cannot be moved to b from (x=0)")):
        game.world("b", w, "y")
    assert referee.why_illegal(Attack(w, y, some, (frozenset({b}),))) == (
        "X must lie within the worlds {0, 1, 2, 3, 4, 5}, and b is not one of them"
    )
    referee.play(Attack(w, y, some, (frozenset({one}),)))
    assert "putting y on a world in X = {1} and a world in A \\ X = {0, 2," in referee.instruction
    referee.play(Contest("contest-x", (one, three)))
    assert referee.transcript[1:] == [
        "  Player 1 plays some in A for y, with X = {1}.",
        "  Player 2 plays contest-x, putting y on 1 and 3.",
        "Player 1 wins: _(x, y), an edge from x to y, holds at (x=A:0, y=A:1) and not at "
        "(x=A':0, y=A':3).",
    ]


def test_a_move_says_what_it_ranges_over():
    chain = gallery.chain(2)
    solution = solve_game(chain.at(1), chain.at(0), "basic with converse, global")
    match = Match(solution)
    assert "@converse(_) for predecessors, @* for all worlds" in match.referee.instruction
    assert {o.relation for o in match.referee.options()} == {
        None,
        Converse(Scope.ANY_EDGE),
        Scope.ALL_WORLDS,
    }
    match.play(match.hint().move)
    assert "at 1 along @converse(_) (predecessors), with X = {0}" in match.referee.transcript[1]
    assert "Player 2 cannot reply, as 0 has no predecessor." in match.referee.instruction


def test_the_global_modality_keeps_to_one_graph():
    lit, dark = ql.KripkeModel({"w": [], "u": ["p"]}), ql.KripkeModel(["w"])
    assert solve_game(lit.at("w"), dark.at("w"), "basic with global").least_rounds == 1


def test_what_is_too_large_is_refused_with_a_way_out(monkeypatch):
    monkeypatch.setattr("qlogic.game.reach.MAX_POSITIONS", 10_000)
    ring, other = startless(gallery.cycle(25)), startless(gallery.cycle(26))
    with pytest.raises(ql.LimitError, match=r"10,000 positions.* at most rounds=2 or for fewer"):
        solve_game(ring, other, "basic with 3 variables")
    assert solve_game(ring, other, "basic with 3 variables", rounds=2).winner == 2
    assert solve_game(ring, other, "graded with 3 variables").least_rounds == 1
    with pytest.raises(ql.LimitError, match="all 1,001 worlds of a graph, which is past"):
        solve_game(gallery.cycle(1001), gallery.cycle(3), "basic with global")
