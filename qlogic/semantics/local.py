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
    Relation,
    Scope,
    parse,
)
from qlogic.model import GraphCollection, KripkeModel, Pointed
from qlogic.model.kripke import pointed
from qlogic.recursion import drive
from qlogic.semantics.extension import Evaluator, check_relations
from qlogic.semantics.graphs import as_structure
from qlogic.semantics.structure import Structure

__all__ = ["Checker", "holds"]

# Asking about this share of a model's size one world at a time costs more than evaluating it all.
CROWD_SHARE = 0.02
LEAST_CROWD = 100

_Question = tuple[Formula, int]
# Yields the (subformula, world) pairs that it needs, is sent their values, and returns its own.
_Evaluation = Generator[_Question, bool, bool]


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

    def __init__(self, model: KripkeModel | GraphCollection | Structure) -> None:
        self._structure = structure = as_structure(model)
        self._known: dict[_Question, bool] = {}
        self._everywhere = Evaluator(structure)
        self._crowd = max(LEAST_CROWD, CROWD_SHARE * (structure.size + structure.edge_count))

    def holds(self, formula: Formula, world: int) -> bool:
        known, question = self._known, (formula, world)
        if question not in known:
            known[question] = drive(self._evaluate(question), self._evaluate, known)
        return known[question]

    def values(self, formula: Formula, worlds: Sequence[int]) -> list[bool]:
        """`holds` at each of many worlds."""
        if len(worlds) < self._crowd:
            return [self.holds(formula, world) for world in worlds]
        values: list[bool] = self._everywhere(formula)[worlds].tolist()
        return values

    def successors(self, world: int, relation: Relation) -> Sequence[int]:
        """The worlds that a modality along this relation counts."""
        return self._structure.neighborhood(world, relation)

    def _evaluate(self, question: _Question) -> _Evaluation:
        node, world = question
        match node:
            case Modality():
                return (yield from self._modality(node, world))
            case Constant():
                return node.value
        if not node.children:
            return bool(self._structure.atom_at(node, world))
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
