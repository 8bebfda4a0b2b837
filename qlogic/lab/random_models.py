"""Seeded random models, trees and regular graphs. Their worlds are w0, w1, .., from w0."""

from collections.abc import Sequence
from itertools import product
from random import Random

from qlogic.decide import FrameClass
from qlogic.errors import ArgumentError, whole_number
from qlogic.lab.arguments import Names, Seed, proposition_names, random_from, relation_names
from qlogic.lab.frames import FrameLike, Frames
from qlogic.lab.sketch import Edge, Sketch
from qlogic.model import KripkeModel

__all__ = ["random_model", "random_regular_graph", "random_sketch", "random_tree", "tree_sketch"]

# Where labels are sparse, worlds part by their successors and not at round 0.
LABEL_CHANCE = 0.3
_BLOCK = 50_000


def random_model(
    worlds: int,
    seed: Seed = 0,
    *,
    max_degree: int = 3,
    props: Names = 1,
    relations: Names = 1,
    frame: FrameLike = "K",
) -> KripkeModel:
    """A model in which each world has from 0 to `max_degree` successors in each relation.

    In a `frame` class, it also has the further edges that these imply there.

    >>> random_model(5, seed=1) == random_model(5, seed=1)
    True
    """
    rng, size = random_from(seed), whole_number(worlds, "worlds", least=1)
    degree, names = whole_number(max_degree, "max_degree"), proposition_names(props)
    frames = Frames(FrameClass.of(frame), relation_names(relations))
    return frames.closed_model(_unclosed(size, rng, degree, names, frames))


def random_tree(
    worlds: int, seed: Seed = 0, *, max_degree: int = 3, props: Names = 1, relations: Names = 1
) -> KripkeModel:
    """A tree whose edges lead away from w0, and whose worlds have at most `max_degree` children."""
    rng, size = random_from(seed), whole_number(worlds, "worlds", least=1)
    degree, names = whole_number(max_degree, "max_degree", least=1), proposition_names(props)
    frames = Frames(FrameClass(), relation_names(relations))
    return tree_sketch(size, rng, degree, names, frames).model()


def random_regular_graph(
    worlds: int, degree: int, seed: Seed = 0, *, props: Names = 0
) -> KripkeModel:
    """An undirected graph without loops, in which every world has `degree` neighbors."""
    import networkx as nx

    rng, size = random_from(seed), whole_number(worlds, "worlds", least=1)
    if whole_number(degree, "degree") >= size or size * degree % 2:
        raise ArgumentError(
            f"no graph on {size} worlds is {degree}-regular: the degree must be less than the "
            "number of worlds, and their product even"
        )
    # networkx starts over whenever it gets stuck, which in a dense graph is nearly always.
    sparser = min(degree, size - 1 - degree)
    graph = nx.random_regular_graph(sparser, size, seed=rng)
    graph = graph if sparser == degree else nx.complement(graph)
    edges = [edge for s, t in graph.edges for edge in ((s, t, None), (t, s, None))]
    return _labeled(size, edges, proposition_names(props), rng).model()


def random_sketch(
    size: int, rng: Random, max_degree: int, props: Sequence[str], frames: Frames
) -> Sketch:
    """`random_model`, as a sketch."""
    return frames.closed(_unclosed(size, rng, max_degree, props, frames))


def _unclosed(
    size: int, rng: Random, max_degree: int, props: Sequence[str], frames: Frames
) -> Sketch:
    edges = [
        (world, target, relation)
        for relation in frames.relations
        for world in range(size)
        for target in rng.sample(range(size), rng.randint(0, min(size, max_degree)))
    ]
    return _labeled(size, _led_into(frames, size, edges, rng), props, rng)


def tree_sketch(
    size: int, rng: Random, max_degree: int, props: Sequence[str], frames: Frames
) -> Sketch:
    """`random_tree`, as a sketch over the frames' relations. It need not lie in their class."""
    most, names = min(size, max_degree), frames.relations
    # Each world is listed once for each child that it can still take. Removal from one long list
    # would take quadratic time.
    vacancies, edges = [[0] * most], []
    for child in range(1, size):
        place = rng.randrange(child * (most - 1) + 1)
        for block in vacancies:
            if place < len(block):
                break
            place -= len(block)
        edges.append((block.pop(place), child, rng.choice(names)))
        if len(vacancies[-1]) >= _BLOCK:
            vacancies.append([])
        vacancies[-1] += [child] * most
    return _labeled(size, edges, props, rng)


def _led_into(frames: Frames, size: int, edges: Sequence[Edge], rng: Random) -> Sequence[Edge]:
    """Edges whose closure is a frame in the class: some of these, and one for each dead end."""
    if frames.kind.transitive or frames.kind.euclidean:
        # Closing would make one cluster of most graphs. So few edges stay, and few lead back.
        forth, back = rng.random(), rng.random() ** 3
        edges = [(s, t, r) for s, t, r in edges if rng.random() < (forth if s <= t else back)]
    if frames.kind.serial and not frames.kind.reflexive:
        leaving = {(source, relation) for source, _, relation in edges}
        stuck = (end for end in product(range(size), frames.relations) if end not in leaving)
        edges = [*edges, *((world, rng.randrange(size), relation) for world, relation in stuck)]
    return edges


def _labeled(size: int, edges: Sequence[Edge], props: Sequence[str], rng: Random) -> Sketch:
    labels = [[name for name in props if rng.random() < LABEL_CHANCE] for _ in range(size)]
    return Sketch.new(labels, edges)
