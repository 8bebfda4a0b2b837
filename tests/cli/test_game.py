import json

import pytest

from qlogic import asp, load, solve_game
from qlogic.cli.terminal_play import play_in_terminal
from qlogic.game import Match


def write(path, worlds, edges, start):
    path.write_text(json.dumps({"worlds": worlds, "edges": edges, "start": start}))
    return path


@pytest.fixture
def pair(tmp_path):
    """Two of three successors have p, against one of two."""
    a = {"w": [], "x": ["p"], 'y "é"\t': ["p"], "quit": []}
    b = {"w": [], "x": ["p"], "z": []}
    return (
        write(tmp_path / "a.json", a, [["w", u] for u in list(a)[1:]], "w"),
        write(tmp_path / "b.json", b, [["w", u] for u in list(b)[1:]], "w"),
    )


def test_the_verdict_comes_with_a_formula_and_a_play(cli, pair):
    result = cli("game", *pair, "--logic", "majority")
    assert result.exit_code == 1
    assert result.stdout.startswith("Player 1 wins the unbounded game for majority at A:w and B:w")
    assert "false at B:w: <majority>p" in result.stdout
    assert result.stdout.splitlines()[-1].startswith("Player 1 wins: ")


@pytest.mark.parametrize(
    ("options", "winner", "rounds"),
    [
        (["--logic", "basic"], 2, None),
        (["--logic", "majority"], 1, 1),
        (["--logic", "majority", "--rounds", 0], 2, 0),
        (["--logic", "majority", "--rounds", 10**9], 1, 10**9),
        (["--logic", "basic", "--at", "x", "z"], 1, 0),
        (["--logic", "majority", "--rounds", 1, "--without", "contest-reply"], 1, 1),
        (["--logic", "majority", "--rounds", 1, "--without", "too-many, spill"], 2, 1),
    ],
)
def test_json_and_status(cli, pair, options, winner, rounds):
    result = cli("game", *pair, *options, "--json")
    answer = json.loads(result.stdout)
    assert (answer["winner"], answer["rounds"], result.exit_code) == (winner, rounds, 2 - winner)


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--without", "spill"], 2, "needs a number of rounds"),
        (["--rounds", 1, "--without", "spil"], 2, "did you mean 'spill'"),
        (["--at", "w", "nowhere"], 2, "no world 'nowhere'"),
        (["--play", 1, "--json"], 2, "choose one"),
        (["--encoding", "forced"], 2, "add --export"),
        (["--timeout", 0], 3, "unknown"),
    ],
)
def test_no_verdict(cli, pair, options, status, message):
    result = cli("game", *pair, "--logic", "basic", *options)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr


def test_export(cli, pair, tmp_path):
    for logic, wins in (("majority", True), ("basic", False)):
        cli("game", *pair, "--logic", logic, "--export", tmp_path / "round.lp")
        program = (tmp_path / "round.lp").read_text("utf-8")
        assert (asp.solve(program, brief=True) is not None) == wins
    model = pair[0].read_text()
    assert cli("game", *pair, "--logic", "basic", "--export", pair[0]).exit_code == 2
    assert pair[0].read_text() == model


def play(cli, pair, logic, player, *lines):
    typed = "".join(f"{line}\n" for line in lines)
    result = cli("game", *pair, "--logic", logic, "--play", player, input=typed)
    assert result.exit_code == 0
    return result.stdout


def test_a_person_wins_after_some_slips(cli, pair):
    slips = ["w", "A:w", "x", "A:w", "x B:z", "A:w", "nobody", "A:w", "back", "undo", "hint"]
    said = play(cli, pair, "majority", 1, *slips, "A:w", r'{x, "y \"é\"\t"}', "none", "z")
    for phrase in (
        "That could be 'A:w', 'B:w'",
        "Not allowed: majority does not hold of 1 out of 3 successors",
        "B:z is not one of them",
        "no world 'nobody'",
        "no move to take back",
        "You can win from here. Play majority at A:w",
    ):
        assert phrase in said
    assert said.endswith("You win.\n")


def test_a_person_loses_takes_it_back_and_leaves(cli, pair):
    said = play(cli, pair, "majority", 2, "hint", "con", "x", '"quit"', "undo", "accept")
    assert "No move wins from here" in said
    assert "Player 1 wins: p holds at A:x and not at A:quit.\nThe solver wins." in said
    assert "Taken back" in said and said.endswith("You left the play unfinished.\n")


def test_a_swap_of_roles_is_announced(cli, pair):
    said = play(cli, pair, "graded", 1, "B:w", "atleast(1)", "z", "", "too-few", "x", "z")
    assert "The roles swap: Player 1 now defends." in said


def test_hints_win_at_width_2(cli, pair):
    said = play(cli, pair, "more", 1, *["auto"] * 5)
    assert "X1 = " in said and said.endswith("You win.\n")


def test_the_defender_is_shown_the_successors_once_a_round(cli, pair):
    said = play(cli, pair, "majority", 2, "accept")
    assert said.count("B:w sees: B:x [p], B:z\n") == 1


def test_a_name_on_offer_is_not_taken_for_another_spelling_of_a_command(cli, tmp_path):
    edges = [["w", "Help", "exit"], ["w", "Help", "go"]]
    pair = (
        write(tmp_path / "a.json", ["w", "Help"], edges, "w"),
        write(tmp_path / "b.json", ["v"], [], "v"),
    )
    said = play(cli, pair, "basic", 1, "exit", "Help")
    assert "along exit, with X = {Help}" in said and said.endswith("You win.\n")
    assert play(cli, pair, "basic", 1, "go", "EXIT", "Help").endswith("unfinished.\n")


def test_input_that_is_undecodable_or_closed(cli, pair, monkeypatch, capsys):
    result = cli("game", *pair, "--logic", "majority", "--play", 1, input=b"\xe9\n")
    assert result.exit_code == 0 and "That is not on offer here." in result.stdout
    monkeypatch.setattr("sys.stdin", None)
    play_in_terminal(Match(solve_game(*map(load, pair), "majority")))
    assert capsys.readouterr().out.endswith("You left the play unfinished.\n")


@pytest.fixture
def startless(tmp_path):
    """An edge, against an edge and its converse."""
    paths = tmp_path / "one.json", tmp_path / "both.json"
    for path, edges in zip(paths, ([["a", "b"]], [["a", "b"], ["b", "a"]]), strict=True):
        path.write_text(json.dumps({"worlds": ["a", "b"], "edges": edges}))
    return paths


def test_graphs_without_a_start_play_the_pebble_game_as_wholes(cli, startless):
    result = cli("game", *startless, "--logic", "graded with 2 variables", "--json")
    assert (result.exit_code, json.loads(result.stdout)["least_rounds"]) == (1, 2)
    assert "no start world" in cli("game", *startless, "--logic", "graded with global").stderr


def test_pebbles_are_placed_by_naming_worlds(cli, startless):
    typed = ["a", "x", "c", "a", "x", "all", "none", "too-many", "quit"]
    options = ["--logic", "basic with 2 variables", "--play", 1]
    shown = cli("game", *startless, *options, input="\n".join(typed) + "\n").stdout
    assert "Graph A:\n  A:a sees A:b\n  A:b is a dead end" in shown
    assert "Not allowed: c is not one of the worlds {A:a, A:b}" in shown
    assert "Player 1 plays some in A for x, with X = {A:a, A:b}." in shown


@pytest.mark.parametrize("typed", ["@converse(_)", "converse(_)", "conv"])
def test_a_relation_is_typed_as_a_formula_writes_it(cli, startless, typed):
    options = ["--logic", "basic with converse", "--at", "a", "a", "--play", 1]
    shown = cli("game", *startless, *options, input=f"B:a\n{typed}\nb\n").stdout
    assert "B:a sees along @converse(_) (predecessors): B:b" in shown
    assert shown.rstrip().endswith("You win.")


def test_the_classical_game_asks_only_for_worlds(cli, pair):
    typed = ["A:w", "w", "x", "A:x z", "hint", "z"]
    options = ["--logic", "basic", "--classical", "--rounds", 2, "--play"]
    said = cli("game", *pair, *options, 1, input="\n".join(typed) + "\n").stdout
    for phrase in (
        "Logic: basic; classical game; 2 rounds.",
        "Not allowed: A:w is not a successor of A:w or B:w",
        "Not allowed: w is not one of the worlds {A:x, ",
        "Not allowed: x could be A:x or B:x",
        "Not allowed: the step goes to one world",
        "No move wins from here. You might play the step from",
        "Player 1 steps from B:w to B:z.\n  Player 2 answers from A:w to A:quit.",
        "Player 2 wins: Player 1 cannot attack, as neither A:quit nor B:z has a successor.",
    ):
        assert phrase in said
    said = cli("game", *pair, *options, 2, input="A:w\nauto\n").stdout
    assert "A:w is not one of the successors of" in said and said.endswith("You win.\n")


def test_a_classical_step_with_several_ways_asks_for_the_relation(cli, startless):
    options = ["--logic", "basic with converse", "--at", "a", "a", "--classical", "--play", 1]
    said = cli("game", *startless, *options, input="B:b\nconv\n").stdout
    assert said.endswith("as A:a has no predecessor.\nYou win.\n")


def test_the_classical_game_has_a_sample_play_and_only_one_logic(cli, pair):
    result = cli("game", *pair, "--logic", "basic", "--classical", "--json")
    assert result.exit_code == 0 and " steps from " in json.loads(result.stdout)["play"][1]
    for options, message in [
        (["--logic", "majority"], "is for basic"),
        (["--logic", "basic", "--rounds", 1, "--without", "spill"], "no rule variants"),
    ]:
        result = cli("game", *pair, "--classical", *options)
        assert (result.exit_code, result.stdout) == (2, "") and message in result.stderr
