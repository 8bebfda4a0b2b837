"""The smallest formula of a logic that fits positive and negative examples."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass

from qlogic.display import Displayed
from qlogic.errors import ArgumentError, LimitError, OutOfTimeError, whole_number
from qlogic.lab.narrowing import Narrowing
from qlogic.logic import FALSE, TRUE, Formula, Logic, LogicLike
from qlogic.model import GraphCollection, KripkeModel, Pointed, pointed_union
from qlogic.model.arrays import Ints
from qlogic.model.kripke import pointed
from qlogic.progress import time_limit
from qlogic.wl.refinement import refine_graphs

__all__ = ["CONNECTIVES", "INTERRUPTED", "Shortest", "separating_formula", "shortest_formula"]

Examples = Iterable[Pointed | KripkeModel]

# Two of the reasons in `Shortest.stopped`.
INTERRUPTED = "interrupted"
BRIEF = "the search was a brief one"

# A formula with -> or <-> may be smaller still, so a claim to be the shortest ends with this.
CONNECTIVES = "with the connectives ~, & and |"


@dataclass(frozen=True, repr=False)
class Shortest(Displayed):
    """What `shortest_formula` found.

    `formula` has passed the model checker, and no fitting formula with the connectives ~, & and |
    is smaller than `lower_bound`. If the search was cut short, `stopped` says why. If no formula
    fits at all, `formula` is None, and `conflict` has the places of a positive and a negative
    example that are equivalent.
    """

    logic: Logic
    depth: int | None
    formula: Formula | None
    lower_bound: int = 1
    stopped: str | None = None
    conflict: tuple[int, int] | None = None

    @property
    def proved_minimal(self) -> bool:
        """Whether the search ran to its end, so that nothing smaller than `formula` fits."""
        return self.stopped is None

    @property
    def scope(self) -> str:
        """The formulas in question, in words."""
        return f"{self.logic}" + ("" if self.depth is None else f" up to depth {self.depth}")

    @property
    def verdict(self) -> str:
        """What is known of the formula, in one sentence."""
        scope = self.scope
        if self.conflict is not None:
            positive, negative = self.conflict
            return (
                f"No formula fits: positives[{positive}] and negatives[{negative}] are "
                f"equivalent in {scope}."
            )
        if self.proved_minimal:
            return f"Size {self.lower_bound}, proved the shortest in {scope}, {CONNECTIVES}."
        return (
            f"Not proved the shortest in {scope}: {self.stopped}. "
            f"No fitting formula {CONNECTIVES} has a size below {self.lower_bound}."
        )

    def __str__(self) -> str:
        return self.verdict if self.formula is None else f"{self.formula}\n{self.verdict}"

    def __repr__(self) -> str:
        return f"<Shortest: {self.formula!r}, proved_minimal={self.proved_minimal}>"


def shortest_formula(
    positives: Examples,
    negatives: Examples,
    logic: LogicLike,
    depth: int | None = None,
    timeout: float | None = None,
) -> Shortest:
    """The smallest formula of the logic that is true at all positives and false at all negatives.

    It is built from atoms, true, false, ~, &, |, <Q> and [Q], and `depth` bounds its modal depth.
    Q-WL decides whether any formula fits. The search then shortens a first one while it rules out
    one size after another. If the time limit, a size limit or Ctrl-C stops it, the result has the
    best formula so far.

    >>> m = KripkeModel({"w": [], "v": [], "x": ["p"]}, [("w", "x"), ("v", "x"), ("v", "v")])
    >>> print(shortest_formula([m.at("w")], [m.at("v")], "basic"))
    []p
    Size 2, proved the shortest in basic, with the connectives ~, & and |.
    """
    logic = Logic(logic)
    logic.require_plain("the search for a shortest formula")
    with time_limit(timeout):
        return _fit(positives, negatives, logic, depth, is_brief=False)


def separating_formula(
    positives: Examples,
    negatives: Examples,
    logic: LogicLike,
    depth: int | None = None,
    timeout: float | None = None,
) -> Shortest:
    """As `shortest_formula`, but with a brief search: the formula may not be the smallest.

    It takes any logic, also one that has a `with`.

    >>> m = KripkeModel("abc", [("a", "b")])
    >>> found = separating_formula([m.at("b")], [m.at("a"), m.at("c")], "basic with converse")
    >>> print(found.formula)
    <@converse(_)>true
    """
    with time_limit(timeout):
        return _fit(positives, negatives, Logic(logic), depth, is_brief=True)


def _fit(
    positives: Examples, negatives: Examples, logic: Logic, depth: int | None, is_brief: bool
) -> Shortest:
    depth = None if depth is None else whole_number(depth, "depth")
    true_at, false_at = _examples(positives, "positives"), _examples(negatives, "negatives")
    if not true_at or not false_at:
        return Shortest(logic, depth, FALSE if false_at else TRUE)
    model, indices = pointed_union([*true_at, *false_at])
    yes, no = indices[: len(true_at)], indices[len(true_at) :]
    # A logic `with global` ranges over each model on its own, and not over their union.
    parts = {id(point.model): point.model for point in (*true_at, *false_at)}
    graphs = GraphCollection.within(model, parts.values())
    refinement = refine_graphs(graphs, logic, depth)
    colors = refinement.colors()
    if conflict := _conflict(colors, yes, no):
        return Shortest(logic, depth, None, conflict=conflict)
    yes, no = (list({colors[w]: w for w in side}.values()) for side in (yes, no))
    least_depth = bisect_left(
        range(refinement.depth), True, key=lambda d: not _conflict(refinement.colors(d), yes, no)
    )
    bounds, stopped = Narrowing(refinement, graphs, (yes, no), least_depth, depth), BRIEF
    try:
        bounds.close(is_brief)
    except (OutOfTimeError, LimitError, KeyboardInterrupt) as error:
        if bounds.best is None:
            raise
        stopped = str(error).removeprefix("unknown: ") or INTERRUPTED
    return Shortest(logic, depth, bounds.best, bounds.least, stopped if bounds.is_open else None)


def _examples(given: Examples, name: str) -> list[Pointed]:
    if not isinstance(given, Iterable):
        raise ArgumentError(f"{name} must be a list of pointed models, such as [model.at(world)]")
    return list(map(pointed, given))


def _conflict(colors: Ints, yes: list[int], no: list[int]) -> tuple[int, int] | None:
    negative = {colors[world]: place for place, world in reversed(list(enumerate(no)))}
    return next(
        ((i, negative[colors[w]]) for i, w in enumerate(yes) if colors[w] in negative), None
    )
