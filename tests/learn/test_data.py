import gzip
import json
import sys

import numpy as np
import pytest

from qlogic import MissingExtraError, QLogicError, extension
from qlogic.learn import QWLClassifier, load_dataset, read_smiles
from qlogic.learn.data.label_columns import Wanted
from qlogic.learn.data.smiles_table import read_smiles_table
from tests.learn.samples import molecules, planted, write_table, write_tu


def test_atoms_and_bonds_are_readable():
    (graph,), _ = read_smiles(["[O-]C(=O)c1ccccc1C#N"])
    assert graph.relations == ("aromatic", "double", "single", "triple")
    assert graph.propositions(0) == {"O", "degree1", "hydrogens0", "charge-1"}
    assert graph.propositions(4) == {"C", "degree2", "hydrogens1", "ring", "aromatic"}
    assert extension(graph, "C & <@double>O") == {1}
    assert extension(graph, "O & <@double>C") == {2}
    assert read_smiles(["[H]O[H]"], "element")[0][0].labels.sets == (frozenset("O"),)


def test_refused_molecules_shift_nothing(table, tmp_path, capfd):
    (tmp_path / "split.json").write_text('{"train": [0, 1, 2], "test": [3, 4, 5, 6]}')
    rows = "CCO,0\nCN(C)(C)C,1\n,0\n[Na+].[Cl-],1\nC(,0\nCC O,1\nCC–O,0\n"
    data = table("smiles,y\n" + rows, split=tmp_path / "split.json")
    assert list(data.problems) == [1, 2, 4, 5, 6]
    assert "valence" in data.problems[1] and "empty" in data.problems[2]
    assert data.graphs.sizes.tolist() == [3, 0, 0, 2, 0, 0, 0]
    assert data.y.tolist() == [0, 1, 0, 1, 0, 1, 0]
    assert (data.usable.tolist(), data.split.test.tolist()) == ([0, 3], [3, 4, 5, 6])
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("text", "targets", "y", "metric"),
    [
        ("n,name,p,smiles\n1,a,1,C\n2,b,0,N\n3,c,1,O", ["p"], [1, 0, 1], "roc_auc"),
        ("smiles,y\nC,\uff11\nN,0\nO,1", ["y"], [1, 0, 1], "roc_auc"),
        ("mol;y\nCC;-1,0\nCN;1.000e+00\nCO;+1", ["y"], [-1, 1, 1], "roc_auc"),
        ("smiles,k\nC,a\nN,b\nO,c\nS,NA\nF,a", ["k"], [*"abc", None, "a"], "accuracy"),
        ("SMILES,w,y\nC,train,0\nN,train,\nO,Test,1", ["y"], [0, np.nan, 1], "roc_auc"),
        ("a,b,smiles\n1,,C\n0,TRUE,N\n0,no,O", "ab", [[1, np.nan], [0, 1], [0, 0]], "roc_auc"),
        (
            ',smiles,labels,source\n0,C,"[0, 1]",4\n1,N,"[1, 1]",4\n2,O,"[0 0]",7',
            ["labels[0]", "labels[1]"],
            [[0, 1], [1, 1], [0, 0]],
            "average_precision",
        ),
    ],
)
def test_plain_columns_are_found(table, text, targets, y, metric):
    data = table(text)
    assert (data.targets, data.metric, data.problems) == (tuple(targets), metric, {})
    np.testing.assert_equal(data.y.tolist(), y)


def test_a_line_of_totals_is_no_third_class(table):
    data = table("smiles,y\nC,1\nN,0\nO,1\nTotal,2")
    assert (data.metric, data.usable.tolist()) == ("roc_auc", [0, 1, 2])


def test_a_split_as_numpy_saves_it(table, tmp_path):
    np.savetxt(tmp_path / "train.txt", [0, 11])
    np.savetxt(tmp_path / "test.txt", [2])
    split = table("smiles\n" + "C\n" * 12, split=tmp_path).split
    assert (split.train.tolist(), split.test.tolist()) == ([0, 11], [2])


def test_columns_can_be_named(table):
    text = 'old_smiles,new_smiles,set,y,l\nC,CC,a,0,"[0,1]"\nN,CCN,a,1,"[1,0]"\nO,CO,b,1,"[1,0]"'
    data = table(text, smiles_column="new_smiles", target="Y")
    assert (data.graphs.sizes.tolist(), data.y.tolist()) == ([2, 3, 2], [0, 1, 1])
    assert table(text, smiles_column="old_smiles", target="l[1]").y.tolist() == [1, 0, 0]


def test_names_and_measurements_are_not_taken_for_labels(table):
    assert table("smiles,name,mass\nC,methane,16.04\nO,water,18.02").y is None


@pytest.mark.parametrize(
    "text",
    ["CCO ethanol\nCCN\n", "CCO ethanol\nCCN ethylamine\n", "C1CC\nCCN\n", "C(C,1\nCCN,0\n"],
)
def test_a_first_molecule_is_never_taken_for_the_header(table, text):
    with pytest.raises(QLogicError, match=r"first row holds the molecule.*\.smi"):
        table(text, "a.txt")


@pytest.mark.parametrize("heading", ["compound", "Compound structure", "I SMILES", "mol"])
def test_a_heading_need_not_be_smiles(table, heading):
    assert table(f"{heading}\nCCO\nCCN\n", "a.txt").smiles == ("CCO", "CCN")


def test_lists_of_molecules_keep_their_blank_lines(table):
    titled = table("Batch 7\n\nSMILES\nC\n\nCC\n")
    for data in (titled, table("smiles\nC\n\nCC\n"), table("C methane\n\nCC ethane\n", "list.smi")):
        assert (data.smiles, data.y, list(data.problems)) == (("C", "", "CC"), None, [1])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a_smiles,b_smiles,y\nC,C,0", {}, "smiles_column="),
        ("name,y\nwater,0", {}, "no column holds SMILES"),
        ("CCO,0\nCCN,1", {}, "add a header"),
        ("smiles,y\n", {}, "no rows"),
        ("smiles,k,y\nC,a,0\nN,a,1\nO,b,1", {}, "'k', 'y'.*target="),
        ("smiles,active\nC,0", {"target": "actve"}, "did you mean 'active'"),
        ("smiles\nC", {}, "no column of labels"),
        ("smiles,y\nC,1\nN,0.25", {}, "line 3.*measurement"),
        ("smiles,y\nC,1\nN,0\nO,unknown", {}, "line 4.*no number"),
        ("smiles,y\nC,toxic\nN,Toxic", {}, "one spelling"),
        ("smiles,a,b\nC,0,2", {"target": ["a", "b"]}, "line 2.*'b' has '2'"),
        ('smiles,l\nC,"[0, 1]"\nN,[1]', {}, "line 3.*list of 2"),
        ("smiles,y\nC,0", {"atom_features": "mass"}, "element"),
        ("smiles,y\nC,0", {"node_label": "x"}, "atom_features="),
    ],
)
def test_what_is_unclear_is_asked_about(table, text, options, message):
    with pytest.raises(QLogicError, match=message):
        table(text, labeled=True, **options)


def test_the_layouts_of_ogb_and_lrgb(tmp_path):
    parts = {"train": [3, 0], "valid": [1], "test": [2]}
    ogb, lrgb, text = tmp_path / "ogb", tmp_path / "lrgb", "y,smiles,id\n0,C,\n1,N,\n0,O,\n1,S,\n"
    files = {f"split/scaffold/{k}.csv.gz": "\n".join(map(str, v)) for k, v in parts.items()}
    for name, content in (files | {"mapping/mol.csv.gz": text}).items():
        (ogb / name).parent.mkdir(parents=True, exist_ok=True)
        (ogb / name).write_bytes(gzip.compress(content.encode()))
    lrgb.mkdir()
    (lrgb / "data.csv").write_text(text)
    (lrgb / "splits.json").write_text(json.dumps(parts).replace("valid", "val"))
    for data in map(load_dataset, (ogb, lrgb)):
        assert [rows.tolist() for rows in data.split] == list(parts.values())
        assert data.y.tolist() == [0, 1, 0, 1]
    (ogb / "split/random").mkdir()
    with pytest.raises(QLogicError, match="several splits"):
        load_dataset(ogb)


@pytest.mark.parametrize(
    ("split", "message"),
    [
        ('{"train": [0, 1], "test": [1, 2]}', "row 1 .* train and test"),
        ('{"train": [1, 2], "test": [3]}', "numbered 0 to 2"),
        ('{"train": [-1], "test": [0]}', "has '-1'"),
        ('{"train": [true], "test": [0]}', "has 'true'"),
        ('{"train": [0], "train": [1], "test": [2]}', "given twice"),
        ('{"train": [0, 1]}', "no test rows"),
        ('{"train": [0], "tset": [1]}', "did you mean 'test'"),
        ("[0, 1]", "JSON such as"),
        ("0\n1", "line 2"),
        ('{"train": [0], "test": [2]}', "line 3 .* unclear"),
    ],
)
def test_a_wrong_split_is_refused(table, tmp_path, split, message):
    (tmp_path / "split.json").write_text(split)
    with pytest.raises(QLogicError, match=message):
        table("smiles,y\nC,0\n,\nN,1\nO,1", split=tmp_path / "split.json")


def test_a_tu_zip(tmp_path):
    graphs, y = planted("p & <>q", 6)
    data = load_dataset(write_tu(tmp_path / "TOY.zip", graphs, 2 * y - 1))
    assert (data.name, data.metric, data.y.tolist()) == ("TOY", "accuracy", (2 * y - 1).tolist())
    assert list(data.graphs[np.array([4, 1])]) == [graphs[4], graphs[1]]
    with pytest.raises(QLogicError, match="no labels"):
        load_dataset(write_tu(tmp_path / "BARE.zip", graphs), labeled=True)


def test_a_classifier_remembers_how_its_molecules_were_read(tmp_path):
    path = write_table(tmp_path / "table.csv", ["smiles", "y"], molecules())
    data = load_dataset(path, atom_features="element")
    classifier = QWLClassifier(depth=1, trees=20).fit(data.graphs[1:], data.y[1:])
    assert np.array_equal(
        classifier.predict_proba(data.smiles), classifier.predict_proba(data.graphs)
    )
    with pytest.raises(QLogicError, match="training used the atom features element,"):
        classifier.predict(load_dataset(path).graphs)
    with pytest.raises(QLogicError, match=r"molecule 1, 'C\('"):
        classifier.predict(["C", "C("])


def test_without_rdkit_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit.Chem", None)
    with pytest.raises(MissingExtraError, match="chem"):
        read_smiles(["C"])


@pytest.mark.parametrize(
    ("path", "rows", "targets", "refused"),
    [("BBBP.csv.gz", 2050, ("p_np",), 11), ("ogbg_molbace", 1513, ("Class",), 0)],
)
def test_public_tables(data, path, rows, targets, refused):
    found = load_dataset(data / "molecules" / path)
    assert (len(found), found.targets, len(found.problems)) == (rows, targets, refused)


@pytest.mark.parametrize(
    ("path", "shape", "metric"),
    [
        ("clintox.csv.gz", (1484, 2), "roc_auc"),
        ("tox21.csv.gz", (7831, 12), "roc_auc"),
        ("ogbg_molhiv/mapping/mol.csv.gz", (41127,), "roc_auc"),
        ("peptides_func/peptide_multi_class_dataset.csv.gz", (15535, 10), "average_precision"),
    ],
)
def test_the_labels_of_public_tables_are_found(data, path, shape, metric):
    labels = read_smiles_table(data / "molecules" / path, None, Wanted()).labels
    assert (labels.y.shape, labels.metric(np.arange(shape[0]))) == (shape, metric)
