import random

import numpy as np
import pytest

import qlogic as ql
from qlogic import jit
from qlogic.formats import aut
from qlogic.formats.aut_scan import scan


@pytest.fixture(autouse=True, params=["interpreted", "compiled"])
def both_ways(request, monkeypatch):
    monkeypatch.setattr(jit, "INTERPRETED_WORK", -1 if request.param == "compiled" else np.inf)


def test_spaces_in_labels_count(read):
    model = read("m.aut", 'des (0,2,2)\n(0,"go on",1)\n(0,"goon",1)\n')
    assert model.relations == ("go on", "goon")


def test_punctuation_in_labels(read):
    model = read("m.aut", 'des (1,1,2)\r\n(1,"put(3, x\') !k",0)')
    assert (model.start, model.edges) == (1, [(1, 0, "put(3, x') !k")])


def test_the_header_gives_the_worlds(read):
    assert list(read("m.aut", "des (0,1,4)\n(0,a,1)\n").worlds) == [0, 1, 2, 3]


def test_bare_and_quoted_are_one_label_and_tau_is_ordinary(read):
    model = read("m.aut", 'des (0,4,2)\n(0, a, 1)\n(0,"a",1)\n(0,tau,1)\n(0,i,1)')
    assert model.edges == [(0, 1, "a"), (0, 1, "i"), (0, 1, "tau")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("des (0,1,4)\n(0,a,4)\n", "line 2: there is no state 4"),
        ("des (0,1,4)\n(4294967296,a,0)\n", "line 2: there is no state 4294967296"),
        ("des (0,1,4)\n(0,a,18446744073709551616)\n", "line 2: there is no state"),
        ("des (0,2,4)\n(0,a,1)\n", "line 1: the header declares 2 transitions, but the file has 1"),
        ("des (0,1,4)\n(0,a,1)\n\n(1,a,2)\n", "line 4: there are more transitions"),
        ("des (4,0,4)\n", "line 1: there is no state 4"),
        ("des (0,1,4)\n(0,1)\n", "line 2: expected"),
        ("des (0,1,4)\n(-1,a,1)\n", "line 2: expected"),
        ("des (0,1,4)\n(1 2,a,1)\n", "line 2: expected"),
        ('des (0,1,4)\n(0,"a,1)\n', "line 2: the label .* lacks a quote"),
        ("des (0,1,4)\n(0, ,1)\n", "line 2: the label is missing"),
        ("des (0,1,4)\n(0,a,1) (1,b,2)\n", "line 2: .*several transitions"),
        ('des (0,1,4)\n(0,"a",1) (1,"b",2)\n', "line 2: .*several transitions"),
        ('des (0,1,4)\n(0,"a",1 1/2 2)\n', "line 2: .*probabilistic"),
        ("des (0 1/2 1,0,2)\n", "line 1: .*probabilistic"),
        ("(0,a,1)\n", "line 1: expected des"),
        ("", "line 1: expected des"),
    ],
)
def test_faults_have_their_line(read, text, message):
    with pytest.raises(ql.FormatError, match=rf"m\.aut: {message}"):
        read("m.aut", text)


@pytest.mark.parametrize("usual_labels", [16, 1024])
def test_random_systems_with_many_labels(read, monkeypatch, usual_labels):
    monkeypatch.setattr(aut, "_USUAL_LABELS", usual_labels)
    rng = random.Random(0)
    labels = ["".join(rng.choices("ab, (é)1", k=rng.randint(1, 6))) for _ in range(700)]
    edges = [(rng.randrange(300), rng.randrange(300), rng.choice(labels)) for _ in range(1500)]
    pad = lambda: rng.choice(["", " ", "\t "])  # noqa: E731
    lines = [f'{pad()}({pad()}{s},{pad()}"{a}"{pad()},{t}{pad()}){pad()}' for s, t, a in edges]
    model = read("m.aut", "\n".join(["des (7, 1500, 300)", *lines]))
    assert model == ql.KripkeModel(range(300), edges, 7)


def test_labels_that_collide_in_the_table_stay_apart():
    data = b"(0,ab,0)\n(0,ba,0)\n(0,a,0)\n(0,bb,0)\n(0,ba,0)\n(0,ab,0)\n(0,bb,0)\n"
    edges, spans = np.zeros((3, 7), np.int32), np.zeros((7, 2), np.int64)
    full_table = np.zeros(4, np.int32)
    assert scan.sized(1)(data, 0, 1, edges, spans, full_table) == (7, 4, len(data))
    assert edges[2].tolist() == [0, 1, 2, 3, 1, 0, 3]
