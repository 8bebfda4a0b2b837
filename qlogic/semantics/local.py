"""Evaluates a formula at one world, looking only at the worlds that it needs."""

from collections import Counter
from collections.abc import Generator, Sequence

import numpy as np

from qlogic.errors import ModelError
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
    Term,
    Variable,
    parse,
)
from qlogic.model import GraphCollection, KripkeModel, Pointed
from qlogic.model.kripke import pointed
from qlogic.recursion import drive, run
from qlogic.semantics.counting import venn_cells
from qlogic.semantics.extension import Evaluator, check_closed, check_names, check_relations
from qlogic.semantics.graphs import Graphs, as_structure
from qlogic.semantics.structure import CONNECTIVES, Mask, Structure
from qlogic.semantics.terms import needs_no_count
from qlogic.semantics.variables import is_first_order, variables_in

__all__ = ["Checker", "holds", "is_sentence"]

# Asking about this share of a model's size one world at a time costs more than evaluating it all.
CROWD_SHARE = 0.02
LEAST_CROWD = 100
# So many worlds get a search of their own along a term, whose whole closure may be too large.
SEARCHES = 8

_Question = tuple[Formula, int]
# Yields the (subformula, world) pairs that it needs, is sent their values, and returns its own.
_Evaluation = Generator[_Question, bool, bool]


def holds(point: Pointed | KripkeModel, formula: Formula | str) -> bool:
    """Whether a formula is true at a world. A sentence needs no world, only a model.

    >>> m = KripkeModel({"w": [], "a": ["p"], "b": ["p"], "c": []}, [("w", x) for x in "abc"])
    >>> holds(m.at("w"), "<majority>p"), holds(m.at("w"), "[]p")
    (True, False)
    """
    formula = parse(formula)
    if isinstance(point, KripkeModel) and point.start is None and is_sentence(formula):
        model, index = point, 0
    else:
        point = pointed(point)
        model, index = point.model, point.index
    check_names(model, formula)
    if model.has_named_edges:
        check_relations(model, formula.relations)
    if not model.worlds:
        return _holds_without_worlds(formula)
    return Checker(model).holds(formula, index)


def is_sentence(formula: Formula) -> bool:
    """Whether its truth depends on no world and on no variable."""
    return not variables_in(formula)[formula]


def _holds_without_worlds(sentence: Formula) -> bool:
    values: dict[Formula, np.bool_] = {}
    for node in sentence.subformulas(lambda f: not isinstance(f, Modality)):
        if isinstance(node, Modality):
            empty = [0] * 2**node.quantifier.width
            values[node] = np.bool_(node.quantifier.holds(empty) != isinstance(node, Box))
        elif isinstance(node, Constant):
            values[node] = np.bool_(node.value)
        elif type(node) in CONNECTIVES:
            values[node] = CONNECTIVES[type(node)](*(values[child] for child in node.children))
        else:
            raise ModelError("this model has no worlds, so a fixpoint has no truth value in it")
    return bool(values[sentence])


class Checker:
    """Answers many questions about one model, by world index, and remembers the answers."""

    def __init__(self, model: KripkeModel | GraphCollection | Structure) -> None:
        self._structure = structure = as_structure(model)
        self._known: dict[_Question, bool] = {}
        self._is_model = isinstance(structure, Graphs)
        self._searches: Counter[Modality] = Counter()
        self._last: tuple[Formula | None, bool] = None, False
        self.evaluator = Evaluator(structure)
        self._crowd = max(LEAST_CROWD, CROWD_SHARE * (structure.size + structure.edge_count))

    def holds(self, formula: Formula, world: int) -> bool:
        known, question = self._known, (formula, world)
        if question not in known:
            if self._is_model and self._needs_tables(formula):
                return bool(self.evaluator(formula)[world])
            known[question] = drive(self._evaluate(question), self._evaluate, known)
        return known[question]

    def values(self, formula: Formula, worlds: Sequence[int]) -> list[bool]:
        """`holds` at each of many worlds."""
        if len(worlds) < self._crowd:
            return [self.holds(formula, world) for world in worlds]
        values: list[bool] = self.evaluator(formula)[worlds].tolist()
        return values

    def successors(self, world: int, relation: Relation) -> Sequence[int]:
        """The worlds that a modality along this relation counts."""
        return self._structure.neighborhood(world, relation)

    def _needs_tables(self, formula: Formula) -> bool:
        """Whether it combines quantifiers over variables, which share work if evaluated at once."""
        if formula is not self._last[0]:
            check_closed(formula)
            outermost = formula.subformulas(lambda node: type(node) in CONNECTIVES)
            self._last = formula, any(map(is_first_order, outermost))
        return self._last[1]

    def _everywhere(self, formula: Formula) -> Mask:
        return run(self.evaluator.evaluate(formula))

    def _evaluate(self, question: _Question) -> _Evaluation:
        node, world = question
        match node:
            case Modality():
                return (yield from self._modality(node, world))
            case Constant():
                return node.value
        if not node.children:
            return bool(self._structure.atom_at(node, world))
        if type(node) not in CONNECTIVES:
            return bool(self._everywhere(node)[world])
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
        relation, negated = node.relation, isinstance(node, Box)
        one_suffices = node.quantifier is SOME
        if self._is_model and isinstance(relation, Term | Variable):
            return self._along_a_term(node, world)
        if relation is Scope.ALL_WORLDS:
            return bool(self._everywhere(node)[world])
        if len(successors := self._structure.neighborhood(world, relation)) >= self._crowd:
            return bool(self._everywhere(node)[world])
        cells = [0] * 2 ** len(node.children)
        for successor in successors:
            cell = 0
            for i, argument in enumerate(node.children):
                cell |= ((yield argument, successor) != negated) << i
            if cell and one_suffices:
                return not negated
            cells[cell] += 1
        return node.quantifier.holds(cells) != negated

    def _along_a_term(self, node: Modality, world: int) -> bool:
        self._searches[node] += 1
        counts = isinstance(node.relation, Term) and not needs_no_count(node)
        if not counts or self._searches[node] > SEARCHES:
            return bool(self._everywhere(node)[world])
        reached, negated = self.successors(world, node.relation), isinstance(node, Box)
        arguments = [self._everywhere(child)[reached] != negated for child in node.children]
        return node.quantifier.holds([int(cell.sum()) for cell in venn_cells(arguments)]) != negated
