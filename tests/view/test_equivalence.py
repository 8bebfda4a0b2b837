import itertools
import re

import pytest

import qlogic as ql
from qlogic import gallery
from qlogic.view import palette


def test_every_relation_on_three_worlds_is_drawn_or_refused_with_a_true_reason():
    pairs = list(itertools.product(range(3), repeat=2))
    drawn = 0
    for chosen in itertools.product([False, True], repeat=9):
        edges = set(itertools.compress(pairs, chosen))
        try:
            [panel] = ql.draw(
                ql.KripkeModel(range(3), sorted(edges)), equivalence=True
            ).picture.panels
        except ql.ArgumentError as error:
            sees, misses = (
                {(int(u), int(v if v != "itself" else u)) for u, v in re.findall(said, str(error))}
                for said in (r"(\d) sees (\d)", r"(\d) does not see (\w+)")
            )
            assert sees <= edges and misses and not misses & edges
        else:
            drawn += 1
            lines = {edge[:2] for edge in panel.edges}
            assert edges == lines | {(v, u) for u, v in lines} | {(w, w) for w in range(3)}
            assert all(edge.heads == 0 and edge.source < edge.target for edge in panel.edges)
    assert drawn == 5  # the partitions of three worlds


def test_the_muddy_children_are_a_cube_in_every_format():
    figure = ql.draw(gallery.muddy_children(3), equivalence=True)
    edges = [arrow for arrow in figure.scene.arrows if arrow.ends]
    assert len(edges) == 12 and not any(arrow.heads for arrow in edges)
    assert sorted(text.text for text in figure.scene.texts) == sorted("abc" * 4)
    assert figure.tikz().count(r"\draw[-, ql edge]") == figure.dot().count("dir=none") == 12


def test_other_relations_keep_their_loops_and_heads():
    edges = [(u, v, "a") for u in "uv" for v in "uv"] + [("u", "v", "next"), ("v", "v", "next")]
    model = ql.KripkeModel("uv", edges)
    [panel] = ql.draw(model, equivalence="a").picture.panels
    assert {e[:4] for e in panel.edges} == {(0, 1, "a", 0), (0, 1, "next", 1), (1, 1, "next", 1)}
    for asked, message in [
        (True, "'next' is not an equivalence: it is not reflexive.*name those that are"),
        ("nxt", "no relation 'nxt'.*did you mean 'next'"),
        (3, "the names of relations"),
    ]:
        with pytest.raises(ql.ArgumentError, match=message):
            ql.draw(model, equivalence=asked)


def test_a_path_is_marked_in_either_direction():
    figure = ql.draw(gallery.muddy_children(2), "<@_*>~(muddy_a | muddy_b)", equivalence=True)
    assert [edge.color for edge in figure.picture.panels[0].edges].count(palette.TRACE) == 2
