"""`qlogic bisimulation`, `qlogic minimize`, and the classes that `compare` prints."""

import json
import subprocess
import sys

import pytest

import qlogic as ql


@pytest.fixture
def files(tmp_path):
    paths = tmp_path / "a.json", tmp_path / "b.json"
    ql.save(ql.KripkeModel(["w", "a, 1"], [("w", "a, 1")], start="w"), paths[0])
    ql.save(ql.KripkeModel(["v", "é", "7"], [("v", "é"), ("v", "7")], start="v"), paths[1])
    return paths


@pytest.mark.parametrize(
    "pairs",
    [
        ["w,v", "a, 1,é", "a, 1, 7"],
        ["{(w, v), (a, 1, é), (a, 1,7)}"],
        ["(w,v) (a, 1,é)", "a, 1,7"],
        ['[["w", "v"], ["a, 1", "é"], ["a, 1", 7]]'],
    ],
)
def test_typed_pairs(cli, files, pairs):
    result = cli("bisimulation", *files, *pairs)
    assert (result.exit_code, result.stdout) == (0, "a bisimulation under basic\n")
    result = cli("bisimulation", *files, *pairs, "--logic", "graded", "--json")
    answer = json.loads(result.stdout)
    assert (result.exit_code, answer["pair"], answer["quantifier"]) == (1, ["w", "v"], "atleast(2)")
    assert answer["sets"] == [[["a, 1"], ["é", "7"]]]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('w,v\n"a, 1",é\n"a, 1",7\n', "utf-8"),
        ("My pairs\r\nleft;right\r\nw;v\r\n\r\na, 1;é\r\na, 1;7\r\n", "cp1252"),
        ("w\tv\na, 1\te\u0301\na, 1\t7", "utf-16"),
        (',0,1\n0,w,v\n1,"a, 1",é\n2,"a, 1",7\n', "utf-8-sig"),
        ('[["w", "v"], ["a, 1", "é"], ["a, 1", 7]]', "utf-8"),
        ('{"w": "v", "a, 1": ["é", 7.0]}', "utf-8"),
        ("(w, v),\n(a, 1, é),\n(a, 1, 7)\n", "utf-8"),
    ],
)
def test_saved_pairs(cli, files, tmp_path, text, encoding):
    (path := tmp_path / "pairs.txt").write_bytes(text.encode(encoding))
    answer = json.loads(cli("bisimulation", *files, path, "--json").stdout)
    assert (answer["bisimulation"], answer["pairs"]) == (True, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("w,u\n", "line 1: the second model has no world 'u'"),
        ("w,v\nw,v,7\n", "line 2: expected a world of each model"),
        ("left,right\n", "then one of the second\n"),
        ("v,w\n", "swap the two columns"),
        ('[["w", "v"]', "not valid JSON"),
        ('{"logic": "basic", "equivalent": false, "classes": null}', "found a difference"),
    ],
)
def test_bad_files(cli, files, tmp_path, text, message):
    (path := tmp_path / "pairs.csv").write_text(text)
    result = cli("bisimulation", *files, path)
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize("logic", ["basic", "ratio", "basic with 2 variables"])
@pytest.mark.parametrize("sides", [(1, 1), (1, 2)])
def test_what_compare_prints_is_a_bisimulation(cli, files, tmp_path, logic, sides):
    ql.save(ql.load(files[1]).restrict(["7", "é", "v"]), copy := tmp_path / "copy.json")
    models, saved = [(*files, copy)[side] for side in sides], tmp_path / "saved.json"
    saved.write_text(cli("compare", *models, "--logic", logic, "--json").stdout)
    assert cli("bisimulation", *models, saved).stdout == f"a bisimulation under {logic}\n"


def test_compare_lists_classes(cli, files, tmp_path):
    (saved := tmp_path / "saved.json").write_text(cli("compare", *files, "--json").stdout)
    basic, *_, graded = json.loads(saved.read_text())
    assert basic["classes"] == [[[0, "w"], [1, "v"]], [[0, "a, 1"], [1, "é"], [1, "7"]]]
    assert graded["classes"] is None
    assert cli("bisimulation", *files, saved).exit_code == 0
    saved.write_text(json.dumps(basic))
    assert cli("bisimulation", *files, saved, "--logic", "graded").exit_code == 1


def test_typed_assignments(cli, tmp_path):
    ql.save(ql.KripkeModel("w"), path := tmp_path / "w.json")
    command = "bisimulation", path, path, "--logic", "basic with 2 variables", "w,w"
    assert "moves by y to [x=w y=w]" in cli(*command).stdout
    assert cli(*command, "x=w y=w, [x=w y=w]", "y=w,y=w", "[],[]").exit_code == 0


@pytest.mark.parametrize("suffix", ["json", "graphml", "dot", "aut", "aut.gz"])
def test_minimize_writes_each_format(cli, files, tmp_path, suffix):
    out = tmp_path / f"small.{suffix}"
    answer = json.loads(cli("minimize", files[1], "--logic", "basic", "-o", out, "--json").stdout)
    assert answer["mapping"] == {"v": "v", "é": "é", "7": "é"}
    assert (answer["worlds"], answer["edges"], answer["proved_smallest"]) == (2, 1, True)
    assert (len(ql.load(out).worlds), ql.load(out).edge_count) == (2, 1)


def test_minimize_says_what_it_proved(cli, files):
    command = "minimize", files[1], "--logic"
    assert cli(*command, "majority").stdout.startswith("reduced, not proved smallest,")
    assert cli(*command, "majority", "--smallest").stdout.startswith("smallest under majority: 2")
    assert cli(*command, "graded with weak").exit_code == 2


def test_a_picture_draws_the_relation(files):
    drawing = ql.draw(ql.compare(*map(ql.load, files), "basic"))
    dashed = sorted(arrow.ends for arrow in drawing.scene.arrows if arrow.dashed)
    assert dashed == [(0, 2), (1, 3), (1, 4)]
    assert drawing.tikz().count(", ql related]") == drawing.dot().count("style=dashed") == 3
    assert drawing.encoded("svg").count(b"stroke-dasharray") == 3
    bounded = ql.draw(ql.compare(*map(ql.load, files), "graded", 0))
    assert not any(arrow.dashed for arrow in bounded.scene.arrows)


def test_the_check_loads_no_heavy_library(files):
    script = (
        "import sys, qlogic as ql; a, b = map(ql.load, sys.argv[1:]);"
        "assert ql.compare(a, b, 'majority') and ql.compare(a, b, 'basic with converse, global');"
        "assert ql.compare(b, b, 'graded with 2 variables') and ql.minimize(b, 'ratio');"
        "print(*{'numba', 'scipy', 'clingo', 'networkx', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, *files]).strip() == b""


def test_minimize_says_that_a_whole_graph_may_change(cli, tmp_path):
    ql.save(ql.KripkeModel("ab", [("a", "b"), ("b", "a")]), path := tmp_path / "cycle.json")
    assert "whole graphs" in cli("minimize", path).stderr
    assert "whole graphs" not in cli("minimize", path, "--logic", "basic").stderr
    assert "whole graphs" not in cli("minimize", path, "--at", "a").stderr


def test_an_empty_logic_is_not_the_default(cli, files):
    assert cli("minimize", files[0], "--logic", "").exit_code == 2
    assert cli("bisimulation", *files, "w,v", "--logic", "").exit_code == 2


def test_one_edge_is_singular(cli, files, tmp_path):
    assert "2 worlds, 1 edge, under" in cli("refine", files[0]).stdout
    assert "2 worlds, 1 edge." in cli("convert", files[0], tmp_path / "a.dot").stdout


def test_tikz_spells_inequality():
    assert r"\neq" in ql.draw(ql.KripkeModel({"w": ["x≠y"]})).tikz()


@pytest.mark.parametrize(
    ("stop", "shares"), [(ql.OutOfTimeError, [25, 33.3, 50, None]), (KeyboardInterrupt, [25])]
)
def test_searches_share_the_time_and_end_together(cli, tmp_path, monkeypatch, stop, shares):
    given = []

    def stopped(*arguments):
        given.append(arguments[-1] and round(arguments[-1], 1))
        raise stop

    monkeypatch.setattr("qlogic.lab.shortest.shortest_formula", stopped)
    monkeypatch.setattr("qlogic.cli.verdicts.seconds_left", lambda: 100)
    ql.save(ql.KripkeModel("ab", [("a", "b")]), path := tmp_path / "m.json")
    rows = json.loads(cli("compare", path, path, "--at", "a", "b", "--shortest", "--json").stdout)
    assert given == shares
    assert [row["proved_minimal"] for row in rows] == [False] * 4
