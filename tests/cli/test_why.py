import json

import pytest

import qlogic as ql
from qlogic import gallery


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("choose_late", "diffusion"):
        ql.save(gallery.models[name], f"{name}.json")


def test_the_account_at_the_start_or_at_a_world(cli):
    result = cli("check", "choose_late.json", "<@_*;tea>true", "--why")
    assert result.exit_code == 0 and "idle -coin-> paid -tea-> tea." in result.stdout
    result = cli("check", "diffusion.json", "mu X. seed | <majority>X", "--why", "--at", "g")
    assert result.exit_code == 1 and "g never enters X." in result.stdout


def test_only_a_sentence_needs_no_world(cli):
    assert "holds in the model" in cli("check", "diffusion.json", "<some x>seed", "--why").stdout
    result = cli("check", "diffusion.json", "seed", "--why")
    assert result.exit_code == 2 and "--at" in result.stderr


def test_the_evidence_as_json(cli):
    arguments = "check", "choose_late.json", "nu X. <@_>true & [@coin]X", "--json", "--steps", "1"
    assert json.loads(cli(*arguments[:2], "[@_*]<@tea>true", "--why", "--json").stdout)["why"][
        "path"
    ] == {"worlds": ["idle"], "relations": [], "backward": []}
    answer = json.loads(cli(*arguments, "--why").stdout)
    assert answer["holds"] and answer["why"]["steps"] == []
    assert answer["why"]["support"] == ["idle", "paid"]
    assert "needs --why" in cli(*arguments).stderr


def test_stages_are_drawn(cli, tmp_path):
    cli("draw", "diffusion.json", "--formula", "mu X. seed | <majority>X", "-o", "d.tikz")
    picture = (tmp_path / "d.tikz").read_text()
    assert r"$\mu X." in picture and "enters X at stage n" in picture
