import csv
import io
import json
import subprocess
import sys
import zipfile

import pytest
import scipy.sparse

from qlogic import KripkeModel, extension, save
from qlogic.learn import QWLClassifier, read_smiles
from qlogic.wl import Vocabulary
from tests.learn.samples import molecules, planted, write_table, write_tu

QUICK = ["--trees", 30, "--folds", 3]


@pytest.fixture
def table(tmp_path):
    return write_table(tmp_path / "carbonyl.csv", ["smiles", "active"], [("C(", 1), *molecules()])


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_classify(cli, table):
    result = cli("classify", table, *QUICK, "--json", "--logic", "basic", "--logic", "graded")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["metric"], len(found["runs"])) == (0, "roc_auc", 3)
    assert found["score"] > 0.95 and found["std"] < 0.1 and found["seconds"] > 0
    assert "row 0 (line 2): this is not valid SMILES" in result.stderr


def test_classify_on_a_split(cli, table, tmp_path):
    split = {"train": list(range(25)), "val": [25, 26], "test": list(range(27, 37))}
    (tmp_path / "split.json").write_text(json.dumps(split))
    command = ["classify", table, *QUICK, "--split", tmp_path / "split.json", "--depth", 1]
    text = cli(*command).stdout
    assert "±" not in text and json.loads(cli(*command, "--json").stdout)["std"] == 0.0
    assert "24 to train and 10 to test" in text
    assert "validation: accuracy" in text and "graded at depth 1" in text


def test_a_fresh_process_predicts_a_row_for_each_row(cli, table, tmp_path):
    model, new = tmp_path / "model.qlc", tmp_path / "new.csv"
    cli("classify", table, *QUICK, "--atom-features", "element", "--save", model)
    new.write_text("smiles\nCCCCC=O\n=cmd()\n\nCCCCCO\n[Xe]\n")
    command = [sys.executable, "-m", "qlogic", "predict", model, new]
    rows = rows_of(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    assert [row["class"] for row in rows[:4]] == ["1", "", "", "0"]
    assert [bool(row["error"]) for row in rows] == [False, True, True, False, False]
    assert rows[0]["probability"] == rows[0]["p(1)"] and rows[1]["smiles"] == "'=cmd()"
    assert float(rows[0]["unseen_share"]) < 0.3 and float(rows[4]["unseen_share"]) == 1


def test_predict_several_targets(cli, tmp_path):
    rows = [
        (smiles, y if i % 5 else "", int("N" in smiles))
        for i, (smiles, y) in enumerate(molecules())
    ]
    table, model = write_table(tmp_path / "t.csv", ["smiles", "co", "n"], rows), tmp_path / "m"
    cli("classify", table, *QUICK, "--save", model)
    found = json.loads(cli("predict", model, table, "--json").stdout)
    assert [row["class(n)"] for row in found] == [n for *_, n in rows]
    assert [int(row["p(co)"] > 0.5) for row in found] == [row["class(co)"] for row in found]


def test_predict_graphs(cli, table, tmp_path):
    graphs, y = planted("p & <>p", 30)
    model, out = tmp_path / "model", tmp_path / "out.csv"
    cli("classify", write_tu(tmp_path / "A.zip", graphs, 2 * y - 1), *QUICK, "--save", model)
    assert cli("predict", model, write_tu(tmp_path / "B.zip", graphs), "-o", out).exit_code == 0
    assert [int(row["class"]) for row in rows_of(out.read_text())] == (2 * y - 1).tolist()
    save(graphs[3], tmp_path / "one.json")
    (alone,) = rows_of(cli("predict", model, tmp_path / "one.json").stdout)
    assert alone["probability"] == rows_of(out.read_text())[3]["probability"]
    assert "trained on graphs" in cli("predict", model, table).stderr


@pytest.mark.parametrize(
    ("trained", "given", "cause", "remedy"),
    [
        (("p", None), (None, None), "labels 'p', and this data has no node labels", None),
        (("p", None), ("C", None), "labels 'p', and this data has the node labels 'C'", None),
        (("p", "a"), ("p", None), "train again with classify --merge-relations", None),
        ((None, None), ("p", "a"), "Training had no node labels", "--unlabeled"),
        (("p", None), ("p", "a"), "training had unnamed edges", "--merge-relations"),
    ],
)
def test_predict_refuses_data_that_is_labeled_otherwise(
    cli, tmp_path, trained, given, cause, remedy
):
    def graph(label, relation, sources="v"):
        return KripkeModel(dict.fromkeys("vw", label), [(s, "w", relation) for s in sources])

    model, new = tmp_path / "model", tmp_path / "new.json"
    graphs = [graph(*trained, "vw"), graph(*trained)] * 5
    QWLClassifier(depth=1, trees=10).fit(graphs, ["serial", "stuck"] * 5).save(model)
    save(graph(*given), new)
    result = cli("predict", model, new)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in " ".join(result.stderr.split())
    if remedy:
        (row,) = rows_of(cli("predict", model, new, remedy, "--world-name", "id").stdout)
        assert remedy in result.stderr and (row["class"], row["unseen_share"]) == ("stuck", "0.0")


@pytest.fixture
def amides(tmp_path):
    smiles = ["CC(=O)N", "CC(=O)NC", "CC(=O)O", "CCO"]
    QWLClassifier(depth=1, trees=9).fit(smiles, [1, 1, 0, 0]).save(tmp_path / "amides.qlc")
    return tmp_path / "amides.qlc"


def test_predict_fails_if_no_molecule_can_be_read(cli, amides, tmp_path):
    result = cli("predict", amides, write_table(tmp_path / "new.csv", ["smiles"], [["C("]]))
    assert (result.exit_code, result.stdout) == (2, "") and "not valid SMILES" in result.stderr


def test_a_molecule_has_one_prediction_in_any_batch(cli, amides, tmp_path):
    def first_row(*smiles):
        new = write_table(tmp_path / "new.csv", ["smiles"], [[each] for each in smiles])
        return rows_of(cli("predict", amides, new).stdout)[0]

    assert first_row("O") == first_row("O", "CCO") == first_row("O", "C(")
    assert (first_row("O")["unseen_share"], first_row("O")["error"]) == ("1.0", "")


def test_a_graph_that_is_refused_alone_is_refused_in_any_batch(cli, tmp_path):
    graphs, y = planted("p & <>p", 10)
    QWLClassifier(depth=1, trees=5).fit(graphs, y).save(model := tmp_path / "model")
    alien = KripkeModel({0: "z", 1: "z"}, [(0, 1)])
    alone = cli("predict", model, write_tu(tmp_path / "A.zip", [alien]))
    both = cli("predict", model, write_tu(tmp_path / "B.zip", [alien, graphs[0]]))
    refused, predicted = rows_of(both.stdout)
    assert (alone.exit_code, both.exit_code, refused["class"]) == (2, 0, "")
    assert refused["error"] and refused["error"] in " ".join(alone.stderr.split())
    assert predicted["class"] and not predicted["error"]


def test_predict_carries_the_ids_and_colors_once(cli, amides, tmp_path, monkeypatch):
    calls, color = [], Vocabulary.color
    monkeypatch.setattr(Vocabulary, "color", lambda *given: calls.append(1) or color(*given))
    rows = [("007", "=A1", 2244, "C(", 1.5, 0), ("008", "b", 702, "CCO", 2.5, 1)]
    new = write_table(tmp_path / "new.csv", ["ID", "name", "pubchem", "smiles", "mw", "y"], rows)
    found = [list(row.items())[-3:] for row in rows_of(cli("predict", amides, new).stdout)]
    assert found[0] == [("ID", "007"), ("name", "'=A1"), ("pubchem", "2244")]
    assert found[1][0] == ("ID", "008") and len(calls) == 1


def test_classify_names_the_positive_class_and_counts_twins(cli, tmp_path):
    rows = [(smiles, ["inactive", "active"][y]) for smiles, y in molecules()[1:]]
    table = write_table(tmp_path / "t.csv", ["smiles", "y"], rows)
    command = ["classify", table, *QUICK, "--depth", 1]
    assert "positive class: active\n" in cli(*command).stdout
    found = json.loads(cli(*command, "--json", "--positive", "inactive").stdout)
    assert (found["positive"], found["tested"]) == ("inactive", 35)
    assert found["twins"] < 35 and found["score_without_twins"] > 0.9


def test_a_scale_is_classes_only_on_request(cli, tmp_path):
    rows = [(smiles, 4 * (i % 25)) for i, (smiles, _) in enumerate(molecules())]
    command = ["classify", write_table(tmp_path / "t.csv", ["smiles", "yield"], rows), *QUICK]
    refused = cli(*command)
    assert refused.exit_code == 2 and "regression" in refused.stderr
    assert "--as-classes" in refused.stderr and cli(*command, "--as-classes").exit_code == 0


def test_the_measurements_of_a_tu_set_are_classes_only_on_request(cli, tmp_path):
    graphs, y = planted("p & <>p", 12)
    command = ["classify", write_tu(tmp_path / "A.zip", graphs, y + 0.5), *QUICK]
    assert "--as-classes" in cli(*command).stderr and cli(*command, "--as-classes").exit_code == 0


def test_one_hot_vectors_are_labels_and_real_numbers_give_thresholds(cli, tmp_path):
    graphs, y = planted("p & <>p", 30)
    labels = [min(graph.propositions(w)) for graph in graphs for w in graph.worlds]

    def classify(vector_of):
        with zipfile.ZipFile(path := write_tu(tmp_path / "A.zip", graphs, y), "a") as archive:
            rows = (", ".join(map(str, vector_of(i, label))) for i, label in enumerate(labels))
            archive.writestr("A/A_node_attributes.txt", "\n".join(rows))
        return cli("classify", path, *QUICK, "--depth", 1, "--node-label", "attributes", "--json")

    one_hot = classify(lambda _, label: [float(label == each) for each in "rqp"])
    named = cli("classify", tmp_path / "A.zip", *QUICK, "--depth", 1, "--json")
    assert json.loads(one_hot.stdout)["test"] == json.loads(named.stdout)["test"]
    class_of = [k for graph, k in zip(graphs, y, strict=True) for _ in graph.worlds]
    measured = classify(lambda i, _: [9 * class_of[i] + i % 7 / 7])
    assert json.loads(measured.stdout)["score"] > 0.9


def test_a_saved_classifier_hides_what_training_hid(cli, table, tmp_path):
    model, options = tmp_path / "model", ["--atom-features", "element", "--depth", 1]
    trained = cli(
        "classify", table, *QUICK, *options, "--hide", "*le", "--hide", "x", "--save", model
    )
    assert "'x' matches no relation" in trained.stderr
    new = write_table(tmp_path / "new.csv", ["smiles"], [["CCC=O"], ["CCCO"]])
    carbonyl, alcohol = rows_of(cli("predict", model, new).stdout)
    assert (carbonyl["p(1)"], carbonyl["unseen_share"]) == (alcohol["p(1)"], "0.0")
    loaded = QWLClassifier.load(model)
    assert loaded.vectorizer_.vocabulary_.relations == ("aromatic", "tau")
    assert loaded.vectorizer_.unseen_share(["CCC=O"]).tolist() == [0]
    assert json.loads(zipfile.ZipFile(model).read("header.json"))["version"] == 2


def test_tabulate(cli, table, tmp_path):
    options = [table, "--depth", 1, "--atom-features", "element"]
    header, refused, *rows = csv.reader(io.StringIO(cli("tabulate", *options).stdout))
    assert header[:4] == ["row", "smiles", "active", "error"]
    assert refused[3] and not any(refused[4:])
    graphs, _ = read_smiles([row[1] for row in rows], "element")
    counts = [[len(extension(graph, formula)) for formula in header[4:]] for graph in graphs]
    assert [list(map(int, row[4:])) for row in rows] == counts
    cli("tabulate", *options, "-o", tmp_path / "t.npz")
    assert scipy.sparse.load_npz(tmp_path / "t.npz").toarray()[1:].tolist() == counts
    assert [r["formula"] for r in rows_of((tmp_path / "t.columns.csv").read_text())] == header[4:]
    assert [r["active"] for r in rows_of((tmp_path / "t.rows.csv").read_text())][:3] == list("110")


def test_a_table_inside_a_folder_is_not_overwritten(cli, amides, tmp_path):
    (folder := tmp_path / "set").mkdir()
    before = write_table(table := folder / "t.rows.csv", ["smiles"], [["CO"]]).read_bytes()
    assert cli("predict", amides, folder, "-o", table).exit_code == 2
    assert cli("tabulate", folder, "-o", folder / "t.npz").exit_code == 2
    assert list(folder.iterdir()) == [table] and table.read_bytes() == before


def test_no_heading_repeats(cli, tmp_path):
    table = write_table(tmp_path / "t.csv", ["smiles", "C"], [("C", 7), ("O", 8)])
    text = cli("tabulate", table, "--target", "C", "--atom-features", "element").stdout
    row = rows_of(text)[0]
    assert list(row) == next(csv.reader(io.StringIO(text)))
    assert (row["C"], row["(C)"], row["C & []false"], row["(C & []false)"]) == ("7", "1", "1", "1")


def test_explain(cli, table):
    found = json.loads(cli("explain", table, "--atom-features", "element", "--json").stdout)
    assert found["rules"][0]["formula"] == "<@*><@double>O"
    assert found["score"] == 1 and found["types"]
    assert cli("explain", table, "--timeout", 0).exit_code == 3


def test_audit(cli, tmp_path):
    table = write_table(tmp_path / "t.csv", ["smiles", "y"], [("", 0), ("CCO", 0), ("COC", 1)])
    options = [table, "--atom-features", "element", "--logic", "basic"]
    found = json.loads(cli("audit", *options, "--depth", 1, "--json").stdout)
    assert [(c["types"], c["best_accuracy"]) for c in found] == [(2, 0.5), (4, 1)]
    assert "basic: 1 = 2" in cli("audit", *options, "--depth", 0).stdout


def test_bad_input_is_status_2_and_destroys_nothing(cli, table, tmp_path):
    before, single = (
        table.read_bytes(),
        write_table(tmp_path / "s.csv", ["smiles", "y"], ["C1", "N1"]),
    )
    for arguments, message in [
        (["classify", table, "--save", table], "is an input"),
        (["classify", table, "--save", tmp_path / "no" / "model"], "no folder"),
        (["classify", table, "--target", "toxic"], "no column 'toxic'"),
        (["classify", single], "single class"),
        (["classify", tmp_path / "absent.csv"], "No such file"),
        (["predict", table, table], "not a saved classifier"),
        (["tabulate", table, "-o", table], "is an input"),
        (["tabulate", table, "-o", tmp_path / "t.xlsx"], ".npz"),
    ]:
        result = cli(*arguments)
        assert (result.exit_code, result.stdout) == (2, "") and message in result.stderr
    assert table.read_bytes() == before
