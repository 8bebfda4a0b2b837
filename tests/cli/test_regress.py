import json

import pytest

from qlogic.learn import QWLRegressor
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
