"""Names from users' files stay text, whatever reads the output."""

import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib
import pytest

import qlogic as ql
from qlogic.logic import disjunction

NAMES = [
    "<script>x()</script>",
    "$x_1$",
    "$\\nope{$",
    "[red]",
    "a\"b'c",
    "back\\N\\",
    "&lt;50%#",
    "}\\input{x}",
    "a--b^^41~",
]
MODEL = ql.KripkeModel(
    {name: [name] for name in NAMES}, [(NAMES[0], name, name) for name in NAMES], NAMES[0]
)
FORMULA = disjunction(ql.diamond(ql.Prop(name), relation=name) for name in NAMES)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.texts.append(text)


def svg_texts(svg):
    root = ElementTree.fromstring(svg)
    assert not root.findall(".//{*}script")
    return [element.text for element in root.findall(".//{*}text")]


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"there is no {program} on PATH")


def test_svg_and_matplotlib(tmp_path):
    with matplotlib.rc_context({"text.usetex": True}):
        figure = ql.draw(MODEL, FORMULA)
    figure.save(tmp_path / "m.svg")
    texts = svg_texts((tmp_path / "m.svg").read_bytes())
    assert [texts.count(name) for name in NAMES] == [3] * len(NAMES)  # world, proposition, relation
    assert figure.encoded("png").startswith(b"\x89PNG")


def test_control_codes_are_spelled_out():
    figure = ql.draw(ql.KripkeModel({"a\nb\0": ["\x1b[1m"]}, [("a\nb\0", "a\nb\0", "\t")]))
    assert {*svg_texts(figure.encoded("svg"))} == {"a\\nb\\u0000", "\\u001b[1m", "\\t"}


@needs("dot")
def test_graphviz_shows_the_names():
    source = ql.draw(MODEL, FORMULA).dot().encode()
    run = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, check=True)
    texts = svg_texts(run.stdout)
    assert run.stderr == b""
    assert [texts.count(name) for name in NAMES] == [3] * len(NAMES)


def test_tikz_has_no_command_from_a_name():
    source = ql.draw(MODEL, FORMULA).tikz()
    assert not re.search(r"\\(input|nope|N)\b|<script|\^\^|\$x_1\$", source)
    assert r"\$x\_1\$" in source


@needs("pdflatex")
@pytest.mark.parametrize(
    "subject",
    [(MODEL, FORMULA), (ql.KripkeModel({"w₁₂": ["φ"]}, [("w₁₂", "w₁₂", "τ")]), '<@"τ">"φ→ψ"')],
)
def test_latex_sets_the_names(tmp_path, subject):
    if subprocess.run(["kpsewhich", "tikz.sty"], capture_output=True).returncode:
        pytest.skip("LaTeX has no TikZ")
    ql.draw(*subject).save(tmp_path / "m.tex")
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "m.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0 and "(1 page" in run.stdout, run.stdout


@pytest.mark.parametrize(
    "make",
    [
        lambda: ql.why(MODEL, ~FORMULA & ~FORMULA | FORMULA),
        lambda: ql.why(MODEL, "<@_>true"),
        lambda: ql.KripkeModel([*NAMES, *range(100)]),
        lambda: ql.solve_game(MODEL, MODEL.at(NAMES[1]), "basic"),
        lambda: disjunction([FORMULA] * 3),
    ],
)
def test_html(make):
    page = Page(make()._repr_mimebundle_()["text/html"])
    assert "script" not in page.tags
    assert NAMES[0] in "".join(page.texts)
    # MathJax looks for its delimiters within one run of text.
    assert all(len(text) == 1 for text in page.texts if "$" in text or "\\" in text)


def test_the_description_of_an_image_is_text():
    model = ql.KripkeModel({"w": ['"><script>'], "v": []})
    html = ql.compare(model.at("w"), model.at("v"))._repr_mimebundle_()["text/html"]
    assert Page(html).tags == {"div", "img"}


def test_latex_of_a_formula_cannot_leave_math_mode():
    latex = FORMULA._repr_mimebundle_()["text/latex"]
    unescaped = re.sub(r"\\[$%#&_{}]", "", latex[1:-1])
    assert not re.search(r"[$%#&]|\\input|\\nope|\^\^", unescaped)
    assert unescaped.count("{") == unescaped.count("}")
