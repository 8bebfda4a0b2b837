import copy
import pickle
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qlogic as ql
from qlogic import logic as ast
from qlogic.logic import And, Diamond, Iff, Implies, Mu, Not, Nu, Or, Prop, parser, printing
from qlogic.logic.parser import as_quantifier
from tests import oracle

p, q, r = map(Prop, "pqr")
X, Y = map(ast.SetVariable, "XY")
ANY = ql.Scope.ANY_EDGE
QUANTIFIERS = [
    as_quantifier(text)
    for text in ("some", "all", "atleast(2)", "morethan(28%)", "most", "{k % 3 == 1}", "{k1 > k3}")
]
NAMES = [
    "p",
    "true1",
    "most",
    "let",
    "Cl-",
    "α",
    "_",
    "",
    "1",
    'a"b\\',
    "\n\x1b\u2028",
    "x1",
    "mu",
    "with",
    "converse",
]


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
        ("mu & nu | μX & converse & with", ql.parse('"mu" & "nu" | "μX" & "converse" & "with"')),
        ("<@converse>p", ql.diamond(p, relation="converse")),
        ("<@a|b;c*>p", ql.diamond(p, relation=ast.Union("a", ast.Composition("b", ast.Star("c"))))),
        ("<@!a*>p", ql.diamond(p, relation=ast.Star(ast.Other(["a"])))),
        ("<@!(b|a|b)>p", ql.diamond(p, relation=ast.Other(["a", "b"]))),
        ("<@(a;b);c>p", ql.parse("<@a;(b;c)>p")),
        ("[@converse(_)]p", ql.box(p, relation=ast.Converse(ANY))),
        ("q & mu X. p | <>X", q & Mu("X", p | ql.diamond(X))),
        ("[]νX.μ Y.X & Y | p", ql.box(Nu("X", Mu("Y", (X & Y) | p)))),
        ('(mu X. X & "X") & X', Mu("X", X & Prop("X")) & Prop("X")),
        ("let a = X in mu X. a", Mu("X", Prop("X"))),
        ("mu X. nu X. X", Mu("X", Nu("X", X))),
        ("mu X. let a = X in nu X. a & X", ql.parse("mu X. nu X_2. X & X_2")),
        ("[!p -> q]r & p", ast.AnnouncedBox(p >> q, r) & p),
        ("<!!p>!q", ast.AnnouncedDiamond(~p, ~q)),
        ("<some y>p(y)", ql.diamond(ast.Predicate("p", "y"), relation=ast.Variable("y"))),
        ('_(x, y) | "_"(x, y)', ast.Edge(ANY, "x", "y") | ast.Edge("_", "x", "y")),
        ("~x = y & x != y", ~ast.Equal("x", "y") & "x ≠ y"),
        ("let a = x = y in a", ast.Equal("x", "y")),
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


@pytest.mark.parametrize("shared", [False, True])
def test_terms_variables_and_fixpoints_parse_back(shared, monkeypatch):
    if shared:
        monkeypatch.setattr(printing, "PLAIN_SIZE", 1)
        monkeypatch.setattr(printing, "SHARED_SIZE", 1)
    rng = random.Random(1)
    for _ in range(120):
        terms = [oracle.random_term(rng, NAMES, rng.randint(1, 8)) for _ in range(2)]
        assert ast.parse_relation(ast.relation_text(terms[0])) == terms[0]
        fixpoint = oracle.random_fixpoint(rng, relations=terms, size=30, announce=True)
        for formula in (
            fixpoint.with_children([fixpoint.body & Prop("X")]) & Prop("Y"),
            oracle.random_first_order(rng, QUANTIFIERS, rng.sample(NAMES, 3), 15, NAMES, terms),
        ):
            assert ql.parse(str(formula)) is ql.parse(formula.unicode()) is formula
            assert pickle.loads(pickle.dumps(formula)) is formula
            assert formula.latex().count("{") >= formula.latex().count("^")


def test_a_text_does_not_depend_on_what_was_printed_before(monkeypatch):
    monkeypatch.setattr(printing, "PLAIN_SIZE", 12)
    monkeypatch.setattr(printing, "SHARED_SIZE", 3)
    rng, printer, parts = random.Random(3), printing.Printer(), [Prop("X"), Prop("x1")]
    for _ in range(200):
        first, second = rng.choice(parts), oracle.random_fixpoint(rng, size=5)
        bound = Mu("X", first | ast.SetVariable("X"))
        formula = rng.choice([first & rng.choice(parts), ~first >> second, bound])
        assert printer.text(formula) == str(formula)
        assert ql.parse(printer.text(formula)) is formula
        parts += [formula] * (formula.size < 40)


def test_what_is_free_and_what_occurs():
    formula = ql.parse("<some y>(r(x, y) & p(z)) & [!<>q]<@a;!b>(mu X. <>X) & <all z>z = z")
    assert (formula.free_variables, formula.free_set_variables) == ({"x", "z"}, set())
    assert (formula.propositions, formula.relation_names) == ({"p", "q"}, {"r", "a", "b"})
    assert formula.depth == 3


def test_shared_parts_are_named_inside_their_fixpoint():
    body = X | Y
    for _ in range(100):
        body = ql.diamond(body) & ql.box(body)
    formula = Nu("X", Mu("Y", body) & Mu("X", Nu("Y", body)))
    assert len(str(formula)) < 10_000
    assert ql.parse(str(formula)) is formula


@pytest.mark.parametrize(
    ("text", "simple"),
    [
        ("mu X. p | false & X", "p"),
        ("nu X. X & true", "true"),
        ("mu X. ~(~p & ~<>X)", "mu X. p | <>X"),
        ("[!true]p & [!false]q & ~<!p>~q", "p & [!p]q"),
        ("~<some x>~p(x)", "[some x]p(x)"),
    ],
)
def test_simplifying_binders(text, simple):
    assert ql.simplify(ql.parse(text)) is ql.parse(simple)


@pytest.mark.parametrize(
    "text",
    [
        "basic with converse",
        "graded, even with global, converse",
        'majority with @_*, @a;b, weak(a, "b c")',
        "basic with weak",
        "graded with 3 variables",
        "some with 1 variable",
    ],
)
def test_a_logic_keeps_its_with(text):
    logic = ql.Logic(text)
    assert str(logic) == str(pickle.loads(pickle.dumps(logic))) == text
    assert len({logic, ql.Logic(logic), logic.plain, logic.plain.with_members(logic)}) == 2
    assert logic.with_members("prime") == ql.Logic("prime", with_=text.partition("with")[2])
    with pytest.raises(ql.ArgumentError, match="the search cannot take a logic 'with "):
        logic.require_plain("the search")


def test_ways_to_write_one_logic():
    third = ql.Quantifier("third", lambda n, k: 3 * k >= n)
    logic = ql.Logic([third, "with converse, weak, global"])
    assert logic == ql.Logic(third, with_="@*, weak(i, tau), converse")
    assert logic.modalities == ast.Modalities(converse=True, everywhere=True, hidden=("tau", "i"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("basic with", "expected converse, global, weak, @term or a number of variables"),
        ("basic with convers", "did you mean 'converse'?"),
        ("basic with converse(a)", "write @converse(r)"),
        ("basic with variables", "say how many"),
        ("basic with 0 variables", "1 or more"),
        ("basic with 2 variables, global", "combine with nothing else"),
        ("basic with 2 variables, 3 variables", "one number of variables"),
        ("with converse", "at least one quantifier"),
    ],
)
def test_bad_logics(text, message):
    with pytest.raises(ql.QLogicError, match=re.escape(message)):
        ql.Logic(text)


def test_a_proposition_spelled_like_a_constant_must_be_in_the_model():
    for check in (ql.holds, ql.extension):
        assert check(ql.KripkeModel({0: "False"}, start=0), "False")
        with pytest.raises(ql.ArgumentError, match="the constant is true"):
            check(ql.KripkeModel({0: "False"}, start=0), "False | <>TRUE")


def test_a_formula_has_no_truth_value_in_python():
    with pytest.raises(ql.ArgumentError, match="combine formulas with &"):
        _ = p and q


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


@pytest.mark.parametrize(
    "nest",
    [
        "~{}",
        "<>{}",
        "({} & p)",
        "p -> {}",
        "(let x = {} in ~x)",
        "mu X. X | {}",
        "[!p]{}",
        "<some y>(x = y & {})",
    ],
)
def test_nothing_recurses_on_depth(nest):
    before, after = nest.split("{}")
    formula = ql.parse(before * 2500 + "p" + after * 2500)
    assert ql.parse(str(formula)) is pickle.loads(pickle.dumps(formula)) is formula
    assert copy.deepcopy(formula) in {formula}
    assert len(formula.latex()) > 2500
    loop = ql.KripkeModel({0: "p"}, [(0, 0)])
    assert ql.holds(loop.at(0), formula)
    assert ql.extension(loop, ql.simplify(formula)) == {0}


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("<atleast(2)>p_1 & [@a]φ", r"\Diamond_{\ge 2} p_1 \land [a] \varphi"),
        ("<@(a|b)*;converse(!c)>p", r"\langle (a \cup b)^{*}\mathbin{;}\overline{c}^{-}\rangle p"),
        ("[@*]<odd@*>p", r"\mathsf{A} \mathsf{E}_{\text{odd}} p"),
        ("<all x><exactly(2) y>r(x, y)", r"\forall x\,\exists^{=2} y\,r(x, y)"),
        ("nu X. [!p]X", r"\nu X.\,[{!}p]X"),
        ('<@"$"*>"%"(x)', r'\langle \text{"}\$\text{"}^{*}\rangle \text{"}\%\text{"}(x)'),
    ],
)
def test_latex_is_as_in_papers(text, latex):
    assert ql.parse(text).latex() == latex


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
        ("<@r1(d1)>p", "a name with brackets goes in double quotes"),
        ("<@a;>p", "expected a relation at column 5"),
        ("<@!(a;b)>p", "! takes the names of relations"),
        ("<@converse(*)>p", "expected a relation at column 12"),
        ("<x>p(x)", "<some x>"),
        ("r(x, y, z)", "expected ')' at column 7"),
        ("mu X <>X", "a fixpoint is written mu X. body"),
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


TOKENS = """p q " \\ ( ) < > [ ] { } @ _ * , ~ & | -> <-> let x = in true atleast more morethan
graded ratio k n k2 k9 count min abs 0 1 2.5 99999999999 / // % ** - + == and not ◇ é
mu nu μ X . ; ! != y converse with weak global variables mu\tX. <some\ty> p(y) _(x,y) [!p]"""


@settings(max_examples=900, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*re.split("[ \n]", TOKENS), " "]), max_size=9).map("".join)
    | st.text(max_size=9),
    st.sampled_from(
        [
            "{}",
            "<@{}>p",
            "<odd@{}>p",
            "nu X. {}",
            "<some y>{}",
            "[!{}]p",
            "<{}>p",
            "<{{{}}}>p",
            "<{{k > {}}}>p",
            "<atleast({})>p",
        ]
    ),
)
def test_any_text_gives_a_result_or_our_error(text, frame):
    model = ql.KripkeModel(range(3), [(0, 1), (0, 2)])
    for read in (
        lambda: ql.extension(model, frame.format(text)),
        lambda: ql.refine(model, frame.format(text).strip("<>p")).classes(),
        lambda: {ql.Logic(f"basic with {text}"), ql.Logic(str(ql.Logic(f"basic with {text}")))},
    ):
        try:
            assert len(read()) <= 3
        except ql.QLogicError as error:
            assert str(error)


def test_the_tables_on_disk_give_the_same_parser(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    text, outcomes = "mu X. <atleast(2)@a;b*>X | ~p", []
    for _ in ("built", "loaded"):
        monkeypatch.delitem(vars(parser._GRAMMAR), "_lark", raising=False)
        with pytest.raises(ql.FormulaSyntaxError) as refusal:
            ql.parse(f"{text} &")
        outcomes.append((ql.parse(text), str(refusal.value), parser._GRAMMAR._lark.source_path))
    (*built, _), (*loaded, source) = outcomes
    assert (loaded, source) == (built, "<deserialized>")
