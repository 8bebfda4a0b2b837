import gzip
import zipfile

import pytest

import qlogic as ql
from qlogic.formats.tu import read_tu

PARTS = {
    "A": "1, 2\n2, 1\n3, 4\n",
    "graph_indicator": "1\n1\n2\n2\n",
    "graph_labels": "-1\n1\n",
    "node_labels": "0\n1\n0\n0\n",
    "edge_labels": "5\n5\n6\n",
}
MODEL = ql.KripkeModel({0: 0, 1: 1, 2: 0, 3: 0}, [(0, 1, 5), (1, 0, 5), (2, 3, 6)])


def test_a_folder(tu_folder):
    dataset = read_tu(tu_folder(**PARTS))
    assert (dataset.name, dataset.graphs.union, dataset.y.tolist()) == ("T", MODEL, [-1, 1])
    assert ql.load(tu_folder(**PARTS), graph=1).edges == [(0, 1, "6")]


@pytest.mark.parametrize("folder", ["", "T/", "download/T/raw/", "T\\"])
def test_a_zip_with_any_folder_levels(tmp_path, file, folder):
    with zipfile.ZipFile(path := tmp_path / "other.ZIP", "w", zipfile.ZIP_DEFLATED) as archive:
        for part, text in PARTS.items():
            archive.writestr(f"{folder}T_{part}.txt", "\ufeff" + text.replace("\n", "\r\n\r\n"))
            archive.writestr(f"__MACOSX/{folder}._T_{part}.txt", b"\0\5")
    assert ql.load(path) == MODEL
    assert ql.load(file("T.zip.gz", gzip.compress(path.read_bytes()))) == MODEL


def test_gzipped_parts_with_other_separators_and_case(file, tmp_path):
    for part, text in PARTS.items():
        content = "# note\n" + text.replace(", ", ";")
        file(f"T/T_{part}.TXT.gz", gzip.compress(content.encode()))
    assert ql.load(tmp_path) == MODEL


def test_repeated_edges_count_once(tu_folder):
    assert ql.load(tu_folder(A="1,2\n2,1\n1,2\n2,1\n", graph_indicator="1\n1\n")).max_degree == 1


def test_loops_and_isolated_nodes_stay(tu_folder):
    dataset = read_tu(tu_folder(A="1,1\n1,2\n2,1\n", graph_indicator="1\n1\n2\n"))
    assert (dataset.graphs.sizes.tolist(), dataset.y) == ([2, 1], None)
    assert dataset.graphs[0].edges == [(0, 0), (0, 1), (1, 0)]


def test_labels_of_several_columns(tu_folder):
    folder = tu_folder(A="", graph_indicator="1\n" * 4, node_labels="-1, 0\n-1, 2\n0,-1\n-1,0")
    assert ql.load(folder).labels.ids.tolist() == [0, 1, 2, 0]


def test_nodes_need_not_be_sorted_by_graph(tu_folder):
    graphs = read_tu(tu_folder(A="1,3", graph_indicator="2\n1\n2", node_labels="7\n8\n9")).graphs
    assert list(graphs) == [ql.KripkeModel({0: 8}), ql.KripkeModel({0: 7, 1: 9}, [(0, 1)])]


def test_attributes_are_not_dropped_unasked(tu_folder):
    folder = tu_folder(A="1,2", graph_indicator="1\n1", node_attributes="5\n15")
    with pytest.raises(ql.ModelError, match="node_label='attributes'"):
        ql.load(folder)
    assert ql.load(folder, node_label="attributes").propositions() == {"5", "15"}
    assert ql.load(folder, node_label=False).propositions() == set()
    with pytest.raises(ql.ModelError, match="real numbers"):
        ql.load(tu_folder(node_attributes="0.5, 1\n1.5, 1"), node_label="attributes")


@pytest.mark.parametrize(
    ("part", "text", "message"),
    [
        ("node_labels", "0,1\n\n0\n0,1\n0,1", "T_node_labels.txt, line 3: the first row has 2"),
        ("node_labels", "0\n0\n0", "3 rows for 4 nodes"),
        ("edge_labels", "0", "1 rows for 3 edges"),
        ("graph_labels", "0\n1\n1", "3 rows for 2 graphs"),
        ("graph_labels", "0", "T_graph_indicator.txt, line 3: there is no graph 2"),
        ("graph_indicator", "0\n0\n1\n1", "line 1: there is no graph 0"),
        ("graph_indicator", "1\n1\n2\n1000000000000", "line 4: there is no graph"),
        ("A", "1,2\n\n0,1\n3,4", "T_A.txt, line 3: there is no node 0"),
        ("A", "1,2\n2,3\n3,4", "line 2: the edge joins two different graphs"),
        ("A", "1,2\n2,x\n3,4", "line 2: expected 2 whole numbers"),
        ("A", "1,2\n#N/A,1\n3,4", "line 2: expected 2 whole numbers"),
        ("A", "1,2\n2,1.5\n3,4", "line 2: expected 2 whole numbers"),
        ("A", "1,2,1\n2,1,1\n3,4,1", "line 1: expected 2 whole numbers"),
    ],
)
def test_faults_have_their_file_and_line(tu_folder, part, text, message):
    with pytest.raises(ql.FormatError, match=message):
        read_tu(tu_folder(**PARTS | {part: text}))


def test_a_folder_must_hold_one_whole_data_set(tmp_path, tu_folder, file):
    with pytest.raises(ql.FormatError, match="no TU data set"):
        ql.load(tmp_path)
    with pytest.raises(ql.FormatError, match=r"T_graph_indicator\.txt is missing"):
        ql.load(tu_folder(A="1,2"))
    file("U/U_A.txt", "1,2")
    with pytest.raises(ql.FormatError, match="several TU data sets"):
        ql.load(tmp_path)
