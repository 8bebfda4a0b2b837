"""Writes a formula as a circuit over primitive roles."""

from collections import Counter
from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple

from qlogic.decide.circuit import FALSE, TRUE, UNREAD, Circuit, Count, Role
from qlogic.decide.frames import FrameClass
from qlogic.decide.roles import Leg, Roles
from qlogic.decide.venn import overlaps_read
from qlogic.errors import UndecidedError
from qlogic.logic import (
    WORLD,
    And,
    AnnouncedBox,
    Announcement,
    Box,
    Composition,
    Constant,
    Converse,
    Fixpoint,
    Formula,
    Iff,
    Implies,
    Modality,
    Mu,
    Not,
    Or,
    Predicate,
    Prop,
    Quantifier,
    Relation,
    Scope,
    SetVariable,
    Star,
    Union,
    Variable,
)
from qlogic.logic.builtin import Builtin
from qlogic.progress import checkpoint
from qlogic.recursion import drive

__all__ = ["Translation", "as_box"]

MAX_UNROLLED = 50_000

# <Q>a is ±[]±a for these quantifiers: the outer sign, and the inner.
_BOXES = {
    "some": (-1, -1), "atleast(1)": (-1, -1), "morethan(0)": (-1, -1), "all": (1, 1),
    "atmost(0)": (1, -1), "exactly(0)": (1, -1),
}  # fmt: skip


class _Context(NamedTuple):
    """The worlds that announcements have left, and the literal for each free set variable."""

    left: int = TRUE
    sets: tuple[tuple[str, int], ...] = ()


# Yields the subformulas that it needs, is sent their literals, and returns its own.
_Writing = Generator[tuple[Formula, _Context], int, int]


def as_box(node: Modality) -> tuple[int, int] | None:
    """The signs that make a modality ±[]±a, or None if it counts."""
    quantifier = node.quantifier
    if not isinstance(quantifier, Builtin) or quantifier.text not in _BOXES:
        return None
    outer, inner = _BOXES[quantifier.text]
    return (-outer, -inner) if isinstance(node, Box) else (outer, inner)


class Translation:
    """A formula as the literal `root`, for models with these relations, each in the class.

    The `pooled` relation stands for the union of any number of relations in the class.

    Each such model of the formula gives a model of the circuit and its `axioms`. The converse holds
    unless there are `gaps`, which say what the circuit only approximates.

    A fixpoint is a variable that equals its body, and so may be any fixpoint. With `rounds`, it is
    instead that many rounds of iteration, with the axiom that one more changes nothing. That makes
    it the right fixpoint, but loses the models in which iteration takes longer.
    """

    def __init__(
        self,
        formula: Formula,
        relations: Sequence[str | None],
        frame: FrameClass,
        pooled: str | None = None,
        rounds: int | None = None,
    ) -> None:
        nodes = formula.subformulas()
        modalities = [node for node in nodes if isinstance(node, Modality)]
        self.circuit = Circuit()
        self.roles = Roles(
            self.circuit,
            relations,
            frame,
            pooled,
            followed={node.relation for node in modalities},
            counted={node.relation for node in modalities if not as_box(node)},
        )
        self.propositions: dict[str, int] = {}
        self.gaps: dict[str, None] = {}
        # For each least fixpoint, and the negation of each greatest: its body, as a function.
        self.eventualities: dict[int, Callable[[int], int]] = {}
        self._rounds = rounds
        self._uses = Counter(child for node in nodes for child in node.children)
        self._written: dict[tuple[Formula, _Context], int] = {}
        self._boxes: dict[tuple[Relation, bool, int, int], int] = {}
        self._stand_ins: dict[tuple[Relation, int], Role] = {}
        self.axioms = [-self._box(name, -seen, TRUE) for name, seen in self.roles.serial.items()]
        if pooled:
            self.gaps[
                f"any number of relations may make up @_, and their union is not in {frame}"
            ] = None
        self.root = self._run(self._write((formula, _Context())))

    def _run(self, writing: _Writing) -> int:
        return drive(writing, self._write, self._written)

    def _write(self, question: tuple[Formula, _Context]) -> _Writing:
        node, context = question
        circuit = self.circuit
        match node:
            case And() | Or() | Implies():
                sign = 1 if isinstance(node, And) else -1
                literals = []
                for part_sign, part in self._conjuncts(sign, node):
                    literals.append(part_sign * (yield _within(part, context)))
                return sign * circuit.all_of(literals)
            case Prop() | Predicate():
                if node.name not in self.propositions:
                    self.propositions[node.name] = circuit.fresh()
                return self.propositions[node.name]
            case Constant():
                return TRUE if node.value else FALSE
            case SetVariable():
                return dict(context.sets)[node.name]
            case Fixpoint():
                return (yield from self._fixpoint(node, context))
            case Announcement():
                news = yield _within(node.children[0], context)
                after = context._replace(left=circuit.all_of([context.left, news]))
                claim = yield _within(node.children[1], after)
                if isinstance(node, AnnouncedBox):
                    return circuit.any_of([-news, claim])
                return circuit.all_of([news, claim])
        if not node.children or _binds_another_variable(node):
            self.gaps["the formula has variables"] = None
            return circuit.fresh()
        operands = []
        for child in node.children:
            operands.append((yield _within(child, context)))
        if isinstance(node, Not):
            return -operands[0]
        if isinstance(node, Iff):
            return circuit.iff(*operands)
        assert isinstance(node, Modality)
        if signs := as_box(node):
            return signs[0] * self._box(node.relation, signs[1] * operands[0], context.left)
        sign = -1 if isinstance(node, Box) else 1
        arguments = [sign * operand for operand in operands]
        return sign * self._count(node.quantifier, node.relation, arguments, context.left)

    def _conjuncts(self, sign: int, node: Formula) -> list[tuple[int, Formula]]:
        """The signed parts of a signed conjunction, however it was bracketed and spelled."""
        found, pending = [], [(sign, node)]
        while pending:
            sign, part = pending.pop()
            kind = type(part)
            if kind is Not:
                pending.append((-sign, part.children[0]))
            elif (kind is And if sign > 0 else kind in (Or, Implies)) and (
                part is node or self._uses[part] == 1
            ):
                left, right = part.children
                pending += [(sign, right), (-sign if kind is Implies else sign, left)]
            else:
                found.append((sign, part))
        return found

    def _box(self, relation: Relation, argument: int, left: int, backward: bool = False) -> int:
        """That the argument holds wherever the relation leads, among the worlds that are left."""
        circuit, key = self.circuit, (relation, backward, argument, left)
        if key in self._boxes:
            return self._boxes[key]
        checkpoint()
        match relation:
            case Converse():
                box = self._box(relation.of, argument, left, not backward)
            case Union():
                box = circuit.all_of(self._box(t, argument, left, backward) for t in relation.parts)
            case Composition():
                box = argument
                for step in relation.parts if backward else reversed(relation.parts):
                    box = self._box(step, box, left, backward)
            case Star():
                box = self._closure(relation, argument, left, backward)
            case _:
                legs = self.roles.legs(relation, backward)
                assert legs is not None
                box = circuit.all_of(self._along(leg, argument, left) for leg in legs)
        frame = self.roles.conditions(relation)
        if frame.transitive and (frame.reflexive or (frame.euclidean and left == TRUE)):
            self._boxes[relation, backward, box, left] = box  # [][]a is []a
            if frame.reflexive and frame.euclidean:
                self._boxes[relation, backward, -box, left] = -box  # []<>a is <>a
        self._boxes[key] = box
        return box

    def _along(self, leg: Leg, argument: int, left: int) -> int:
        circuit = self.circuit
        if leg.role is None:
            return circuit.any_of([-leg.source, -leg.target, argument])
        there = circuit.any_of([-leg.target, -left, argument])
        return circuit.any_of([-leg.source, circuit.box(leg.role, there)])

    def _count(
        self, quantifier: Quantifier, relation: Relation, arguments: list[int], left: int
    ) -> int:
        circuit = self.circuit
        cells = range(2 ** len(arguments))

        def atom(role: Role, counted: int, own: Sequence[int] = ()) -> int:
            overlaps = tuple(
                circuit.all_of([counted, *(a for i, a in enumerate(arguments) if chosen >> i & 1)])
                if chosen in overlaps_read(quantifier)
                else UNREAD
                for chosen in cells
            )
            return circuit.count(role, Count(quantifier, True, overlaps, tuple(own)))

        legs = self.roles.legs(relation) or []
        steps = [leg for leg in legs if leg.role is not None]
        if len({leg.role for leg in steps}) == 1 and all(leg.source == TRUE for leg in legs):
            role = steps[0].role
            assert role is not None
            counted = circuit.all_of([left, circuit.any_of(leg.target for leg in steps)])
            if not self.roles.counts_exactly(role):
                self.gaps[_counting_gap(relation)] = None
            if len(steps) == len(legs):
                return atom(role, counted)
            if not role.transitive:  # the role has no loops, and the world itself is one more
                return atom(role, counted, arguments)
        else:
            self.gaps[_counting_gap(relation)] = None
            if (relation, left) not in self._stand_ins:
                self._stand_ins[relation, left] = self.roles.new()
            role, counted = self._stand_ins[relation, left], TRUE
        # All that ties the count to the relation is which of its cells are empty.
        literal = atom(role, counted)
        for bits in cells:
            cell = circuit.all_of(a if bits >> i & 1 else -a for i, a in enumerate(arguments))
            empty = circuit.box(role, -circuit.all_of([counted, cell]))
            tie = circuit.iff(empty, self._box(relation, -cell, left))
            circuit.require(literal, tie)
            circuit.require(-literal, tie)
        return literal

    def _closure(self, star: Star, argument: int, left: int, backward: bool) -> int:
        """[t*]a is the greatest X that equals a & [t]X."""

        def body(value: int) -> _Writing:
            yield from ()
            return self.circuit.all_of([argument, self._box(star.of, value, left, backward)])

        if argument in (TRUE, FALSE):
            return argument
        self.gaps[f"the formula has the closure @{star}"] = None
        return self._run(self._solution(body, -1))

    def _fixpoint(self, node: Fixpoint, context: _Context) -> _Writing:
        def body(value: int) -> _Writing:
            inner = context._replace(sets=(*context.sets, (node.variable, value)))
            return (yield _within(node.body, inner))

        self.gaps["the formula has a fixpoint"] = None
        return (yield from self._solution(body, 1 if isinstance(node, Mu) else -1))

    def _solution(self, body: Callable[[int], _Writing], sign: int) -> _Writing:
        """The least solution of X = body(X), or with the sign -1, the greatest."""
        circuit = self.circuit
        if self._rounds is not None:
            value = sign * FALSE
            for _ in range(self._rounds):
                value = yield from body(value)
                if len(self._written) + len(self._boxes) > MAX_UNROLLED:
                    raise UndecidedError("unknown: the fixpoints are too large to iterate")
            self.axioms.append(circuit.iff(value, (yield from body(value))))
            return value
        # Its depth puts it last among any choices, so that it is not put off without need.
        value = circuit.fresh(len(circuit.depth))
        unfolded = yield from body(value)
        circuit.require(value, unfolded)
        circuit.require(-value, -unfolded)
        self.eventualities[sign * value] = lambda x: sign * self._run(body(sign * x))
        return value


def _within(node: Formula, context: _Context) -> tuple[Formula, _Context]:
    """A subformula with the part of the context that it depends on, so that it is written once."""
    if context.sets:
        free = (pair for pair in context.sets if pair[0] in node.free_set_variables)
        context = context._replace(sets=tuple(free))
    return node, context


def _binds_another_variable(node: Formula) -> bool:
    return (
        isinstance(node, Modality)
        and isinstance(node.relation, Variable)
        and node.relation.name != WORLD
    )


def _counting_gap(relation: Relation) -> str:
    if isinstance(relation, Variable) or relation is Scope.ALL_WORLDS:
        return "counting over all worlds is not decided beside other modalities"
    return "counting is decided along single steps over K, D and T, in formulas without converse"
