import copy
import pickle
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qlogic as ql
from qlogic.logic import And, Diamond, Iff, Implies, Not, Or, Prop
from qlogic.logic.parser import as_quantifier
from tests import oracle

p, q, r = map(Prop, "pqr")
QUANTIFIERS = [
    as_quantifier(text)
    for text in ("some", "all", "atleast(2)", "morethan(28%)", "most", "{k % 3 == 1}", "{k1 > k3}")
]
NAMES = ["p", "true1", "most", "let", "Cl-", "α", "_", "", "1", 'a"b\\', "\n\x1b\u2028", "x1"]


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("~p & q | r", Or(And(Not(p), q), r)),
        ("p & q & r", And(And(p, q), r)),
        ("p -> q -> r", Implies(p, Implies(q, r))),
        ("p<->q<->r->p", Iff(p, Iff(q, Implies(r, p)))),
        ("<>p & q", ql.diamond(p) & q),
        ("<some>(p)", ql.diamond(p)),
        ("not p and !q && ¬r or p || q", (~p & ~q & ~r) | p | q),
        ("◇⊤ ∧ □⊥ ∨ p → q ↔ ⟨all⟩r", ql.parse("<>true & []false | p -> q <-> <all>r")),
        ("nothing & order & android & letter", ql.parse('"nothing"&"order"&"android"&"letter"')),
        ("let x = p & q in x | ~x", (p & q) | ~(p & q)),
        ('let p = q in (let p = ~p in p) & p & "p"', ~q & q & p),
        ("(let p = q in p) & p", q & p),
        ('[@"put(1)"]p', ql.box(p, relation="put(1)")),
        ("<@_>p", ql.diamond(p, relation=ql.Scope.ANY_EDGE)),
        ('<@"*">p', ql.diamond(p, relation="*")),
        ("<more@*>(p, q)", ql.diamond(p, q, quantifier="more", relation=ql.Scope.ALL_WORLDS)),
        ("<morethan(0.28)>p", ql.parse("<morethan(7/25)>p")),
        ("(p -> q) <-> r", (p >> "q").iff(r)),
        ("r | q & p", "r" | "q" & p),
    ],
)
def test_parsing(text, formula):
    assert ql.parse(text) is formula


def test_parsing_undoes_printing():
    rng = random.Random(0)
    for size in [3, 10, 30] * 100 + [2000] * 3:
        formula = oracle.random_formula(rng, QUANTIFIERS, [None, *ql.Scope, *NAMES], NAMES, size)
        assert ql.parse(str(formula)) is formula
        assert ql.parse(formula.unicode()) is formula
        assert pickle.loads(pickle.dumps(formula)) is formula
        assert str(formula).isprintable()


def test_size_and_depth():
    formula = ql.parse("[]p & <more>(~q, <>true)")
    assert (formula.size, formula.depth) == (8, 2)


def test_an_exponential_tree_prints_in_linear_space():
    formula = Prop("x1")
    for _ in range(200):
        formula = ql.diamond(formula) & ~formula
    assert formula.size > 2**200
    assert len(repr(formula)) < 100
    assert len(str(formula)) < 10_000
    assert len(formula.latex()) < 40_000
    assert ql.parse(str(formula)) is formula


@pytest.mark.parametrize("nest", ["~{}", "<>{}", "({} & p)", "p -> {}", "(let x = {} in ~x)"])
def test_nothing_recurses_on_depth(nest):
    before, after = nest.split("{}")
    formula = ql.parse(before * 5000 + "p" + after * 5000)
    assert ql.parse(str(formula)) is pickle.loads(pickle.dumps(formula)) is formula
    assert copy.deepcopy(formula) in {formula}
    assert len(formula.latex()) > 5000
    loop = ql.KripkeModel({0: "p"}, [(0, 0)])
    assert ql.holds(loop.at(0), formula)
    assert ql.extension(loop, ql.simplify(formula)) == {0}


def test_latex():
    assert ql.parse("[]p1 -> <atleast(2)@a>~q").latex() == (
        r"\Box p_1 \rightarrow \langle a\rangle_{\ge 2} \lnot q"
    )
    assert Prop(r"\input{x}$").latex() == (
        r'\text{"}\backslash{}\backslash{}\text{input}\{\text{x}\}\$\text{"}'
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(p & )", "expected a formula at column 6\n  (p & )\n       ^"),
        ("p & <majorty>q", "did you mean 'majority'?\n  p & <majorty>q\n       ^^^^^^^"),
        ("p &\n  & q", "line 2, column 3"),
        ("", "expected a formula at column 1"),
        ("(p", "')' at column 3"),
        ("<>p)", "unexpected ')' at column 4"),
        ("<{k > 1)}>p", "unexpected ')' at column 8"),
        ("<a>p", "a relation is written @a"),
        ("<more>p", "more takes 2 arguments, not 1"),
        ("<>(p, q)", "some takes 1 argument, not 2"),
        ("[more](p, q)", "[Q] needs width 1"),
        ("<atleast>p", "atleast needs a number"),
        ("<atleast(-1)>p", "whole number"),
        ("<even(2)>p", "even takes no number"),
        ("<morethan(1/0)>p", "divides by zero"),
        ("<morethan(28)>p", "write 28%"),
        ("<graded>p", "graded is a family"),
        ("<xyzzy>p", "a relation is written @xyzzy"),
        ("<@1>p", "double quotes"),
        ('"p', 'nothing closes the "'),
        (r'"\q"', "escape"),
        ("p & let x = p in x", "needs parentheses"),
        ("p & <{k >}>p", "expected a number, n or k at column 10\n  p & <{k >}>p"),
        ("<{k = 1}>p", "expected an operator such as *, >= or == at column 5"),
        ("<{k + 1}>p", "expected a comparison"),
        ("<{k > k2}>(p, q)", "k is ambiguous"),
        ("<{__import__(1) > 0}>p", "unknown function"),
    ],
)
def test_errors_say_what_and_where(text, message):
    with pytest.raises(ql.FormulaSyntaxError, match=re.escape(message)):
        ql.parse(text)


def test_own_quantifiers_parse_by_name():
    for name in ("third", "a third", "let"):
        third = ql.Quantifier(name, lambda n, k: 3 * k >= n)
        formula = Diamond(third, p)
        assert ql.parse(str(formula), quantifiers=[third]) is formula
        assert ql.parse(str(formula), quantifiers=ql.Logic([third, "graded"])) is formula


TOKENS = r"""p q " \ ( ) < > [ ] { } @ _ * , ~ & | -> <-> let x = in true atleast more morethan
graded ratio k n k2 k9 count min abs 0 1 2.5 99999999999 / // % ** - + == and not ◇ é"""


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*TOKENS.split(), " "]), max_size=9).map("".join)
    | st.text(max_size=9),
    st.sampled_from(["{}", "<{}>p", "<{{{}}}>p", "<{{k > {}}}>p", "<atleast({})>p"]),
)
def test_any_text_gives_a_result_or_our_error(text, frame):
    model = ql.KripkeModel(range(3), [(0, 1), (0, 2)])
    for read in (
        lambda: ql.extension(model, frame.format(text)),
        lambda: ql.refine(model, frame.format(text).strip("<>p")).classes(),
    ):
        try:
            assert len(read()) <= 3
        except ql.QLogicError as error:
            assert str(error)
