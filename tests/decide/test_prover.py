import itertools
import json
import os
import random
import signal
import subprocess
import sys
import threading

import pytest

from qlogic import KripkeModel, Quantifier, parse
from qlogic import logic as ast
from qlogic.decide import FrameClass, decide
from qlogic.decide.census import Censuses
from qlogic.errors import ArgumentError, OutOfTimeError, UndecidedError
from qlogic.logic.parser import as_quantifier
from qlogic.progress import time_limit
from tests import oracle
from tests.decide.frame_cases import NAMES, all_frames, checked, random_model, true_of

BASIC = [ast.SOME, ast.SOME, as_quantifier("all")]
COUNTING = list(map(as_quantifier, ["some", "majority", "even", "exactly(1)", "atleast(2)"]))
COUNTING += map(as_quantifier, ["atmost(2)", "most", "{k1 + k2 > 2 * k3}"])
EVERYWHERE = ast.Scope.ALL_WORLDS
K = FrameClass()


def terms(*texts):
    return list(map(ast.parse_relation, texts))


def is_valid(text, frame="K"):
    return not checked(~parse(text), FrameClass.of(frame))


def assert_finds_planted_models(frame, quantifiers, followed, relations, trials, wrap=None):
    """What is true somewhere is never refuted, and is decided unless `wrap` makes it harder."""
    rng, frame, answers = random.Random(f"{frame}{followed}"), FrameClass.of(frame), []
    for _ in range(trials):
        parts = [oracle.random_formula(rng, quantifiers, followed, size=6) for _ in range(5)]
        try:
            parts = [wrap(rng, part) for part in parts] if wrap else parts
            assert checked(true_of(random_model(rng, frame, relations), parts), frame), parts
            answers.append(checked(ast.conjunction(parts), frame))
        except UndecidedError:
            if wrap is None:
                raise
    assert len(answers) > trials // 2


@pytest.mark.parametrize("name", NAMES)
def test_a_refuted_formula_has_no_small_model(name):
    rng, frame, refuted = random.Random(name), FrameClass.of(name), []
    followed = [None, None, EVERYWHERE, *terms("converse(_)")]
    while len(refuted) < 4:
        parts = [oracle.random_formula(rng, BASIC, followed, "p", size=5) for _ in range(3)]
        formula = ast.conjunction([ast.Diamond(ast.SOME, parts[0]), *parts[1:]])
        if not checked(formula, frame) and all(checked(part, frame) for part in parts):
            refuted.append(formula)
    frames = [(size, pairs) for size in (1, 2) for pairs in all_frames(frame, size)]
    frames += [(3, pairs) for pairs in rng.sample(all_frames(frame, 3), 5)]
    for size, pairs in frames:
        for labels in itertools.product([[], ["p"]], repeat=size):
            model = KripkeModel(dict(enumerate(labels)), pairs)
            assert not oracle.extension(model, ast.disjunction(refuted))


@pytest.mark.parametrize("frame", NAMES)
def test_basic_logic_is_decided_with_agents_converse_and_global(frame):
    assert_finds_planted_models(frame, BASIC, [None], [None], 20)
    followed = [EVERYWHERE, *terms("a", "b", "converse(a)", "converse(b)", "a;b", "a|converse(b)")]
    assert_finds_planted_models(frame, BASIC, followed, "ab", 30)


@pytest.mark.parametrize("frame", NAMES)
def test_other_relations_may_be_many_or_none(frame):
    for relations in ("a", "abc"):
        followed = terms("a", "_", "!a", "converse(_)")
        assert_finds_planted_models(frame, BASIC, followed, relations, 8, lambda _, part: part)


@pytest.mark.parametrize("frame", ["K", "D", "T"])
def test_counting_is_decided(frame):
    assert_finds_planted_models(frame, COUNTING, [None], [None], 10)
    assert_finds_planted_models(frame, COUNTING[:6], terms("a", "b", "_", "a|b", "!a"), "abc", 4)


def test_counting_is_decided_in_one_cluster():
    assert_finds_planted_models("S5", COUNTING, [None], [None], 8)
    assert_finds_planted_models("KD45", COUNTING, [EVERYWHERE], [None], 4)


@pytest.mark.parametrize("frame", ["KB", "K4", "KD45", "S4"])
def test_counting_elsewhere_is_never_wrong(frame):
    assert_finds_planted_models(frame, COUNTING[:5], [None], [None], 4, lambda _, part: part)


@pytest.mark.parametrize("frame", ["K", "T", "KB", "S4", "KD45"])
def test_closures_fixpoints_and_announcements_are_never_wrong(frame):
    def wrap(rng, part):
        step = rng.choice([ast.Box, ast.Diamond])(ast.SOME, ast.SetVariable("X"), relation="a")
        fixpoint = rng.choice([ast.Mu, ast.Nu])("X", rng.choice([ast.And, ast.Or])(part, step))
        return rng.choice([part, fixpoint, ast.AnnouncedDiamond(parse("p | <@a>q"), part)])

    assert_finds_planted_models(frame, BASIC, terms("a", "b", "a*", "(a;b)*"), "ab", 15, wrap)


AXIOMS = {
    "serial": "[]p -> <>p",
    "reflexive": "[]p -> p",
    "symmetric": "p -> []<>p",
    "transitive": "[]p -> [][]p",
    "euclidean": "<>p -> []<>p",
}


@pytest.mark.parametrize("frame", NAMES)
def test_each_axiom_is_valid_exactly_under_its_condition(frame):
    for condition, axiom in AXIOMS.items():
        assert is_valid(axiom, frame) == getattr(FrameClass.of(frame), condition)


@pytest.mark.parametrize(
    ("frame", "text", "valid"),
    [
        ("K", "p -> []<@converse(_)>p", True),
        ("K5", "[]([]p -> p)", True),
        ("K5", "<@converse(_)>true -> ([]p -> p)", True),
        ("K4", "[]([]p -> p) -> []p", False),
        ("KD4", "<>([]p -> p)", True),
        ("S4", "<>[]p -> []<>p", False),
        ("S5", "[@a][@b]p -> [@b][@a]p", False),
        ("K", "<@*>p -> [@a]<@*>p", True),
        ("K", "[@_]p -> [@a]p", True),
        ("K", "[@a]p -> [@_]p", False),
        ("S4", "[@_]p -> [@_][@_]p", False),
        ("S5", "p -> [@_]<@_>p", True),
        ("K5", "[@_]([@_]p -> p)", True),
        ("T", "[@!a]p -> p", False),
        ("S5", "<atleast(2)@a>p -> <@!a>true", False),
        ("K", "<majority>p & <majority>q -> <>(p & q)", True),
        ("K", "<even>true -> (<even>p <-> <even>~p)", True),
        ("K", "~<atleast(7)>true", False),
        ("D", "<all>p -> <majority>p", True),
        ("T", "p & <exactly(1)>true -> []p", True),
        ("T", "p & <exactly(2)>p -> <>(~q | <exactly(1)>p)", False),
        ("K", "<atleast(3)@_>p -> <atleast(2)@a>p | <atleast(2)@!a>p", True),
        ("K", "<exactly(1)@a>p & <exactly(1)@b>p -> <exactly(2)@a|b>p", False),
        ("T", "p & <exactly(2)@a>p & <exactly(2)@b>p -> <atmost(3)@a|b>p", True),
        ("T", "<>p & <atleast(2)>(<>p & ~q) & q -> <atleast(3)><>p", True),
        ("T", "<atleast(2)><>p -> <atleast(3)><>p | ~<>p", False),
        ("T", "~(<atleast(2)><>p & <atmost(2)><>p & <atmost(1)>true)", True),
        ("T", "~(<majority>[]p & <atmost(1)>true)", False),
        ("T", "<more>(<>p, <>q) & <atmost(1)>true -> p & ~q", True),
        ("S5", "<atleast(2)>p -> <>p", True),
        ("S5", "<majority>p -> []<majority>p", True),
        ("S5", "~(p & <exactly(10)>p & <exactly(7)>q)", False),
        ("S4", "<><atleast(2)>p -> <atleast(2)>p", True),
        ("K", "<prime>p -> <>p", True),
        ("K", "<prime>p & <even>p -> <exactly(2)>p", True),
        ("K", "<prime>p -> <atmost(8)>p", False),
        ("K", "<{k*k > n}>p -> <>p", True),
        ("K", "<{k*k == n}>p -> <atmost(11)>p", False),
        ("K", "<atleast(2)>p -> <atleast(2)@*>p", True),
        ("S4", "<majority@*>p & <atleast(4)@a>~p -> <atleast(5)@*>p", True),
        ("K", "p -> [@a*]<@converse(a)*>p", True),
        ("K", "p -> [@a*]<@a*>p", False),
        ("S5", "p -> [@(a|b)*]<@(a|b)*>p", True),
        ("K", "[@(a|b)*]p <-> [@(a*;b*)*]p", True),
        ("K", "[@a*]p -> p & [@a][@a*]p", True),
        ("K", "p & [@a*](p -> [@a]p) -> [@a*]p", True),
        ("K", " & ".join(f"({p} & [@a*]({p} -> [@a]{p}) -> [@a*]{p})" for p in "pqrstuvw"), True),
        ("K", "[@(a;a)*](p & [@a]p) <-> [@a*]p", True),
        ("K", "<@a*>p -> p | <@a>p | <@a;a>p", False),
        ("K", "(mu X. p | <@a>X) <-> <@a*>p", True),
        ("K", "mu X. []X", False),
        ("S5", "[!p][@a]p", True),
        ("S5", "[!(p & ~[@a]p)](p & ~[@a]p)", False),
        ("K", "[!p]<majority>q <-> (p -> <most>(p, q))", True),
        ("K", "<some x>[some y]r(x, y) -> [some y]<some x>r(x, y)", True),
        ("K", "[some y]<some x>r(x, y) -> <some x>[some y]r(x, y)", False),
        ("K", "<@r;converse(r)>p <-> <some y>(<some z>(r(x, z) & r(y, z)) & p(y))", True),
        ("S5", "[some y](r(x, y) -> r(y, x))", True),
    ],
)
def test_known_verdicts(frame, text, valid):
    assert is_valid(text, frame) == valid


def test_many_arguments_are_counted_without_listing_their_types():
    assert checked(parse(" & ".join(f"<exactly({i})>p{i}" for i in range(30))), K)
    cycle = " & ".join(f"<more>(p{i}, p{(i + 1) % 20})" for i in range(20))
    assert not checked(parse(cycle), FrameClass.of("T"))
    pairs = " & ".join(f"<atleast(3)>(p{i} & q{i}) & <atmost(4)>p{i}" for i in range(12))
    assert checked(parse(pairs), K)
    assert not checked(parse(f"{pairs} & <atleast(2)>(p5 & ~q5)"), K)


def test_regions_reach_the_verdicts_of_types(monkeypatch):
    rng = random.Random(2)
    parts = ([oracle.random_formula(rng, COUNTING, size=4) for _ in range(7)] for _ in range(12))
    formulas = [ast.conjunction(f for f in some if f.depth) for some in parts]
    verdicts = [checked(formula, K) for formula in formulas]
    monkeypatch.setattr("qlogic.decide.census.FEW_TYPES", ())
    assert [checked(formula, K) for formula in formulas] == verdicts and len(set(verdicts)) == 2


def test_what_is_not_established_is_unknown():
    never = Quantifier("never", lambda n, k: False)
    with pytest.raises(UndecidedError, match="never is not linear"):
        decide(ast.Diamond(never, ast.Prop("p")), K)
    assert checked(ast.Diamond(never, ast.Prop("p")) | parse("<>q"), K)
    # Its models are infinite trees in which each world has two predecessors and one successor.
    with pytest.raises(UndecidedError, match="counting is decided"):
        decide(parse("[@*](<atmost(1)@a>true & <atleast(2)@converse(a)>true)"), K)


@pytest.mark.parametrize("text", ["<>p & <@a>false", "p(y) & false"])
def test_a_formula_without_meaning_is_refused(text):
    with pytest.raises(ArgumentError, match=r"unnamed edges|y is free"):
        decide(parse(text), K)


def test_depth_overflows_no_stack():
    diamonds, boxes = "<>" * 10_000, "[]" * 10_000
    assert decide(parse(f"{diamonds}p & {boxes}~p"), K) is None
    assert decide(parse(f"{boxes}(p & q) & {diamonds}~p"), FrameClass.of("T")) is None
    mostly = "<majority>" * 100
    assert decide(parse(f"{mostly}(p & q) & ~{mostly}p"), FrameClass.of("T")) is None
    assert decide(parse(f"{diamonds}p"), FrameClass.of("T")).model is not None
    found = decide(parse("<atleast(2)>" * 1500 + "[]false"), K)
    assert len(found.model.model.worlds) > 1


@pytest.mark.parametrize("prefix", ["<atleast(2)>", "<majority>", "~<atmost(1)>"])
def test_a_world_that_counts_itself_decides_no_more_than_it_must(prefix, monkeypatch):
    sizes, solve = [], Censuses.solve
    monkeypatch.setattr(Censuses, "solve", lambda *a: sizes.append(len(a[1])) or solve(*a))
    assert decide(parse(prefix * 30 + "p"), FrameClass.of("T"))
    assert max(sizes) < 4


def pigeons(count, holes, guard="true"):
    """Each pigeon has a hole, and if the guard holds, has it to itself."""
    homes = [" | ".join(f"p{i}_{h}" for h in range(holes)) for i in range(count)]
    pairs = itertools.product(range(holes), itertools.combinations(range(count), 2))
    alone = [f"({guard}) -> ~p{i}_{h} | ~p{j}_{h}" for h, (i, j) in pairs]
    return ast.conjunction(map(parse, homes + alone))


def test_a_first_order_proof_may_need_many_worlds():
    only = (" & ".join(f"{'~' * (i != j)}p{j}(y{i})" for j in [i, *range(14)]) for i in range(14))
    parts = [
        *(f"<some y{i}>({text})" for i, text in enumerate(only)),
        "[some a][some b][some c][some d][some e](r(a,b) & r(c,d) -> r(a,e) | r(e,d) | a = e)",
        "[some y]<some z>r(y,z) & [some y]~r(y,y)",
        "[some y][some z][some u](r(y,z) & r(z,u) -> r(y,u))",
    ]
    assert decide(parse(" & ".join(parts)), FrameClass()) is None


def test_pigeons_are_counted():
    assert decide(pigeons(15, 14), K) is None
    assert decide(pigeons(15, 15), K) is not None
    assert decide(pigeons(15, 14, "q") & ast.Prop("q"), K) is None


def test_a_hard_formula_obeys_the_time_limit():
    hard = pigeons(15, 14, "q") & pigeons(15, 14, "~q")
    with pytest.raises(OutOfTimeError), time_limit(0.2):
        decide(hard, K)


@pytest.mark.skipif(sys.platform == "win32", reason="a process cannot send itself Ctrl-C")
def test_ctrl_c_reaches_into_the_solver():
    hard = pigeons(15, 14, "q") & pigeons(15, 14, "~q")
    with pytest.raises(KeyboardInterrupt), time_limit(60):
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        decide(hard, K)


def test_basic_logic_does_not_import_z3():
    program = (
        "import sys; from qlogic import parse; from qlogic.decide import FrameClass, decide;"
        "assert decide(parse('[]p & <>q'), FrameClass.of('S4')) and 'z3' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_reference_verdicts(data):
    for case in json.loads((data / "cases" / "proofs.json").read_text())["sat"]:
        assert (decide(parse(case["formula"]), K) is not None) == case["satisfiable"]
