"""The classical game, against a brute-force one on frames defined by hand."""

import functools
import random

import pytest

import qlogic as ql
from qlogic import gallery
from qlogic.game import Accept, Answer, IllegalMoveError, Match, Step, solve_classical_game
from tests import oracle
from tests.frame import definitions

CLAUSES = ["", "converse", "global", "weak", "converse, global", "weak, converse", "@a;tau"]


def brute_force(first, second, logic):
    """Whether Player 1 wins, from a world of each model and with so many rounds left."""
    names = sorted({*first.relations, *second.relations}, key=str)
    a, b = (definitions.saturated(model, logic, names) for model in (first, second))

    @functools.cache
    def wins(w, v, rounds):
        if a.propositions(w) != b.propositions(v):
            return True
        for r in {*a.relations, *b.relations} if rounds else ():
            xs, ys = oracle.successors(a, w, r), oracle.successors(b, v, r)
            forth = all(any(not wins(x, y, rounds - 1) for y in ys) for x in xs)
            back = all(any(not wins(x, y, rounds - 1) for x in xs) for y in ys)
            if not (forth and back):
                return True
        return False

    return wins


def explore(solution, referee, wins):
    """The winner by trying every play, with the brute force and the advice held against it."""
    if referee.winner is not None:
        return referee.winner
    state, winners = referee.state, {}
    for move in list(referee.legal_moves()):
        referee.play(move)
        winners[move] = explore(solution, referee, wins)
        referee.undo()
    winner = state.player if state.player in winners.values() else 3 - state.player
    move, winning = solution.advice(referee)
    assert winners[move] == winner and winning == (winner == state.player)
    if state.attack is None:
        (_, w), (_, v) = (solution.game.model.worlds[pebble] for pebble in state.pebbles)
        assert wins(w, v, state.rounds_left) == (winner == 1)
    return winner


@pytest.mark.parametrize("clause", CLAUSES)
def test_every_play_agrees_with_brute_force(clause):
    rng, logic, needed = random.Random(clause), ql.Logic("basic", with_=clause), set()
    for _ in range(12 if clause else 30):
        graph = oracle.random_model(rng, 3 if clause else 5, 2, "p", ("a", "tau"))
        a, b = definitions.near_copy(rng, graph), definitions.near_copy(rng, graph)
        if rng.random() < 0.5:  # near copies seldom differ
            b = oracle.random_model(rng, 3, 2, "p", ("a", "tau"))
        wins = brute_force(a, b, logic)
        for rounds in (None, rng.randint(0, 2)):
            solution = solve_classical_game(a.at(0), b.at(0), logic, rounds)
            least = next(
                (d for d in range(12 if rounds is None else rounds + 1) if wins(0, 0, d)), None
            )
            assert (solution.winner, solution.least_rounds) == (2 if least is None else 1, least)
            explore(solution, solution.referee(2 if rounds is None else rounds), wins)
            play = solution.sample_play()
            assert play.winner == solution.winner
            if least is not None:  # he wastes no round, and she gives none away
                assert sum(turn.move.kind == "step" for turn in play.turns) == least
            needed.add(least)
    assert None in needed and needed - {None, 0}


def test_both_pebbles_may_be_in_one_model():
    chain = gallery.chain(5)
    solution = solve_classical_game(chain.at(0), chain.at(1), rounds=10**9)
    play = solution.sample_play()
    assert (play.winner, len(play.turns)) == (1, 2 * solution.least_rounds - 1)
    assert solve_classical_game(chain.at(0), chain.at(0)).sample_play().winner == 2


def test_a_play_is_told_in_plain_words():
    match = Match(solve_classical_game(*gallery.coffee_machines), human=2)
    assert match.referee.instruction == (
        "Player 2 may answer with one of the coin successors of B:idle."
    )
    match.play(Answer(match.game.world("B:left")))
    assert match.referee.transcript[1:] == [
        "  Player 1 steps from A:idle to A:paid along coin.",
        "  Player 2 answers from B:idle to B:left along coin.",
        "Round 2 of 2: the pebbles are on A:paid and B:left, and Player 1 attacks.",
        "  Player 1 steps from A:paid to A:tea along tea.",
        "Player 1 wins: Player 2 cannot answer, as B:left has no tea successor.",
    ]
    full = ql.solve_game(*gallery.coffee_machines, "basic").sample_play()
    assert full.instruction.endswith("cannot reply, as B:left has no tea successor.")


def test_an_illegal_move_is_explained_and_changes_nothing():
    referee = solve_classical_game(*gallery.coffee_machines).referee()
    idle, paid, tea = map(referee.game.world, ["A:idle", "A:paid", "A:tea"])
    for move, reason in [
        (Step.to(tea, idle, "coin"), "A:tea is not one of the coin successors of A:idle"),
        (Step.to(paid, idle, "tea"), "A:paid is not one of the tea successors of A:idle"),
        (Step.to(tea, paid, "tea"), "a step goes from a pebble"),
        (Step.to("paid", idle, "coin"), "use game.world"),
        (Answer(paid), "cannot be played now"),
        (Accept(), "Player 1 may step from A:idle or B:idle"),
    ]:
        with pytest.raises(IllegalMoveError, match=reason):
            referee.play(move)
    referee.play(Step.to(paid, idle, "coin"))
    assert referee.why_illegal(Answer(paid)) == "A:paid is not one of the coin successors of B:idle"
    assert len(referee.turns) == 1


@pytest.mark.parametrize("logic", ["graded", "majority", "basic, even", "basic with 2 variables"])
def test_other_logics_have_no_classical_game(logic):
    with pytest.raises(ql.ArgumentError, match=f"is for basic, .* not for {logic};"):
        solve_classical_game(*gallery.coffee_machines, logic)
