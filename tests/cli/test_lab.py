import json
import subprocess
import sys

import pytest

import qlogic as ql


def test_verify_reports_counts(cli):
    result = cli("verify", "--logic", "majority", "--models", 8, "--seed", 5, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["checked"], report["disagreements"]) == (0, 8, 0)
    assert report["seed"] == 5 and report["equivalent"] + sum(report["parted"].values()) == 8


def test_verify_reports_the_chosen_checks_alike_on_any_cores():
    line = [sys.executable, "-m", "qlogic", "verify", "--models=40", "--max-degree=2", "--json"]
    line += ["--check", "1-WL", "--check", "game"]
    one, many = (json.loads(subprocess.check_output(line + jobs)) for jobs in (["--jobs=1"], []))
    assert one == many and one["checks"] == {"game": 0, "1-WL": 0}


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


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["verify", "--without", "spil"], 2, "spill"),
        (["verify", "--check", "saturate"], 2, "saturation"),
        (["verify", "--jobs", 0], 2, "jobs"),
    ],
)
def test_failures_have_a_status_and_a_cause(cli, arguments, status, cause):
    result = cli(*arguments)
    assert (result.exit_code, result.stdout) == (status, "") and cause in result.stderr
