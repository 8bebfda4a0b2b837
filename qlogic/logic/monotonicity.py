"""Whether a fixpoint's body is monotone in its variable, so that the fixpoint exists."""

import functools
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qlogic.errors import FormulaSyntaxError
from qlogic.logic.builtin import Builtin
from qlogic.logic.diagrams import MAX_CELLS, cell_count, diagrams
from qlogic.logic.formula import (
    Announcement,
    Fixpoint,
    Formula,
    Iff,
    Implies,
    Modality,
    Not,
    Prop,
    SetVariable,
)
from qlogic.logic.inequalities import inequalities_in, linear_condition
from qlogic.logic.printing import ASCII, write
from qlogic.logic.quantifier import Quantifier
from qlogic.logic.relations import Relation
from qlogic.logic.syntax import SyntaxFault

__all__ = ["Occurrence", "Trend", "bad_occurrence", "linear_trend", "trend"]

FEW_CELLS = 200_000  # Diagrams with so many in all take only a moment.

# Whether the answer can rise, and whether it can fall, as each argument grows.
_RISES, _FALLS, _BOTH = (True, False), (False, True), (True, True)
_BUILTIN = {
    **dict.fromkeys(["some", "all", "majority", "atleast", "morethan"], (_RISES,)),
    **dict.fromkeys(["atmost", "exactly(0)"], (_FALLS,)),
    "more": (_RISES, _FALLS),
    "most": (_BOTH, _RISES),
}


class Trend(NamedTuple):
    """What a quantifier's answer can do when one more successor satisfies one of its arguments."""

    rises: bool  # from false to true
    falls: bool
    counts: str = ""  # at which it does so


def trend(quantifier: Quantifier, argument: int, degrees: Callable[[], Sequence[int]]) -> Trend:
    """A built-in quantifier's trend at all out-degrees, and any other's at the `degrees()`.

    Where those have many Venn diagrams, a `linear_trend` serves if the answer is seen to change.
    Past the limit on diagrams it serves in any case, though the answer may be constant.

    >>> from qlogic.logic.builtin import PLAIN
    >>> print(trend(PLAIN["odd"], 0, list).counts)
    at n=4 it is false for k=0 and true for k=1; at n=4 it is true for k=1 and false for k=2
    """
    if not isinstance(quantifier, Builtin):
        found = tuple(degrees())
        size = cell_count(quantifier, found)
        read = linear_trend(quantifier, argument) if size > FEW_CELLS else None
        if read and (size > MAX_CELLS or _all_or_none_matters(quantifier, argument, found)):
            return read
        return _observed(quantifier, argument, found)
    if known := _BUILTIN.get(quantifier.text) or _BUILTIN.get(quantifier.kind):
        if known[argument] != _BOTH:
            return Trend(*known[argument])
    elif quantifier.kind == "exactly":
        c = int(quantifier.parameter)
        counts = f"at n={c + 1} it is false for k={c - 1}, true for k={c} and false for k={c + 1}"
        return Trend(True, True, counts)
    return _observed(quantifier, argument, (4,))


@functools.lru_cache(maxsize=256)
def linear_trend(quantifier: Quantifier, argument: int) -> Trend | None:
    """What the coefficients of a linear condition allow at any out-degree, unless that is both.

    >>> linear_trend(Quantifier(None, "k1 > 2 * k2"), 1)
    Trend(rises=False, falls=True, counts='')
    """
    if (condition := linear_condition(quantifier, True)) is None:
        return None
    gains = [0, *(gain for part in inequalities_in(condition) for gain in part.gains(argument))]
    return None if min(gains) < 0 < max(gains) else Trend(max(gains) > 0, min(gains) < 0)


def _all_or_none_matters(quantifier: Quantifier, argument: int, degrees: Sequence[int]) -> bool:
    """Whether the argument can change the answer where all successors are in one cell."""
    cells = np.arange(2**quantifier.width)
    table = np.multiply.outer(degrees, cells[:, None] == cells).reshape(-1, len(cells))
    answers = quantifier.holds_for_each(table).reshape(-1, len(cells))
    return bool((answers != answers[:, cells ^ 1 << argument]).any())


@functools.lru_cache(maxsize=64)
def _observed(quantifier: Quantifier, argument: int, degrees: tuple[int, ...]) -> Trend:
    found, bit = diagrams(quantifier, degrees), 1 << argument
    outside = [cell for cell in range(len(found.alike)) if not cell & bit]
    before, after = (found.alike[[c | b for c in outside]].T.ravel() for b in (0, bit))
    were, are = found.answers[before], found.answers[after]
    rises, falls = ((were < are).nonzero()[0][:1].tolist(), (were > are).nonzero()[0][:1].tolist())
    examples = []
    for i in sorted(rises + falls):
        was, old, new = (
            were.item(i),
            found.table[before[i]].tolist(),
            found.table[after[i]].tolist(),
        )
        change = f"{was} for {_counts(old)} and {not was} for {_counts(new)}"
        examples.append(f"at n={sum(old)} it is {change.lower()}")
    return Trend(bool(rises), bool(falls), "; ".join(examples))


def _counts(cells: list[int]) -> str:
    return f"k={cells[1]}" if len(cells) == 2 else f"cells={tuple(cells)}"


class Occurrence(NamedTuple):
    """An occurrence of a fixpoint's variable in which the body is not monotone."""

    fixpoint: Fixpoint
    path: list[int]  # which child to take at each step down from the body
    reason: str

    def fault(self, start: int) -> SyntaxFault:
        """The fault, for a text in which the occurrence starts here."""
        name = self.fixpoint.variable
        problem = f"the fixpoint's body is not monotone in the {name}"
        return SyntaxFault(problem, start, len(name), f": {self.reason}")

    def error(self) -> FormulaSyntaxError:
        """The error, with a caret under the fixpoint as it is printed."""
        marked: Formula = Prop(mark := "here")
        while mark in write(self.fixpoint, ASCII):
            marked = Prop(mark := mark + "_")
        for node, i in reversed([(self.fixpoint, 0), *self._steps()]):
            marked = node.with_children([*node.children[:i], marked, *node.children[i + 1 :]])
        before, _, after = write(marked, ASCII).partition(mark)
        return self.fault(len(before)).error(before + self.fixpoint.variable + after)

    def rank(self) -> int:
        """How many occurrences come before it in the body, written without `let`."""
        name = self.fixpoint.variable
        within: dict[Formula, int] = {}
        for node in self.fixpoint.body.subformulas():
            below = sum(within[child] for child in node.children)
            within[node] = (below or 1) if name in node.free_set_variables else 0
        return sum(within[child] for node, i in self._steps() for child in node.children[:i])

    def _steps(self) -> Iterator[tuple[Formula, int]]:
        node = self.fixpoint.body
        for i in self.path:
            yield node, i
            node = node.children[i]


class _Place(NamedTuple):
    """A subformula of the body, and what lies above it."""

    node: Formula
    antitone: str = ""  # if an odd number of antitone positions do, the last of them
    neither: str = ""  # a position that is neither monotone nor antitone
    announced: bool = False
    ignored: bool = False  # a quantifier's answer does not depend on it, so any sign will do


def bad_occurrence(
    fixpoint: Fixpoint, degrees: Callable[[Relation], Sequence[int]] = lambda relation: ()
) -> Occurrence | None:
    """An occurrence that keeps the body from being monotone, if there is one.

    Each must lie under an even number of antitone positions, and under none that is neither
    monotone nor antitone. A user's quantifier is judged at the `degrees` of its relation.
    """
    start = _Place(fixpoint.body)
    came_from: dict[_Place, tuple[_Place, int] | None] = {start: None}
    pending = deque([start])
    while pending:
        place = pending.popleft()
        is_bad = place.neither or (place.antitone and not place.ignored)
        if isinstance(place.node, SetVariable) and is_bad:
            reason = place.neither or f"it is negated an odd number of times, last {place.antitone}"
            path = []
            while (step := came_from[place]) is not None:
                place = step[0]
                path.append(step[1])
            return Occurrence(fixpoint, path[::-1], reason)
        for i, child in enumerate(place.node.children):
            if fixpoint.variable in child.free_set_variables & place.node.free_set_variables:
                below = _below(place, i, degrees)
                if below not in came_from:
                    came_from[below] = place, i
                    pending.append(below)
    return None


def _below(place: _Place, i: int, degrees: Callable[[Relation], Sequence[int]]) -> _Place:
    """The place of the i-th child."""
    node, flip, neither, ignored = place.node, "", "", place.ignored
    if isinstance(node, Not):
        flip = "by ~"
    elif isinstance(node, Implies) and i == 0:
        flip = "by standing before ->"
    elif isinstance(node, Iff):
        neither = "it is under <->"
    elif isinstance(node, Announcement) and i == 0:
        neither = "it is being announced"
    elif isinstance(node, Modality):

        def possible() -> Sequence[int]:
            found = degrees(node.relation)  # which an announcement can lower
            return range(max(found, default=-1) + 1) if place.announced else found

        rises, falls, counts = trend(node.quantifier, i, possible)
        if rises and falls:
            neither = f"{node.quantifier} is neither monotone nor antitone there ({counts})"
        elif falls:
            flip = f"by {node.quantifier}, which is antitone there" + (counts and f" ({counts})")
        elif not rises:
            ignored = True
    antitone = place.antitone if not flip else "" if place.antitone else flip
    announced = place.announced or isinstance(node, Announcement)
    return _Place(node.children[i], antitone, place.neither or neither, announced, ignored)
