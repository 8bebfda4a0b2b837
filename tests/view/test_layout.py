import itertools
import os
import random
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

import qlogic as ql
from qlogic import gallery
from qlogic.view.geometry import clearance, trace
from tests.oracle import random_model

SHAPES = {
    name: ql.KripkeModel.from_networkx(graph, False, False)
    for name, graph in {
        "Petersen": nx.petersen_graph(),
        "clique": nx.complete_graph(7),
        "bipartite": nx.complete_bipartite_graph(2, 5),
        "grid": nx.grid_2d_graph(3, 4),
        "tree": nx.balanced_tree(3, 2),
        "wide star": nx.star_graph(45),
        "isolated": nx.empty_graph(25),
        "order": nx.transitive_closure(nx.path_graph(4, nx.DiGraph)),
    }.items()
}
MODELS = {**gallery.models, **SHAPES, "chain": gallery.chain(25)}


def centers(figure):
    return [node.box.center for node in figure.scene.nodes]


def assert_nodes_apart(scene):
    for a, b in itertools.combinations((node.box for node in scene.nodes), 2):
        rim = np.array([a.rim(np.exp(1j * angle)) for angle in np.arange(0, 6.3, 0.4)])
        assert clearance(rim, *b).min() > 3


@pytest.mark.parametrize("name", MODELS)
def test_nothing_overlaps_or_is_clipped(name):
    figure = ql.draw(MODELS[name], title="A heading that is wider than a small model")
    scene = figure.scene
    assert_nodes_apart(scene)
    for arrow in scene.arrows:
        points = trace(arrow.curve, np.linspace(0.05, 0.95, 40))
        assert all(clearance(points, *node.box).min() > 0 for node in scene.nodes)
    extents = [text.get_window_extent() for text in figure.axes[0].texts]
    assert all(figure.bbox.contains(*corner) for e in extents for corner in e.corners())
    assert not any(a.padded(-3).overlaps(b) for a, b in itertools.combinations(extents, 2))


@pytest.mark.parametrize("layout", ["auto", "layers", "spring", "circle"])
def test_random_models_get_room_in_every_layout(layout):
    rng = random.Random(layout)
    for _ in range(8):
        model = random_model(rng, size=9, props=["p", "a long name"], relations=("a", "b"))
        assert_nodes_apart(ql.draw(model, layout=layout).scene)


def test_a_tree_hangs_from_its_root_in_layers():
    model = gallery.election
    at = dict(zip(model.worlds, centers(ql.draw(model)), strict=True))
    assert len({point.imag for point in at.values()}) == 3
    for parent in ("nation", "north", "east", "south"):
        children = [at[child] for child in model.successors(parent)]
        assert all(child.imag > at[parent].imag for child in children)
        assert at[parent].real == pytest.approx(np.mean(children).real, abs=0.1)


def test_a_cycle_is_a_regular_polygon():
    points = np.array(centers(ql.draw(gallery.hexagon)))
    assert np.ptp(np.abs(points - points.mean())) < 0.5
    assert np.ptp(np.abs(points - np.roll(points, 1))) < 0.5


def test_given_positions_are_kept_up_to_scale():
    layout = {0: (0, 0), 1: (0.2, 0), 2: (0.2, 0.1)}
    a, b, c = centers(ql.draw(gallery.chain(2), layout=layout))
    assert (c - b) / (b - a) == pytest.approx(-0.5j, abs=0.01)
    with pytest.raises(ql.ArgumentError, match="for the world 3"):
        ql.draw(gallery.chain(3), layout=layout)


def test_another_process_writes_the_same_bytes_without_graphviz(tmp_path):
    script = (
        "import qlogic as ql, networkx as nx, sys\n"
        "g = nx.relabel_nodes(nx.disjoint_union(nx.petersen_graph(), nx.star_graph(3)), str)\n"
        "figure = ql.draw(g)\n"
        "for suffix in ('svg', 'pdf', 'tikz'): figure.save(f'{sys.argv[1]}.{suffix}')"
    )
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed, "PATH": ""}
        subprocess.run([sys.executable, "-c", script, tmp_path / seed], env=environment, check=True)
    for suffix in ("svg", "pdf", "tikz"):
        assert (tmp_path / f"1.{suffix}").read_bytes() == (tmp_path / f"2.{suffix}").read_bytes()


@pytest.mark.parametrize("size", [4, 5])
def test_the_detours_of_a_transitive_frame_keep_apart(size):
    order = ql.KripkeModel(range(size), itertools.combinations(range(size), 2))
    arrows = ql.draw(order).scene.arrows
    for a, b in itertools.permutations(arrows, 2):
        assert abs(a.curve[3] - b.curve[3]) > 4
        gaps = np.abs(
            trace(a.curve, np.linspace(0, 1, 50))[:, None] - trace(b.curve, np.linspace(0, 1, 200))
        )
        assert np.mean(gaps.min(axis=1) < 3) < 0.25


def test_a_tag_is_clearly_nearest_to_one_world():
    scene = ql.draw(ql.compare(*gallery.union_of_colors, "majority")).scene
    assert scene.tags
    for tag in scene.tags:
        _, other, *_ = sorted(clearance(tag.box.center, *node.box) for node in scene.nodes)
        assert other - tag.box.size.real / 2 > 10


def test_a_loop_keeps_clear_of_the_caption():
    scene = ql.draw(gallery.loop, "p").scene
    [caption] = [text for text in scene.texts if text.text == "fails at w"]
    top = min(trace(arrow.curve, np.linspace(0, 1, 50)).imag.min() for arrow in scene.arrows)
    assert top - caption.at.imag - caption.size / 2 > 10


@pytest.mark.parametrize(("relation", "aside"), [("i", 7), ("send", 0)])
def test_a_thin_label_stands_beside_its_edge(relation, aside):
    scene = ql.draw(ql.KripkeModel("ab", [("a", "b", relation)])).scene
    [label], [arrow] = scene.texts, scene.arrows
    assert abs(label.at.real - arrow.curve[0].real) == pytest.approx(aside)
