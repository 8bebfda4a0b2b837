"""Evaluates a formula at one world, looking only at the worlds that it needs."""

import math
from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import suppress

import numpy as np

from qlogic.collector import collector_paused
from qlogic.errors import LimitError, ModelError, QuantifierError
from qlogic.logic import (
    SOME,
    TRUE,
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
from qlogic.semantics.counting import PASSES_BEFORE_UPDATES, venn_cells
from qlogic.semantics.extension import (
    Evaluator,
    OutOfPasses,
    check_closed,
    check_names,
    check_relations,
)
from qlogic.semantics.graphs import Graphs, as_structure
from qlogic.semantics.structure import CONNECTIVES, Bits, Structure, values_at
from qlogic.semantics.terms import needs_no_count
from qlogic.semantics.variables import is_first_order

__all__ = ["Checker", "holds", "is_sentence"]

# Evaluating a subformula at all worlds costs as much as so many questions about one world, and
# one more for so many worlds and edges: under a modality, at an atom, and elsewhere.
LEAST_CROWD = 3
SIZE_PER_MODAL_QUESTION = 3_000
SIZE_PER_ATOMIC_QUESTION = 40_000
SIZE_PER_QUESTION = 1_000_000
# Among many worlds, a question stands for up to so many: more like it are on the way.
FORESIGHT = 8
# So many worlds get a search of their own along a term, whose whole closure may be too large.
SEARCHES = 8

_Question = tuple[Formula, int]
# Yields the (subformula, world) pairs that it needs, is sent their values, and returns its own.
_Evaluation = Generator[_Question, bool, bool]


@collector_paused()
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
    return not formula.depends_on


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


class _Evaluated(Exception):
    """Ends the questions about a formula, whose value is known everywhere."""


class Checker:
    """Answers many questions about one model, by world index, and remembers the answers.

    It goes from world to world until that has cost as much as evaluating the formula everywhere
    would, and then does that. So it takes at most a few times as long as the better of the two.
    """

    def __init__(self, model: KripkeModel | GraphCollection | Structure) -> None:
        self._structure = structure = as_structure(model)
        self._known: dict[_Question, bool] = {}
        self._is_model = isinstance(structure, Graphs)
        self._searches: dict[Modality, int] = defaultdict(int)
        self._last: tuple[Formula | None, bool] = None, False
        self._formula = TRUE  # the one at hand
        self._evaluated: Formula | None = None  # the last one that was evaluated everywhere
        self.evaluator = Evaluator(structure)
        size = structure.size + structure.edge_count
        self._price = LEAST_CROWD + size / SIZE_PER_QUESTION
        self._atomic_price = LEAST_CROWD + size / SIZE_PER_ATOMIC_QUESTION
        self._modal_price = LEAST_CROWD + size / SIZE_PER_MODAL_QUESTION
        self._foresight = 1.0
        self._updates_served = False
        self._asked = 0.0  # questions since a formula was last evaluated everywhere
        self._patience = self._modal_price  # at how many to consider that again

    def holds(self, formula: Formula, world: int) -> bool:
        return self.values(formula, [world])[0]

    def values(self, formula: Formula, worlds: Sequence[int]) -> list[bool]:
        """`holds` at each of many worlds."""
        if self._is_model:
            check_closed(formula)
        is_everywhere = 2 * len(worlds) > self._structure.size and self._price < math.inf
        if is_everywhere and self._evaluates(formula):
            self._evaluated = formula
        elif formula not in self.evaluator.recent:
            if self._is_model and self._needs_tables(formula):
                return list(self.evaluator(formula).take(worlds).tolist())
            self._formula, self._foresight = formula, min(FORESIGHT, 1 + len(worlds) / 100)
            with suppress(_Evaluated):
                self._count(len(worlds))
                return [self._answer((formula, world)) for world in worlds]
        values: list[bool] = values_at(self._everywhere(formula), worlds).tolist()
        return values

    def went_everywhere_for(self, formula: Formula) -> bool:
        """Whether the last questions about it cost as much as one pass for each subformula."""
        return formula is self._evaluated and all(map(self._takes_one_pass, formula.subformulas()))

    def successors(self, world: int, relation: Relation) -> Sequence[int]:
        """The worlds that a modality along this relation counts."""
        return self._structure.neighborhood(world, relation)

    def _needs_tables(self, formula: Formula) -> bool:
        """Whether it combines quantifiers over variables, which share work if evaluated at once."""
        if formula is not self._last[0]:
            outermost = formula.subformulas(lambda node: type(node) in CONNECTIVES)
            self._last = formula, any(map(is_first_order, outermost))
        return self._last[1]

    def _answer(self, question: _Question) -> bool:
        known = self._known
        if question not in known:
            known[question] = drive(self._evaluate(question), self._evaluate, known)
        return known[question]

    def _count(self, questions: float) -> None:
        """Count questions, and raise once the formula at hand has been evaluated everywhere."""
        self._asked += questions
        if self._asked > self._patience:
            self._patience = 1.5 * self._asked
            if self._evaluates_within(self._formula, self._asked):
                self._asked, self._patience = 0, self._modal_price
                self._evaluated = self._formula
                raise _Evaluated

    def _evaluates_within(self, formula: Formula, budget: float) -> bool:
        """Evaluate it everywhere, if that costs no more than so many questions.

        A modality costs a pass over all edges or, if it can update earlier counts, about as much
        as a connective. Only trying shows which. That is worth it if the budget has enough passes
        for updates to begin, or if they served the last time.
        """
        seen, pending, modalities = {formula}, [formula], 0
        while pending:
            if (node := pending.pop()) in self.evaluator.recent:
                continue
            budget -= self._price if node.children else self._atomic_price
            modalities += isinstance(node, Modality)
            if budget < 0 or not self._takes_one_pass(node):
                return False
            for child in node.children:
                if child not in seen:
                    seen.add(child)
                    pending.append(child)
        passes = budget / (self._modal_price - self._price) if modalities else 0
        if passes < min(modalities, 4 * PASSES_BEFORE_UPDATES) and not self._updates_served:
            return False
        before = self.evaluator.passes
        is_done = self._evaluates(formula, math.inf if passes >= modalities else passes)
        self._updates_served = is_done and 2 * (self.evaluator.passes - before) < modalities
        return is_done

    def _evaluates(self, formula: Formula, passes: float = math.inf) -> bool:
        """Evaluate it everywhere, if that can be done, and in so many passes."""
        self.evaluator.most_passes = self.evaluator.passes + passes
        try:
            self.evaluator.remember(formula, self._everywhere(formula))
        except OutOfPasses:
            return False
        except (LimitError, QuantifierError):  # perhaps only at worlds that do not matter
            self._price = self._modal_price = math.inf
            return False
        finally:
            self.evaluator.most_passes = math.inf
        return True

    def _takes_one_pass(self, node: Formula) -> bool:
        if isinstance(node, Modality):
            return not self._is_model or not isinstance(node.relation, Term | Variable)
        return type(node) in CONNECTIVES or not node.children

    def _everywhere(self, formula: Formula) -> Bits:
        known: Bits | None = self.evaluator.recent.get(formula)
        return run(self.evaluator.bits(formula)) if known is None else known

    def _looked_up(self, formula: Formula, world: int) -> bool:
        return bool(self._everywhere(formula).item(world >> 3) >> (world & 7) & 1)

    def _evaluate(self, question: _Question) -> _Evaluation:
        node, world = question
        self._count(self._foresight)
        match node:
            case Modality():
                return (yield from self._modality(node, world))
            case Constant():
                return node.value
        if not node.children:
            return bool(self._structure.atom_at(node, world))
        if type(node) not in CONNECTIVES:
            return self._looked_up(node, world)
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
        if relation is Scope.ALL_WORLDS or node in self.evaluator.recent:
            return self._looked_up(node, world)
        successors = self._structure.neighborhood(world, relation)
        if (many := len(successors)) > self._modal_price and all(
            self._evaluates_within(argument, many) for argument in node.children
        ):
            self._asked += many / SIZE_PER_MODAL_QUESTION
            return self._among(node, successors)
        self._asked += many // 8  # one that was asked about before costs that little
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
            return self._looked_up(node, world)
        return self._among(node, self.successors(world, node.relation))

    def _among(self, node: Modality, worlds: Sequence[int]) -> bool:
        """Its answer about these worlds, from the values of its arguments everywhere."""
        negated = isinstance(node, Box)
        values = [values_at(self._everywhere(child), worlds) for child in node.children]
        cells = venn_cells([~values[0]] if negated else values)
        return node.quantifier.holds([int(np.count_nonzero(cell)) for cell in cells]) != negated
