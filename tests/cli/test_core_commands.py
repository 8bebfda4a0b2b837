import json
import subprocess
import sys
from pathlib import Path

import pytest

import qlogic as ql

EXAMPLES = Path(__file__).parents[2] / "examples"
LATE, EARLY, COMMITTEE = (
    EXAMPLES / f"{name}.json" for name in ("choose_late", "choose_early", "committee")
)


def answer(result):
    return result.exit_code, json.loads(result.stdout)


def test_check(cli):
    assert answer(cli("check", COMMITTEE, "<majority>yes", "--json")) == (0, {"worlds": ["ann"]})
    at_bob = cli("check", COMMITTEE, "<majority>yes", "--at", "bob", "--json")
    assert answer(at_bob) == (1, {"holds": False})
    assert cli("check", COMMITTEE, "<>yes").stdout == "ann\nbob\n"
    assert "did you mean 'yes'" in cli("check", COMMITTEE, "yess").stderr
    assert "did you mean 'coin'" in cli("check", LATE, "<@con>true").stderr


def test_refine(cli):
    status, summary = answer(cli("refine", COMMITTEE, "--logic", "majority", "--types", "--json"))
    assert (status, summary["worlds"], summary["edges"]) == (0, 5, 5)
    assert (summary["depth"], summary["classes"]) == (1, [2, 4])
    for entry in summary["types"]:
        assert ql.extension(ql.load(COMMITTEE), entry["formula"]) == set(entry["worlds"])


def test_compare(cli):
    status, row = answer(cli("compare", LATE, EARLY, "--logic", "basic", "--json"))
    assert (status, row["logic"], row["equivalent"], row["depth"]) == (1, "basic", False, 2)
    assert ql.holds(ql.load(LATE), row["formula"])
    assert not ql.holds(ql.load(EARLY), row["formula"])
    status, rows = answer(cli("compare", COMMITTEE, COMMITTEE, "--at", "ann", "bob", "--json"))
    assert (status, [row["equivalent"] for row in rows]) == (1, [True, False, False, False])
    bounded = cli("compare", LATE, EARLY, "--logic", "basic", "--depth", 1)
    assert bounded.exit_code == 0
    assert "up to depth 1, but not at every depth" in bounded.stdout
    assert "A:idle, B:idle" in bounded.stdout


def test_whole_graphs_get_both_answers(cli, tmp_path):
    for name, text in (("triangle.g6", "Bw"), ("square.g6", "Cl")):
        (tmp_path / name).write_text(text)
    result = cli("compare", *tmp_path.iterdir(), "--logic", "graded", "--json")
    status, row = answer(result)
    assert (status, row["types"]["equivalent"], row["counts"]["equivalent"]) == (1, True, False)
    assert "whole graphs" in result.stderr
    status, row = answer(cli("compare", *tmp_path.iterdir(), "--logic", "basic", "--json"))
    assert (status, row["equivalent"], row["counts"]["equivalent"]) == (0, True, False)
    assert "different" not in cli("compare", *tmp_path.iterdir(), "--logic", "ratio").stdout


def test_the_shortest_formula_may_be_deeper_than_the_shallowest(cli, tmp_path):
    """Only a conjunction of five atoms tells them apart at depth 1."""
    names = list("abcde")
    worlds = {name: sorted(set(names) - {name}) for name in names}
    edges = [["w", name] for name in names]
    first = {"worlds": worlds | {"w": [], "u": names}, "edges": [*edges, ["w", "u"], ["u", "u"]]}
    for name, model in (("a", first), ("b", {"worlds": worlds | {"w": []}, "edges": edges})):
        (tmp_path / f"{name}.json").write_text(json.dumps(model | {"start": "w"}))
    arguments = (
        "compare",
        tmp_path / "a.json",
        tmp_path / "b.json",
        "--logic",
        "basic",
        "--shortest",
    )
    _, row = answer(cli(*arguments, "--json"))
    assert (row["depth"], row["formula_depth"], ql.parse(row["formula"]).depth) == (1, 2, 2)
    shown = cli(*arguments).stdout
    assert "least depth" in shown
    assert "formula of depth 2 and size 3, proved minimal with the connectives" in shown


def test_cross_check_and_shortest(cli):
    arguments = "compare", COMMITTEE, COMMITTEE, "--at", "ann", "bob"
    _, rows = answer(cli(*arguments, "--cross-check", "--shortest", "--json"))
    for row in rows:
        assert list(row["cross_check"].values()) == [row["equivalent"]] * 3
    assert (rows[1]["formula"], rows[1]["proved_minimal"]) == ("<majority>yes", True)
    assert "Player 2 wins" in cli(*arguments, "--cross-check").stdout


def test_silent_steps_and_control_codes(cli, tmp_path):
    path = tmp_path / "m.json"
    path.write_text(
        json.dumps({"worlds": ["[red]\x1b[2J"], "edges": [["[red]\x1b[2J"] * 2 + ["tau"]]})
    )
    assert "'tau' steps are visible" in cli("compare", path, path).stderr
    assert cli("check", path, "true").stdout == "[red]\\u001b[2J\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", COMMITTEE, "(p & )"], "       ^"),
        (["check", COMMITTEE, "p", "--at", "anne"], "did you mean 'ann'"),
        (["check", COMMITTEE, "<{k/n > 1}>p"], "divides by zero"),
        (["check", LATE, "<>true"], "@_"),
        (["check", "missing.json", "p"], "missing.json"),
        (["refine", COMMITTEE, "--logic", "gradd"], "did you mean 'graded'"),
        (["compare", LATE, COMMITTEE], "no start world"),
        (["compare", LATE, COMMITTEE, "--at", "idle", "ann"], "--merge-relations"),
        (["compare", COMMITTEE, COMMITTEE, "--shortest"], "--at"),
    ],
)
def test_bad_input(cli, arguments, message):
    result = cli(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_out_of_time(cli):
    result = cli("compare", LATE, EARLY, "--timeout", 0)
    assert (result.exit_code, result.stdout) == (3, "")
    assert "unknown" in result.stderr


def test_a_small_comparison_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "qlogic", "compare", LATE, EARLY]
    run = subprocess.run(command, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert (run.returncode, "numpy" in imported) == (1, True)
    heavy = {"clingo", "matplotlib", "networkx", "numba", "pandas", "scipy", "sklearn", "sympy"}
    assert not imported & heavy
