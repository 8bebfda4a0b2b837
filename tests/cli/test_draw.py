import shutil
from pathlib import Path

import pytest

import qlogic as ql
from qlogic import gallery

OPENINGS = {
    "png": b"\x89PNG",
    "svg": b"<?xml",
    "PDF": b"%PDF",
    "dot": b"digraph",
    "tikz": b"% Needs",
    "tex": b"\\documentclass",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("choose_late", "choose_early", "election"):
        ql.save(gallery.models[name], f"{name}.json")


def test_every_format(cli):
    outputs = [part for suffix in OPENINGS for part in ("-o", f"m.{suffix}")]
    result = cli("draw", "election.json", *outputs)
    assert (result.exit_code, result.stdout) == (0, "")
    for suffix, opening in OPENINGS.items():
        assert Path(f"m.{suffix}").read_bytes().startswith(opening)


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ("election.json --formula <majority>yes --at east", "holds at east"),
        ("election.json --logic majority --depth 1", "round 1: 4 colors"),
        ("election.json --at north --radius 1", "4 of 13 worlds"),
        ("choose_late.json choose_early.json --logic basic", "apart at depth 2"),
        ("election.json election.json --at north --at east --logic graded", "equivalent under"),
        ("election.json --title [red]$x$", "[red]$x$"),
    ],
)
def test_what_is_drawn(cli, arguments, shown):
    assert cli("draw", *arguments.split(), "-o", "m.dot").exit_code == 0
    assert shown in Path("m.dot").read_text()


def test_a_misspelled_proposition_is_noted(cli):
    assert "did you mean 'yes'" in cli("draw", "election.json", "--formula", "yse").stderr


def test_nothing_is_overwritten_unasked(cli):
    assert cli("draw", "election.json").exit_code == 0
    Path("election.png").write_text("mine")
    assert "election.png exists" in cli("draw", "election.json").stderr
    assert Path("election.png").read_text() == "mine"
    ql.save(gallery.loop, "loop.dot")
    shutil.copy("loop.dot", "before")
    assert "is an input" in cli("draw", "loop.dot", "-o", "./loop.dot").stderr
    assert Path("loop.dot").read_text() == Path("before").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("election.json -o m.png -o m.jpg", "must end in one of"),
        ("election.json -o missing/m.png", "missing"),
        ("missing.json", "missing.json"),
        ("large.json", "--at"),
        ("election.json --at nort", "did you mean 'north'"),
        ("election.json --at north --at east", "once for each model"),
        ("election.json --formula yes --logic basic", "not both"),
        ("election.json --depth 1", "needs --logic"),
        ("election.json --layout tree", "layout is one of"),
        ("election.json large.json --logic basic", "no start world"),
    ],
)
def test_bad_input(cli, arguments, message):
    ql.save(ql.KripkeModel(map(str, range(200))), "large.json")
    result = cli("draw", *arguments.split())
    assert result.exit_code == 2 and message in result.stderr
    assert not list(Path().glob("*.png"))


def test_a_letter_that_the_font_lacks_is_noted_once(cli):
    ql.save(ql.KripkeModel({"中": ["中"]}), "middle.json")
    result = cli("draw", "middle.json", "-o", "m.png", "-o", "m.pdf")
    assert result.exit_code == 0
    assert result.stderr.count("missing from font") == 1 and "Warning" not in result.stderr


def test_equivalences_lose_their_loops_and_heads(cli):
    ql.save(gallery.muddy_children(2), "muddy.json")
    for option, loops in (["--equivalence"], 0), (["--equivalence-of", "a"], 4):
        assert cli("draw", "muddy.json", *option, "-o", "m.tikz").exit_code == 0
        assert Path("m.tikz").read_text().count("ql loop]") == loops
    result = cli("draw", "choose_late.json", "--equivalence")
    assert result.exit_code == 2
    assert "not reflexive" in result.stderr and "--equivalence-of" in result.stderr
