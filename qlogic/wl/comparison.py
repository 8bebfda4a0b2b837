"""Whether any formula of a logic tells two worlds, or two whole graphs, apart."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Literal, cast

import numpy as np

from qlogic.bisimulation import Bisimulation, confirm_classes, confirm_whole_graphs
from qlogic.bisimulation.relation import Side
from qlogic.display import Displayed
from qlogic.errors import (
    ArgumentError,
    LimitError,
    OutOfTimeError,
    QuantifierError,
    SelfCheckError,
    whole_number,
)
from qlogic.frame import Frame, looks_only_forward
from qlogic.logic import Formula, Logic, LogicLike
from qlogic.model import GraphCollection, KripkeModel, Pointed, World, disjoint_union, pointed_union
from qlogic.model.arrays import Ints
from qlogic.model.kripke import pointed
from qlogic.progress import time_limit
from qlogic.wl.observer import Observer
from qlogic.wl.refinement import Refinement
from qlogic.wl.signature import CAPPED, DIAGRAM, WHOLE, form_of
from qlogic.wl.split_tree import SplitTree
from qlogic.wl.splitting import Splitter, frame_to_refine
from qlogic.wl.whole_graphs import TwoGraphs, last_round

__all__ = ["Comparison", "Whole", "compare", "compare_graphs", "graphs_differ"]

# How whole graphs are compared: by the logic's own quantifiers over all worlds, or by these.
Whole = Literal["logic", "counts", "types"]
_OUTER = {"counts": "graded", "types": "basic"}

# A refinement under way, the two points that it is to part, and its history so far.
_Progress = tuple[Splitter, tuple[int, int], SplitTree]

# Rounds past the bound are run only while they are cheap: for this many passes over the model,
# and, if a quantifier depends on several sums of cells, up to this many Venn diagrams at a world.
LOOK_AHEAD_PASSES = 50
LOOK_AHEAD_DIAGRAMS = 200


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Displayed):
    """A verdict with its evidence.

    If the two differ, `formula` is true at the first and false at the second, and `depth` is the
    least depth at which any formula does that. For whole graphs it is the round of the colors
    that the formula counts or, with variables, its quantifier rank. If they are equivalent, both
    are None and `classes` shows why.

    `at_every_depth` says whether they are equivalent without any bound. It is None if the
    comparison stopped at its `bound` and that is unknown. It is true only once a checker that
    shares no code with Q-WL has confirmed the `bisimulation`.
    """

    first: Pointed | KripkeModel
    second: Pointed | KripkeModel
    logic: Logic
    bound: int | None
    whole: Whole | None
    depth: int | None
    formula: Formula | None
    at_every_depth: bool | None
    refinement: Refinement

    @property
    def equivalent(self) -> bool:
        """Whether no formula within the bound tells the two apart. This is its truth value."""
        return self.formula is None

    @property
    def classes(self) -> list[list[World]]:
        """The classes in the deciding round. Worlds of two models are named (0, w) and (1, v).

        If refining everything is past a limit, they hold only the worlds that the points reach.
        """
        return self.refinement.classes(self.round)

    @cached_property
    def bisimulation(self) -> Bisimulation | None:
        """If they are equivalent at every depth, the set of all equivalent pairs (w, v).

        With variables, those are pairs of assignments. No pair is listed until it is asked for.
        """
        if not self.at_every_depth:
            return None
        first, second = (
            Side(side.model if isinstance(side, Pointed) else side, self.logic.modalities.variables)
            for side in (self.first, self.second)
        )
        classes = _classes_of_points(self.refinement._frame, self.refinement._tree)
        size = first.size if self.within_one_model else first.size + second.size
        if len(classes) < size:  # only what the two worlds reach was refined
            found, classes = classes, np.full(size, -1)
            for name, number in zip(self.refinement.model.worlds, found.tolist(), strict=True):
                side, world = (0, name) if self.within_one_model else cast(tuple[int, World], name)
                classes[first.size + second.point(world) if side else first.point(world)] = number
        return Bisimulation((first, second), (classes[: first.size], classes[size - second.size :]))

    @property
    def within_one_model(self) -> bool:
        """Whether it compares two worlds of one model."""
        if isinstance(self.first, Pointed) and isinstance(self.second, Pointed):
            return self.first.model is self.second.model
        return False

    def refined_name(self, side: int, world: World) -> World:
        """What `classes` and `refinement` call a world of the first (0) or second (1) model."""
        return world if self.within_one_model else (side, world)

    @property
    def round(self) -> int:
        """The round whose colors decided the comparison."""
        depth = self.bound if self.depth is None else self.depth
        decided = depth if self.whole is None else last_round(self.logic, depth)
        if decided is None or self.at_every_depth:
            return self.refinement.depth
        return max(0, min(decided, self.refinement.depth))

    def __bool__(self) -> bool:
        return self.equivalent

    def __str__(self) -> str:
        what = {
            None: "",
            "logic": " as whole graphs",
            "types": " in their types",
            "counts": " in their counts of types",
        }
        subject = f"{what[self.whole]} under {self.logic}"
        if self.formula is not None:
            return f"different{subject}, at depth {self.depth}: {self.formula}"
        return f"equivalent{subject}, {self.reach}"

    @property
    def reach(self) -> str:
        """In words, how far an equivalence is known to hold."""
        if self.at_every_depth:
            return "at every depth"
        deeper = "deeper is unknown" if self.at_every_depth is None else "but not at every depth"
        return f"up to depth {self.bound}, {deeper}"

    def __repr__(self) -> str:
        if self.formula is not None and self.formula.size > 300:
            return f"<Comparison: different under {self.logic}, at depth {self.depth}>"
        return f"<Comparison: {self}>"


def compare(
    first: Pointed | KripkeModel,
    second: Pointed | KripkeModel,
    logic: LogicLike = "graded",
    depth: int | None = None,
    *,
    whole: Whole | None = None,
    timeout: float | None = None,
) -> Comparison:
    """Decide whether a formula of the logic, of at most this depth, tells the two apart.

    >>> edges = [("w", "a"), ("v", "a"), ("v", "b")]
    >>> m = KripkeModel({"w": [], "v": [], "a": ["p"], "b": []}, edges)
    >>> print(compare(m.at("w"), m.at("v"), "basic"))
    different under basic, at depth 1: []p

    A plain model stands for its start world. Two models are compared as whole graphs if `whole`
    is given or neither has a start. By default ("logic") that is by the logic's own quantifiers
    over all worlds: `basic` sees which types occur, `ratio` their shares and `graded` their
    counts. "types" and "counts" (the WL test) ask those two questions under any logic.
    """
    logic = Logic(logic)
    depth = None if depth is None else whole_number(depth, "depth")
    if whole not in (None, "logic", *_OUTER):
        raise ArgumentError(f"whole must be 'logic', 'counts' or 'types', not {whole!r}")
    with time_limit(timeout):
        if isinstance(first, KripkeModel) and isinstance(second, KripkeModel):
            if whole or (first.start is None and second.start is None):
                return compare_graphs(first, second, logic, depth, [whole or "logic"])[0]
        elif whole:
            raise ArgumentError("whole= compares two models, so pass them without .at(world)")
        return _compare_worlds(pointed(first), pointed(second), logic, depth)


def compare_graphs(
    first: KripkeModel, second: KripkeModel, logic: Logic, bound: int | None, ways: Sequence[Whole]
) -> list[Comparison]:
    """Compare two whole graphs in each of several ways, on one refinement."""
    splitter = _splitter(disjoint_union(first, second), [first, second], logic)
    ways = [_plainest_name(whole, logic) for whole in ways]
    found = {}
    confirm_once = cache(lambda: _confirm(splitter.frame, logic, splitter.run(None)))
    for whole in dict.fromkeys(ways):
        result = partial(Comparison, first, second, logic, bound, whole)
        found[whole] = result(*_verdict_on_graphs(splitter, logic, bound, whole, confirm_once))
    return [found[whole] for whole in ways]


def graphs_differ(
    first: KripkeModel, second: KripkeModel, logic: Logic, depth: int | None = None
) -> bool:
    """The verdict of `compare` on two whole graphs, without the work of a formula."""
    splitter = _splitter(disjoint_union(first, second), [first, second], logic)
    graphs, rounds = TwoGraphs(splitter.frame, logic), last_round(logic, depth)
    return graphs.parting_round(graphs.refine_until_parted(splitter, rounds), rounds) is not None


def _verdict_on_graphs(
    splitter: Splitter, logic: Logic, bound: int | None, whole: Whole, confirm: Callable[[], None]
) -> tuple[int | None, Formula | None, bool | None, Refinement]:
    """The last fields of a `Comparison`."""
    frame, rounds = splitter.frame, last_round(logic, bound)
    outer = Logic(_OUTER.get(whole, logic))
    graphs = TwoGraphs(frame, outer)
    tree = graphs.refine_until_parted(splitter, rounds)
    if (parting := graphs.parting_round(tree, rounds)) is not None:
        sentence = graphs.sentence(logic, tree, parting)
        depth = parting + bool(frame.variables)
        return depth, sentence, False, Refinement(frame, logic, tree)
    tree, forever = _look_ahead(splitter, logic, tree), None
    with _sparing(bound):
        if bound is not None and graphs.parting_round(tree) is not None:
            forever = False
        elif tree.rounds is None:
            assert frame.graphs is not None
            confirm()
            confirm_whole_graphs(frame.graphs, frame.at_worlds(tree.final), outer)
            forever = True
    return None, None, forever, Refinement(frame, logic, tree)


def _compare_worlds(first: Pointed, second: Pointed, logic: Logic, bound: int | None) -> Comparison:
    model, indices = pointed_union([first, second])
    w, v = (model.worlds[i] for i in indices)
    parts = [model] if first.model is second.model else [first.model, second.model]

    def refined(model: KripkeModel, parts: list[KripkeModel], indices: list[int]) -> _Progress:
        splitter = _splitter(model, parts, logic)
        points = splitter.frame.point(indices[0]), splitter.frame.point(indices[1])
        return splitter, points, splitter.run(bound, until_parted=points)

    try:
        splitter, points, tree = refined(model, parts, indices)
    except LimitError:  # what is too large may be out of reach of both worlds
        if not looks_only_forward(logic) or len(near := model.reachable(w, v)) == len(model.worlds):
            raise
        model = model.restrict(near)
        splitter, points, tree = refined(model, [model], [model.index(w), model.index(v)])
    result = partial(Comparison, first, second, logic, bound, None)
    if (depth := tree.parting_depth(*points)) is not None:
        refinement = Refinement(splitter.frame, logic, tree)
        return result(depth, refinement.distinguish(w, v), False, refinement)
    tree, forever = _look_ahead(splitter, logic, tree, points), None
    if tree.parting_depth(*points) is not None:
        forever = False
    elif tree.rounds is None:
        with _sparing(bound):
            _confirm(splitter.frame, logic, tree)
            if tree.final[points[0]] != tree.final[points[1]]:
                raise SelfCheckError("two worlds that never part are in different classes")
            forever = True
    return result(None, None, forever, Refinement(splitter.frame, logic, tree))


def _splitter(union: KripkeModel, parts: Sequence[KripkeModel], logic: Logic) -> Splitter:
    return Splitter(frame_to_refine(GraphCollection.within(union, parts), logic), logic)


def _plainest_name(whole: Whole, logic: Logic) -> Whole:
    """A logic's own way of comparing graphs may be one of the two that have names."""
    form, cap = form_of(logic)
    if whole == "logic" and form == WHOLE:
        return "counts"
    return "types" if whole == "logic" and (form, cap) == (CAPPED, 1) else whole


def _confirm(frame: Frame, logic: Logic, tree: SplitTree) -> None:
    """Have the classes of a stable refinement checked, on the graphs that the frame came from."""
    assert frame.graphs is not None
    confirm_classes(frame.graphs, _classes_of_points(frame, tree), logic, frame.point_of)


def _classes_of_points(frame: Frame, tree: SplitTree) -> Ints:
    """The last class of each world or, with variables, of each assignment, graph after graph."""
    if frame.assignments is None:
        return frame.at_worlds(tree.final)
    counts = (frame.assignments.graphs.sizes + 1) ** len(frame.variables)
    spans = zip(frame.assignments.empty, counts, strict=True)
    return np.concatenate([tree.final[first : first + count] for first, count in spans])


def _sparing(bound: int | None) -> AbstractContextManager[None]:
    """Work on what lies past a bound may fail, and leave the verdict within it."""
    return nullcontext() if bound is None else suppress(LimitError, OutOfTimeError, QuantifierError)


def _look_ahead(
    splitter: Splitter, logic: Logic, so_far: SplitTree, until_parted: tuple[int, int] = (0, 0)
) -> SplitTree:
    """The refinement, taken further if that is cheap. Nothing here may cost the bounded verdict."""
    if so_far.rounds is None:
        return so_far
    if form_of(logic)[0] == DIAGRAM:
        observer = Observer.of(logic, degree := splitter.frame.max_degree)
        cells = 2 ** observer.widths[-1]
        is_wide = any(len(part.sums) > 1 for part in observer.parts())
        if is_wide and math.comb(degree + cells - 1, cells - 1) > LOOK_AHEAD_DIAGRAMS:
            return so_far
    try:
        return splitter.run(None, until_parted, LOOK_AHEAD_PASSES)
    except (LimitError, OutOfTimeError, QuantifierError):
        return so_far
