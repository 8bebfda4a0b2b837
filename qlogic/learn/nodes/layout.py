"""Which columns the table of a graph's worlds has, and their names.

A column is an atom under some steps. Over a world's successors along a term t:

    count@t(a), share@t(a)    how many, and what share, satisfy a
    mean@t(c)                 the mean of their column c
    max@t(c), min@t(c)        the greatest and the least
    max@t(g: c)               the greatest among those that satisfy g

Each is 0 where there are no such successors. So `max(g: count(a))` is at least k > 0 exactly where
`<>(g & <atleast(k)>a)` holds.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import LimitError, option
from qlogic.learn.nodes.features import Atom, Features, atoms_of
from qlogic.learn.nodes.neighbors import Direction, Neighbors, directions_of
from qlogic.logic import Prop

__all__ = ["Block", "Layout", "Step", "choose_layout"]

MAX_CELLS = 500_000_000
MAX_DEPTH = 100
# The directions of single relations get about this many columns for each kind of step.
RELATION_COLUMNS = 1_000
MAX_DIRECTIONS = 16
# `max` and `min` pair propositions, so they take only this many: those nearest to half the worlds.
PAIRED = 8


class Step(NamedTuple):
    how: str
    direction: Direction
    guard: int | None = None  # the atom that the successors must satisfy


class Block(NamedTuple):
    """The columns of some atoms under the same steps, innermost first.

    Atom 0 is `true`, and the layout's atoms follow. A block `of_labels` has the classes instead.
    """

    steps: tuple[Step, ...]
    atoms: tuple[int, ...]
    of_labels: bool = False


@dataclass(frozen=True)
class Layout:
    atoms: Sequence[Atom]
    classes: Sequence[str]  # as propositions
    blocks: Sequence[Block]

    @property
    def is_about_labels(self) -> NDArray[np.bool_]:
        return np.array([block.of_labels for block in self.blocks for _ in block.atoms], dtype=bool)

    def without_labels(self) -> "Layout":
        return Layout(self.atoms, [], [block for block in self.blocks if not block.of_labels])

    def names(self) -> Iterator[str]:
        atoms = ["true", *(str(Prop(str(atom))) for atom in self.atoms)]
        classes = [str(Prop(name)) for name in self.classes]
        for steps, members, of_labels in self.blocks:
            before = ""
            for how, direction, guard in steps:
                among = "" if guard is None else f"{atoms[guard]}: "
                before = f"{how}{direction.suffix()}({among}{before}"
            for member in members:
                yield before + (classes if of_labels else atoms)[member] + ")" * len(steps)

    def check_size(self, worlds: int) -> None:
        if worlds * (columns := sum(len(block.atoms) for block in self.blocks)) > MAX_CELLS:
            raise LimitError(
                f"a table of {worlds:,} worlds and {columns:,} columns is past the limit of "
                f"{MAX_CELLS:,} cells. Use fewer features, or a smaller {option('depth')}"
            )


def choose_layout(
    neighbors: Neighbors, features: Features, depth: int, classes: Sequence[str]
) -> Layout:
    """The columns up to a depth. The graph and its features decide on them, and no label does."""
    if depth > MAX_DEPTH:
        raise LimitError(f"a depth of {depth:,} is past the limit of {MAX_DEPTH}")
    atoms = list(atoms_of(features))
    plain = tuple(i for i, atom in enumerate(atoms, 1) if atom.test != "value")
    imbalance = {i: abs(features.at(atoms[i - 1]).mean() - 0.5) for i in plain}
    paired = tuple(sorted(sorted(plain, key=imbalance.__getitem__)[:PAIRED]))
    most = min(max(RELATION_COLUMNS // (len(plain) + len(classes) + 1), 2), MAX_DIRECTIONS)
    widest, narrow = directions_of(neighbors, most)
    pairs = [(widest, widest), *product(narrow[: max(math.isqrt(most), 2)], repeat=2)]
    walks = [(widest,), *zip(narrow), *pairs, *((widest,) * n for n in range(3, depth + 1))]
    blocks = [Block((), tuple(range(1, len(atoms) + 1)))]

    def add(members: tuple[int, ...], *steps: Step) -> None:
        if len(steps) <= depth:
            blocks.extend([Block(steps, members), Block(steps, tuple(range(len(classes))), True)])

    for first, *rest in walks:
        means = [Step("mean", direction) for direction in rest]
        if len(means) < depth:
            blocks.append(Block((Step("count", first), *means), (0,)))
        if not means:
            add(plain, Step("count", first))
        add(plain, Step("share", first), *means)
    for inner, outer in pairs:
        for how, guard in [("min", None), ("max", None), *(("max", guard) for guard in paired)]:
            add((0, *paired), Step("count", inner), Step(how, outer, guard))
    return Layout(atoms, classes, [block for block in blocks if block.atoms])
