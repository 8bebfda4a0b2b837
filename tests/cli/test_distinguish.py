import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import qlogic as ql
from qlogic.cli import app
from qlogic.lab.rewriting import Rewriter
from qlogic.progress import checkpoint


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    leaves = {f"{kind}{i}": [kind] for kind in "pq" for i in range(6)}
    stars = {f"s{k}": [] for k in range(7)}
    edges = [(f"s{k}", f"{'pq'[i >= k]}{i}") for k in range(7) for i in range(6)]
    ql.save(ql.KripkeModel(stars | leaves, edges, start="s0"), "m.json")


def test_several_files_and_worlds_on_each_side():
    ql.save(ql.KripkeModel({"w": [], "v": "p"}, [("w", "v")], start="w"), "n.json")
    sides = ["m.json@s4,s6", "n.json", "vs", "m.json", "m.json@s3"]
    result = run("distinguish", *sides, "--logic", "majority")
    assert (result.exit_code, result.stdout) == (0, "<majority>p\n")
    report = json.loads(run("distinguish", *sides, "--shortest", "--json").stdout)
    assert report["found"] and report["proved_minimal"] and report["size"] == report["lower_bound"]


def test_the_conflicting_pair_is_named():
    arguments = "distinguish", "m.json@s0,s1", "vs", "m.json@s6,s2", "--logic", "basic"
    result = run(*arguments)
    assert result.exit_code == 1 and "s1 in m.json and s2 in m.json are equiv" in result.stdout
    report = json.loads(run(*arguments, "--depth", "0", "--json").stdout)
    assert [side["world"] for side in report["conflict"]] == ["s0", "s6"]
    assert report["found"] is False and report["formula"] is None


def test_odd_names():
    ql.save(ql.KripkeModel({"a,b": "p", "a": [], "x@y": "p", 'say "a"': "p", 7: "p"}), "a@b.json")
    result = run("distinguish", 'a@b.json@"a,b",x@y,"say ""a""",7', "vs", "a@b.json@a")
    assert (result.exit_code, result.stdout) == (0, "p\n")


def test_each_file_can_have_its_own_graph():
    Path("two.g6").write_text("A_\nA?\n")
    graphs = "--graph", "0", "--graph", "1"
    assert run("distinguish", "two.g6@0,1", "vs", "two.g6@0", *graphs).stdout == "<>true\n"
    assert "3 files" in run("distinguish", *["two.g6@0"] * 2, "vs", "two.g6@0", *graphs).stderr
    assert "two.g6@W,V" in run("distinguish", "two.g6", "vs", "two.g6@0", *graphs).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("m.json m.json", "one `vs`"),
        ("vs m.json", "one `vs`"),
        ("m.json@ vs m.json", "no world after"),
        ("m.json@s9 vs m.json", "no world 's9'"),
        ('m.json@"s1 vs m.json', "double quotes"),
        ("gone.json@w vs m.json", "gone.json"),
    ],
)
def test_bad_input(arguments, message):
    result = run("distinguish", *arguments.split())
    assert result.exit_code == 2 and message in result.stderr


def test_only_the_search_for_the_shortest_refuses_a_with():
    arguments = "distinguish", "m.json@p0", "vs", "m.json@p5", "--logic", "graded with converse"
    assert "converse" in run(*arguments).stdout
    refused = run(*arguments, "--shortest")
    assert refused.exit_code == 2 and "with converse" in refused.stderr


def test_no_time_at_all_is_unknown():
    result = run("distinguish", "m.json", "vs", "m.json@s1", "--json", "--timeout", "0")
    assert result.exit_code == 3 and json.loads(result.stdout)["found"] is None


def test_the_best_so_far_outlives_the_time_limit(monkeypatch):
    def stalled(self, formula):
        while True:
            checkpoint()
        yield

    monkeypatch.setattr(Rewriter, "trials", stalled)
    sides = "m.json@s0,s2,s4,s6", "vs", "m.json@s1,s3,s5"
    result = run("distinguish", *sides, "--shortest", "--json", "--timeout", "1.5")
    report = json.loads(result.stdout)
    assert result.exit_code == 0 and "time limit" in report["stopped"]
    assert run("check", "m.json", report["formula"], "--at", "s2").exit_code == 0


STUCK = """
import ctypes, qlogic.cli.prove
qlogic.cli.prove._answer = lambda *_: ctypes.PyDLL(None).sleep(60)
qlogic.cli.main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_stuck_command_leaves_its_json():
    result = subprocess.run(
        [sys.executable, "-c", STUCK, "valid", "p", "--json", "--timeout", "0.2"],
        env=os.environ | {"PYTHONPATH": str(Path(ql.__file__).parents[1])},
        capture_output=True,
        timeout=30,
        check=False,
    )
    assert result.returncode == 3 and json.loads(result.stdout)["verdict"] is None
