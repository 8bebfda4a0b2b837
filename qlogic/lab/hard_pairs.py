"""Pairs of worlds that are hard to tell apart.

Two random worlds nearly always part in the first round, which tests nothing. Each construction
here takes a pointed model, and returns one on the worlds v0, v1, .. that is much like it.
"""

from collections.abc import Sequence
from random import Random

from qlogic.decide import FrameClass
from qlogic.errors import LimitError, whole_number
from qlogic.frame import looks_only_forward
from qlogic.lab.arguments import Names, Seed, proposition_names, random_from, relation_names
from qlogic.lab.frames import Frames
from qlogic.lab.random_models import random_sketch, tree_sketch
from qlogic.lab.ranges import named_in
from qlogic.lab.sketch import Edge, Pair, Sketch, pair_of
from qlogic.lab.unraveling import paths_from
from qlogic.logic import Logic, LogicLike
from qlogic.model import Pointed

__all__ = [
    "cover",
    "duplicate_successors",
    "hard_pair",
    "hard_sketches",
    "near_miss",
    "relations_for",
    "shuffled_copy",
]


def shuffled_copy(point: Pointed, seed: Seed = 0) -> Pointed:
    """An isomorphic copy, with its worlds in another order."""
    return _shuffled(Sketch.of(point), random_from(seed)).model("v").at()


def cover(point: Pointed, sheets: int = 2, seed: Seed = 0) -> Pointed:
    """So many copies, with each edge led across them at random: equivalent in every logic."""
    sheets = whole_number(sheets, "sheets", least=1)
    return _covered(Sketch.of(point), random_from(seed), sheets).model("v").at()


def duplicate_successors(point: Pointed, times: int = 2) -> Pointed:
    """The point sees each successor so many times: equivalent in `basic` and in `ratio`."""
    sketch = Sketch.of(point)
    # A fresh point, so that no other world's successors change.
    fresh = _with_twins(sketch, [0]).pointed_at(len(sketch.labels))
    counts = dict.fromkeys(fresh.edges_from(0), whole_number(times, "times", least=1))
    return _recounted(fresh, counts).model("v").at()


def near_miss(point: Pointed, seed: Seed = 0) -> Pointed:
    """A copy with one change, at a world that is as far from the point as any."""
    sketch = Sketch.of(point)
    props = sorted(frozenset().union(*sketch.labels))
    relations = point.model.relations or (None,)
    return _missed(sketch, random_from(seed), tuple(props), relations).model("v").at()


def hard_pair(
    seed: Seed = 0,
    *,
    max_worlds: int = 8,
    max_degree: int = 4,
    props: Names = 1,
    relations: Names = 1,
    logic: LogicLike = "graded",
) -> Pair:
    """Two pointed models, each within the bounds, that agree on the propositions at their points.

    The second comes from the first, a random model or tree, by a random mix of the constructions:
    a copy, cover or unraveling, then successors duplicated or recounted, or a near miss.

    Only the `with` of the logic matters. For weak steps, hidden steps are added too. If the logic
    looks backward or at the whole graph, the points need not reach every world, both models may be
    covers of a third, and a change may be to predecessors or keep all degrees.
    """
    bounds = (
        whole_number(max_worlds, "max_worlds", least=1),
        whole_number(max_degree, "max_degree", least=1),
    )
    names = proposition_names(props), relation_names(relations)
    return pair_of(hard_sketches(random_from(seed), *bounds, *names, Logic(logic)))


def hard_sketches(
    rng: Random,
    max_worlds: int,
    max_degree: int,
    props: tuple[str, ...],
    relations: tuple[str | None, ...],
    logic: Logic,
) -> tuple[Sketch, ...]:
    """`hard_pair`, as sketches."""
    frames, forward = Frames(FrameClass(), relations), looks_only_forward(logic)
    hidden = [name for name in logic.modalities.hidden if name in relations]
    while True:
        make = rng.choice([random_sketch, random_sketch, tree_sketch])
        size, degree = rng.randint(min(2, max_worlds), max_worlds), rng.randint(1, max_degree)
        base = make(size, rng, degree, props, frames)
        first = base.reachable() if forward else base.pointed_at(rng.choice(base.worlds))
        if not first.edges and rng.random() < 0.9:
            continue
        if forward:
            second = _lookalike(first, rng, max_worlds)
        else:
            first, second = _two_way_lookalikes(first, rng, max_worlds)
        for _ in range(rng.randint(1, 2) if hidden else 0):
            second = _with_hidden_step(second, rng, hidden)
        if forward:
            second = _disturbed(second, rng, props, relations).reachable()
        else:
            second = _disturbed_anywhere(second, rng, props, relations)
        sketches = [first, _shuffled(second, rng)]
        if len(second.labels) <= max_worlds and first.labels[0] == second.labels[0]:
            rng.shuffle(sketches)
            if all(sketch.max_degree <= max_degree for sketch in sketches):
                return tuple(sketches)


def relations_for(logic: Logic, rng: Random) -> Names:
    """Relations for a random model: those that the logic names and one more, or else one or two."""
    if named := named_in(logic):
        return [*named, next(str(r) for r in relation_names(len(named) + 1) if r not in named)]
    return ["a", "b"] if rng.choice([1, 1, 1, 2]) == 2 else 1


def _two_way_lookalikes(sketch: Sketch, rng: Random, max_worlds: int) -> tuple[Sketch, Sketch]:
    """A cover keeps predecessors as well as successors. Two covers also have the same size."""
    kind = rng.choice(["copy", "copy", "cover", "covers", "covers"])
    if kind == "copy" or max_worlds < 2:
        return sketch, sketch
    half = sketch.on(_nearest_first(sketch)[: max_worlds // 2])
    return half if kind == "cover" else _covered(half, rng, 2), _covered(half, rng, 2)


def _with_hidden_step(sketch: Sketch, rng: Random, hidden: Sequence[str]) -> Sketch:
    """A weakly bisimilar sketch: it has a hidden loop, a stutter, or a weak step as one edge."""
    silent, kind = rng.choice(hidden), rng.choice(["loop", "stutter", "stutter", "shortcut"])
    shortcuts = [
        (source, end, then if relation in hidden else relation)
        for source, target, relation in sketch.edges
        for _, end, then in sketch.edges_from(target)
        if relation in hidden or then in hidden
    ]
    if kind == "shortcut" and shortcuts:
        return sketch.with_edges([*sketch.edges, rng.choice(shortcuts)])
    if kind == "stutter" and sketch.edges:
        source, target, relation = edge = rng.choice(sketch.edges)
        new = len(sketch.labels)
        edges = {*sketch.edges, (source, new, relation), (new, target, silent)} - {edge}
        return Sketch.new([*sketch.labels, sketch.labels[target]], edges)
    world = rng.choice(sketch.worlds)
    return sketch.with_edges([*sketch.edges, (world, world, silent)])


def _disturbed_anywhere(
    sketch: Sketch, rng: Random, props: tuple[str, ...], relations: tuple[str | None, ...]
) -> Sketch:
    kind = rng.choice(["none", "successors", "predecessors", "crossed", "crossed", "far"])
    if kind == "successors":
        return _disturbed(sketch, rng, props, relations)
    if kind == "predecessors":
        return _reversed(_disturbed(_reversed(sketch), rng, props, relations))
    if kind == "crossed" and sketch.edges:  # two edges trade targets
        s, t, r = rng.choice(sketch.edges)
        u, v, _ = rng.choice([edge for edge in sketch.edges if edge[2] == r])
        return sketch.with_edges({*sketch.edges} - {(s, t, r), (u, v, r)} | {(s, v, r), (u, t, r)})
    if kind == "far":
        return _changed_at(_nearest_first(sketch)[-1], sketch, rng, props, relations)
    return sketch


def _reversed(sketch: Sketch) -> Sketch:
    return sketch.with_edges((t, s, r) for s, t, r in sketch.edges)


def _nearest_first(sketch: Sketch) -> list[int]:
    """All worlds, by their distance from the point along edges in either direction."""
    both_ways = sketch.with_edges([*sketch.edges, *_reversed(sketch).edges])
    return list(dict.fromkeys([*both_ways.distances(), *sketch.worlds]))


def _lookalike(sketch: Sketch, rng: Random, max_worlds: int) -> Sketch:
    kind = rng.choice(["copy", "copy", "cover", "unraveling"])
    if kind == "cover":
        return _covered(sketch, rng, sheets=2).reachable()
    if kind == "unraveling":
        try:
            return _unraveled(sketch, rng.randint(1, 4), max_worlds)
        except LimitError:
            pass
    return sketch


def _disturbed(
    sketch: Sketch, rng: Random, props: tuple[str, ...], relations: tuple[str | None, ...]
) -> Sketch:
    kind = rng.choice(["none", "duplicated", *["recounted", "strangers", "near miss"] * 2])
    world = rng.choice(sketch.worlds if rng.random() < 0.7 else [0])
    if kind == "duplicated":
        return _recounted(sketch, dict.fromkeys(sketch.edges_from(world), 2))
    if kind == "recounted":
        return _recounted(sketch, {edge: rng.randint(0, 3) for edge in sketch.edges_from(world)})
    if kind == "strangers":  # new successors, which may be unlike all that the world had
        edge = (world, rng.choice(sketch.worlds), rng.choice(relations))
        return _recounted(sketch, {edge: rng.randint(1, 3)})
    return _missed(sketch, rng, props, relations) if kind == "near miss" else sketch


def _shuffled(sketch: Sketch, rng: Random) -> Sketch:
    others = sketch.worlds[1:]
    return sketch.on([0, *rng.sample(others, len(others))])


def _unraveled(sketch: Sketch, depth: int, max_worlds: int) -> Sketch:
    paths = paths_from(0, lambda w: (edge[1:] for edge in sketch.edges_from(w)), depth, max_worlds)
    edges = [(path.parent, i, path.relation) for i, path in enumerate(paths) if i]
    return Sketch.new((sketch.labels[path.end] for path in paths), edges)


def _covered(sketch: Sketch, rng: Random, sheets: int) -> Sketch:
    size = len(sketch.labels)
    edges = [
        (source + size * sheet, target + size * other, relation)
        for source, target, relation in sketch.edges
        for sheet, other in enumerate(rng.sample(range(sheets), sheets))
    ]
    return Sketch.new(sketch.labels * sheets, edges)


def _with_twins(sketch: Sketch, worlds: list[int]) -> Sketch:
    """The sketch with a new world for each of these, which has its propositions and successors."""
    twins = enumerate(worlds, len(sketch.labels))
    edges = [(twin, t, r) for twin, world in twins for _, t, r in sketch.edges_from(world)]
    labels = [sketch.labels[world] for world in worlds]
    return Sketch.new([*sketch.labels, *labels], [*sketch.edges, *edges])


def _recounted(sketch: Sketch, counts: dict[Edge, int]) -> Sketch:
    """Each of these edges is there so many times: once to its target, and else to twins of it."""
    twinned = [edge for edge, count in counts.items() for _ in range(count - 1)]
    edges = [(s, twin, r) for twin, (s, _, r) in enumerate(twinned, len(sketch.labels))]
    edges += [edge for edge, count in counts.items() if count]
    sketch = _with_twins(sketch, [target for _, target, _ in twinned])
    return sketch.with_edges([*edges, *(edge for edge in sketch.edges if edge not in counts)])


def _missed(
    sketch: Sketch, rng: Random, props: tuple[str, ...], relations: tuple[str | None, ...]
) -> Sketch:
    distances = sketch.distances()
    farthest = max(distances.values())
    world = rng.choice([w for w, steps in distances.items() if steps == farthest])
    return _changed_at(world, sketch, rng, props, relations)


def _changed_at(
    world: int,
    sketch: Sketch,
    rng: Random,
    props: tuple[str, ...],
    relations: tuple[str | None, ...],
) -> Sketch:
    if props and rng.random() < 0.4:
        return sketch.with_label(world, sketch.labels[world] ^ {rng.choice(props)})
    edge = (world, rng.choice(sketch.worlds), rng.choice(relations))
    return sketch.with_edges(set(sketch.edges) ^ {edge})
