import pytest

import qlogic as ql
from qlogic.formats import load_graphs

ACTIONS = ["c2(d1, true)", "c3(e)", "C2", "out[1]", "out[1]!x", "out1", "c?x", "c!x"]
SYSTEM = f"des (1,{len(ACTIONS)},2)\n" + "".join(f'(0,"{action}",1)\n' for action in ACTIONS)


@pytest.mark.parametrize(
    ("hide", "hidden"),
    [
        ("c2(d1, true)", ["c2(d1, true)"]),
        ("c2*", ["c2(d1, true)"]),
        ("c[23]*", ["c2(d1, true)", "c3(e)"]),
        ("out[1]", ["out[1]"]),
        ("out[1]*", ["out[1]", "out[1]!x"]),
        ("c?x", ["c?x"]),
        (["C?", "*x"], ["C2", "c?x", "c!x", "out[1]!x"]),
    ],
)
def test_patterns(read, file, hide, hidden):
    model = read("m.aut", SYSTEM, hide=hide)
    assert set(model.relations) == {*ACTIONS, "tau"} - {*hidden}
    assert (model.start, model.edge_count) == (1, len(ACTIONS) - len(hidden) + 1)
    assert load_graphs(file("m.aut", SYSTEM), hide=hide)[0] == model.with_start(None)


def test_a_pattern_that_matches_nothing_gets_a_note(cli, file):
    system = file("a.aut", "des (0,2,2)\n(0,go,1)\n(1,ack,0)")
    specification = file("b.aut", "des (0,2,2)\n(0,go,1)\n(1,tau,0)")
    result = cli("compare", system, specification, "--hide", "a*")
    assert result.exit_code == 0
    assert "b.aut: 'a*' matches no relation" in result.stderr
    assert "a.aut" not in result.stderr


@pytest.mark.parametrize("flag", ["--merge-relations", "--unlabeled"])
def test_hiding_needs_names(cli, read, file, flag):
    result = cli("refine", file("m.aut", SYSTEM), "--hide", "c*", flag)
    assert (result.exit_code, flag in result.stderr) == (2, True)
    with pytest.raises(ql.ArgumentError, match="edge_label=False"):
        read("m.aut", SYSTEM, hide="c*", edge_label=False)
    with pytest.raises(ql.ArgumentError, match="list of patterns"):
        read("m.aut", SYSTEM, hide=[1])
