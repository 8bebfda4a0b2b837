"""What pictures mark for terms, variables, fixpoints and announcements."""

import random

import pytest

import qlogic as ql
from qlogic import gallery
from qlogic.view import palette
from qlogic.view.options import Options
from qlogic.view.subjects.model import evidence, side_by_side
from tests import oracle


def tags(panel):
    return {node.name: "".join(tag.text for tag in node.tags) for node in panel.nodes if node.tags}


def traced(panel):
    names = [node.name for node in panel.nodes]
    return {(names[e.source], names[e.target]) for e in panel.edges if e.color == palette.TRACE}


def extension(subject, text):
    return side_by_side([subject], Options(ql.parse(text))).panels[0]


def verdict(subject, text):
    return evidence([subject], ql.parse(text), Options()).panels[0]


def test_stages_are_shown_on_the_worlds():
    stages = {"a": "1", "b": "1", "c": "2", "d": "3", "e": "4"}
    assert tags(extension(gallery.diffusion, "mu X. seed | <majority>X")) == stages
    assert tags(extension(gallery.diffusion, "~(nu X. ~seed & [majority]X)")) == stages
    assert tags(verdict(gallery.diffusion.at("d"), "mu X. seed | <majority>X")) == stages


def test_paths_and_cycles_are_traced():
    light, way = gallery.traffic_light, {("red", "green"), ("green", "amber"), ("amber", "off")}
    for draw in extension, verdict:
        assert traced(draw(light, "<@_*>[]false")) == traced(draw(light, "mu X. []false | <>X"))
        assert traced(draw(light, "<@_*>[]false")) == way
        assert traced(draw(light, "nu X. <>X")) == way - {("amber", "off")} | {("amber", "red")}
    backward = verdict(light.at("green"), "<@converse(_)>stop")
    assert (tags(backward), traced(backward)) == ({"red": "✓", "green": "✗"}, {("red", "green")})


def test_values_and_witnesses_are_marked():
    assert tags(verdict(gallery.chain(2).at(1), "<some y>_(y, x)")) == {
        "0": "✓y", "1": "✗", "2": "✗",
    }  # fmt: skip
    triangle = "<some x><some y>(_(x, y) & <some z>(_(y, z) & _(z, x)))"
    found = extension(gallery.two_triangles, triangle)
    assert tags(found) == {"a": "x", "b": "y", "c": "z"}
    assert found.caption[0].text == "holds, with 6 matches"
    assert extension(gallery.hexagon, triangle).caption[0].text == "fails, with 0 matches"


def test_an_announcement_marks_what_it_removes():
    amber = gallery.traffic_light.at("amber")
    assert tags(extension(amber, "[!~stop]false")) == {"red": "!", "amber": "!"}
    assert tags(verdict(amber, "[!<>true][]stop")) == {"red": "✓", "off": "!"}


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("<@converse(_)>true", {"499", "500"}),
        ("<@_*>[]false", {"500", "501", "999", "1000"}),
        ("<some y>~<some x>_(x, y)", {"500", "0"}),
        (
            "mu X. <@converse(_)>[]X | [@converse(_)]false & <>true | <majority@converse(_)>X",
            {"495"},
        ),
    ],
)
def test_an_excerpt_keeps_what_the_evidence_needs(text, kept):
    panel = verdict(gallery.chain(1000).at(500), text)
    assert kept <= {node.name for node in panel.nodes}
    assert len(panel.nodes) <= 30


def test_any_formula_can_be_drawn():
    rng, quantifiers = random.Random(0), ql.Logic("some, all, majority, more").members
    for i in range(60):
        model = oracle.random_model(rng, 5, 2, "pq", "ab")
        relations = ["a", ql.Scope.ALL_WORLDS, oracle.random_term(rng)]
        formula = [
            oracle.random_fixpoint(rng, relations=relations, size=6, announce=True),
            oracle.random_first_order(rng, quantifiers, size=6, modal=relations),
            oracle.random_formula(rng, quantifiers, relations, size=4),
        ][i % 3]
        word = "holds" if 0 in oracle.extension(model, formula) else "fails"
        for draw in extension, verdict:
            assert draw(model.at(0), formula).caption[0].text.startswith(word)


def test_names_stay_text_in_the_new_constructs():
    odd = r"$\input{x}%<b>"
    model = ql.KripkeModel({odd: [], "v": [odd]}, [(odd, "v", odd)], odd)
    name = r'"$\\input{x}%<b>"'
    for text in f"<@{name}*>{name}", f"[!true]<some {name}>{name}(x, {name})":
        account = ql.why(model, text)
        assert account and "<b>" not in account.html().replace("<b><code", "")
        figure = ql.draw(account)
        assert r"\input" not in figure.tikz() and figure.encoded("svg")


def test_large_graphs_without_a_start_are_drawn_around_a_match():
    chain = ql.KripkeModel(range(200), [(i, i + 1) for i in range(199)])
    ring = ql.KripkeModel(range(200), [(i, (i + 1) % 200) for i in range(200)])
    first, second = side_by_side([chain, ring], Options(ql.parse("<@*>[]false"))).panels
    assert [node.name for node in first.nodes if node.fill == palette.WARM] == ["199"]
    assert second.caption[0].text == "fails, with 0 matches"
