import json
import subprocess
import sys

import pytest

from qlogic.learn import QWLRegressor
from qlogic.learn.data import loading
from tests.learn.samples import molecules, write_table

QUICK = ["--trees", 10, "--folds", 3, "--depth", 1]


@pytest.fixture
def table(tmp_path):
    rows = [(smiles, 0.25 + 1.5 * smiles.count("O"), label) for smiles, label in molecules()]
    write_table(tmp_path / "classes.csv", ["smiles", "active"], molecules())
    return write_table(tmp_path / "logp.csv", ["smiles", "logp"], [row[:2] for row in rows])


def test_regress_reports_as_classify_does_and_saves(cli, table, tmp_path):
    found = json.loads(cli("regress", table, *QUICK, "--json", "--save", tmp_path / "m").stdout)
    classified = json.loads(cli("classify", tmp_path / "classes.csv", *QUICK, "--json").stdout)
    assert list(found) == list(classified)
    assert found["metric"] == "rmse" and found["score"] < 0.3
    assert QWLRegressor.load(tmp_path / "m").predict(["CCCCO"]) == pytest.approx([1.75], abs=0.1)
    assert "logp: mae 0." in cli("regress", table, *QUICK, "--metric", "mae").stdout
    assert "does not score measurements" in cli("regress", table, "--metric", "roc_auc").stderr


def test_explain_and_tabulate_take_a_measurement(cli, table):
    found = json.loads(cli("explain", table, "--depth", 1, "--json").stdout)
    assert found["metric"] == "rmse" and 0.25 in [rule["mean"] for rule in found["rules"]]
    for named in ([], ["--target", "logp"]):
        lines = cli("tabulate", table, "--depth", 0, *named).stdout.splitlines()
        assert lines[0].startswith("row,smiles,logp,") and lines[1].startswith("0,CC=O,1.75,")


def test_tabulate_parses_the_molecules_once(cli, table, monkeypatch):
    calls, read = [], loading.read_molecules
    monkeypatch.setattr(loading, "read_molecules", lambda *args: calls.append(1) or read(*args))
    assert cli("tabulate", table, "--depth", 0).stdout.startswith("row,smiles,logp,")
    assert len(calls) == 1


def test_explain_names_its_protocol(cli, tmp_path):
    rows = [(smiles, label, f"lab{i % 3}") for i, (smiles, label) in enumerate(molecules())]
    table = write_table(tmp_path / "labs.csv", ["smiles", "active", "lab"], rows)
    command = "explain", table, "--depth", 1, "--types", 0, "--group-column", "lab"
    protocol = "the first fold of 3-fold cross-validation grouped by column 'lab', seed 0"
    assert json.loads(cli(*command, "--json").stdout)["protocol"] == protocol
    assert f"protocol: {protocol}" in cli(*command).stdout


def test_an_error_in_small_units_keeps_its_digits(cli, tmp_path):
    rows = [(smiles, 0.0013 * (i * i % 7)) for i, (smiles, _) in enumerate(molecules())]
    command = "regress", write_table(tmp_path / "small.csv", ["smiles", "molar"], rows), *QUICK
    score = json.loads(cli(*command, "--json").stdout)["score"]
    assert 0.001 < score < 0.01 and cli(*command).stdout.count(f"rmse {score:.3g}") >= 2


@pytest.mark.parametrize("command", ["classify", "regress", "study"])
def test_scoring_does_not_wait_for_scikit_learn(table, command):
    data = table.with_name("classes.csv") if command == "classify" else table
    saving = [] if command == "study" else ["--save", table.with_name("saved")]
    words = [sys.executable, "-X", "importtime", "-m", "qlogic", command, data, *QUICK, *saving]
    run = subprocess.run(list(map(str, words)), capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert run.returncode == 0 and imported & {"numpy", "pandas", "sklearn"} == {"numpy"}
