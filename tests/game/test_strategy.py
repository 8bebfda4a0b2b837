import random
import subprocess
import sys

import pytest

import qlogic as ql
from qlogic import asp, progress, solve_game
from qlogic.game import Match, Phase
from tests.game.brute_force import LOOP_AND_PAIR, VARIANTS, near_copies, player, random_game


def explore(solution):
    """Visits every state of every play, and holds the advice there against the referee's minimax.

    So from wherever a player can win, following the advice beats every opponent.
    """
    referee, winners, phases = solution.referee(), {}, set()

    def winner():
        state = referee.state
        if state.winner is None and state not in winners:
            outcomes = {}
            for move in list(referee.legal_moves()):
                referee.play(move)
                outcomes[move] = winner()
                referee.undo()
            can_win = state.player in outcomes.values()
            advice = solution.advice(referee)
            assert advice.winning == can_win == (outcomes[advice.move] == state.player), str(
                referee
            )
            winners[state] = state.player if can_win else 3 - state.player
            phases.add((state.phase, can_win))
        return state.winner or winners[state]

    return winner(), phases


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_the_strategy_beats_every_opponent(variant):
    rng, winners, phases = random.Random(f"strategy {variant}"), [], set()
    while len(winners) < (6 if variant else 24):
        model, w, v, logic = random_game(rng, size=3, degree=2)
        wide = any(q.width > 1 for q in ql.Logic(logic).representation(2))
        if model.edge_count < 2 or (wide and len(model.relations) > 1):
            continue
        rounds = 1 if wide else 2
        winner, seen = explore(
            solution := solve_game(model.at(w), model.at(v), logic, rounds, **variant)
        )
        assert winner == solution.winner == player(model, logic, **variant)(w, v, 1, rounds)
        winners.append(winner)
        phases |= seen
    if not variant:
        assert set(winners) == {1, 2}
        assert len(phases) == 2 * (len(Phase) - 1)


def test_the_strategy_beats_random_opponents_on_larger_games():
    rng = random.Random(1)
    for trial in range(40):
        model, w, v, logic = near_copies(rng) if trial % 2 else random_game(rng, 7, 4)
        solution = solve_game(model.at(w), model.at(v), logic, rounds=rng.randint(2, 5))
        assert solution.sample_play().winner == solution.winner
        match = Match(solution, human=3 - solution.winner)
        while not match.over:
            option = rng.choice(match.referee.options())
            match.play(rng.choice(list(option.moves())))
        assert match.referee.winner == solution.winner


def test_player_1_wins_the_loop_against_the_pair_by_defending():
    solution = solve_game(LOOP_AND_PAIR.at("w"), LOOP_AND_PAIR.at("v"), "exactly(1)")
    play = solution.sample_play(rounds=3)
    assert (play.winner, play.state.defender) == (1, 1)
    assert "  The roles swap: Player 1 now defends." in play.transcript
    endless = solution.sample_play(rounds=10**9, most_rounds=4)
    assert endless.winner is None and endless.state.rounds_left == 10**9 - 4


def test_rounds_to_spare_are_not_wasted():
    model = ql.KripkeModel(range(5), [(0, 0), (0, 1), (2, 2), (2, 3), (3, 4)])
    solution = solve_game(model.at(0), model.at(2), "basic", rounds=1000)
    play = solution.sample_play()
    assert play.winner == 1
    assert play.rounds - play.state.rounds_left <= solution.least_rounds


def test_a_match_takes_back_moves_in_pairs():
    solution = solve_game(LOOP_AND_PAIR.at("w"), LOOP_AND_PAIR.at("v"), "exactly(1)")
    match = Match(solution, human=2, rounds=3)
    opening = match.referee.state
    assert opening.player == 2 and not match.can_undo and not match.hint().winning
    with pytest.raises(ql.ArgumentError, match="no move to take back"):
        match.undo()
    match.play(match.hint().move)
    match.undo()
    assert match.referee.state == opening
    while not match.over:
        match.play(match.hint().move)
    with pytest.raises(ql.ArgumentError, match="Player 1 wins"):
        match.hint()
    match.restart()
    assert match.referee.state == opening
    with pytest.raises(ql.ArgumentError, match="Player 1 or 2"):
        Match(solution, human=3)


def test_a_long_search_for_a_move_shows_progress(monkeypatch):
    solution = solve_game(LOOP_AND_PAIR.at("w"), LOOP_AND_PAIR.at("v"), "exactly(1)")
    shown = set()
    monkeypatch.setattr(progress.Task, "advance", lambda task: shown.add(task._description))
    monkeypatch.setattr("qlogic.game.rounds._BRIEF_FACTS", 0)
    monkeypatch.setattr("qlogic.asp.child.POLL_SECONDS", 0)
    asp.end_idle_children()  # a new one takes a while to answer
    assert solution.advice(solution.referee()).winning
    assert shown == {"Finding a move"}


def test_advice_is_only_for_plays_of_the_same_game():
    one, other = (solve_game(LOOP_AND_PAIR.at("w"), LOOP_AND_PAIR.at(v), "basic") for v in "uv")
    with pytest.raises(ql.ArgumentError, match="another game"):
        one.advice(other.referee())


def test_an_export_is_satisfiable_exactly_if_player_1_wins():
    rng, seen = random.Random(2), set()
    for _ in range(60):
        model, w, v, logic = random_game(rng)
        variant = rng.choice([{}, rng.choice(VARIANTS)])
        solution = solve_game(model.at(w), model.at(v), logic, 2, **variant)
        refused = model.propositions(w) != model.propositions(v)
        for encoding in ("saturation", "forced"):
            if refused or (variant and encoding == "forced"):
                with pytest.raises(ql.ArgumentError, match=r"no round is played|standard rules"):
                    solution.export(encoding)
                continue
            answer = asp.solve(solution.export(encoding), brief=True)
            assert (answer is not None) == (solution.winner == 1), (model.edges, w, v, logic)
            seen.add((encoding, solution.winner))
    assert len(seen) == 4


@pytest.mark.parametrize("encoding", ["saturation", "forced"])
def test_an_export_runs_in_plain_clingo_whatever_the_names(encoding, tmp_path):
    w, v, leaf = "*% \n:- not x.", 'é"\t', "%*"
    model = ql.KripkeModel([w, v, leaf], [(w, leaf, "\n#include <x>.")])
    path = tmp_path / "round.lp"
    path.write_text(solve_game(model.at(w), model.at(v), "basic").export(encoding), "utf-8")
    run = subprocess.run([sys.executable, "-m", "clingo", path], capture_output=True, text=True)
    assert "\nSATISFIABLE" in run.stdout and "attack(1,2,0)" in run.stdout
    assert run.stderr == ""
