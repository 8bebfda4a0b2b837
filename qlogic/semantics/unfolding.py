"""What a fixpoint's value at each world rests on, as an automaton that walks the model.

A state is a part of the body that contains a variable, with the value that the part needs. It is
entered only at worlds where it has that value, and leads to the operands and the successors that
help to give it that value. A variable leads back to its fixpoint. State 0 is the whole fixpoint.
"""

import itertools
from collections.abc import Mapping

from qlogic.errors import LimitError
from qlogic.logic import (
    SOME,
    And,
    Diamond,
    Fixpoint,
    Formula,
    Implies,
    Modality,
    Not,
    Or,
    Scope,
    SetVariable,
    Variable,
)
from qlogic.logic.formula import substitute
from qlogic.logic.monotonicity import trend
from qlogic.semantics.extension import Evaluator
from qlogic.semantics.graphs import Given
from qlogic.semantics.guards import deciding_operands
from qlogic.semantics.structure import CONNECTIVES, Mask
from qlogic.semantics.terms import Transition, automaton, witness_value
from qlogic.semantics.walks import Walks

__all__ = ["Unfolding", "closed", "helpful_value"]

MAX_PARTS = 1_000

# The state of the fixpoint that binds each variable.
_Binders = frozenset[tuple[str, int]]


def closed(formula: Formula, sets: Mapping[str, Given]) -> Formula:
    """The formula with these values for its free set variables."""
    for name in formula.free_set_variables:
        formula = substitute(formula, name, sets[name])
    return formula


def helpful_value(evaluator: Evaluator, node: Modality, argument: int, value: bool) -> bool | None:
    """The value of a monotone or antitone argument that helps a modality to have this value.

    It is None if the argument makes no difference.
    """
    rises, falls, _ = trend(
        node.quantifier,
        argument,
        lambda: evaluator.neighborhoods(node.relation).distinct_sizes.tolist(),
    )
    return value == rises if rises or falls else None


class Unfolding:
    """The automaton for a fixpoint having a value, where `sets` gives its free set variables.

    - `walks` are its runs. They are None if a variable lies under `@*`, a quantifier over a
      variable or an announcement, which follow no edge, or if there would be too many.
    - `branches` tells whether some part needs more than one thing that contains a variable. If
      none does, a single run is a whole proof.
    - `ends` has the worlds at which a state rests on no variable. `goals` has the formulas of the
      states that contain none, and `guards` has what else a state needs, with its value.
    """

    def __init__(
        self, evaluator: Evaluator, fixpoint: Fixpoint, value: bool, sets: Mapping[str, Given]
    ) -> None:
        self.branches = False
        self.ends: dict[int, Mask] = {}
        self.goals: dict[int, Formula] = {}
        self.guards: dict[int, tuple[Formula, bool]] = {}
        self._evaluator, self._sets = evaluator, sets
        self._fresh = itertools.count(1)
        self._parts: list[tuple[Formula, bool, _Binders]] = [(fixpoint, value, frozenset())]
        self._states = {self._parts[0]: 0}
        self._atoms: dict[int, Given] = {}
        self._known: dict[_Binders, dict[Formula, Given]] = {}
        self._transitions: list[Transition] = []
        try:
            self.walks = self._build()
        except LimitError:
            self.walks = None

    def _build(self) -> Walks | None:
        body, allowed = self._parts[0][0].children[0], {}
        if len(body.subformulas(lambda part: part.free_set_variables)) > MAX_PARTS:
            return None
        for part in self._parts:  # which grows meanwhile
            (node, value, binders), state = part, self._states[part]
            holds = self._holds(node, binders)
            allowed[state] = holds == value
            if state and not binders:
                self.goals[state], self.ends[state] = node, allowed[state]
            elif isinstance(node, Fixpoint):
                self._atoms[state] = Given(node.variable, holds, self._evaluator.graphs)
                inside = frozenset({**dict(binders), node.variable: state}.items())
                self._transitions.append((state, None, self._state(node.body, value, inside)))
            elif isinstance(node, And | Or | Implies):
                self._connective(state, node, value, binders)
            elif isinstance(node, Modality) and _follows_edges(node):
                self._modality(state, node, value, binders)
            else:
                return None
            if len(self._parts) > MAX_PARTS:
                return None
        return Walks(self._evaluator.graphs, self._transitions, allowed)

    def _holds(self, node: Formula, binders: _Binders) -> Mask:
        """Where a part holds. It is found from its own parts, so each is evaluated once."""
        known = self._known.setdefault(binders, {})
        sets = {**self._sets, **{name: self._atoms[state] for name, state in binders}}

        def has_parts(part: Formula) -> bool:
            is_open = part not in known and bool(_needed(part, binders))
            return is_open and (type(part) in CONNECTIVES or _follows_edges(part))

        for part in node.subformulas(has_parts):
            if part not in known:
                if has_parts(part):
                    whole = part.with_children(known[child] for child in part.children)
                else:
                    whole = closed(part, sets)
                known[part] = Given("p", self._evaluator(whole), self._evaluator.graphs)
        return known[node].holds

    def _state(self, node: Formula, value: bool, binders: _Binders) -> int:
        binders = _needed(node, binders)
        while binders and isinstance(node, Not):
            node, value = node.children[0], not value
        if binders and isinstance(node, SetVariable):
            return dict(binders)[node.name]
        if (part := (node, value, binders)) not in self._states:
            self._states[part] = next(self._fresh)
            self._parts.append(part)
        return self._states[part]

    def _connective(self, state: int, node: Formula, value: bool, binders: _Binders) -> None:
        operands, both = deciding_operands(node, value)
        followed = [operand for operand in operands if not both or _needed(operand[0], binders)]
        if len(followed) == 1:
            self.guards[state] = operands[1 - operands.index(followed[0])]
        self.branches |= both and len(followed) == 2
        self._transitions += [(state, None, self._state(*part, binders)) for part in followed]

    def _modality(self, state: int, node: Modality, value: bool, binders: _Binders) -> None:
        along = Scope.ANY_EDGE if node.relation is None else node.relation
        assert not isinstance(along, Variable)
        stuck = self._holds(node, binders) == value
        for i, argument in enumerate(node.children):
            if not _needed(argument, binders):
                continue
            if (wanted := helpful_value(self._evaluator, node, i, value)) is not None:
                target = self._state(argument, wanted, binders)
                self._transitions += automaton(along, state, target, self._fresh)
                helped = Diamond(SOME, argument if wanted else ~argument, relation=along)
                stuck &= ~self._holds(helped, binders)
        self.ends[state] = stuck
        self.branches |= witness_value(node, value) is None


def _needed(node: Formula, binders: _Binders) -> _Binders:
    return frozenset(pair for pair in binders if pair[0] in node.free_set_variables)


def _follows_edges(node: Formula) -> bool:
    if not isinstance(node, Modality):
        return False
    return node.relation is not Scope.ALL_WORLDS and not isinstance(node.relation, Variable)
