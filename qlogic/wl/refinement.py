"""Q-WL on one model."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from qlogic.display import Displayed
from qlogic.errors import ArgumentError, counted, whole_number
from qlogic.logic import Formula, Logic, LogicLike, conjunction
from qlogic.model import KripkeModel, World
from qlogic.model.arrays import Ints
from qlogic.progress import time_limit
from qlogic.semantics import confirm_separates, shorten_separator
from qlogic.wl.split_tree import SplitTree
from qlogic.wl.splitting import Splitter
from qlogic.wl.type_formula import TypeFormulas
from qlogic.wl.witness import Witnesses

__all__ = ["Refinement", "refine"]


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
        return Refinement(model, logic, Splitter(model, logic).run(depth))


class Refinement(Displayed):
    """The colors of every round. Wherever `d` is optional, it defaults to the last round."""

    def __init__(self, model: KripkeModel, logic: Logic, tree: SplitTree) -> None:
        self.model, self.logic, self._tree = model, logic, tree

    @property
    def depth(self) -> int:
        """The last round that split anything."""
        return self._tree.depth

    @property
    def stable(self) -> bool:
        """Whether it is known that no further round would split anything."""
        return self._tree.rounds is None

    @property
    def counts(self) -> list[int]:
        """The number of classes in each round from 0 to `depth`."""
        return self._tree.counts()

    def count(self, d: int | None = None) -> int:
        """The number of classes in round d."""
        return self._tree.count(self._round(d))

    def colors(self, d: int | None = None) -> Ints:
        """Each world's color in round d, in world order, numbered by first appearance."""
        colors = self._tree.colors(self._round(d))
        first = np.full(self.count(d), len(colors))
        np.minimum.at(first, colors, np.arange(len(colors)))
        is_first = np.zeros(len(colors), dtype=bool)
        is_first[first] = True
        renumbered: Ints = (np.cumsum(is_first) - 1)[first][colors]
        return renumbered

    def classes(self, d: int | None = None) -> list[list[World]]:
        """The worlds of each color in round d."""
        classes: list[list[World]] = [[] for _ in range(self.count(d))]
        for world, color in zip(self.model.worlds, self.colors(d).tolist(), strict=True):
            classes[color].append(world)
        return classes

    def formula(self, w: World, d: int | None = None) -> Formula:
        """A formula of depth at most d that holds at exactly the worlds of w's round-d color."""
        world, depth = self.model.index(w), self._round(d)
        inside = self._tree.colors(depth) == self._tree.color(world, depth)
        return self._type_formulas.short(world, depth, inside, ~inside)

    def parting_depth(self, w: World, v: World) -> int | None:
        """The first round in which w and v differ, or None if they do not in those that ran."""
        return self._tree.parting_depth(self.model.index(w), self.model.index(v))

    def distinguish(self, w: World, v: World) -> Formula | None:
        """A checked formula of least depth that is true at w and false at v, if they part."""
        if self.parting_depth(w, v) is None:
            return None
        first, second = [self.model.index(w)], [self.model.index(v)]
        with _collector_paused():
            formula = conjunction(self._witnesses().conjuncts(first[0], second))
            formula = shorten_separator(formula, self.model, first, second)
            confirm_separates(formula, self.model, first, second)
        return formula

    def __repr__(self) -> str:
        state = "stable" if self.stable else "stopped"
        classes = counted(self.count(), "class", "classes")
        worlds = f"{len(self.model.worlds):,} worlds"
        return (
            f"<Refinement under {self.logic}: {classes} of {worlds}, {state} at round {self.depth}>"
        )

    def __reduce__(self) -> tuple[object, ...]:
        return Refinement, (self.model, self.logic, self._tree)

    def _witnesses(self) -> Witnesses:
        return Witnesses(self.model, self.logic, self._tree)

    @cached_property
    def _type_formulas(self) -> TypeFormulas:
        return TypeFormulas(self._witnesses())

    def _round(self, d: int | None) -> int:
        if d is None:
            return self.depth
        if whole_number(d, "the round") > self.depth and not self.stable:
            raise ArgumentError(f"round {d} was not computed: refinement stopped at {self.depth}")
        return min(int(d), self.depth)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A deep witness is millions of objects without cycles, which Python would scan in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
