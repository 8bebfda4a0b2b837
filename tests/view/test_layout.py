import itertools
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest

import qlogic as ql
from qlogic import gallery, lab
from qlogic.game import Game
from qlogic.view import graphviz
from qlogic.view.geometry import clearance, trace
from tests.view.overlaps import DOOR, doubtful_labels, labeled_model, overlaps

SHAPES = {
    name: ql.KripkeModel.from_networkx(graph, False, False)
    for name, graph in {
        "Petersen": nx.petersen_graph(),
        "clique": nx.complete_graph(7),
        "bipartite": nx.complete_bipartite_graph(2, 5),
        "grid": nx.grid_2d_graph(3, 4),
        "tree": nx.balanced_tree(2, 3),
        "wide star": nx.star_graph(45),
        "isolated": nx.empty_graph(25),
        "order": nx.transitive_closure(nx.path_graph(4, nx.DiGraph)),
    }.items()
}
MODELS = {**gallery.models, **SHAPES, "chain": gallery.chain(25), "door": DOOR}


def centers(figure):
    return np.array([node.box.center for node in figure.scene.nodes])


def shape(points):
    return pytest.approx(points - points[0], abs=0.01)


def is_regular_polygon(points):
    sides = np.sort(np.abs(points[:, None] - points))[:, 1:3]
    return np.ptp(np.abs(points - points.mean())) < 0.5 and np.ptp(sides) < 0.5


@pytest.mark.parametrize("name", MODELS)
def test_nothing_overlaps_or_is_clipped(name):
    figure = ql.draw(MODELS[name], title="A heading that is wider than a small model")
    assert overlaps(figure) == []
    for arrow in figure.scene.arrows:
        points = trace(arrow.curve, np.linspace(0.05, 0.95, 40))
        assert all(clearance(points, *node.box).min() > 0 for node in figure.scene.nodes)


@pytest.mark.parametrize("layout", ["auto", "layers", "spring", "circle", "given"])
def test_no_label_is_on_an_arrowhead_a_world_or_another_label(layout, capfd):
    rng = random.Random(layout)
    for _ in range(16 if layout == "auto" else 4):
        model = labeled_model(rng)
        grid = {world: divmod(i, 3) for i, world in enumerate(model.worlds)}
        formula = rng.choice([None, "<@_>p", "mu X. p | <@_>X"])
        assert overlaps(ql.draw(model, formula, layout=grid if layout == "given" else layout)) == []
    assert capfd.readouterr().err == ""  # where Graphviz would complain


@pytest.mark.parametrize("what", ["an arrowhead", "a world", "lock"])
def test_the_measure_of_overlaps_sees_them(what):
    figure = ql.draw(DOOR)
    scene, texts = figure.scene, {text.get_text(): text for text in figure.axes[0].texts}
    at = {
        "an arrowhead": sum(scene.arrows[0].triangles[0]) / 3,
        "a world": scene.nodes[0].box.center + 10j,
        "lock": complex(*texts["lock"].get_position()),
    }[what]
    texts["kick"].set_position((at.real, at.imag + 3))
    assert any({"kick", what} == set(pair) for pair in overlaps(figure))


def test_a_label_is_plainly_nearest_to_its_own_edge():
    settings = {"max_degree": 2, "props": ["p", "ready"], "relations": ["send", "a"]}
    scenes = [ql.draw(lab.random_model(7, seed, **settings)).scene for seed in range(42, 62)]
    assert doubtful_labels(scenes[0]) == []
    assert doubtful_labels(ql.draw(gallery.muddy_children(4), equivalence=True).scene, 2) == []
    doubtful = sum(len(doubtful_labels(scene)) for scene in scenes)
    assert doubtful < 0.015 * sum(len(scene.texts) for scene in scenes)


def test_threads_take_turns_at_graphviz():
    def tree(n):
        edges = [(child // 2, child) for child in range(1, n)]
        return graphviz.centers(("dot", "neato")[n % 2], [20 + 20j] * n, edges, start=1).tolist()

    sizes, interval = [*range(2, 12)] * 20, sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            found = list(pool.map(tree, sizes))
    finally:
        sys.setswitchinterval(interval)
    assert found == [*map(tree, range(2, 12))] * 20


@pytest.mark.parametrize("size", [0, 6])
def test_a_game_keeps_the_rows_of_the_plain_picture(size):
    names = [f"state {i}" for i in range(7)]
    model = ql.KripkeModel(names, itertools.pairwise(names[: size + 1]), names[0])
    before = centers(ql.draw(model))
    after = centers(ql.draw(Game(model, model.with_proposition("p", names[:1]), "basic")))[:7]
    ratios = (after[1:] - after[0]) / (before[1:] - before[0])
    assert ratios == pytest.approx(abs(ratios[0]), abs=0.01)


def test_a_model_keeps_its_positions():
    rng = random.Random(3)
    for _ in range(5):
        model = labeled_model(rng)
        points, last = centers(ql.draw(model)), model.worlds[-1]
        for figure in (
            ql.draw(model, "mu X. p | <@_>X"),
            ql.draw(model.with_start(last)),
            ql.draw(ql.refine(model), rounds=1),
            ql.draw(ql.compare(model.at(last), DOOR.at())),
        ):
            found = centers(figure)[: len(points)]
            assert found - found[0] == shape(points)


@pytest.mark.parametrize("name", ["diffusion", "Petersen", "traffic_light"])
def test_a_new_proposition_changes_only_the_scale(name):
    model = MODELS[name]
    before = centers(ql.draw(model))
    after = centers(ql.draw(model.with_proposition("rather_a_long_name", model.worlds[:2])))
    ratios = (after[1:] - after[0]) / (before[1:] - before[0])
    assert ratios == pytest.approx(abs(ratios[0]), abs=0.01)


def test_what_an_announcement_leaves_can_stay_in_place():
    model = gallery.muddy_children(3)
    left = model.announce(gallery.somebody_is_muddy(3))
    points = centers(ql.draw(model))[1:]
    for found in centers(ql.draw([model, left]))[8:], centers(ql.draw(left, layout=model)):
        assert found - found[0] == shape(points)
    with pytest.raises(ql.ArgumentError, match="no world 'clean'"):
        ql.draw(model, layout=left)


@pytest.mark.parametrize("model", [gallery.election, SHAPES["tree"]])
def test_a_tree_hangs_from_its_root_in_layers(model):
    at = dict(zip(model.worlds, centers(ql.draw(model)), strict=True))
    tree = nx.bfs_tree(nx.Graph(model.edges), model.worlds[0])
    assert len({point.imag for point in at.values()}) == nx.dag_longest_path_length(tree) + 1
    for parent in filter(tree.out_degree, tree):
        children = [at[child] for child in tree[parent]]
        assert all(child.imag > at[parent].imag for child in children)
        assert at[parent].real == pytest.approx(np.mean(children).real, abs=0.1)


def test_a_deep_tree_with_many_leaves_stays_compact():
    rng = random.Random(0)
    edges = [(rng.randrange(max(child - 12, 0), child), child) for child in range(1, 120)]
    assert max(ql.draw(ql.KripkeModel(range(120), edges)).get_size_inches()) < 25


def test_cycles_and_cliques_are_regular_polygons():
    for model in gallery.hexagon, gallery.cycle(4), gallery.cycle(30), SHAPES["clique"]:
        points = centers(ql.draw(model))
        assert is_regular_polygon(points)
        assert np.ptp(np.abs(points - np.roll(points, 1))) < 0.5


def test_the_petersen_graph_is_a_pentagram_in_a_pentagon():
    edges = list(nx.petersen_graph().edges)
    worlds = random.Random(0).sample(range(10), 10)
    points = centers(ql.draw(ql.KripkeModel(worlds, edges, directed=False)))
    by_radius = points[np.argsort(np.abs(points - points.mean()))]
    assert is_regular_polygon(by_radius[:5]) and is_regular_polygon(by_radius[5:])
    at = dict(zip(worlds, points, strict=True))
    assert len({round(abs(at[u] - at[v])) for u, v in edges}) == 3


@pytest.mark.parametrize("unit", [0.1, 8e307, 5e-324])
def test_given_positions_are_kept_up_to_scale(unit):
    layout = {0: (-2 * unit, 0), 1: (2 * unit, 0), 2: (2 * unit, 2 * unit)}
    a, b, c = centers(ql.draw(gallery.chain(2), layout=layout))
    assert (c - b) / (b - a) == pytest.approx(-0.5j, abs=0.01)
    with pytest.raises(ql.ArgumentError, match="for the world 3"):
        ql.draw(gallery.chain(3), layout=layout)


def test_positions_that_nearly_coincide_do_not_blow_up_the_page(capfd):
    model = ql.KripkeModel(range(4), [(0, 3, "a"), (1, 2, "b"), (2, 1, "a")])
    figure = ql.draw(model, layout={0: (0, 0), 1: (1, 0), 2: (1 + 1e-9, 0), 3: (2, 0)})
    assert figure.get_figwidth() < 40 and capfd.readouterr().err == ""


def test_another_process_writes_the_same_bytes_with_no_program_on_the_path(tmp_path):
    script = (
        "import qlogic as ql, sys\n"
        "if sys.argv[1].endswith('2'): ql.draw(ql.gallery.traffic_light)\n"
        "figure = ql.draw([ql.gallery.diffusion, *ql.gallery.hexagon_and_triangles])\n"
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
        assert abs(a.curve[-1] - b.curve[-1]) > 4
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


@pytest.mark.parametrize("relation", ["i", "send"])
def test_a_label_stands_beside_its_edge(relation):
    scene = ql.draw(ql.KripkeModel("ab", [("a", "b", relation)])).scene
    [label], [arrow] = scene.texts, scene.arrows
    assert 2 < abs(label.at.real - arrow.curve[0].real) - label.width / 2 < 6
