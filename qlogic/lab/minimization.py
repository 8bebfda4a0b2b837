"""`minimize`: an equivalent model with few worlds.

Edges are sets, so a logic that counts needs copies. Each class keeps the counts per class of one of
its worlds, reduced as far as the logic cannot see. A class then needs as many copies as the largest
count of it, and at least one; and that many suffice.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from qlogic.bisimulation import confirm_classes, is_basic
from qlogic.errors import ArgumentError, ModelError, counted
from qlogic.frame import looks_only_forward
from qlogic.lab.class_counts import Counts, counts_of_classes, in_least_form, reached
from qlogic.lab.count_shrinking import shrunk
from qlogic.lab.fewest_copies import with_fewest_copies
from qlogic.logic import Converse, Logic, LogicLike, Scope, Union
from qlogic.logic.modalities import Modalities
from qlogic.model import GraphCollection, KripkeModel, Pointed, World
from qlogic.model.arrays import Ints, offsets_of, pack_edges, pack_labels, ranges
from qlogic.progress import time_limit
from qlogic.semantics.graphs import Graphs
from qlogic.wl.signature import DIAGRAM, form_of
from qlogic.wl.splitting import Splitter, frame_to_refine

__all__ = ["Minimized", "minimize"]


@dataclass(frozen=True, repr=False)
class Minimized:
    """A `model` that was checked to be equivalent to the `original`.

    `mapping` leads from each world kept to an equivalent world of `model`. If `proved_smallest`,
    no model with fewer worlds has an equivalent of the start or, without one, of every world.
    """

    original: KripkeModel
    logic: Logic
    model: KripkeModel
    mapping: Mapping[World, World]
    proved_smallest: bool

    def __str__(self) -> str:
        after, before = (
            f"{counted(len(m.worlds), 'world')} and {counted(m.edge_count, 'edge')}"
            for m in (self.model, self.original)
        )
        quality = "smallest" if self.proved_smallest else "reduced, not proved smallest,"
        return f"{quality} under {self.logic}: {after}, from {before}"

    def __repr__(self) -> str:
        return f"<Minimized: {self}>"


def minimize(
    model: KripkeModel | Pointed,
    logic: LogicLike = "graded",
    *,
    smallest: bool = False,
    timeout: float | None = None,
) -> Minimized:
    """An equivalent model of what the start reaches or, without a start, of every world.

    Under `basic`, `graded`, `graded(c)` and `ratio` the result has the fewest worlds possible.
    Under other quantifiers it is reduced, and `smallest` has clingo find the least, on small
    models. Only `basic` may have a `with`. Each world bears the name of one that it stands for.

    >>> star = KripkeModel("wabc", [("w", "a"), ("w", "b"), ("w", "c")], start="w")
    >>> minimize(star, "graded(2)").model.edges
    [('w', 'a'), ('w', 'b')]
    >>> dict(minimize(star, "basic").mapping)
    {'w': 'w', 'a': 'a', 'b': 'a', 'c': 'a'}
    """
    if isinstance(model, Pointed):
        model = model.model.with_start(model.world)
    if not isinstance(model, KripkeModel):
        raise ArgumentError(f"expected a KripkeModel, not a {type(model).__name__}")
    logic = Logic(logic)
    used, is_exact = _contracting_logic(logic, smallest)
    with time_limit(timeout):
        worlds, part, start = _in_reach(model, used)
        frame = frame_to_refine(part, used)
        classes = frame.at_worlds(Splitter(frame, used).run(None).final)
        counts = _reduced_counts(part, classes, used)
        if form_of(used)[0] == DIAGRAM:
            root, is_exact = None if start is None else int(classes[start]), smallest
            counts = shrunk(counts, used, part.max_degree).from_root(root)
            if smallest:
                counts = with_fewest_copies(counts, root, used, part.max_degree)
        kept, image, small = _built(part, classes, counts, start)
        _confirm(part, small, classes, kept, used, frame.point_of)
        names = _names(model, worlds[kept])
        result = KripkeModel.from_packed(names, small.labels, small.adjacency, model.start)
        images = np.full(len(model.worlds), -1)
        images[worlds] = image
        return Minimized(model, logic, result, _Images(model, result, images), is_exact)


def _contracting_logic(logic: Logic, smallest: bool) -> tuple[Logic, bool]:
    """The logic whose classes are merged, and whether it has the same classes as the given one.

    Merging a term's own classes could make new paths along it. Classes that respect each of its
    single steps are safe.
    """
    how = logic.modalities
    if how.variables or not (logic.is_plain or is_basic(logic)):
        reason = (
            "variables tell a world from its copy, and count all worlds"
            if how.variables
            else "only basic can have a 'with', since copies would change what the others count"
        )
        raise ArgumentError(f"minimize cannot take '{logic}': {reason}")
    if not is_basic(logic):
        return logic, True
    terms = [term for term in how.terms if term is not Scope.ALL_WORLDS]
    backward = not looks_only_forward(Logic("basic", Modalities(terms=tuple(terms))))
    safe = Modalities(
        converse=how.converse or backward,
        everywhere=how.everywhere or len(terms) < len(how.terms),
        hidden=() if terms else how.hidden,
    )
    is_exact = (safe.converse, safe.hidden) == (how.converse, how.hidden)
    if smallest and not is_exact:
        raise ArgumentError(
            f"minimize cannot find the smallest model under '{logic}', whose terms see only part "
            "of the steps that they follow; it can reduce the model"
        )
    return Logic("basic", safe), is_exact


def _in_reach(model: KripkeModel, logic: Logic) -> tuple[Ints, KripkeModel, int | None]:
    """The worlds that matter to the start, their submodel, and the start's place in that."""
    worlds = np.arange(len(model.worlds))
    if model.start is None:
        return worlds, model, None
    start = model.index(model.start)
    if logic.modalities.converse and not logic.modalities.everywhere:
        either_way = Union(Scope.ANY_EDGE, Converse(Scope.ANY_EDGE))
        worlds = reached(*Graphs(model).neighborhoods(either_way)[:2], start)
    elif not logic.modalities.everywhere:
        worlds = reached(*model.adjacency[:2], start)
    part = model if len(worlds) == len(model.worlds) else model.submodel(worlds)
    return worlds, part, int(np.searchsorted(worlds, start))


def _reduced_counts(model: KripkeModel, classes: Ints, logic: Logic) -> Counts:
    if not logic.modalities.hidden:
        return in_least_form(counts_of_classes(model, classes), logic)
    # Weakly bisimilar worlds have different steps. Keep those of all, except the inert ones.
    edges = model.adjacency
    sources, targets = classes[edges.sources()], classes[edges.targets]
    hidden = np.array([name in logic.modalities.hidden for name in edges.names], dtype=bool)
    kept = ~hidden[edges.relations] | (sources != targets)
    size = int(classes.max(initial=-1)) + 1
    steps = pack_edges(size, sources[kept], targets[kept], edges.relations[kept], edges.names)
    return Counts(steps, np.ones(len(steps.targets), dtype=np.int64), np.ones(size, dtype=bool))


def _built(
    model: KripkeModel, classes: Ints, counts: Counts, start: int | None
) -> tuple[Ints, Ints, KripkeModel]:
    """The world that each copy is named after; each world's image, or -1; and the new model."""
    copies, (offsets, targets, relations, names) = counts.copies(), counts.edges
    # The first worlds of a class are its copies, and the start comes before all.
    order = np.arange(1, len(classes) + 1)
    order[[] if start is None else [start]] = 0
    members = np.sort(classes.astype(np.int64) << 32 | order) & 0xFFFFFFFF
    members = np.where(members == 0, start or 0, members - 1)
    sizes = np.bincount(classes, minlength=len(copies))
    ranks = ranges(np.zeros_like(copies), copies)
    named_after = members[
        np.repeat(offsets_of(sizes)[:-1], copies) + np.minimum(ranks, np.repeat(sizes - 1, copies))
    ]
    kept = np.sort(named_after << 32 | np.arange(len(ranks)))
    kept, by_name = kept >> 32, kept & 0xFFFFFFFF
    place, first = np.empty(len(kept), dtype=np.int32), offsets_of(copies)[:-1]
    place[by_name] = np.arange(len(kept))

    # Every copy of a class leads to the first so many copies of another.
    degrees = np.diff(offsets)[classes[kept]]
    entries = ranges(offsets[classes[kept]], degrees)
    sources, heads = np.repeat(np.arange(len(kept)), degrees), first[targets[entries]]
    relations, repeats = relations[entries], counts.values[entries]
    if repeats.max(initial=1) > 1:
        sources, relations = np.repeat(sources, repeats), np.repeat(relations, repeats)
        heads = ranges(heads, repeats)
    small = KripkeModel.from_packed(
        range(len(kept)),
        pack_labels(model.labels.ids[kept], model.labels.sets),
        pack_edges(len(kept), sources, place[heads], relations, names),
    )
    image = np.where(copies > 0, np.append(place, -1)[first], -1)[classes]
    own = np.flatnonzero(np.diff(kept, prepend=-1))
    image[kept[own]] = own
    return kept, image, small


def _confirm(
    model: KripkeModel,
    small: KripkeModel,
    classes: Ints,
    kept: Ints,
    logic: Logic,
    blocks: Ints | None,
) -> None:
    """Check that each copy is equivalent to the worlds of its class."""
    if blocks is not None:
        blocks = np.concatenate([blocks, blocks.max(initial=-1) + 1 + np.arange(len(kept))])
    both = GraphCollection.of([model, small])
    confirm_classes(both, np.concatenate([classes, classes[kept]]), logic, blocks)


def _names(model: KripkeModel, kept: Ints) -> Sequence[World]:
    """The names of these worlds. Where one is needed again, it gets primes: w, w', w''."""
    if len(kept) == len(model.worlds) and np.array_equal(kept, np.arange(len(kept))):
        return model.worlds
    names = list(map(model.worlds.__getitem__, kept.tolist()))
    repeated = np.flatnonzero(np.diff(kept, prepend=-1) == 0).tolist()
    taken = set(map(str, model.worlds)) if repeated else set()
    for i in repeated:
        while str(names[i]) in taken:
            names[i] = f"{names[i]}'"
        taken.add(str(names[i]))
    return tuple(names)


class _Images(Mapping[World, World]):
    """A mapping between worlds that is held as an array, where -1 is no image."""

    def __init__(self, source: KripkeModel, target: KripkeModel, images: Ints) -> None:
        self._source, self._target, self._images = source, target, images

    def __getitem__(self, world: World) -> World:
        with suppress(ModelError):
            if (image := self._images.item(self._source.index(world))) >= 0:
                return self._target.worlds[image]
        raise KeyError(world)

    def __iter__(self) -> Iterator[World]:
        return map(self._source.worlds.__getitem__, np.flatnonzero(self._images >= 0).tolist())

    def __len__(self) -> int:
        return int(np.count_nonzero(self._images >= 0))

    def __repr__(self) -> str:
        return repr(dict(self)) if len(self) <= 100 else f"<the images of {len(self):,} worlds>"
