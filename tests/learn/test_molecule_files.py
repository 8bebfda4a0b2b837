import gzip
import random
import zipfile

import pytest
from rdkit import Chem

from qlogic import QLogicError, compare
from qlogic.learn import load_dataset, read_smiles

SMILES = ["CC(=O)[O-]", "c1cc[nH]c1", "[CH3]", "C/C=C/Cl"]


@pytest.mark.parametrize(
    "text",
    [
        "CCO mol1\nCCN  CO\n",
        "mol1\tCCO\nCO\tCCN\n",
        "Name SMILES\nmol1 CCO\nCO CCN\n",
        "\ncanonical_smiles id\nCCO mol1\nCCN CO\n",
    ],
)
def test_a_name_comes_after_its_molecule_or_before_it(table, text):
    data = table(text, "list.smi")
    assert (data.smiles, data.ids) == (("CCO", "CCN"), {"name": ["mol1", "CO"]})


def test_a_mistyped_molecule_is_not_replaced_by_its_name(table):
    assert list(table("C1CC CO\nCC( NO\nCCO CN\n", "list.smi").problems) == [0, 1]


def record(molecule, title, active, v3000=False):
    molecule.SetProp("_Name", title)
    block = Chem.MolToMolBlock(molecule, forceV3000=v3000)
    return f"{block}>  <active>  (1) \n{active}\n\n> <SMILES>\nC\n\n$$$$\n"


@pytest.mark.parametrize("v3000", [False, True])
def test_an_sd_file_is_a_table(table, v3000):
    drawn = [Chem.AddHs(Chem.MolFromSmiles(smiles)) for smiles in SMILES]
    titles = ["", "pyrrole", "methyl", "x"]
    text = "".join(record(m, titles[i], i % 2, v3000) for i, m in enumerate(drawn))
    data = table(text.replace("\n", "\r\n"), "set.sdf")
    assert (data.targets, data.y.tolist(), data.ids) == (
        ("active",),
        [0, 1, 0, 1],
        {"title": titles},
    )
    assert all(map(compare, data.graphs, read_smiles(SMILES)[0]))


def test_a_bad_record_keeps_its_place(table, tmp_path, capfd):
    good = record(Chem.MolFromSmiles("CO"), "good", 1)
    overbonded = record(Chem.MolFromSmiles("CC(C)(C)C"), "five", 0).replace(" C  ", " F  ")
    (tmp_path / "split.json").write_text('{"train": [0], "test": [3]}')
    text = good + good.replace("V2000", "V9") + overbonded + good
    data = table(text, "set.sdf", split=tmp_path / "split.json")
    assert "no molecule" in data.problems[1] and "valence" in data.problems[2]
    assert (data.usable.tolist(), data.y.tolist()) == ([0, 3], [1, 1, 0, 1])
    assert text.split("\n")[data.lines[2] - 1] == "five" and capfd.readouterr().err == ""
    with pytest.raises(QLogicError, match="two molecules"):
        table(good.replace("$$$$", "") + good, "set.sdf")


def write_ogb(path, top, targets="a,b", train="0\n1"):
    files = {
        "mapping/mol.csv.gz": f"{targets},smiles,mol_id\n0,1,C,\n1,,N,\n1,0,O,\n",
        "raw/edge.csv.gz": "0,1",
        "split/scaffold/train.csv.gz": train,
        "split/scaffold/test.csv.gz": "2",
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"__MACOSX/{top}/._mol.csv", "")
        for name, text in files.items():
            archive.writestr(f"{top}/{name}".lstrip("/"), gzip.compress(text.encode()))
    return path


@pytest.mark.parametrize(
    ("top", "targets", "metric"),
    [
        ("ogbg_molpcba", "a,b", "average_precision"),
        ("ogbg-molmuv", "a,b", "average_precision"),
        ("muv", "a,b", "average_precision"),
        ("renamed", "PCBA-1030,PCBA-1379", "average_precision"),
        ("ogbg_moltox21", "a,b", "roc_auc"),
        ("", "a,b", "roc_auc"),
    ],
)
def test_ogb_zipped_or_not_has_its_own_split_and_metric(tmp_path, top, targets, metric):
    zipped = write_ogb(tmp_path / "set.zip", top, targets)
    with zipfile.ZipFile(zipped) as archive:
        archive.extractall(tmp_path / "set")
    for data in map(load_dataset, (zipped, tmp_path / "set" / top)):
        assert (data.name, data.metric, data.smiles) == (top or "set", metric, ("C", "N", "O"))
        assert (data.split.train.tolist(), data.split.test.tolist()) == ([0, 1], [2])


def test_a_damaged_zip_is_an_error_or_harmless(tmp_path):
    rng, path = random.Random(0), write_ogb(tmp_path / "set.zip", "hiv")
    whole, refused = path.read_bytes(), 0
    for at in rng.sample(range(len(whole)), 150):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << rng.randrange(8)]) + whole[at + 1 :])
        try:
            assert load_dataset(path).smiles == ("C", "N", "O")
        except QLogicError:
            refused += 1
    assert refused > 30


def test_a_fault_in_a_zip_is_named_by_its_place_there(tmp_path):
    with pytest.raises(QLogicError) as caught:
        load_dataset(zipped := write_ogb(tmp_path / "set.zip", "hiv", train="x"))
    assert str(caught.value).startswith(f"{zipped / 'hiv/split/scaffold/train.csv.gz'}: line 1")
