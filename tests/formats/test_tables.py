import csv
import io

import pytest

from qlogic.errors import FormatError
from qlogic.formats import tables
from qlogic.formats.files import read_text
from qlogic.formats.tables import columns_of, csv_lines, parse_table
from qlogic.formats.writing import write_text


def columns(path):
    return columns_of(*parse_table(read_text(path)))


@pytest.mark.parametrize(
    "text",
    [
        "smiles,y\nC#N,NA\n,007\n",
        "\ufeffsmiles;y\r\nC#N;NA\r\n;007\r\n;\r\n",
        "Results\t\n\n# of 2024, all\nsmiles\ty\nC#N\tNA\n\n\t007",
        '"smiles", "y",\n"C#N", "NA",\n"", "007",\n',
    ],
)
def test_cells_stay_text(file, text):
    assert columns(file("t.csv", text)) == {"smiles": ["C#N", ""], "y": ["NA", "007"]}


def test_empty_cells_and_rows_keep_their_place():
    rows = parse_table("smiles\nCCO\n\n[Na+].[Cl-]\n\n").rows
    assert rows == [(2, ["CCO"]), (3, [""]), (4, ["[Na+].[Cl-]"])]
    assert [row.line for row in parse_table("smiles,y\nC,1\n,\nO,0\n,\n").rows] == [2, 4]


def test_a_quoted_cell_may_span_lines():
    assert parse_table('a,b\n"x\n# y",1\nz,2').rows == [(2, ["x\n# y", "1"]), (4, ["z", "2"])]


def test_what_excel_saves_on_windows(file):
    assert columns(file("t.csv", "a,b\né,1\n".encode("cp1252")))["a"] == ["é"]


def test_exported_text_stays_text(tmp_path):
    active = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1"]
    inert = ["-1", "+2.5", "a=b", 'say "x", y', "two\rlines", "é"]
    write_text(path := tmp_path / "t.csv", csv_lines(active, [inert, [-1, None]]))
    with path.open(newline="", encoding="utf-8") as stream:
        assert list(csv.reader(stream)) == [["'" + text for text in active], inert, ["-1", ""]]


@pytest.mark.parametrize("text", [",smiles\n0,CCO\n", '"","smiles"\n"0","CCO"\n'])
def test_one_column_beside_an_index_keeps_its_header(file, text):
    assert columns(file("t.csv", text)) == {"1": ["0"], "smiles": ["CCO"]}


def test_long_runs_of_blank_lines_count_as_lines_and_stay_inside_quotes():
    gap = "\n" * 200_000
    header, rows = parse_table(f'{gap}a,b{gap}1,"x{gap[:100_000]}y"{gap}2,z{gap}')
    assert header == ["a", "b"]
    assert rows == [(400_001, ["1", f"x{gap[:100_000]}y"]), (700_001, ["2", "z"])]


def test_rows_are_the_same_wherever_a_block_ends(monkeypatch):
    text = 'title\na,b\n# it\'s "odd\n\n"c\n\n# d\n", e\nf ,"g,h"\n```\n"i\nj",k\nl,m'
    expected = [(2, ["a", "b"]), (5, ["c\n\n# d", "e"]), (9, ["f", "g,h"]), (11, ["i\nj", "k"])]
    for size in range(1, len(text) + 1):
        monkeypatch.setattr(tables, "_BLOCK", size)
        assert list(tables.split_rows(text, ",", 2, blanks=False)) == [*expected, (13, ["l", "m"])]
        with pytest.raises(FormatError, match="line 14: unexpected end of data"):
            list(tables.split_rows(text + '\n"n\no', ","))


@pytest.mark.parametrize("cell", [None, "", -1, -1e999, True, 'a"b', "a,b", "a\nb", "a\rb", " a"])
def test_lines_are_those_of_the_csv_module(cell):
    for row in ([], [cell], [cell, cell]):
        csv.writer(buffer := io.StringIO()).writerow(row)
        assert list(tables.csv_lines(row, [])) == [buffer.getvalue().removesuffix("\r\n") + "\n"]
