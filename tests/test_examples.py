import re
import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a script as the main program, in an empty folder, and returns what it printed."""

    def run(script, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [script, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / script), run_name="__main__")
        return capsys.readouterr().out

    return run


def verdicts(output):
    return re.findall(r"^  (equivalent|different)", output, flags=re.M)


def test_only_counting_sees_a_branch_and_nothing_sees_a_rings_length(run):
    butanes, rings = run("compare_graphs.py").split("decalin")
    assert verdicts(butanes) == ["equivalent", "equivalent", "different"]
    assert verdicts(rings) == ["equivalent"] * 3


def test_comparing_two_files(run):
    files = EXAMPLES / "choose_late.json", EXAMPLES / "choose_early.json"
    assert verdicts(run("compare_graphs.py", *files)) == ["different"] * 3
    with pytest.raises(SystemExit, match="FIRST SECOND"):
        run("compare_graphs.py", files[0])


def test_player_1_needs_two_rounds_and_the_hints_win(run):
    lines = run("play_game.py").splitlines()
    assert lines[0].startswith("Player 2 wins the 1-round game")
    assert lines[1].endswith("needs 2 rounds.")
    assert lines[-1].startswith("Player 1 wins")


def test_the_conjecture_fails_the_theorem_holds_and_the_variant_fails(run):
    conjecture, theorem, variant = run("check_theorem.py").split("\n\n", 2)
    assert "A counterexample with" in conjecture
    assert "No disagreement in 20 pairs" in theorem
    assert "The check 'game' fails" in variant


def test_classifying_recovers_the_planted_rule(run):
    output = run("classify_graphs.py")
    basic, graded = map(float, re.findall(r"accuracy ([\d.]+) ±", output))
    assert basic < 0.85 < 0.95 < graded
    assert "if <@*><atleast(2)>p\n  then True" in output


def test_classifying_a_file(run, tmp_path):
    pytest.importorskip("rdkit")
    rows = [f"{'C' * n}{end},{end}" for n in range(1, 11) for end in "ON"]
    (tmp_path / "ends.csv").write_text("\n".join(["smiles,label", *rows]))
    assert run("classify_graphs.py", "ends.csv").count("ends") == 2


def test_the_readme_picture_is_written(run, tmp_path):
    run("readme_picture.py", "picture.png")
    assert (tmp_path / "picture.png").read_bytes().startswith(b"\x89PNG")


def test_the_index_links_every_example():
    linked = set(re.findall(r"\]\((\w+\.\w+)\)", (EXAMPLES / "README.md").read_text("utf-8")))
    assert linked == {file.name for file in EXAMPLES.glob("*.*")} - {"README.md"}
