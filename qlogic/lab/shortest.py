"""The smallest formula of a logic that fits positive and negative examples."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from qlogic.display import Displayed
from qlogic.errors import ArgumentError, LimitError, OutOfTimeError, whole_number
from qlogic.lab.formula_search import MAX_SIZE, FormulaSearch
from qlogic.logic import FALSE, TRUE, Formula, Logic, LogicLike, simplify
from qlogic.model import KripkeModel, Pointed, pointed_union
from qlogic.model.kripke import pointed
from qlogic.progress import task, time_limit
from qlogic.recursion import drive
from qlogic.semantics import Checker, confirm_separates, shorten_separator
from qlogic.semantics.covering import Asking, Covering
from qlogic.wl import Refinement, refine

__all__ = ["CONNECTIVES", "Shortest", "shortest_formula"]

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
    def verdict(self) -> str:
        """What is known of the formula, in one sentence."""
        scope = f"{self.logic}" + ("" if self.depth is None else f" up to depth {self.depth}")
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
    positives: Iterable[Pointed | KripkeModel],
    negatives: Iterable[Pointed | KripkeModel],
    logic: LogicLike,
    depth: int | None = None,
    timeout: float | None = None,
) -> Shortest:
    """The smallest formula of the logic that is true at all positives and false at all negatives.

    It is built from atoms, true, false, ~, &, |, <Q> and [Q], and `depth` bounds its modal depth.
    Q-WL decides whether any formula fits, and gives a first one; clingo then tries each smaller
    size in turn. If time runs out after Q-WL has answered, the result has the first formula.

    >>> m = KripkeModel({"w": [], "v": [], "x": ["p"]}, [("w", "x"), ("v", "x"), ("v", "v")])
    >>> print(shortest_formula([m.at("w")], [m.at("v")], "basic"))
    []p
    Size 2, proved the shortest in basic, with the connectives ~, & and |.
    """
    logic, depth = Logic(logic), None if depth is None else whole_number(depth, "depth")
    logic.require_plain("the search for a shortest formula")
    true_at, false_at = _examples(positives, "positives"), _examples(negatives, "negatives")
    with time_limit(timeout):
        if not true_at or not false_at:
            return Shortest(logic, depth, FALSE if false_at else TRUE)
        model, indices = pointed_union([*true_at, *false_at])
        yes, no = indices[: len(true_at)], indices[len(true_at) :]
        refinement = refine(model, logic, depth)
        if conflict := _conflict(refinement, yes, no):
            return Shortest(logic, depth, None, conflict=conflict)
        first, least_depth = _first_formula(refinement, yes, no)
        return _improved(Shortest(logic, depth, first, least_depth + 1), refinement, yes, no)


def _examples(given: Iterable[Pointed | KripkeModel], name: str) -> list[Pointed]:
    if not isinstance(given, Iterable):
        raise ArgumentError(f"{name} must be a list of pointed models, such as [model.at(world)]")
    return list(map(pointed, given))


def _conflict(refinement: Refinement, yes: list[int], no: list[int]) -> tuple[int, int] | None:
    colors = refinement.colors()
    negative = {colors[world]: place for place, world in reversed(list(enumerate(no)))}
    return next(
        ((i, negative[colors[w]]) for i, w in enumerate(yes) if colors[w] in negative), None
    )


def _first_formula(refinement: Refinement, yes: list[int], no: list[int]) -> tuple[Formula, int]:
    """A fitting formula from Q-WL's witnesses, and a depth that every fitting formula has."""
    model = refinement.model

    def depth_apart(w: int, v: int) -> int:
        return refinement.parting_depth(model.worlds[w], model.worlds[v]) or 0

    def witness(pair: tuple[int, int]) -> Asking[Formula]:
        yield from ()  # Q-WL needs no other pair's
        formula = refinement.distinguish(*(model.worlds[world] for world in pair))
        assert formula is not None
        return formula

    witnesses: dict[tuple[int, int], Formula] = {}
    cover = drive(Covering(Checker(model), depth_apart).separating(yes, no), witness, witnesses)
    formula = shorten_separator(cover, model, yes, no)
    confirm_separates(formula, model, yes, no)
    return formula, max(depth_apart(*pair) for pair in witnesses)


def _improved(
    best: Shortest, refinement: Refinement, yes: Sequence[int], no: Sequence[int]
) -> Shortest:
    assert best.formula is not None
    sizes = range(best.lower_bound, best.formula.size)
    if not sizes:
        return best
    try:
        radius = min(sizes.stop, MAX_SIZE if best.depth is None else best.depth)
        search = FormulaSearch(refinement, yes, no, radius)
        with task("searching for a shorter formula") as progress:
            for size in sizes:
                if (found := search.of_size(size, best.depth)) is not None:
                    found = min(simplify(found), found, key=lambda formula: formula.size)
                    confirm_separates(found, refinement.model, yes, no)
                    return replace(best, formula=found)
                best = replace(best, lower_bound=size + 1)
                progress.advance(note=f"none up to size {size}")
    except (OutOfTimeError, LimitError) as error:
        if best.lower_bound < sizes.stop:
            return replace(best, stopped=str(error).removeprefix("unknown: "))
    return best
