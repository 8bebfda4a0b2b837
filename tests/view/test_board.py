"""The board without a browser: the messages that it takes, and the views that it sends."""

import itertools
import json
import random
import sys

import pytest

import qlogic as ql
from qlogic import gallery
from qlogic.view.board.selection import Selection
from tests import oracle

pytest.importorskip("anywidget", reason="anywidget is not installed")


def send(board, action, value=0, turn=None):
    turn = board.view["turn"] if turn is None else turn
    board._handle_custom_msg({"action": action, "value": value, "turn": turn}, [])


def controls(board):
    rows = [control for row in board.view["rows"] for control in row["controls"]]
    return [control for control in board.view["bar"] + rows if control["enabled"]]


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
        places = [(node["x"], node["y"]) for node in board.view["scene"]["nodes"]]
        for _ in range(40):
            control, nodes = rng.choice(controls(board)), board.view["scene"]["nodes"]
            choices = [(control["action"], control["value"]), ("click", rng.choice(nodes)["world"])]
            revision = board.view["revision"]
            send(board, *rng.choice([*choices, ("play", 0)]))
            assert board.view["revision"] == revision + 1
            assert json.loads(json.dumps(board.view))["transcript"] == board.referee.transcript
            assert [(node["x"], node["y"]) for node in board.view["scene"]["nodes"]] == places
            moves += bool(board.referee.turns)
    assert moves > 50


def test_every_legal_move_can_be_clicked():
    kinds = set()
    for rng, a, b, logic in random_games(40):
        referee = ql.game.Referee(ql.game.Game(a, b, logic), 3)
        while referee.winner is None:
            for option in referee.options():
                for move in itertools.islice(option.moves(), 20):
                    wanted, selection = Selection(referee.options()), Selection(referee.options())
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


def test_a_reader_without_a_kernel_sees_the_position():
    data, _ = ql.play(*gallery.role_swap, "basic")._repr_mimebundle_()
    assert "application/vnd.jupyter.widget-view+json" in data
    assert data["text/html"].count("<img") == 1


def test_refusals(monkeypatch):
    with pytest.raises(ql.ArgumentError, match="Player 1 or 2"):
        ql.play(*gallery.role_swap, "basic", player=3)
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
        control, node = rng.choice(controls(board)), rng.choice(board.view["scene"]["nodes"])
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
    nodes = {node["name"]: node for node in board.view["scene"]["nodes"]}
    assert list(nodes) == [f"{side}:{u}" for side in ("A", "A'") for u in range(6)]
    assert [tag["lines"][0]["text"] for tag in board.view["scene"]["tags"]] == ["x", "x"]
    send(board, "click", nodes["A':4"]["world"])
    send(board, "play")
    assert board.referee.transcript[1] == "  Player 1 plays some in A' for y, with X = {A':4}."


def test_a_large_model_shows_what_moves_can_reach():
    chain = gallery.chain(300)
    board = ql.play(chain.at(100), chain.at(200), "basic with converse", 1)
    names = {node["name"] for node in board.view["scene"]["nodes"]}
    assert names == {"99", "100", "101", "199", "200", "201"}
    with pytest.raises(ql.LimitError, match="than a picture holds"):
        ql.play(chain.at(100), chain.at(200), "basic with global", 1)
