"""`minimize`: an equivalent model with few worlds.

Edges are sets, so a logic that counts needs copies. Each class keeps the counts per class of one of
its worlds, reduced as far as the logic cannot see. A class then needs as many copies as the largest
count of it, and at least one; and that many suffice.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qlogic.bisimulation import Bisimulation, confirm_classes, is_basic
from qlogic.bisimulation.relation import Side
from qlogic.errors import ArgumentError, counted
from qlogic.frame import looks_only_forward
from qlogic.lab.class_counts import Counts, counts_of_classes, in_least_form, reached
from qlogic.lab.copies import Copies, copies_of
from qlogic.lab.count_shrinking import shrunk
from qlogic.lab.fewest_copies import with_fewest_copies
from qlogic.logic import Converse, Logic, LogicLike, Scope, Union
from qlogic.logic.modalities import Modalities
from qlogic.model import GraphCollection, KripkeModel, Pointed, World
from qlogic.model.arrays import Ints, pack_edges
from qlogic.progress import time_limit
from qlogic.semantics.graphs import Graphs
from qlogic.wl.refinement import Refinement
from qlogic.wl.signature import DIAGRAM, form_of
from qlogic.wl.splitting import Splitter, frame_to_refine

__all__ = ["Minimized", "minimize"]


@dataclass(frozen=True, repr=False, eq=False)
class Minimized:
    """A `model` that was checked to be equivalent to the `original`.

    `bisimulation` relates each world kept to all its equivalents in `model`. If `proved_smallest`,
    no model with fewer worlds has an equivalent of the start or, without one, of every world.
    """

    original: KripkeModel
    logic: Logic
    model: KripkeModel
    proved_smallest: bool
    bisimulation: Bisimulation
    _images: Ints  # -1 for a world that is not kept

    @cached_property
    def mapping(self) -> dict[World, World]:
        """From each world kept to an equivalent world of `model`."""
        images = zip(self.original.worlds, self._images.tolist(), strict=True)
        names = self.model.worlds
        return {world: names[image] for world, image in images if image >= 0}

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
    >>> minimize(star, "basic").mapping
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
        classes = Refinement(frame, used, Splitter(frame, used).run(None)).colors()
        counts = _reduced_counts(part, classes, used)
        if form_of(used)[0] == DIAGRAM:
            root, is_exact = None if start is None else int(classes[start]), smallest
            counts = shrunk(counts, used, part.max_degree).from_root(root)
            if smallest:
                counts = with_fewest_copies(counts, root, used, part.max_degree)
        copies = copies_of(part, classes, counts, start)
        small, names = copies.model, _names(model, worlds[copies.originals])
        _confirm(part, copies, classes, used, frame.point_of)
        result = KripkeModel.from_packed(names, small.labels, small.adjacency, model.start)
        images, own_classes = np.full((2, len(model.worlds)), -1, dtype=np.int32)
        images[worlds], own_classes[worlds] = copies.images, classes
        sides = Side(model), Side(result)
        relation = Bisimulation(sides, (own_classes, classes[copies.originals]))
        return Minimized(model, logic, result, is_exact, relation, images)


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
    return worlds, part, int(worlds.searchsorted(start))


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
    return Counts(steps, np.ones(len(steps.targets), dtype=np.int32), np.ones(size, dtype=bool))


def _confirm(
    model: KripkeModel, copies: Copies, classes: Ints, logic: Logic, blocks: Ints | None
) -> None:
    """Check that each copy is equivalent to the worlds of its class."""
    if blocks is not None:
        added = blocks.max(initial=-1) + 1 + np.arange(len(copies.originals))
        blocks = np.concatenate([blocks, added])
    both = GraphCollection.of([model, copies.model])
    confirm_classes(both, np.concatenate([classes, classes[copies.originals]]), logic, blocks)


def _names(model: KripkeModel, kept: Ints) -> Sequence[World]:
    """The names of these worlds. Where one is needed again, it gets primes: w, w', w''."""
    if len(kept) == len(model.worlds) and np.array_equal(kept, np.arange(len(kept))):
        return model.worlds
    names = list(map(model.worlds.__getitem__, kept.tolist()))
    repeated = ((kept[1:] == kept[:-1]).nonzero()[0] + 1).tolist()
    taken = set(map(str, model.worlds)) if repeated else set()
    for i in repeated:
        while str(names[i]) in taken:
            names[i] = f"{names[i]}'"
        taken.add(str(names[i]))
    return tuple(names)
