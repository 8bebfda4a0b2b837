"""Q-WL on one model."""

import bisect
import math
from functools import cached_property

import numpy as np

from qlogic.collector import collector_paused
from qlogic.display import Displayed
from qlogic.errors import ArgumentError, SelfCheckError, counted, whole_number
from qlogic.frame import Frame
from qlogic.logic import Formula, Logic, LogicLike
from qlogic.model import GraphCollection, KripkeModel, World
from qlogic.model.arrays import Ints
from qlogic.progress import task, time_limit
from qlogic.semantics import confirm_separates
from qlogic.semantics.extension import Evaluator
from qlogic.wl.split_tree import SplitTree
from qlogic.wl.splitting import Splitter, frame_to_refine
from qlogic.wl.type_formula import TypeFormulas
from qlogic.wl.witness import Witnesses

__all__ = ["Refinement", "refine", "refine_graphs"]


def refine(
    model: KripkeModel,
    logic: LogicLike = "graded",
    depth: int | None = None,
    *,
    timeout: float | None = None,
) -> "Refinement":
    """Color the worlds by Q-WL, for `depth` rounds or until a round splits nothing.

    Two worlds have one color in round d exactly if no formula of the logic of depth at most d
    tells them apart.

    >>> path = KripkeModel("abc", [("a", "b"), ("b", "c")], directed=False)
    >>> r = refine(path, "graded")
    >>> r.counts, r.classes()
    ([1, 2], [['a', 'c'], ['b']])
    >>> print(r.formula("b"))
    <atleast(2)>true
    """
    if not isinstance(model, KripkeModel):
        raise ArgumentError(f"expected a KripkeModel, not a {type(model).__name__}")
    logic = Logic(logic)
    depth = None if depth is None else whole_number(depth, "depth")
    with time_limit(timeout):
        return refine_graphs(model, logic, depth)


def refine_graphs(
    graphs: KripkeModel | GraphCollection, logic: Logic, depth: int | None = None
) -> "Refinement":
    """`refine`, also of a collection, where `global` and variables range over one graph."""
    frame = frame_to_refine(graphs, logic)
    return Refinement(frame, logic, Splitter(frame, logic).run(depth))


class Refinement(Displayed):
    """The colors of every round. Wherever `d` is optional, it defaults to the last round."""

    def __init__(self, frame: Frame, logic: Logic, tree: SplitTree) -> None:
        assert frame.graphs is not None
        self.model, self.logic = frame.graphs.union, logic
        self._frame, self._graphs, self._tree = frame, frame.graphs, tree
        self._formulas: dict[tuple[int, int], Formula] = {}

    @cached_property
    def depth(self) -> int:
        """The last round that split any class of worlds."""
        return int(self._births[-1]) if len(self._births) else 0

    @property
    def stable(self) -> bool:
        """Whether it is known that no further round would split anything."""
        return self._tree.rounds is None

    @property
    def counts(self) -> list[int]:
        """The number of classes in each round from 0 to `depth`."""
        counts: list[int] = np.cumsum(np.bincount(self._births, minlength=1)).tolist()
        return counts

    def count(self, d: int | None = None) -> int:
        """The number of classes in round d."""
        return bisect.bisect(self._births, self._round(d))

    def colors(self, d: int | None = None) -> Ints:
        """Each world's color in round d, in world order, numbered by first appearance."""
        return self._tree.numbered_colors(self._world_points, self._round(d))

    def classes(self, d: int | None = None) -> list[list[World]]:
        """The worlds of each color in round d."""
        classes: list[list[World]] = [[] for _ in range(self.count(d))]
        for world, color in zip(self.model.worlds, self.colors(d).tolist(), strict=True):
            classes[color].append(world)
        return classes

    def formula(self, w: World, d: int | None = None) -> Formula:
        """A formula of depth at most d that holds at exactly the worlds of w's round-d color.

        All worlds of a class get the same one. It may reuse parts of those that were asked for
        before, so its wording can depend on them.
        """
        point = self._point(w)
        depth = self._tree.last_split(point, self._round(d))
        color = self._tree.color(point, depth)
        if (formula := self._formulas.get((color, depth))) is not None:
            return formula
        formula = self._type_formulas.short(point, depth)
        # That was checked on the frame, which is the model itself only for a plain logic.
        if not self.logic.is_plain and self._type_formulas.can_check(formula):
            of_color = self._tree.colors(self._world_points, depth) == color
            if not np.array_equal(self._on_the_model(formula), of_color):
                raise SelfCheckError(f"the model checker rejected {formula!r} as a type formula")
        self._formulas[color, depth] = formula
        return formula

    def formulas(self, d: int | None = None) -> list[Formula]:
        """The `formula` of each of the `classes` in round d."""
        formulas = []
        with task("type formulas", self.count(d)) as progress, collector_paused():
            for worlds in self.classes(d):
                formulas.append(self.formula(worlds[0], d))
                progress.advance()
        return formulas

    def parting_depth(self, w: World, v: World) -> int | None:
        """The first round in which w and v differ, or None if they do not in those that ran."""
        return self._tree.parting_depth(self._point(w), self._point(v))

    def distinguish(self, w: World, v: World) -> Formula | None:
        """A checked formula of least depth that is true at w and false at v, if they part."""
        if self.parting_depth(w, v) is None:
            return None
        first, second = self._point(w), self._point(v)
        with collector_paused():
            formula = self._witnesses().short(first, second)
            confirm_separates(formula, self._graphs, [self.model.index(w)], [self.model.index(v)])
        return formula

    def __repr__(self) -> str:
        state = "stable" if self.stable else "stopped"
        classes = counted(self.count(), "class", "classes")
        worlds = f"{len(self.model.worlds):,} worlds"
        return (
            f"<Refinement under {self.logic}: {classes} of {worlds}, {state} at round {self.depth}>"
        )

    def __reduce__(self) -> tuple[object, ...]:
        return Refinement, (self._frame, self.logic, self._tree)

    def _point(self, world: World) -> int:
        return self._frame.point(self.model.index(world))

    @property
    def _world_points(self) -> Ints | slice:
        return slice(None) if self._frame.point_of is None else self._frame.point_of

    @cached_property
    def _births(self) -> Ints:
        """The round in which each class of worlds arose, in order. Other points do not count."""
        if self._frame.point_of is None:
            return self._tree.born
        return self._tree.born[np.unique(self._tree.final[self._frame.point_of])]

    @cached_property
    def _on_the_model(self) -> Evaluator:
        return Evaluator(self._graphs)

    def _witnesses(self) -> Witnesses:
        return Witnesses(self._frame, self.logic, self._tree)

    @cached_property
    def _type_formulas(self) -> TypeFormulas:
        points = np.arange(self._frame.size)[self._world_points]
        return TypeFormulas(self._witnesses(), lambda _: points)

    def _round(self, d: int | None) -> int:
        if d is None:
            return self.depth
        rounds = self._tree.rounds
        if whole_number(d, "the round") > (math.inf if rounds is None else rounds):
            raise ArgumentError(f"round {d} was not computed: refinement stopped at {rounds}")
        return min(int(d), self.depth)
