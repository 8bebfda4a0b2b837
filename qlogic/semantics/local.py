"""Evaluates a formula at one world, looking only at the worlds that it needs."""

from collections.abc import Generator, Sequence

from qlogic.logic import (
    SOME,
    And,
    Box,
    Constant,
    Formula,
    Iff,
    Implies,
    Modality,
    Not,
    Or,
    Prop,
    Relation,
    Scope,
    parse,
)
from qlogic.model import KripkeModel, Pointed
from qlogic.model.kripke import pointed
from qlogic.progress import checkpoint
from qlogic.semantics.extension import Evaluator, check_relations

__all__ = ["Checker", "holds"]

# Asking about this share of a model's size one world at a time costs more than evaluating it all.
CROWD_SHARE = 0.02
LEAST_CROWD = 100

# Yields the (subformula, world) pairs that it needs, is sent their values, and returns its own.
_Evaluation = Generator[tuple[Formula, int], bool, bool]


def holds(point: Pointed | KripkeModel, formula: Formula | str) -> bool:
    """Whether a formula is true at a world.

    >>> m = KripkeModel({"w": [], "a": ["p"], "b": ["p"], "c": []}, [("w", x) for x in "abc"])
    >>> holds(m.at("w"), "<majority>p"), holds(m.at("w"), "[]p")
    (True, False)
    """
    point, formula = pointed(point), parse(formula)
    check_relations(point.model, formula.relations)
    return Checker(point.model).holds(formula, point.index)


class Checker:
    """Answers many questions about one model, by world index, and remembers the answers."""

    def __init__(self, model: KripkeModel) -> None:
        self._model = model
        self._known: dict[tuple[Formula, int], bool] = {}
        self._everywhere = Evaluator(model)
        self._crowd = max(LEAST_CROWD, CROWD_SHARE * (len(model.worlds) + model.edge_count))

    def holds(self, formula: Formula, world: int) -> bool:
        known, goal = self._known, (formula, world)
        if goal in known:
            return known[goal]
        stack = [(goal, self._evaluate(*goal))]
        value: bool | None = None
        while stack:
            goal, evaluation = stack[-1]
            try:
                needed = evaluation.send(value)  # type: ignore[arg-type]
            except StopIteration as finished:
                value = known[goal] = finished.value
                stack.pop()
                if len(known) % 4096 == 0:
                    checkpoint()
            else:
                if (value := known.get(needed)) is None:
                    stack.append((needed, self._evaluate(*needed)))
        return known[goal]

    def values(self, formula: Formula, worlds: Sequence[int]) -> list[bool]:
        """`holds` at each of many worlds."""
        if len(worlds) < self._crowd:
            return [self.holds(formula, world) for world in worlds]
        values: list[bool] = self._everywhere(formula)[worlds].tolist()
        return values

    def successors(self, world: int, relation: Relation) -> Sequence[int]:
        """The worlds that a modality along this relation counts."""
        if relation is Scope.ALL_WORLDS:
            return range(len(self._model.worlds))
        if relation is Scope.ANY_EDGE:
            return sorted(set().union(*self._model.neighborhood_at(world).values()))
        return self._model.successors_at(world, relation)

    def _evaluate(self, node: Formula, world: int) -> _Evaluation:
        match node:
            case Modality():
                return (yield from self._modality(node, world))
            case Constant():
                return node.value
            case Prop():
                return node.name in self._model.propositions_at(world)
        left = yield node.children[0], world
        match node:
            case Not():
                return not left
            case And():
                return left and (yield node.children[1], world)
            case Or():
                return left or (yield node.children[1], world)
            case Implies():
                return not left or (yield node.children[1], world)
        assert isinstance(node, Iff)
        return left == (yield node.children[1], world)

    def _modality(self, node: Modality, world: int) -> _Evaluation:
        successors = self.successors(world, node.relation)
        if node.relation is Scope.ALL_WORLDS or len(successors) >= self._crowd:
            return bool(self._everywhere(node)[world])
        negated, one_suffices = isinstance(node, Box), node.quantifier is SOME
        cells = [0] * 2 ** len(node.children)
        for successor in successors:
            cell = 0
            for i, argument in enumerate(node.children):
                cell |= ((yield argument, successor) != negated) << i
            if cell and one_suffices:
                return not negated
            cells[cell] += 1
        return node.quantifier.holds(cells) != negated
