"""The LaTeX that we write compiles, and an author can restyle a picture or move its worlds."""

import random
import re
import shutil
import subprocess

import pytest

import qlogic as ql
from qlogic import gallery
from qlogic.logic.latex import MATH
from tests import oracle
from tests.view.overlaps import DOOR, labeled_model
from tests.view.test_names import FORMULA, MODEL, NAMES

SCRIPTS = ["世界", "Привет", "w₁₂", "φ→ψ", "é", "e\u0301ß", "þą«", "😀", "ℕ²", "a\tb", ""]
SYNTAX = ["(0, 1)", "0_1", "a.north", "a:b;c", "a -| b", "intersection of", "$", " ", "-1", "+"]
FAR_APART = {"u": (0, 0), "v": (3, 2), "w": (3, 2.5)}
FORMULAS = [
    '<atleast(2)>p_1 & [@a]φ -> [atmost(3)@b_1*]"q′"',
    "<morethan(28%)>p <-> <more>(p, muddy_a) | <{k**2 % 3 == 1 and not k >= n}>true",
    "<@(a_1|b)*;converse(!c)>p & [@*]<odd@*>false & <@_>p",
    "<all x><exactly(2) y>(r(x, y) & x != y & p1(y))",
    "nu X1. [!p]X1 & <!q>(mu Y. <>Y)",
]


@pytest.fixture
def pdflatex(tmp_path):
    """Compiles a document, and returns the log."""
    found = shutil.which("pdflatex") and subprocess.run(["kpsewhich", "tikz.sty"], stdout=-1).stdout
    if not found:
        pytest.skip("there is no pdflatex with TikZ")

    def run(source):
        (tmp_path / "paper.tex").write_text(source, encoding="utf-8")
        options = ["-draftmode", "-no-shell-escape", "-interaction=nonstopmode"]
        done = subprocess.run(["pdflatex", *options, "paper"], cwd=tmp_path, capture_output=True)
        log = (tmp_path / "paper.log").read_text(encoding="utf-8", errors="replace")
        assert done.returncode == 0 and "Missing character" not in log, log[-3000:]
        return log

    return run


def paper(*parts, preamble=""):
    head = r"\documentclass{article}\usepackage{tikz,amsmath,amssymb}"
    return "\n\n".join([head, preamble, r"\begin{document}", *parts, r"\end{document}"])


def awkward(names):
    edges = [(u, v, v) for u, v in zip(names, [*names[1:], names[0]], strict=True)]
    return ql.KripkeModel({name: [name] for name in names}, edges, names[0])


@pytest.mark.filterwarnings("ignore:Glyph")
def test_pictures_compile(pdflatex):
    rng = random.Random(0)
    figures = [
        ql.draw(MODEL, FORMULA),
        ql.draw(awkward(SCRIPTS), '<@"世界">"Привет" | "φ→ψ"', title="„ü“ → 世界 & 100%"),
        ql.draw([awkward(SYNTAX)] * 2, names=False),
        ql.draw(ql.compare(*gallery.coffee_machines, "basic")),
        ql.draw(ql.compare(*gallery.loop_and_two_cycle)),
        ql.draw(gallery.traffic_light, "mu X. []X", radius=2),
        ql.draw(gallery.muddy_children(2), equivalence=True),
        ql.draw(ql.KripkeModel([])),
        ql.draw(ql.KripkeModel("uvw", map(tuple, ["uva", "vub", "vwa"])), layout=FAR_APART),
        *(ql.draw(labeled_model(rng)) for _ in range(3)),
    ]
    pdflatex(paper(*(figure.tikz() for figure in figures)))


def test_a_picture_is_a_document_too(pdflatex):
    assert "[1" in pdflatex(ql.draw(DOOR, "<@lock>true").tikz(standalone=True))


def test_formulas_compile(pdflatex):
    rng, quantifiers = random.Random(1), ql.Logic("majority, more, atleast(2), even").members
    names = [*NAMES, *SYNTAX, *MATH, "w₁₂", "e\u0301ß", "x²²", "φ→ψ", "a\tb", ""]
    formulas = [
        *map(ql.parse, FORMULAS),
        *(ql.diamond(ql.Prop(name), relation=name) for name in names),
        *(oracle.random_formula(rng, quantifiers, ("a", "τ")) for _ in range(30)),
    ]
    pdflatex(paper(*(f"${formula.latex()}$" for formula in formulas)))


def test_the_preamble_restyles_a_picture(pdflatex):
    measure = r"""\makeatletter\pgfpointdiff{\pgfpointanchor{open}{south}}
    {\pgfpointanchor{open}{north}}\typeout{height \the\pgf@y}\end{tikzpicture}"""
    picture = ql.draw(DOOR).tikz().replace(r"\end{tikzpicture}", measure)
    taller = r"\tikzset{ql world/.style={minimum height=50pt}}"
    appended = r"\tikzset{ql world/.append style={minimum height=70pt}}"
    log = pdflatex(paper(picture, taller, picture, appended, picture))
    heights = [float(height) for height in re.findall(r"^height ([\d.]+)pt", log, re.M)]
    assert heights == pytest.approx([28, 50, 70], abs=1)


def test_edges_hang_on_the_worlds_own_names():
    source = ql.draw(DOOR, "mu X. [@lock]X").tikz()
    assert re.findall(r"\] \((\w+)\) at", source) == list(DOOR.worlds)
    edges = re.findall(r"ql edge.*?\] \((\w+)\) .* \{(\w+)\} \((\w+)\);", source)
    assert {(u, v, relation) for u, relation, v in edges} == set(DOOR.triples())
    assert all(re.search(r"\bql \w+", line) for line in re.findall(r"\\(?:node|draw)\[.*", source))
    assert "(closed.180)" in source and "]open.center)" in source


def test_a_path_in_a_caption_has_arrows():
    captions = [
        text.text for text in ql.draw(DOOR.at("open"), "<@converse(open);lock>true").scene.texts
    ]
    assert "path: open ←open− closed −lock→ locked" in captions


def test_a_second_panel_has_names_of_its_own():
    source = ql.draw(gallery.coffee_machines, names=False).tikz()
    assert r"(idle) -- " in source and r"(idle-2) -- " in source


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("<atleast(2)>p_1", r"\Diamond_{\ge 2} p_1"),
        ("<{k**2 > n}>p", r"\Diamond_{\{k^{2}>n\}} p"),
        ("<@a>phi", r"\langle a\rangle \varphi"),
        ("phi & true | <@tau>false", r"\varphi \land \top \lor \langle \tau\rangle \bot"),
        ('"w₁₂" & "q\'" & muddy_a', r"w_{12} \land q' \land \text{muddy}_a"),
        ("p1 & p_1 & q1", r"\text{p1} \land \text{p}\_\text{1} \land q_1"),
    ],
)
def test_names_are_as_in_papers_and_stay_distinct(text, latex):
    assert ql.parse(text).latex() == latex
