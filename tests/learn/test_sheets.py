import json

import pytest

from qlogic.formats.tables import csv_lines
from qlogic.learn import load_dataset
from qlogic.learn.sheets import TypeTable
from qlogic.learn.tabulator import Tabulator


@pytest.mark.parametrize("min_graphs", [1, 2, 9])
def test_a_table_is_the_same_as_csv_and_as_json(tmp_path, min_graphs):
    path = tmp_path / "molecules.csv"
    path.write_text("smiles,active\nCCO,1\nc1ccccc1,0\nC1CC,1\nCC(=O)N,0\nO,1\n")
    table = TypeTable(load_dataset(path), Tabulator("graded", 2, min_graphs))
    assert table.data.problems
    header, rows = json.loads("".join(table.json())).values()
    counts = table.counts.toarray().tolist()
    counts[2] = [None] * len(counts[2])
    assert [row[4:] for row in rows] == counts
    assert list(table.csv()) == list(csv_lines(header, rows))
