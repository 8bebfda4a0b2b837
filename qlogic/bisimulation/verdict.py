"""`check_bisimulation`: pairs by name go in, and a verdict in words comes out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from qlogic.bisimulation.checking import Failure, Points, Unlike, first_failure, points_of
from qlogic.bisimulation.counts import Disagreement, is_basic
from qlogic.bisimulation.equality import generated, neighbors_in_class
from qlogic.bisimulation.moves import Move
from qlogic.bisimulation.relation import Bisimulation, Side
from qlogic.errors import ArgumentError, ModelError
from qlogic.logic import Logic, LogicLike, Quantifier, Relation, Variable, relation_text
from qlogic.model import GraphCollection, KripkeModel, Pointed
from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint, time_limit

__all__ = ["BisimulationCheck", "check_bisimulation"]

LISTED = 8
_ORDINALS = ("first", "second")


@dataclass(frozen=True, repr=False)
class BisimulationCheck:
    """True if the pairs are a bisimulation. Otherwise `pair` is the first that fails, in `clause`.

    For "forth" and "back", `move` is the successor along `relation` that has no answer. For
    "quantifier", `quantifier` along `relation` answers differently on `sets`: for each argument,
    its worlds in the first model and those in the second.
    """

    logic: Logic
    pair: tuple[Any, Any] | None = None
    clause: Literal["atoms", "forth", "back", "quantifier"] | None = None
    reason: str | None = None
    relation: Relation = None
    move: Any = None
    quantifier: Quantifier | None = None
    sets: list[tuple[list[Any], list[Any]]] | None = None

    def __bool__(self) -> bool:
        return self.pair is None

    def __str__(self) -> str:
        if self.pair is None:
            return f"a bisimulation under {self.logic}"
        pair = ", ".join(map(_text, self.pair))
        return f"not a bisimulation under {self.logic}: ({pair}) fails {self.reason}"

    def __repr__(self) -> str:
        return f"<BisimulationCheck: {self}>"


def check_bisimulation(
    m: KripkeModel | Pointed,
    n: KripkeModel | Pointed,
    pairs: Iterable[Any],
    logic: LogicLike = "basic",
    *,
    timeout: float | None = None,
) -> BisimulationCheck:
    """Decide whether pairs (w, v), of a world of m and one of n, are a bisimulation of the logic.

    Under `basic`, with any `with`, the clauses are atoms, forth and back, on the pairs as given.
    Otherwise take the equivalence that the pairs generate on the disjoint union: paired worlds must
    have the same atoms, and every quantifier must answer alike for them on all unions of classes.

    >>> m = KripkeModel("wa", [("w", "a")])
    >>> n = KripkeModel("vbc", [("v", "b"), ("v", "c")])
    >>> bool(check_bisimulation(m, n, [("w", "v"), ("a", "b"), ("a", "c")]))
    True
    >>> result = check_bisimulation(m, n, [("w", "v"), ("a", "b")])
    >>> result.pair, result.clause, result.move
    (('w', 'v'), 'back', 'c')

    With variables, a pair is of two assignments, such as {"x": w, "y": v}. A plain world w is
    short for {"x": w}, and no pair is implied: those that give y a value must be listed too.

    `pairs` may be a mapping, or the `bisimulation` of a comparison, whose classes are checked.
    """
    logic = Logic(logic)
    models = [given.model if isinstance(given, Pointed) else given for given in (m, n)]
    with time_limit(timeout):
        graphs = GraphCollection.of(models)
        sides = [Side(model, logic.modalities.variables) for model in models]
        points, classes = points_of(graphs, logic), None
        if isinstance(pairs, Bisimulation) and all(map(_same, sides, pairs.sides)):
            classes = np.concatenate(pairs.classes, dtype=np.int64)
            classes[classes < 0] = classes.max(initial=0) + 1 + np.flatnonzero(classes < 0)
            left, right = _generators(classes, sides[0].size)
        else:
            left, right = _numbered(pairs, sides)
            if not is_basic(logic):
                classes = generated(np.arange(points.offsets[-1]), left, right).classes
        if (failure := first_failure(points, left, right, classes, logic)) is None:
            return BisimulationCheck(logic)
        pair = int(left[failure.place]), int(right[failure.place])
        return _Explainer(logic, sides, points, pair).explain(failure, classes)


def _same(first: Side, second: Side) -> bool:
    return first.variables == second.variables and first.model.worlds == second.model.worlds


def _generators(classes: Ints, border: int) -> tuple[Ints, Ints]:
    """Few pairs that generate the classes. They join the two models wherever a class does."""
    first = np.full((2, int(classes.max(initial=0)) + 1), len(classes))
    points = np.arange(len(classes))
    side = (points >= border).astype(np.int64)
    np.minimum.at(first, (side, classes), points)
    partner = first[1 - side, classes]
    across = partner < len(classes)
    left, right = neighbors_in_class(classes)
    within = ~across[right]
    return (
        np.concatenate([np.minimum(points, partner)[across], left[within]]),
        np.concatenate([np.maximum(points, partner)[across], right[within]]),
    )


def _numbered(pairs: Iterable[Any], sides: list[Side]) -> tuple[Ints, Ints]:
    if isinstance(pairs, str) or not isinstance(pairs, Iterable):
        raise ArgumentError(f"expected pairs such as [(w, v)], not {pairs!r}")
    points: list[int] = []
    for pair in pairs.items() if isinstance(pairs, Mapping) else pairs:
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise ArgumentError(f"expected pairs such as [(w, v)], and {pair!r} is no pair")
        try:
            points.append(sides[0].point(pair[0]))
            points.append(sides[1].point(pair[1]))
        except ModelError as error:
            where = f"in the pair {tuple(pair)!r}, in the {_ORDINALS[len(points) % 2]} model"
            raise ModelError(f"{where} {error}") from None
        if len(points) % 8192 == 0:
            checkpoint()
    numbers = np.array(points, dtype=np.int64)
    return numbers[::2], numbers[1::2] + sides[0].size


class _Explainer:
    """Puts the failure of one pair into words."""

    def __init__(self, logic: Logic, sides: list[Side], points: Points, pair: tuple[int, int]):
        self._sides, self._points, self._pair = sides, points, pair
        self._verdict = BisimulationCheck(logic, (self._name(pair[0]), self._name(pair[1])))

    def explain(self, failure: Failure, classes: Ints | None) -> BisimulationCheck:
        if isinstance(failure, Unlike):
            found = self._atoms()
        elif isinstance(failure, Move):
            found = self._move(failure)
        else:
            assert classes is not None
            found = self._quantifier(failure, classes)
        if isinstance(found.relation, Variable) and all(len(a) == 1 for a in found.pair or ()):
            hint = "With variables, a bisimulation also lists the assignments that moves lead to"
            return replace(found, reason=f"{found.reason}. {hint}")
        return found

    def _atoms(self) -> BisimulationCheck:
        here, there = map(self._points.atoms, self._pair)
        atom = min(here ^ there, key=lambda text: (len(text), text))
        reason = f"on atoms: {atom} {self._holds_at(atom in here)}"
        return replace(self._verdict, clause="atoms", reason=reason)

    def _move(self, move: Move) -> BisimulationCheck:
        mover, other = (_text(self._name(self._pair[i])) for i in (move.side, 1 - move.side))
        clause: Literal["forth", "back"] = "back" if move.side else "forth"
        target, along = self._name(move.target), _along(move.relation)
        reason = (
            f"{clause}: in the {_ORDINALS[move.side]} model {mover} moves{along} to "
            f"{_text(target)}, and no move of {other}{along} ends at a partner of {_text(target)}"
        )
        return replace(
            self._verdict, clause=clause, reason=reason, relation=move.relation, move=target
        )

    def _quantifier(self, found: Disagreement, classes: Ints) -> BisimulationCheck:
        sets, border = [], self._sides[0].size
        for argument in found.arguments:
            is_chosen = np.zeros(int(classes.max()) + 1, dtype=bool)
            is_chosen[argument] = True
            members = is_chosen[classes].nonzero()[0]
            names, ours = [*map(self._name, members.tolist())], members.searchsorted(border)
            sets.append((names[:ours], names[ours:]))
        shown = ", and ".join(
            f"{_set_text(ours)} in the first model with {_set_text(theirs)} in the second"
            for ours, theirs in sets
        )
        reason = (
            f"on the quantifier {found.quantifier}{_along(found.relation)}: of {shown}, "
            f"it {self._holds_at(found.holds_at_first)}"
        )
        verdict = replace(self._verdict, clause="quantifier", reason=reason, sets=sets)
        return replace(verdict, relation=found.relation, quantifier=found.quantifier)

    def _holds_at(self, first: bool) -> str:
        yes, no = (
            f"{_text(self._name(point))} in the {_ORDINALS[point >= self._sides[0].size]}"
            for point in self._pair[:: 1 if first else -1]
        )
        return f"holds at {yes} model, and not at {no}"

    def _name(self, point: int) -> Any:
        first, second = self._sides
        return first.name(point) if point < first.size else second.name(point - first.size)


def _along(relation: Relation) -> str:
    if isinstance(relation, Variable):
        return f" by {relation}"
    return "" if relation is None else f" along @{relation_text(relation)}"


def _text(point: Any) -> str:
    if isinstance(point, dict):
        return "[" + " ".join(f"{x}={world}" for x, world in point.items()) + "]"
    return str(point)


def _set_text(points: list[Any]) -> str:
    more = [f"and {len(points) - LISTED:,} more"] * (len(points) > LISTED)
    return "{" + ", ".join([*map(_text, points[:LISTED]), *more]) + "}"
