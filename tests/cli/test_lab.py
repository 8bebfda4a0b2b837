import json

import pytest

import qlogic as ql
from qlogic.formats.model_file import from_json


def test_verify_reports_counts(cli):
    result = cli("verify", "--logic", "majority", "--models", 8, "--seed", 5, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["checked"], report["disagreements"]) == (0, 8, 0)
    assert report["seed"] == 5 and report["equivalent"] + sum(report["parted"].values()) == 8


def test_verify_saves_a_disagreement(cli, tmp_path):
    variant = "--logic", "exactly(1)", "--unfinished", "player2"
    result = cli("verify", *variant, "--models", 20, "-o", tmp_path / "pair.json")
    assert result.exit_code == 1 and "The check 'game' fails" in result.stdout
    assert {"w0", "v0"} <= set(ql.load(tmp_path / "pair.json").worlds)


def test_verify_out_of_time_is_unknown(cli):
    result = cli("verify", "--models", 100_000, "--timeout", 0.3, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["stopped"]) == (3, "out of time")
    assert report["checked"] < 100_000 and "unknown" in result.stderr


def test_sat_words_a_bound_as_a_bound(cli, tmp_path):
    result = cli("sat", "<>p & <>~p", "--max-worlds", 1, "-o", tmp_path / "m.json")
    assert result.exit_code == 1 and "None up to 1 world." in result.stdout
    assert not (tmp_path / "m.json").exists()
    result = cli("sat", "<>p & <>~p", "--json", "-o", tmp_path / "m.json")
    model = from_json(json.loads(result.stdout)["model"])
    assert result.exit_code == 0 and ql.holds(model, "<>p & <>~p")
    assert ql.load(tmp_path / "m.json") == model


def test_valid_finds_a_countermodel_or_states_its_bound(cli):
    result = cli("valid", "<majority>p | <majority>~p", "--json")
    answer = json.loads(result.stdout)
    assert (result.exit_code, answer["found"]) == (1, True)
    assert from_json(answer["countermodel"]).edges == []
    result = cli("valid", "<majority>p -> <>p", "--max-worlds", 4)
    assert result.exit_code == 0 and "None up to 4 worlds" in result.stdout


def test_separate(cli):
    result = cli("separate", "ratio", "ratio(10)", "--json")
    answer = json.loads(result.stdout)
    assert (result.exit_code, answer["found"], answer["degree"]) == (0, True, 7)
    assert [ql.holds(from_json(m), answer["formula"]) for m in answer["pair"]] == [True, False]
    result = cli("separate", "ratio", "ratio(10)", "--max-degree", 6)
    assert result.exit_code == 1 and "None up to out-degree 6" in result.stdout
    result = cli("separate", "graded", "basic", "ratio", "--json")
    assert json.loads(result.stdout)["classes"] == [["basic"], ["ratio"], ["graded"]]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["sat", "p &"], 2, "expected a formula"),
        (["valid", "<>p", "--timeout", 0], 3, "unknown"),
        (["separate", "basic"], 2, "two logics"),
        (["separate", "basic", "gradde"], 2, "graded"),
        (["verify", "--without", "spil"], 2, "spill"),
        (["verify", "--jobs", 0], 2, "jobs"),
    ],
)
def test_failures_have_a_status_and_a_cause(cli, arguments, status, cause):
    result = cli(*arguments)
    assert (result.exit_code, result.stdout) == (status, "") and cause in result.stderr
