"""qlogic audit on graphs without labels."""

import json

import pytest

from qlogic import KripkeModel, save

HEXAGON, TRIANGLES, PATH, STAR = "EhEG\n", "EwCW\n", "Ch\n", "Cs\n"
THREE = ["--logic", "graded with 3 variables"]


def found(cli, *arguments):
    return json.loads(cli("audit", *arguments, "--json").stdout)


def test_a_folder_or_several_files(cli, tmp_path):
    files = {"g10.g6": HEXAGON + TRIANGLES, "g2.g6": PATH + STAR + PATH + PATH, "README.txt": "Hi"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    plain, finer = found(cli, tmp_path, "--logic", "graded", *THREE)
    counts = {"graphs": 6, "classes": 3, "pairs_not_told_apart": 4}
    assert plain == {"logic": "graded", **counts, "alike": [[0, 2, 3], [4, 5]]}
    assert (finer["classes"], finer["pairs_not_told_apart"]) == (4, 3)
    assert found(cli, tmp_path, *THREE, "--depth", 1)[0]["classes"] == 2
    [pairs] = found(cli, tmp_path / "g10.g6", tmp_path / "g2.g6", "--pairs", *THREE)
    assert (pairs["pairs"], pairs["told_apart"], pairs["not_told_apart"]) == (3, 2, [2])
    assert [(f["pairs"], f["told_apart"]) for f in pairs["files"]] == [(1, 1), (2, 1)]
    assert "  graded: 1; 2" in cli("audit", tmp_path, "--pairs").stdout


def test_pairs_do_not_straddle_files(cli, tmp_path):
    for name, text in {"a.g6": PATH * 3, "b.g6": STAR * 3, "c.g6": PATH, "t.smi": "C"}.items():
        (tmp_path / name).write_text(text)
    for names, message in [
        (["a.g6"], "a has 3 graphs"),
        (["a.g6", "b.g6"], "a.g6 has 3 graphs"),
        (["c.g6", "b.g6"], "c.g6 has 1 graph"),
        (["c.g6", "t.smi"], "only files of graphs"),
    ]:
        result = cli("audit", *(tmp_path / name for name in names), "--pairs")
        assert result.exit_code == 2 and message in result.stderr


def test_hiding_serves_a_weak_logic(cli, tmp_path):
    save(KripkeModel("uvw", [("u", "v", "sync"), ("v", "w", "out")]), tmp_path / "1.json")
    save(KripkeModel("uw", [("u", "w", "out")]), tmp_path / "2.json")
    command = [tmp_path, "--pairs", "--logic", "basic with weak"]
    assert found(cli, *command)[0]["told_apart"] == 1
    assert found(cli, *command, "--hide", "sync")[0]["told_apart"] == 0


@pytest.mark.parametrize(
    ("name", "logic", "classes", "pairs"),
    [
        ("graph8c", "graded", 10_897, 312),
        ("graph8c", THREE[1], 11_117, 0),
        ("sr251256", THREE[1], 1, 105),
    ],
)
def test_published_classes(cli, data, name, logic, classes, pairs):
    [count] = found(cli, data / f"expressivity/{name}.g6", "--logic", logic)
    assert (count["classes"], count["pairs_not_told_apart"]) == (classes, pairs)


def test_the_ten_classes_of_csl(cli, data, tmp_path):
    lines = (data / "expressivity/csl.g6").read_text().splitlines(keepends=True)
    (tmp_path / "some.g6").write_text("".join(lines[::10]))  # each class has 15 lines
    assert found(cli, tmp_path / "some.g6", *THREE)[0]["classes"] == 10


def test_published_pairs(cli, data):
    published = {"basic": 60, "regular": 50, "extension": 100, "str": 0}
    files = [data / f"expressivity/brec/{part}.g6" for part in published]
    [count] = found(cli, *files, "--pairs", *THREE)
    assert [each["told_apart"] for each in count["files"]] == list(published.values())
    [count] = found(cli, data / "expressivity/brec", "--pairs", "--logic", "graded")
    assert (count["pairs"], count["told_apart"]) == (400, 0)
