import json
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

import qlogic as ql
from qlogic.cli import app
from qlogic.learn import QWLClassifier

THIRD = "--quantifier", "third=3*k >= n"


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    edges = [("w", x) for x in "abc"] + [("v", x) for x in "abcd"]
    labels = {"w": [], "v": [], "a": "p", "b": [], "c": [], "d": []}
    ql.save(ql.KripkeModel(labels, edges), "m.json")


def test_every_command_takes_the_option():
    for command in typer.main.get_command(app).commands.values():
        assert any("--quantifier" in parameter.opts for parameter in command.params)


@pytest.mark.parametrize("definition", ["own=3*k >= n", "own = {2*k1 >= k2 and k1 > 0}"])
def test_a_witness_parses_back(definition):
    own = "--quantifier", definition, *THIRD
    result = run("compare", "m.json", "m.json", "--at", "w", "v", "--logic", "own", "--json", *own)
    formula = json.loads(result.stdout)["formula"]
    assert "own" in formula
    assert [run("check", "m.json", formula, "--at", w, *own).exit_code for w in "wv"] == [0, 1]


@pytest.mark.parametrize(
    "arguments",
    [
        ("valid", "<majority>p -> <third>p"),
        ("sat", "<third>p & <third>~p"),
        ("refine", "m.json", "--logic", "third with converse"),
        ("define", "third", "--in", "third"),
        ("separate", "third", "basic"),
        ("verify", "--logic", "third", "--models", "2", "--jobs", "2"),
    ],
)
def test_the_name_holds_for_one_command(arguments):
    assert run(*arguments, *THIRD).exit_code == 0
    assert "unknown quantifier 'third'" in run(*arguments).stderr


def test_a_saved_classifier_keeps_the_definition():
    rows = [f"{'C' * i}{end},{end}" for i in range(1, 11) for end in "ON"]
    Path("mols.csv").write_text("\n".join(["smiles,label", *rows]))
    arguments = "--logic", "third", "--trees", "5", "--save", "c.qlc"
    assert run("classify", "mols.csv", *arguments, *THIRD).exit_code == 0
    assert QWLClassifier.load("c.qlc").logic_.members == (ql.Quantifier("third", "3*k >= n"),)
    assert run("predict", "c.qlc", "mols.csv").exit_code == 0


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("majority=2*k > n", "built in"),
        ("graded=k > 1", "built in"),
        ("true=k > 1", "built in"),
        ("with=k > 1", "built in"),
        ("third=k > 1", "two different quantifiers"),
        ("3*k >= n", "NAME=CONDITION"),
        ("k==1", "NAME=CONDITION"),
        ("own", "NAME=CONDITION"),
        ("own=print(k) > 0", "unknown function"),
    ],
)
def test_bad_definitions(definition, message):
    result = run("check", "m.json", "p", *THIRD, "--quantifier", definition)
    assert result.exit_code == 2 and message in result.stderr
    with pytest.raises(ql.FormulaSyntaxError):
        ql.parse("<third>p")
