import itertools
import random
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure

import qlogic as ql
from qlogic import gallery, lab
from qlogic.view import palette
from qlogic.wl.comparison import _splitter
from tests import oracle
from tests.wl.cases import stars


def names(panel, keep=lambda node: True):
    return {node.name for node in panel.nodes if keep(node)}


def filled(panel, fill):
    return names(panel, lambda node: node.fill == fill)


def tagged(panel, text):
    sides = [panel, *filter(None, [panel.partner])]
    return {n.name for side in sides for n in side.nodes if text in [t.text for t in n.tags]}


def letters(panel):
    return [node.tags[0].text for node in panel.nodes]


def words(figure):
    return " ".join(text.get_text() for text in figure.axes[0].texts)


@pytest.mark.parametrize("relations", [(None,), ("a", "b")])
def test_the_picture_has_exactly_the_models_edges_and_truth_values(relations):
    rng = random.Random(1)
    for _ in range(15):
        model = oracle.random_model(rng, size=5, props="pq", relations=relations)
        formula = oracle.random_formula(rng, ql.Logic("majority, more").members, relations)
        [panel] = ql.draw(model, formula).picture.panels
        drawn = {
            (*ends, relation or None)
            for source, target, label, heads, *_ in panel.edges
            for ends in [(source, target), (target, source)][: 1 + (heads != 1)]
            for relation in label.split(", ")
        }
        assert drawn == set(model.triples())
        assert filled(panel, palette.ACCENT) == set(map(str, oracle.extension(model, formula)))
        assert [set(n.propositions) for n in panel.nodes] == [
            *map(model.propositions, model.worlds)
        ]


def test_the_chosen_world_is_marked():
    figure = ql.draw(gallery.traffic_light.at("amber"), "<>stop")
    assert isinstance(figure, Figure)
    assert names(figure.picture.panels[0], lambda node: node.pointed) == {"amber"}
    assert "holds at amber" in words(figure)


def test_names_and_propositions_can_be_left_out():
    figure = ql.draw(gallery.traffic_light, names=False, propositions=["go", "absent"])
    assert words(figure) == "go"


def test_rounds_keep_their_positions_and_colors():
    rng = random.Random(2)
    for _ in range(8):
        model = oracle.random_model(rng, size=9, degree=2)
        figure, n = ql.draw(ql.refine(model, "majority")), len(model.worlds)
        rounds = [letters(panel) for panel in figure.picture.panels]
        assert [oracle.partition(r) for r in rounds] == oracle.rounds(model, "majority")
        for before, after in itertools.pairwise(rounds):
            assert set(before) <= set(after)
            assert all(b == a for b, a in zip(before, after, strict=True) if a in before)
        at = [node.box.center for node in figure.scene.nodes]
        offsets = [point - at[i - i % n] for i, point in enumerate(at)]
        assert offsets == pytest.approx(offsets[:n] * len(rounds))


def test_neighboring_colors_differ_in_grey():
    greys = [palette.lightness(palette.class_fill(i)) for i in range(13)]
    assert min(abs(greys[i] - greys[i + 1]) for i in range(12)) > 0.2


def test_a_long_refinement_shows_its_first_rounds_and_its_last():
    refinement = ql.refine(gallery.chain(9))
    for asked, expected in [(None, [0, 1, 2, 3, 4, 9]), (7, [7]), (range(2), [0, 1])]:
        panels = ql.draw(refinement, rounds=asked).picture.panels
        assert [p.caption[0].text.split(":")[0] for p in panels] == [f"round {d}" for d in expected]


def test_a_comparison_shows_its_formula_or_its_classes():
    different = ql.compare(*gallery.coffee_machines, "basic")
    figure = ql.draw(different)
    assert different.formula.unicode() in words(figure)
    assert [filled(panel, palette.ACCENT) for panel in figure.picture.panels] == [{"idle"}, set()]
    late, early = ql.draw(different, "[@coin]<@tea>true").picture.panels
    assert (tagged(late, "✓"), tagged(late, "✗")) == ({"paid"}, set())
    assert (tagged(early, "✓"), tagged(early, "✗")) == ({"right"}, {"left"})
    [panel] = ql.draw(ql.compare(*gallery.steps["ratio", "graded"], "ratio")).picture.panels
    assert oracle.partition(letters(panel) + letters(panel.partner)) == [0, 1, 1, 2, 2, 0, 1, 2]


def test_a_comparison_within_one_model():
    model = gallery.election
    [panel] = ql.draw(ql.compare(model.at("north"), model.at("east"))).picture.panels
    assert letters(panel) == letters(panel.partner)
    assert names(panel.partner, lambda node: node.pointed) == {"east"}


def test_a_rule_marks_what_it_counts():
    figure = ql.draw(gallery.election, "<atleast(2)@*><majority>yes & ~<@*><all>yes")
    [panel] = figure.picture.panels
    assert tagged(panel, "#1") == {"north", "east"}
    assert tagged(panel, "#2") == {f"v{i}" for i in range(1, 10)}
    assert "fails, with 2 matches of #1, 9 matches of #2" in words(figure)
    [panel] = ql.draw(gallery.election, "yes & <@*>yes").picture.panels
    assert len(filled(panel, palette.ACCENT)) == 4


def test_a_play_has_a_panel_for_each_round_and_for_its_end():
    solution = ql.solve_game(*gallery.role_swap, "exactly(1)")
    play = solution.sample_play()
    played, ended = ql.draw(solution).picture.panels
    name = solution.game.name
    assert tagged(played, "X") == {"w"}
    assert tagged(played, "X'") == set(map(name, play.turns[-1].before.reply[0]))
    pebbled = filled(ended, palette.INK) | filled(ended.partner, palette.INK)
    assert pebbled == set(map(name, play.state.pebbles))
    lines = [line.text for panel in (played, ended) for line in panel.caption]
    assert lines == [line.strip() for line in play.transcript]
    assert ql.draw(play, rounds=1).picture.panels == [played]


def test_a_game_on_large_models_shows_what_play_can_reach():
    solution = ql.solve_game(gallery.chain(500), gallery.chain(1), "basic")
    assert names(ql.draw(solution).picture.panels[0]) == {"A:0", "A:1", "A:2"}


def test_stronger_logics_are_drawn_higher():
    diagram = lab.diagram_of_logics(["basic", "graded(1)", "graded", "ratio", "majority"], 3)
    figure = ql.draw(diagram)
    y = [node.box.center.imag for node in figure.scene.nodes]
    assert len(diagram.steps) == 3
    assert all(y[upper] < y[lower] for lower, upper, _ in diagram.steps)
    assert "basic = graded(1)" in words(figure)


def test_what_the_lab_finds():
    separation = lab.separate_logics("graded", "basic", 3)
    assert separation.formula.unicode() in words(ql.draw(separation))
    found = lab.find_counterexample(lambda a, b: a.model.edge_count == b.model.edge_count)
    assert [len(panel.edges) for panel in ql.draw(found).picture.panels] in ([0, 1], [1, 0])
    with pytest.raises(ql.ArgumentError, match="nothing to draw"):
        ql.draw(lab.find_counterexample(lambda m: True, "models", max_worlds=1, trials=1))


def test_a_large_model_is_drawn_around_a_world_or_refused():
    graph = nx.random_regular_graph(3, 2000, seed=0)
    model = ql.KripkeModel(range(2000), graph.edges, directed=False)
    with pytest.raises(ql.LimitError, match=r"2,000 worlds .* too large .* around="):
        ql.draw(model)
    [panel] = ql.draw(model, around=7, radius=2).picture.panels
    near = nx.single_source_shortest_path_length(graph, 7, 2)
    assert names(panel) == set(map(str, near))
    assert names(panel, lambda n: n.partial) == {str(w) for w in near if {*graph[w]} - {*near}}
    assert "of 2,000 worlds: those within 3 steps of 7" in words(ql.draw(model.at(7)))
    with pytest.raises(ql.LimitError, match="smaller radius"):
        ql.draw(model.at(7), radius=9)


def test_truth_in_a_neighborhood_is_truth_in_the_whole_model():
    [panel] = ql.draw(gallery.chain(500), "<><><>true", radius=1).picture.panels
    assert filled(panel, palette.ACCENT) == {"0", "1"}


def test_a_hub_shows_some_successors_and_says_so():
    assert "w and 12 of its 5,000 successors" in words(ql.draw(gallery.star(p=5000)))


def test_empty_models():
    empty = ql.KripkeModel([])
    for figure in ql.draw(empty), ql.draw(empty, "<@*>p"), ql.draw(ql.refine(empty)):
        assert "no worlds" in words(figure)


@pytest.mark.parametrize(
    ("subject", "options", "message"),
    [
        ("model.json", {}, "cannot draw a str"),
        ([], {}, "no models"),
        ([1], {}, "holds models"),
        ([gallery.loop] * 25, {}, "too many"),
        (gallery.loop, {"layout": "sprung"}, "did you mean 'spring'"),
        (gallery.chain(1), {"layout": np.eye(2)}, "a dict with a position"),
        (gallery.chain(1), {"layout": {0: (1, 1), 1: (1, 1)}}, "0 and 1 in one place"),
        (gallery.loop, {"around": "x"}, "no world 'x'"),
        (gallery.loop, {"radius": -1}, "radius must be"),
        (gallery.loop, {"rounds": 1}, "rounds does not apply"),
        (ql.KripkeModel("w"), {"radius": 1}, "needs a center"),
        (gallery.choose_late, {"formula": "<>true"}, "edges are named"),
    ],
)
def test_bad_arguments(subject, options, message):
    with pytest.raises(ql.QLogicError, match=message):
        ql.draw(subject, **options)


def test_heavy_libraries_are_imported_only_when_used():
    script = (
        "import sys, qlogic as ql\n"
        "from qlogic.view import draw, play, why\n"
        "why(ql.gallery.loop, '<>p')._repr_mimebundle_(), ql.TRUE._repr_mimebundle_()\n"
        "assert not {'matplotlib', 'anywidget'} & {*sys.modules}\n"
        "draw(ql.gallery.loop)\n"
        "assert not {'matplotlib.pyplot', 'anywidget', 'clingo', 'sklearn'} & {*sys.modules}"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_rule_has_no_start_arrow_and_no_key_to_nothing():
    matched, unmatched = (ql.draw(gallery.election, f"<@*>{p}").picture for p in ("yes", "no"))
    assert not names(matched.panels[0], lambda node: node.pointed)
    assert (len(matched.legend), len(unmatched.legend)) == (1, 0)
    [part] = ql.draw(gallery.election, "<@*>yes", around="east").picture.panels
    assert names(part, lambda node: node.pointed) == {"east"}


def test_a_wide_quantifier_shows_what_each_argument_counted():
    figure = ql.draw(ql.why(gallery.star(p=2, q=1, plain=1), "<more>(p | q, q)"))
    [panel] = figure.picture.panels
    assert (tagged(panel, "1"), tagged(panel, "2")) == ({"w1", "w2", "w3"}, {"w3"})
    assert [key.meaning for key in figure.picture.legend] == ["p ∨ q holds", "q holds"]


def test_equivalent_graphs_say_in_what_sense():
    comparison = ql.compare(gallery.hexagon, gallery.cycle(3, directed=False), whole="types")
    assert "equivalent in their types" in words(ql.draw(comparison))


def test_models_side_by_side_draw_a_two_way_edge_alike():
    def heads(*models):
        panels = ql.draw(models).picture.panels
        return [{edge.heads for edge in panel.edges} for panel in panels]

    assert heads(gallery.hexagon, gallery.cycle(2)) == [{0}, {0}]
    assert heads(gallery.hexagon, gallery.cycle(3)) == [{2}, {1}]
    assert heads(gallery.cycle(2)) == [{2}]


@pytest.mark.parametrize("one_model", [True, False])
def test_a_comparison_that_left_out_unreachable_hubs(one_model, monkeypatch):
    def refusing_hubs(model, *rest):
        if len(model.worlds) > 4:
            raise ql.LimitError("a hub is too large")
        return _splitter(model, *rest)

    monkeypatch.setattr("qlogic.wl.comparison._splitter", refusing_hubs)
    model = stars([1] * 3, [2, 1, 1], [1], [1])
    other = model.at(3) if one_model else stars([1]).at(0)
    comparison = ql.compare(model.at(2), other, "{k3 > k1}")
    assert len(comparison.refinement.model.worlds) == 4
    [panel] = ql.draw(comparison).picture.panels
    first, second = ({n.name: n.tags for n in side.nodes} for side in (panel, panel.partner))
    assert first["2"] == second[str(other.world)] != first["(2, 0, 0)"] != ()
    assert first["0"] == ()
