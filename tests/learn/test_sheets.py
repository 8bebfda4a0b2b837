import pytest

from qlogic.formats.tables import csv_lines
from qlogic.learn import load_dataset
from qlogic.learn.sheets import TypeTable
from qlogic.learn.tabulator import Tabulator


@pytest.mark.parametrize("min_graphs", [1, 2, 9])
def test_the_lines_of_a_table_are_its_sheet_as_csv(tmp_path, min_graphs):
    path = tmp_path / "molecules.csv"
    path.write_text("smiles,active\nCCO,1\nc1ccccc1,0\nC1CC,1\nCC(=O)N,0\nO,1\n")
    table = TypeTable(load_dataset(path), Tabulator("graded", 2, min_graphs))
    assert table.data.problems
    assert list(table.lines()) == list(csv_lines(*table.sheet()))
