import pickle
import random

import pytest

import qlogic as ql
from qlogic import lab


def test_worlds_are_named_by_their_paths():
    model = ql.KripkeModel("wv", [("w", "v", "a"), ("w", "v", "b"), ("v", "w", "a")])
    tree = lab.unravel(model.at("w"), 2)
    assert tree.world == tree.model.start == "w"
    assert tree.mapping == {
        "w": "w", "w/a:v": "v", "w/b:v": "v", "w/a:v/a:w": "w", "w/b:v/a:w": "w"
    }  # fmt: skip
    assert pickle.loads(pickle.dumps(tree)).mapping == tree.mapping


@pytest.mark.parametrize("suffix", [".json", ".graphml", ".dot"])
def test_odd_names_stay_apart_and_can_be_saved_and_drawn(suffix, tmp_path):
    worlds = ["a", "a/a", 1, "1", "1#2", (0, "a"), "", '"a/a"', "r:a"]
    rng = random.Random(0)
    edges = [(w, v, rng.choice(["r", "r:r", "/"])) for w in worlds for v in worlds]
    model = ql.KripkeModel({w: rng.choice(["p", "q"]) for w in worlds}, edges)
    tree = lab.unravel(model.at("a"), 2)
    assert len(tree.model.worlds) == 1 + 9 + 81
    assert {(tree.mapping[s], tree.mapping[t], r) for s, t, r in tree.model.edges} == set(edges)
    assert all(tree.model.propositions(t) == model.propositions(w) for t, w in tree.mapping.items())
    ql.save(tree.model, tmp_path / f"tree{suffix}")
    assert set(ql.load(tmp_path / f"tree{suffix}").edges) == set(tree.model.edges)
    assert "a/" in ql.draw(lab.unravel(model.at("a"), 1)).dot()


def test_long_paths_get_short_distinct_names():
    edges = [(0, 1), (0, 2), (1, 3), (2, 3), (3, 3)]
    tree = lab.unravel(ql.KripkeModel(range(4), edges).at(0), 1000)
    assert len(tree.mapping) == 2001 and max(map(len, tree.mapping)) < 50
    with pytest.raises(ql.LimitError, match="100,000 worlds"):
        lab.unravel(ql.KripkeModel("ab", [(w, v) for w in "ab" for v in "ab"]).at("a"), 30)
