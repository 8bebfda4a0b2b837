"""Names from users' files stay text, whatever reads the output."""

import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib
import pygraphviz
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


def test_graphviz_shows_the_names(capfd):
    graph = pygraphviz.AGraph(string=ql.draw(MODEL, FORMULA).dot())
    texts = svg_texts(graph.draw(format="svg", prog="dot"))
    assert "Error" not in capfd.readouterr().err
    assert [texts.count(name) for name in NAMES] == [3] * len(NAMES)


def test_tikz_has_no_command_from_a_name():
    source = ql.draw(MODEL, FORMULA).tikz()
    assert not re.search(r"\\(input|nope|N)\b|<script|\^\^|\$x_1\$", source)
    assert r"\$x\_1\$" in source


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
