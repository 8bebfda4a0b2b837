import json

import pytest

import qlogic as ql
from qlogic.formats.model_file import from_json
from qlogic.lab import proofs


@pytest.fixture
def chain(tmp_path):
    (tmp_path / "chain.csv").write_text("source,target\na,b\nb,c\n")
    return tmp_path / "chain.csv"


@pytest.mark.parametrize(
    ("arguments", "verdict"),
    [
        (["valid", "[](p -> q) -> []p -> []q"], True),
        (["valid", "~<atleast(7)>true"], False),
        (["valid", "~<atleast(7)>true", "--max-worlds", 6], True),
        (["valid", "[]p -> [][]p", "--frame", "s4"], True),
        (["valid", "[]p -> [][]p", "--frame", "reflexive, symmetric"], False),
        (["valid", "<>q", "--premise", "<>p", "--premise", "[](p -> q)"], True),
        (["sat", "<atleast(1000000)>p"], True),
        (["sat", "[]false", "--frame", "D"], False),
        (["sat", "[]false", "--frame", "D", "--max-worlds", 2], False),
        (["sat", "p", "--premise", "~p"], False),
    ],
)
def test_the_status_is_the_verdict(cli, arguments, verdict):
    result = cli(*arguments, "--json")
    answer = json.loads(result.stdout)
    assert (answer["verdict"], answer["found"]) == (verdict, verdict == (arguments[0] == "sat"))
    assert result.exit_code == cli(*arguments).exit_code == (0 if verdict else 1)
    assert answer["max_worlds"] == (arguments[-1] if "--max-worlds" in arguments else None)


def test_sat_words_a_bound_as_a_bound(cli, tmp_path):
    result = cli("sat", "<>p & <>~p", "--max-worlds", 1, "-o", tmp_path / "m.json")
    assert result.exit_code == 1 and "None up to 1 world." in result.stdout
    assert not (tmp_path / "m.json").exists()
    result = cli("sat", "<>p & <>~p", "--json", "-o", tmp_path / "m.json")
    model = from_json(json.loads(result.stdout)["model"])
    assert result.exit_code == 0 and ql.holds(model, "<>p & <>~p")
    assert ql.load(tmp_path / "m.json") == model


def test_a_model_by_its_counts_is_not_saved(cli, tmp_path):
    result = cli("sat", "<atleast(1000000)>p", "--json", "-o", tmp_path / "m.json")
    answer = json.loads(result.stdout)
    assert answer["model"] is None and answer["counts"] and "too large" in result.stderr
    assert not (tmp_path / "m.json").exists()


def test_unknown_is_a_null_verdict(cli, monkeypatch):
    def undecided(*_):
        raise ql.UndecidedError("unknown: too hard")

    monkeypatch.setattr(proofs, "decide", undecided)
    for options, reason in [([], "too hard"), (["--timeout", 0], "time limit")]:
        result = cli("valid", "p -> p", "--json", *options)
        answer = json.loads(result.stdout)
        assert (result.exit_code, answer["verdict"], answer["countermodel"]) == (3, None, None)
        assert reason in answer["reason"] and reason in result.stderr


def test_validity_on_a_frame(cli, chain):
    result = cli("valid", "[]p -> [][]p", "--on", chain, "--json")
    model = from_json(json.loads(result.stdout)["countermodel"])
    assert result.exit_code == 1 and model.start == "a" and ql.extension(model, "p") == {"b"}
    assert cli("valid", "[]p -> [][]p", "--on", chain, "--at", "b").exit_code == 0
    assert cli("valid", "p -> []<>p", "--on", chain, "--undirected").exit_code == 0
    assert cli("sat", "<><><>p", "--on", chain).exit_code == 1
    assert "no edge is in the relation 'r'" in cli("valid", "[@r]p", "--on", chain).stderr
    assert cli("valid", "p", "--on", chain, "-o", chain).exit_code == 2


def test_a_deep_formula_from_stdin(cli):
    result = cli("sat", "-", input="<>" * 1500 + "(p & []false)\n")
    assert result.exit_code == 0 and len(result.stdout.splitlines()) < 60


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["sat", "p &"], 2, "expected a formula"),
        (["sat", "False"], 2, "the constant is false"),
        (["valid", "p", "--premise", "True"], 2, "the constant is true"),
        (["valid", "<>p", "--timeout", 0], 3, "unknown"),
        (["valid", "p", "--frame", "transitiv"], 2, "transitive"),
        (["valid", "p", "--undirected"], 2, "--on"),
        (["valid", "p", "--on", "m.json", "--frame", "S4"], 2, "--frame"),
    ],
)
def test_failures_have_a_status_and_a_cause(cli, arguments, status, cause):
    result = cli(*arguments)
    assert (result.exit_code, result.stdout) == (status, "") and cause in result.stderr
