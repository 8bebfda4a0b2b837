import functools
import itertools
import json
import pickle
import random

import pytest

import qlogic as ql
from qlogic import lab
from qlogic.formats.model_file import from_json
from qlogic.lab import separation
from tests import oracle
from tests.lab.linear_cases import give_up_soon, random_linear, random_linear_logic

DEGREE = 3
# Two worlds of out-degree 3 can see six colors, which is more than the search itself tries.
COUNT_PAIRS = [
    pair
    for colors in range(1, 2 * DEGREE + 1)
    for columns in itertools.combinations_with_replacement(
        [c for c in itertools.product(range(DEGREE + 1), repeat=2) if any(c)], colors
    )
    if max(map(sum, pair := tuple(zip(*columns, strict=True)))) <= DEGREE
]


@functools.cache
def told_apart(logic):
    def answer(q, counts, cell_of):
        cells = [0] * 2**q.width
        for count, cell in zip(counts, cell_of, strict=True):
            cells[cell] += count
        return q.holds(tuple(cells))

    return {
        (a, b)
        for a, b in COUNT_PAIRS
        if any(
            answer(q, a, cell_of) != answer(q, b, cell_of)
            for q in ql.Logic(logic).representation(DEGREE)
            for cell_of in itertools.product(range(2**q.width), repeat=len(a))
        )
    }


def test_the_smallest_pair_matches_brute_force():
    rng = random.Random(0)
    logics = oracle.LOGICS + [oracle.random_quantifier(rng, width) for width in (1, 1, 1, 2, 2)]
    for finer, coarser in rng.sample(list(itertools.permutations(logics, 2)), 250):
        degrees = [sorted(map(sum, p))[::-1] for p in told_apart(finer) - told_apart(coarser)]
        found = lab.separate_logics(finer, coarser, DEGREE)
        sizes = found and [point.model.edge_count for point in found]
        assert sizes == min(degrees, default=None), (finer, coarser)


@pytest.mark.parametrize(
    ("finer", "coarser", "degree"), [("ratio", "ratio(10)", 7), ("graded", "graded(8)", 9)]
)
def test_separations_that_need_high_degrees(finer, coarser, degree):
    assert lab.separate_logics(finer, coarser, degree - 1) is None
    first, second = found = lab.separate_logics(finer, coarser, 12)
    assert found.degree == degree
    assert ql.holds(first, found.formula) and not ql.holds(second, found.formula)
    colors = oracle.rounds(found.model, coarser)[-1]
    assert colors[found.model.index("w0")] == colors[found.model.index("v0")]
    copy = pickle.loads(pickle.dumps(found))
    assert copy == found and copy.formula is found.formula


def test_the_diagram_has_only_covering_steps():
    logics = ["graded", "ratio", "basic", "all", "majority", "graded(2)"]
    diagram = lab.separate_logics(logics, max_degree=6)
    names = diagram.names
    assert {(names[lower], names[upper]) for lower, upper, _ in diagram.steps} == {
        ("basic = all", "ratio"),
        ("basic = all", "graded(2)"),
        ("majority", "ratio"),
        ("ratio", "graded"),
        ("graded(2)", "graded"),
    }
    for lower, upper, witness in diagram.steps:
        assert ql.compare(*witness, diagram.classes[lower][-1]).equivalent
        assert not ql.compare(*witness, diagram.classes[upper][-1]).equivalent
    assert len(diagram.incomparable) == 3 and "out-degree at most 6" in str(diagram)


def test_a_bound_too_large_to_search_is_settled_by_arithmetic():
    assert lab.separate_logics("basic", "all", 10**9) is None
    logics = "atleast(1000000)", "graded(999999)"
    assert lab.separate_logics(*logics, max_degree=999_999) is None
    assert lab.separate_logics(*logics, max_degree=1_000_000).degree == 1_000_000


def test_limits_and_bad_input():
    with pytest.raises(ql.LimitError, match="max_degree"):
        lab.separate_logics(ql.Quantifier("any", lambda n, k: k > 0), "basic", 10**9)
    with pytest.raises(ql.ArgumentError, match="list of logics"):
        lab.separate_logics("basic")
    with pytest.raises(ql.OutOfTimeError):
        lab.separate_logics("basic", "graded", 50, timeout=0)


@pytest.mark.parametrize(("finer", "coarser"), [("graded", "basic"), ("more", "majority")])
def test_a_generous_bound_still_finds_a_small_pair(finer, coarser):
    found = lab.separate_logics(finer, coarser, 10**9)
    assert found is not None and found == lab.separate_logics(finer, coarser, 6)


def size(found):
    return found and sorted(map(sum, found.counts), reverse=True)


def test_z3_alone_matches_the_search_of_all_low_degrees(monkeypatch):
    monkeypatch.setattr(separation, "quick_degree", lambda finer, coarser: -1)
    rng, outcomes = random.Random(0), []
    for _ in range(40):
        finer = random_linear(rng) if rng.random() < 0.7 else random_linear_logic(rng)
        coarser = random_linear_logic(rng)
        found, low = lab.separate_logics(finer, coarser), lab.separate_logics(finer, coarser, 7)
        outcomes.append(found and found.proved_smallest)
        if found is None or found.proved_smallest:
            assert size(low) == (size(found) if found and found.degree <= 7 else None)
    assert outcomes.count(None) >= 8 and outcomes.count(True) >= 8


@pytest.mark.parametrize(
    ("finer", "coarser", "sizes"),
    [
        ("atleast(14)", "graded(13)", [14, 13]),
        ("atleast(1000000)", "graded(999999)", [10**6, 999_999]),
        ("graded", f"graded({10**30})", [10**30 + 1, 10**30]),
        ("doubling", "graded(1000)", [1024, 1000]),
        ("atleast(1000)", "doubling", [1000, 512]),
        ("atleast(1001)", "ratio, atleast(1000)", [1001, 1000]),
        ("morethan(1/3)", "ratio(1000)", [503, 3]),
        ("prime", "graded(100)", [101, 100]),
        ("graded(999999)", "graded(1000000)", None),
        ("atleast(1024)", "doubling", None),
        ("more, most, equal, ratio(7)", "ratio", None),
        ("{k >= 200 and 2*k > n}", "ratio, atleast(200)", None),
        ("morethan(1/4)", "ratio(1000000)", None),
        ("ratio(4)", "majority, morethan(1/4), morethan(3/4), some", None),
        ("{k % 6 == 0}", "{k % 2 == 0}, {k % 3 == 0}", None),
        ("{count(1 & 2 & 3) > k4}", "most", None),
        ("prime", "graded", None),
        ("odd", "prime, even", None),
        ("{k % 2 == 1 and n % 2 == 1}", "ratio, {n % 2 == 1}", None),
    ],
)
def test_every_out_degree_is_settled(finer, coarser, sizes):
    found = lab.separate_logics(finer, coarser)
    assert size(found) == sizes
    assert found is None or found.proved_smallest


def test_a_large_pair_is_shown_by_its_counts_and_built_on_demand():
    found = lab.separate_logics("{k > 20000}", "graded(20000)")
    assert "{}          20,001  20,000" in str(found) and found.to_json()["pair"] is None
    assert [ql.holds(point, found.formula) for point in found] == [True, False]
    assert [node.name for node in ql.draw(found).picture.panels[0].nodes] == ["w0", "× 20,001"]
    with pytest.raises(ql.LimitError, match="only by its counts"):
        list(lab.separate_logics(f"atleast({10**12})", "basic"))


@pytest.mark.parametrize("logics", [("ratio", "ratio(1000000)"), ("more", "ratio(1000)")])
def test_a_pair_that_is_not_known_to_be_smallest_says_so(logics, monkeypatch):
    give_up_soon(monkeypatch)
    found = lab.separate_logics(*logics)
    assert not found.proved_smallest and "a lower one may do" in str(found)


LATE = ql.Quantifier("late", lambda k: k > 10**12)


def test_an_unproved_none_is_unknown(monkeypatch):
    give_up_soon(monkeypatch)
    with pytest.raises(
        ql.UndecidedError, match=r"no pair up to out-degree \d+.*late is not linear"
    ):
        lab.separate_logics(LATE, "basic")
    own = ql.Family("own", lambda top: ["some", *["atleast(500)"] * (top >= 500)])
    with pytest.raises(ql.UndecidedError, match="only by its representations"):
        lab.separate_logics(own, "basic")
    with pytest.raises(ql.UndecidedError, match="1,000 digits"):
        lab.separate_logics("{k > 10**9000}", "basic")
    assert lab.separate_logics(LATE, "basic", 12) is None
    assert lab.separate_logics("atleast(500)", own) is None


def test_what_is_refused():
    for search in (lab.separate_logics, lambda a, b: lab.diagram_of_logics([a, b], 3)):
        with pytest.raises(ql.ArgumentError, match=r"separate cannot take .*with converse"):
            search("basic", "graded with converse")
    with pytest.raises(ql.QuantifierError, match="divides by zero"):
        lab.separate_logics("{k/n > 1/2}", "graded")


def test_a_proved_diagram_has_witnesses_for_incomparable_logics():
    diagram = lab.diagram_of_logics(["graded(13)", "atleast(14)", "graded", "all", "basic"])
    assert diagram.proved and all(step["proved"] for step in diagram.to_json()["steps"])
    assert len(diagram.incomparable) == len(diagram.to_json()["incomparable_witnesses"]) == 2
    for i, j in diagram.incomparable:
        for pair, (finer, coarser) in zip(diagram.witnesses(i, j), [(i, j), (j, i)], strict=True):
            assert not ql.compare(*pair, diagram.classes[finer][0]).equivalent
            assert ql.compare(*pair, diagram.classes[coarser][0]).equivalent
    assert sum("Incomparable" in note.text for note in ql.draw(diagram).picture.notes) == 2


def test_a_diagram_marks_what_is_not_proved(monkeypatch):
    give_up_soon(monkeypatch)
    square = ql.Quantifier("square", lambda k: k * k > 0)
    diagram = lab.diagram_of_logics([square, "graded(2)", "graded"])
    assert not diagram.proved and diagram.unsettled.keys() == {
        (ql.Logic(square), ql.Logic("graded(2)"))
    }
    assert [step["proved"] for step in diagram.to_json()["steps"]] == [False, True]
    assert "square <? graded(2)" in str(diagram) and "graded(2) < graded" in str(diagram)
    assert [edge.label[-1] == "?" for edge in ql.draw(diagram).picture.panels[0].edges] == [1, 0]


def test_a_witness_of_one_step_settles_another(monkeypatch):
    """Otherwise late = basic and late = the condition, though those two differ."""
    give_up_soon(monkeypatch)
    diagram = lab.diagram_of_logics(["basic", [LATE, "basic"], f"basic, {{k > {10**12}}}"])
    assert [len(logics) for logics in diagram.classes] == [1, 2] and "=?" in diagram.names[1]


@pytest.mark.parametrize(
    ("arguments", "status", "found", "proved"),
    [
        (["atleast(14)", "graded(13)"], 0, True, True),
        (["atleast(14)", "graded(13)", "--max-degree", 12], 1, False, False),
        (["more", "ratio"], 1, False, True),
        (["{k * k > 0}", "basic"], 3, None, False),
        (["more", "ratio", "--timeout", 0], 3, None, False),
        (["{k * k > 0}", "basic", "--max-degree", 5], 1, False, False),
        (["graded", "basic", "ratio"], 0, True, True),
        (["{k * k > 0}", "graded(2)", "--diagram"], 3, True, False),
    ],
)
def test_statuses(cli, arguments, status, found, proved, monkeypatch):
    give_up_soon(monkeypatch)
    result = cli("separate", *arguments, "--json")
    answer = json.loads(result.stdout)
    assert (result.exit_code, answer["found"], answer["proved"]) == (status, found, proved)


def test_the_command_gives_and_saves_the_pair(cli, tmp_path):
    result = cli("separate", "ratio", "ratio(10)", "--json", "-o", tmp_path / "pair.json")
    answer, model = json.loads(result.stdout), ql.load(tmp_path / "pair.json")
    assert answer["degree"] == 7
    assert [ql.holds(from_json(m), answer["formula"]) for m in answer["pair"]] == [True, False]
    assert [ql.holds(model.at(w), answer["formula"]) for w in ("w0", "v0")] == [True, False]


@pytest.mark.parametrize(
    ("logics", "cause"), [(["basic"], "two logics"), (["basic", "gradde"], "graded")]
)
def test_bad_input_to_the_command(cli, logics, cause):
    result = cli("separate", *logics)
    assert (result.exit_code, result.stdout) == (2, "") and cause in result.stderr
