import os
import random
import shutil
import subprocess

import networkx as nx
import pytest

import qlogic as ql
from qlogic.formats.writing import atomic_write

NAMES = [
    *["p", "node", "a b", " lead", "é∀", "1", "-1", "a:b", "#x", "<script>", "&amp;", "]]>", "'"],
    *['"', "\\", "a\\", '\\"', "\\N", "\\\n", "two\nlines", "\t", '["p"]', "[", "p,q", "=1+1"],
]


def random_model(rng):
    worlds = rng.sample([*NAMES, ""], rng.randint(1, 6))
    relations = rng.choice([[None], rng.sample(NAMES, 3)])
    edges = [(*rng.choices(worlds, k=2), rng.choice(relations)) for _ in range(rng.randrange(9))]
    labels = {world: rng.sample([*NAMES, ""], rng.randrange(3)) for world in worlds}
    return ql.KripkeModel(labels, edges, rng.choice([None, *worlds]))


@pytest.mark.parametrize("suffix", [".json", ".graphml", ".dot", ".GV.gz"])
def test_round_trip(tmp_path, suffix):
    rng, path = random.Random(suffix), tmp_path / f"m{suffix}"
    for _ in range(150):
        ql.save(model := random_model(rng), path)
        assert ql.load(path) == model


@pytest.mark.parametrize("relations", [(None, None), ("put(1, 2)", " é "), ("a", "")])
def test_aut_round_trip(tmp_path, relations):
    model = ql.KripkeModel.from_arrays(4, [0, 1], [1, 1], relations=relations, start=2)
    ql.save(model, tmp_path / "m.aut.gz")
    assert ql.load(tmp_path / "m.aut.gz") == model


def test_other_tools_read_what_we_write(tmp_path):
    model = ql.KripkeModel({"<a>": ["p", "q"], "b\\": "p"}, [("<a>", "b\\", 'say "x"')], "b\\")
    ql.save(model, tmp_path / "m.graphml")
    graph = nx.read_graphml(tmp_path / "m.graphml")
    assert list(graph.edges(data="relation")) == model.edges
    assert (graph.nodes["b\\"], graph.graph["start"]) == ({"props": "p"}, "b\\")
    if shutil.which("dot"):
        ql.save(model, tmp_path / "m.dot")
        subprocess.run(["dot", "-Tdot", "-o", "laid_out.dot", "m.dot"], cwd=tmp_path, check=True)
        assert ql.load(tmp_path / "laid_out.dot") == model


def test_a_pointed_model_is_saved_with_its_start(tmp_path):
    ql.save(ql.KripkeModel("ab", start="a").at("b"), tmp_path / "m.json")
    assert ql.load(tmp_path / "m.json").start == "b"


@pytest.mark.parametrize(
    ("name", "model", "message"),
    [
        ("m.aut", ql.KripkeModel({"w": "p"}), "cannot hold propositions"),
        ("m.aut", ql.KripkeModel("w", [("w", "w", 'a"b')]), "cannot hold the relation"),
        ("m.graphml", ql.KripkeModel(["a", "\x1b"]), "control character"),
        ("m.dot", ql.KripkeModel(["a", "\r"]), "control character"),
        ("m.json", ql.KripkeModel([1, "1"]), "would be written as '1'"),
        ("m.json.gz", ql.KripkeModel(["a", "\ud800"]), "not valid Unicode"),
        ("m.gml", ql.KripkeModel("w"), "no format that qlogic can write"),
    ],
)
def test_a_refused_write_leaves_the_old_file_whole(file, name, model, message):
    path = file(name, "old")
    with pytest.raises(ql.FormatError, match=message):
        ql.save(model, path)
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])


def test_an_interrupted_write_leaves_the_old_file_whole(file):
    path = file("m.json", "old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as stream:
        stream.write(b"new")
        raise KeyboardInterrupt
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and modes")
def test_a_write_keeps_links_and_permissions(file):
    path = file("private.json", "old")
    path.chmod(0o600)
    (link := path.with_name("link.json")).symlink_to(path)
    ql.save(ql.KripkeModel("w"), link)
    assert (link.is_symlink(), path.stat().st_mode & 0o777) == (True, 0o600)
    assert ql.load(path).worlds == ("w",)


def test_a_missing_folder_is_an_error_of_ours(tmp_path):
    with pytest.raises(ql.FormatError, match=r"m\.json: No such file"):
        ql.save(ql.KripkeModel("w"), tmp_path / "missing" / "m.json")


def test_a_file_behind_a_descriptor_keeps_what_it_has(tmp_path):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("a") as opened, atomic_write(f"/dev/fd/{opened.fileno()}") as stream:
        stream.write(b"later\n")
    assert log.read_text() == "earlier\nlater\n"
