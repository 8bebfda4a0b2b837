"""The board without a browser: the messages that it takes, and the views that it sends."""

import itertools
import json
import random
import sys

import pytest

import qlogic as ql
from qlogic import gallery
from qlogic.game.wording import Wording
from qlogic.view.board.selection import Selection
from tests import oracle

pytest.importorskip("anywidget", reason="anywidget is not installed")

WIDGET = "application/vnd.jupyter.widget-view+json"
CLICKS = itertools.count()


def send(board, action, value=0, turn=None):
    turn, click = board.view["turn"] if turn is None else turn, str(next(CLICKS))
    board._handle_custom_msg({"action": action, "value": value, "turn": turn, "id": click}, [])
    assert board.view["answered"] == click
    return board.view["message"]


def controls(board):
    rows = [control for row in board.view["rows"] for control in row["controls"]]
    return [c for c in board.view["bar"] + rows + board.view["actions"] if c["enabled"]]


def nodes(board):
    return [node for graph in board.view["graphs"] for node in graph["nodes"]]


def press(board, *names):
    """Click buttons and worlds by name. Returns the answer to the last."""
    for name in names:
        buttons = [(c["action"], c["value"]) for c in controls(board) if c["text"] == name]
        worlds = [("click", node["world"]) for node in nodes(board) if node["name"] == name]
        message = send(board, *(worlds or buttons)[0])
    return message


def picked(board):
    return [node["name"] for node in nodes(board) if node["picked"]]


def random_games(count):
    rng = random.Random(4)
    for i in range(count):
        logic = ["basic", "majority", "more", "even", "graded", "exactly(1)"][i % 6]
        relations = ("a", "b") if i % 4 == 0 else (None,)
        a, b = (oracle.random_model(rng, 4, props="", relations=relations) for _ in "ab")
        yield rng, a.at(0), b.at(0) if i % 5 else a.at(a.worlds[-1]), logic


def test_hints_win_for_whoever_should():
    winners = set()
    for _, a, b, logic in random_games(12):
        winner = 2 if ql.compare(a, b, logic, 2).equivalent else 1
        board = ql.play(a, b, logic, 2, player=winner)
        while board.referee.winner is None:
            send(board, "hint")
            assert board.view["message"].startswith("You can win")
            send(board, "play")
            assert board.view["message"] == ""
        assert board.view["headline"] == "You win."
        winners.add(winner)
    assert winners == {1, 2}


def test_any_clicking_keeps_to_the_rules_and_moves_no_world():
    moves = 0
    for rng, a, b, logic in random_games(6):
        board = ql.play(a, b, logic, 2)
        places = [(node["x"], node["y"]) for node in nodes(board)]
        for _ in range(40):
            control, node = rng.choice(controls(board)), rng.choice(nodes(board))
            choices = [(control["action"], control["value"]), ("click", node["world"])]
            send(board, *rng.choice([*choices, ("play", 0)]))
            assert json.loads(json.dumps(board.view))["transcript"] == board.referee.transcript
            assert [(node["x"], node["y"]) for node in nodes(board)] == places
            moves += bool(board.referee.turns)
    assert moves > 50


def test_every_legal_move_can_be_clicked():
    kinds = set()
    for rng, a, b, logic in random_games(40):
        referee = ql.game.Referee(ql.game.Game(a, b, logic), 3)
        while referee.winner is None:
            for option in referee.options():
                for move in itertools.islice(option.moves(), 20):
                    wording = Wording(referee.game, referee.state.pebbles)
                    wanted, selection = (Selection(referee.options(), wording) for _ in "ab")
                    wanted.adopt(move)
                    selection.choose(option)
                    for i, (pool, pick) in enumerate(zip(option.pools, wanted.picks, strict=True)):
                        for world in pick - pool.required:
                            selection.active = i
                            assert selection.click(world) == ""
                    assert selection.move == wanted.move == move
                    kinds.add(move.kind)
            referee.play(rng.choice([*rng.choice(referee.options()).moves()]))
    assert kinds == {"attack", "accept", "reply", "answer", *ql.game.RULE_NAMES}


def test_a_click_on_the_other_side_changes_the_pebble_and_a_stray_one_is_explained():
    board = ql.play(*gallery.coffee_machines, "basic")
    world = board.referee.game.world
    send(board, "click", world("B:left"))
    pressed = [control["text"] for control in controls(board) if control["pressed"]]
    assert pressed == ["Player 1", "B:idle", "coin", "some", "X = {B:left}"]
    send(board, "click", world("A:tea"))
    assert board.view["message"].startswith("A:tea is not a successor")


def test_a_double_click_plays_once():
    board = ql.play(*gallery.coffee_machines, "basic")
    send(board, "hint")
    turn = board.view["turn"]
    send(board, "play", turn=turn)
    transcript = board.referee.transcript
    send(board, "play", turn=turn)
    assert board.referee.transcript == transcript
    assert len(ql.draw(board).picture.panels) == 1
    send(board, "restart")
    assert board.referee.turns == []


def test_a_reader_without_a_kernel_sees_the_position(monkeypatch):
    shown = []
    for name in ("display", "update_display"):
        monkeypatch.setattr(f"qlogic.view.board.widget.{name}", lambda x, **_: shown.append(x))
    board = ql.play(*gallery.coffee_machines, "basic", classical=True)
    board._ipython_display_()
    still, widget = shown
    assert still["text/html"].count("<img") == 1 and "Run this cell" in still["text/html"]
    assert WIDGET in widget and WIDGET not in still
    press(board, "Hint", "A:paid", "A:tea")
    assert len(shown) == 4 and shown[-1]["text/html"].count("<img") == 1
    assert shown[-1]["text/plain"].endswith("B:left has no tea successor.")


def test_each_side_keeps_its_play_and_its_picks():
    board = ql.play(*gallery.coffee_machines, "basic")
    assert press(board, "Player 2") == ""
    press(board, "Player 1", "Hint", "Play this move", "B:left")
    transcript = board.referee.transcript
    assert "Your play as Player 1 is kept" in press(board, "Player 2")
    assert board.referee.transcript != transcript
    press(board, "Player 1")
    assert (board.referee.transcript, picked(board)) == (transcript, ["B:left"])


def test_picks_outlast_a_click_on_the_other_model_and_a_hint():
    board = ql.play(*gallery.coffee_machines, "basic")
    assert "Your pick of {B:left, B:right} is kept" in press(board, "B:left", "B:right", "A:paid")
    assert picked(board) == ["A:paid"]
    press(board, "B:left")
    assert picked(board) == ["B:left", "B:right"]
    assert "{B:left, B:right}" in press(board, "Hint").removeprefix("You can win from here")


def test_undo_takes_back_a_restart():
    board = ql.play(*gallery.coffee_machines, "basic", classical=True)
    press(board, "A:paid")
    transcript = board.referee.transcript
    assert "Undo brings back" in press(board, "Restart") and not board.referee.turns
    press(board, "Undo")
    assert board.referee.transcript == transcript
    press(board, "Undo")
    assert not board.referee.turns and "Undo" not in [c["text"] for c in controls(board)]


def test_in_the_classical_game_a_click_is_a_move():
    board = ql.play(*gallery.coffee_machines, "basic", classical=True)
    assert press(board, "A:tea") == "A:tea is not a successor of A:idle or B:idle."
    assert press(board, "Hint").startswith("You can win") and not board.referee.turns
    press(board, "A:paid", "A:tea")
    assert board.view["headline"] == "You win."
    assert board.view["instruction"].endswith("B:left has no tea successor.")
    press(board, "Player 2")
    assert [node["name"] for node in nodes(board) if node["pebbled"]] == ["A:paid", "B:idle"]
    assert press(board, "A:tea") == "A:tea is not one of the coin successors of B:idle."
    press(board, "B:right")
    assert board.view["headline"] == "The solver wins."
    assert len(ql.draw(board).picture.panels) == 2


def test_the_board_asks_which_of_several_steps_is_meant():
    chain = gallery.chain(2)
    board = ql.play(chain.at(0), gallery.loop, "basic with global", 2, classical=True)
    press(board, "1")
    assert not board.referee.turns and "Several steps lead to 1" in board.view["instruction"]
    press(board, "from 0 along @* (all worlds)")
    assert board.referee.transcript[1] == "  Player 1 steps from 0 to 1 along @* (all worlds)."


@pytest.mark.parametrize("clause", ["", "converse, global", "weak"])
def test_any_clicking_on_a_classical_board_and_then_its_hints(clause):
    rng, logic = random.Random(clause), ql.Logic("basic", with_=clause)
    a, b = (ql.KripkeModel(range(3), [(0, 1, "a"), (1, 2, "tau"), (2, u, "a")]) for u in (0, 2))
    board, moves = ql.play(a.at(0), b.at(0), logic, 3, classical=True), 0
    for _ in range(60):
        control, node = rng.choice(controls(board)), rng.choice(nodes(board))
        send(board, *rng.choice([(control["action"], control["value"]), ("click", node["world"])]))
        assert json.loads(json.dumps(board.view))["transcript"] == board.referee.transcript
        moves += len(board.referee.turns) > 1
    assert moves > 5
    send(board, "player", ql.solve_game(a.at(0), b.at(0), logic, 3).winner)
    send(board, "restart")
    while board.referee.winner is None:
        hint = press(board, "Hint")
        press(board, *picked(board))
        for row in board.view["rows"]:
            ways = [c["text"] for c in row["controls"]]
            press(board, max((w for w in ways if hint.endswith(w.split(" ", 2)[2] + ".")), key=len))
    assert board.view["headline"] == "You win."


def test_refusals(monkeypatch):
    with pytest.raises(ql.ArgumentError, match="Player 1 or 2"):
        ql.play(*gallery.role_swap, "basic", player=3)
    with pytest.raises(ql.ArgumentError, match="classical game is for basic"):
        ql.play(*gallery.role_swap, "majority", classical=True)
    with pytest.raises(ql.LimitError, match="more of a model than a picture holds"):
        ql.play(gallery.star(p=400), gallery.star(p=401), "graded")
    monkeypatch.setitem(sys.modules, "anywidget", None)
    with pytest.raises(ql.MissingExtraError, match="notebook"):
        ql.play(*gallery.role_swap, "basic")


@pytest.mark.parametrize("clause", ["converse, global", "weak", "@a;a", "2 variables"])
def test_boards_of_logics_that_have_a_with(clause):
    rng, logic = random.Random(clause), ql.Logic("graded", with_=clause)
    a, b = (ql.KripkeModel(range(3), [(0, 1, "a"), (1, 2, "tau"), (2, u, "a")]) for u in (0, 1))
    board = ql.play(a.at(0), b.at(0), logic, 3)
    for _ in range(40):
        control, node = rng.choice(controls(board)), rng.choice(nodes(board))
        clicks = [(control["action"], control["value"]), ("click", node["world"]), ("play", 0)]
        send(board, *rng.choice(clicks))
        assert json.loads(json.dumps(board.view))["transcript"] == board.referee.transcript
    board = ql.play(
        a.at(0), b.at(0), logic, 3, player=ql.solve_game(a.at(0), b.at(0), logic, 3).winner
    )
    while board.referee.winner is None:
        send(board, "hint")
        send(board, "play")
    assert board.view["headline"] == "You win."
    assert ql.draw(board) is not None


def test_a_graph_that_holds_both_sides_shows_twice_with_its_pebbles():
    board = ql.play(gallery.hexagon.at(0), gallery.hexagon.at(3), "basic with 2 variables")
    named = {node["name"]: node for node in nodes(board)}
    assert list(named) == [f"{side}:{u}" for side in ("A", "A'") for u in range(6)]
    assert [tag["lines"][0]["text"] for graph in board.view["graphs"] for tag in graph["tags"]] == [
        "x",
        "x",
    ]
    send(board, "click", named["A':4"]["world"])
    send(board, "play")
    assert board.referee.transcript[1] == "  Player 1 plays some in A' for y, with X = {A':4}."


def test_a_large_model_shows_what_moves_can_reach():
    chain = gallery.chain(300)
    board = ql.play(chain.at(100), chain.at(200), "basic with converse", 1)
    names = {node["name"] for node in nodes(board)}
    assert names == {"99", "100", "101", "199", "200", "201"}
    with pytest.raises(ql.LimitError, match="than a picture holds"):
        ql.play(chain.at(100), chain.at(200), "basic with global", 1)
