"""Whether any formula of a logic tells two worlds, or two whole graphs, apart."""

import bisect
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from qlogic.display import Displayed
from qlogic.errors import (
    ArgumentError,
    LimitError,
    OutOfTimeError,
    QuantifierError,
    SelfCheckError,
    whole_number,
)
from qlogic.logic import SOME, Diamond, Formula, Logic, LogicLike, Not, Scope
from qlogic.logic.families import at_least
from qlogic.model import KripkeModel, Pointed, World, disjoint_union, pointed_union
from qlogic.model.arrays import Ints
from qlogic.model.kripke import pointed
from qlogic.progress import time_limit
from qlogic.semantics import shorten
from qlogic.semantics.extension import Evaluator
from qlogic.wl.observer import Observer
from qlogic.wl.refinement import Refinement
from qlogic.wl.signature import DIAGRAM, form_of
from qlogic.wl.splitting import Splitter

__all__ = ["Comparison", "compare"]

Whole = Literal["counts", "types"]

# Rounds past the bound are run only while they are cheap: for this many passes over the model,
# and if a world's successors can make at most this many Venn diagrams.
LOOK_AHEAD_PASSES = 50
LOOK_AHEAD_DIAGRAMS = 200


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Displayed):
    """A verdict with its evidence.

    If the two differ, `formula` is true at the first and false at the second, and `depth` is the
    least depth at which any formula does that. For whole graphs it is the round of the colors
    that the formula counts. If they are equivalent, both are None and `classes` shows why.

    `at_every_depth` says whether they are equivalent without any bound. It is None if the
    comparison stopped at its `bound` and that is unknown.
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

    def refined_name(self, side: int, world: World) -> World:
        """What `classes` and `refinement` call a world of the first (0) or second (1) model."""
        first, second = self.first, self.second
        if (
            isinstance(first, Pointed)
            and isinstance(second, Pointed)
            and first.model is second.model
        ):
            return world
        return side, world

    @property
    def round(self) -> int:
        """The round whose colors decided the comparison."""
        last = self.refinement.depth
        if self.depth is not None:
            return self.depth
        return last if self.bound is None else min(self.bound, last)

    def __bool__(self) -> bool:
        return self.equivalent

    def __str__(self) -> str:
        what = {None: "", "types": " in their types", "counts": " in their counts of types"}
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
    is given or neither has a start: by whether they have as many worlds of each type ("counts",
    the default and the WL test), or just the same types ("types").
    """
    logic = Logic(logic)
    depth = None if depth is None else whole_number(depth, "depth")
    if whole not in (None, "counts", "types"):
        raise ArgumentError(f"whole must be 'counts' or 'types', not {whole!r}")
    with time_limit(timeout):
        if isinstance(first, KripkeModel) and isinstance(second, KripkeModel):
            if whole or (first.start is None and second.start is None):
                return _compare_graphs(first, second, logic, depth, whole or "counts")
        elif whole:
            raise ArgumentError("whole= compares two models, so pass them without .at(world)")
        return _compare_worlds(pointed(first), pointed(second), logic, depth)


def _compare_worlds(first: Pointed, second: Pointed, logic: Logic, bound: int | None) -> Comparison:
    model, (w, v) = pointed_union([first, second])
    try:
        splitter = Splitter(model, logic)
        tree = splitter.run(bound, until_parted=(w, v))
    except LimitError:  # the world that is too large may be one that neither can reach
        points = model.worlds[w], model.worlds[v]
        model = model.restrict(model.reachable(*points))
        (w, v), splitter = map(model.index, points), Splitter(model, logic)
        tree = splitter.run(bound, until_parted=(w, v))
    refinement = Refinement(model, logic, tree)
    if (depth := tree.parting_depth(w, v)) is not None:
        formula = refinement.distinguish(model.worlds[w], model.worlds[v])
        return Comparison(first, second, logic, bound, None, depth, formula, False, refinement)
    ahead = _look_ahead(splitter, refinement, (w, v))
    parts = ahead.parting_depth(model.worlds[w], model.worlds[v]) is not None
    forever = not parts if parts or ahead.stable or w == v else None
    return Comparison(first, second, logic, bound, None, None, None, forever, refinement)


def _compare_graphs(
    first: KripkeModel, second: KripkeModel, logic: Logic, bound: int | None, whole: Whole
) -> Comparison:
    model, border = disjoint_union(first, second), len(first.worlds)
    splitter, reach = Splitter(model, logic), 0
    refinement = Refinement(model, logic, splitter.run(0))

    def differ(depth: int | None) -> bool:
        return bool(len(_odd(refinement, depth, border, whole)))

    # Graphs that differ in one round differ in all later ones, so double and then bisect.
    while not (differ(None) or refinement.stable or reach == bound):
        reach = max(1, 2 * reach) if bound is None else min(max(1, 2 * reach), bound)
        refinement = Refinement(model, logic, splitter.run(reach))
    if differ(None):
        depth = bisect.bisect_left(range(refinement.depth), True, key=differ)
        formula = _graph_witness(refinement, depth, border, whole)
        return Comparison(first, second, logic, bound, whole, depth, formula, False, refinement)
    ahead = _look_ahead(splitter, refinement)
    parts = bool(len(_odd(ahead, None, border, whole)))
    forever = not parts if parts or ahead.stable else None
    return Comparison(first, second, logic, bound, whole, None, None, forever, refinement)


def _look_ahead(
    splitter: Splitter, so_far: Refinement, until_parted: tuple[int, int] = (0, 0)
) -> Refinement:
    """The refinement, taken further if that is cheap. Nothing here may cost the bounded verdict."""
    model, logic = so_far.model, so_far.logic
    if so_far.stable:
        return so_far
    if form_of(logic)[0] == DIAGRAM:
        cells = 2 ** Observer(logic, model.max_degree).widths[-1]
        if math.comb(model.max_degree + cells - 1, cells - 1) > LOOK_AHEAD_DIAGRAMS:
            return so_far
    try:
        return Refinement(model, logic, splitter.run(None, until_parted, LOOK_AHEAD_PASSES))
    except (LimitError, OutOfTimeError, QuantifierError):
        return so_far


def _odd(refinement: Refinement, depth: int | None, border: int, whole: Whole) -> Ints:
    """The worlds whose color the two graphs have in different numbers, or only one has."""
    colors, count = refinement.colors(depth), refinement.count(depth)
    ours, theirs = (np.bincount(part, minlength=count) for part in np.split(colors, [border]))
    differs = ours != theirs if whole == "counts" else (ours > 0) != (theirs > 0)
    return np.flatnonzero(differs[colors])


def _graph_witness(refinement: Refinement, depth: int, border: int, whole: Whole) -> Formula:
    evaluate = Evaluator(refinement.model)

    def sentence(formula: Formula) -> Formula | None:
        """What the first graph says, and the second does not, about how many worlds satisfy it."""
        ours, theirs = (int(part.sum()) for part in np.split(evaluate(formula), [border]))
        quantifier = at_least(min(ours, theirs) + 1)
        if ours == theirs or (whole == "types" and quantifier != SOME):
            return None
        counted = Diamond(quantifier, formula, relation=Scope.ALL_WORLDS)
        return counted if ours > theirs else Not(counted)

    odd = _odd(refinement, depth, border, whole)
    candidates = []
    for world in dict.fromkeys([odd[0], odd[-1]]):
        type_formula = refinement.formula(refinement.model.worlds[world], depth)
        candidates.append(sentence(shorten(type_formula, lambda f: sentence(f) is not None)))
    if None in candidates:
        raise SelfCheckError("the model checker found no difference in a type that Q-WL counted")
    return min(filter(None, candidates), key=lambda formula: formula.size)
