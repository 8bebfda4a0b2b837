"""What holds for every format: saved in any way it reads the same, and damaged it never crashes."""

import contextlib
import gc
import gzip
import io
import os
import random
import zipfile

import pytest

import qlogic as ql
from qlogic.formats.files import decode
from qlogic.model import arrays

SAMPLES = {
    "m.json": '{"worlds": {"é": ["p"],\n"v": []},\n"edges": [["é", "v", "a"]], "start": "v"}\n',
    "links.json": """{"directed": true, "graph": {"start": 1}, "nodes": [{"id": 1, "props": ["é"]},
        {"id": [2]}],\n"links": [{"source": 1, "target": [2], "label": "a"}]}\n""",
    "m.aut": 'des (1, 3, 12)\n(0, "é(1, 2)", 11)\n(1, i, 2)\n(10,"a",0)\n',
    "m.g6": ">>graph6<<Bw\nDQc\n",
    "m.d6": ">>digraph6<<&DI?AO?\n&AO\n",
    "m.s6": ":Fa@x^\n:An\n",
    "m.graphml": """<?xml version="1.0" encoding="UTF-8"?>\n<graphml>
        <key id="k" for="node" attr.name="props" attr.type="int"><default>1</default></key>
        <graph edgedefault="directed"><node id="é"><data key="k">2</data></node><node id="v"/>
        <edge source="é" target="v" directed="false"/></graph></graphml>\n""",
    "m.gml": """graph [ directed 1\nnode [ id 1 label "é" props "p" ]\nnode [ id 2 label "v" ]
        edge [ source 1 target 2 weight 1.5 ] ]\n""",
    "m.dot": 'strict digraph G {\nnode [props=p]\né:n -> {b "c"} [label=<a>];\nsubgraph s {d}\n}\n',
    "m.net": '*Vertices 3\n1 "é" 0.1 0.2 box\n2 b\n3 c\n*Arcs :1 "a"\n1 2 1 c Red\n*Edgeslist\n',
    "m.mtx": "%%MatrixMarket matrix coordinate real symmetric\n% é\n3 3 2\n2 1 0.5\n3 2 1\n",
    "m.gexf": """<gexf><graph defaultedgetype="directed">\n<attributes class="node">
        <attribute id="0" title="props" type="integer"><default>1</default></attribute></attributes>
        <nodes><node id="é"><attvalues><attvalue for="0" value="2"/></attvalues></node>
        <node id="v"/></nodes><edges><edge source="é" target="v"/></edges></graph></gexf>\n""",
    "m.csv": 'Title\nsource,target,label\né,b,x\n"b",c,y\n',
    "m.txt": "# note\né b 0.5\nb c 2\n",
    "m.edgelist": "é b {}\nb c {'label': 'x'}\n",
}
TU = {
    "A": "1, 2\n2, 1\n3, 4\n",
    "graph_indicator": "1\n1\n2\n2\n",
    "graph_labels": "-1\n1\n",
    "node_labels": "0, 1\n1, 1\n0, 2\n0, 1\n",
    "edge_labels": "5\n5\n6\n",
}
PIECES = [
    *(bytes([byte]) for byte in b"\0\xff\n\r\t \"',;:#%&()[]{}<>\\/-+.=?~01"),
    *[b"9" * 12, b"9" * 30, b"9" * 5000, b"1e999", b"null", b"true", b"[]", b"{}", b"nan", b"~~"],
    *(text.encode() for text in "٣²\u2028\xa0\x85\x0c\ufeff"),
]
ROUNDS = int(os.environ.get("QLOGIC_FUZZ_ROUNDS", "200"))


@pytest.mark.parametrize("name", SAMPLES)
def test_files_as_people_save_them(read, name):
    text = SAMPLES[name]
    clean = read(name, text)
    assert clean.edge_count
    for variant in [
        "\ufeff" + text,
        text.replace("\n", "\r\n"),
        text.replace("\n", "\r"),
        "\n" + text.replace("\n", " \n\n"),
        text.rstrip(),
    ]:
        assert read(name, variant) == clean, variant
    assert read(name.upper(), text) == clean
    assert read(f"{name}.gz", gzip.compress(text.encode())) == clean


@pytest.mark.parametrize("name", SAMPLES)
def test_encodings_that_windows_saves(read, name):
    for encoding in ("utf-16", "cp1252"):
        assert read(name, SAMPLES[name].encode(encoding)) == read(name, SAMPLES[name])


def test_text_is_never_guessed_wrong():
    rng = random.Random(0)
    for _ in range(150):
        letters = rng.choice(["□◇¬∧,\n ab", "ÃÂ©é,\n", "日本語,\na", '→≥é(),"\n01', "\x01\x1bé"])
        text = "".join(rng.choices(letters, k=rng.choice([0, 3, 8, 30, 3000])))
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            assert decode(text.encode(encoding)) == text
        western = "é," + "".join(rng.choices("Åöéäß;\n0123 ab", k=len(text)))
        assert decode(western.encode("cp1252")) == western
    assert decode('encoding="cp1252" é'.encode()) == 'encoding="cp1252" é'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.aut.gz", b"des (0,0,1)", "cannot be unpacked"),
        ("m.aut.gz", gzip.compress(b"des (0,0,1)", mtime=0)[:-6], "cannot be unpacked"),
        ("m.zip", b"<html>Not found</html>", "cannot be unpacked"),
        ("m.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "this is not text"),
        ("m.csv", bytes(range(1, 256)), "this is not text"),
        ("m.csv", "a,b".encode("utf-16-le"), "save the file as UTF-8"),
        ("m.xlsx", b"PK", "no format that qlogic can read"),
    ],
)
def test_a_file_that_is_not_what_its_name_says(read, name, content, message):
    with pytest.raises(ql.FormatError, match=message):
        read(name, content)


def test_a_missing_file(tmp_path):
    with pytest.raises(ql.FormatError, match="missing: No such file"):
        ql.load(tmp_path / "missing")


def damaged(rng, data):
    for _ in range(rng.randint(1, 3)):
        start, other = rng.randint(0, len(data)), rng.randint(0, len(data))
        piece = rng.choice([b"", rng.choice(PIECES), rng.choice(PIECES), data[other : other + 9]])
        data = data[:start] + piece + data[start + rng.choice([0, 0, 1, 1, 3, 9]) :]
    return data


def check_result_or_error(path):
    with contextlib.suppress(ql.QLogicError):
        model = ql.load(path)
        assert all(0 <= target < len(model.worlds) for target in model.adjacency.targets)


@pytest.fixture
def small_models(monkeypatch):
    """Damage may declare millions of worlds, which is legal, and slow."""
    monkeypatch.setattr(arrays, "MAX_WORLDS", 100_000)


@pytest.mark.parametrize("name", SAMPLES)
def test_fuzz(file, name, small_models):
    rng = random.Random(name)
    for _ in range(ROUNDS):
        check_result_or_error(file(name, damaged(rng, SAMPLES[name].encode())))


@pytest.mark.parametrize("part", TU)
def test_fuzz_tu(tu_folder, file, part):
    rng, folder = random.Random(part), tu_folder(**TU)
    for _ in range(ROUNDS // 2):
        file(f"T/T_{part}.txt", damaged(rng, TU[part].encode()))
        check_result_or_error(folder)


def test_fuzz_zip(file):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for part, text in TU.items():
            archive.writestr(zipfile.ZipInfo(f"T/T_{part}.txt"), text, zipfile.ZIP_DEFLATED)
    rng = random.Random(0)
    for _ in range(ROUNDS):
        data = bytearray(packed.getvalue())
        for _ in range(rng.randint(1, 3)):
            data[rng.randrange(len(data))] = rng.randrange(256)
        check_result_or_error(file("T.zip", bytes(data)))


@pytest.mark.parametrize("utf8", ["source,target\nBjörn,", "\ufeffsource,target\na,"])
def test_two_encodings_in_one_file_are_refused(read, utf8):
    with pytest.raises(ql.FormatError, match="partly UTF-8"):
        read("e.csv", utf8.encode() + "Björn".encode("cp1252"))


def test_reading_leaves_the_garbage_collector_on(read):
    with pytest.raises(ql.FormatError):
        read("e.csv", "")
    assert gc.isenabled()
