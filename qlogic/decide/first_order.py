"""Formulas with variables, by the standard translation into first-order logic, and z3."""

from collections.abc import Iterator, Sequence

import z3

from qlogic.decide.arithmetic import check
from qlogic.decide.counts import Counts, Kind
from qlogic.decide.frames import FrameClass
from qlogic.decide.translation import as_box
from qlogic.errors import UndecidedError
from qlogic.logic import (
    WORLD,
    And,
    Composition,
    Constant,
    Converse,
    Edge,
    Equal,
    Formula,
    Iff,
    Implies,
    Modality,
    Not,
    Or,
    Other,
    Predicate,
    Prop,
    Relation,
    Scope,
    Union,
    Variable,
    fold,
)

__all__ = ["first_order_model"]

MAX_SIZE = 5_000
EFFORT = 2_000_000  # in z3's own units, which do not depend on the machine

_CONNECTIVES = {Not: z3.Not, And: z3.And, Or: z3.Or, Implies: z3.Implies, Iff: z3.BoolRef.__eq__}


def first_order_model(
    formula: Formula, relations: Sequence[str | None], frame: FrameClass
) -> Counts | None:
    """A model that is yet to be checked, or None if there is none, finite or not."""
    if formula.size > MAX_SIZE:
        raise UndecidedError("unknown: the formula has variables, and is too large to try")
    theory = _Theory(relations)
    solver = z3.Solver(ctx=theory.domain.ctx)
    solver.set(ematching=False)  # matching can loop, and finds no models
    solver.add(fold(formula, theory.translate), *theory.conditions(frame))
    if not check(solver, effort=EFFORT):
        return None
    model = solver.model()

    def true(atom: z3.BoolRef) -> bool:
        return bool(z3.is_true(model.eval(atom, model_completion=True)))

    start = model.eval(theory.variable(WORLD), model_completion=True)
    worlds = [start, *(w for w in model.get_universe(theory.domain) or () if not w.eq(start))]
    return Counts(
        tuple(
            Kind(
                frozenset(name for name, holds in theory.propositions.items() if true(holds(w))),
                1,
                {
                    name: {j: 1 for j, v in enumerate(worlds) if true(edge(w, v))}
                    for name, edge in theory.relations.items()
                },
            )
            for w in worlds
        )
    )


class _Theory:
    def __init__(self, relations: Sequence[str | None]) -> None:
        self.domain = z3.DeclareSort("World", z3.Context())
        self._truth = z3.BoolSort(self.domain.ctx)
        self._variables: dict[str, z3.ExprRef] = {}
        self.propositions: dict[str, z3.FuncDeclRef] = {}
        self.relations = {
            name: z3.FreshFunction(self.domain, self.domain, self._truth) for name in relations
        }

    def variable(self, name: str) -> z3.ExprRef:
        return self._variables.setdefault(name, z3.FreshConst(self.domain))

    def conditions(self, frame: FrameClass) -> Iterator[z3.BoolRef]:
        w, v, u = (z3.FreshConst(self.domain) for _ in range(3))
        for r in self.relations.values():
            if frame.reflexive:
                yield z3.ForAll(w, r(w, w))
            elif frame.serial:
                yield z3.ForAll(w, z3.Exists(v, r(w, v)))
            if frame.symmetric:
                yield z3.ForAll([w, v], z3.Implies(r(w, v), r(v, w)))
            if frame.transitive:
                yield z3.ForAll([w, v, u], z3.Implies(z3.And(r(w, v), r(v, u)), r(w, u)))
            if frame.euclidean:
                yield z3.ForAll([w, v, u], z3.Implies(z3.And(r(w, v), r(w, u)), r(v, u)))

    def translate(self, node: Formula, operands: list[z3.BoolRef]) -> z3.BoolRef:
        match node:
            case Constant():
                return z3.BoolVal(node.value, self.domain.ctx)
            case Prop() | Predicate():
                holds = z3.FreshFunction(self.domain, self._truth)
                at = self.variable(node.variable if isinstance(node, Predicate) else WORLD)
                return self.propositions.setdefault(node.name, holds)(at)
            case Edge():
                return self._leads(node.relation, *map(self.variable, (node.source, node.target)))
            case Equal():
                return self.variable(node.left) == self.variable(node.right)
            case Modality() if signs := as_box(node):
                outer, inner = signs
                name = node.relation.name if isinstance(node.relation, Variable) else WORLD
                here, there = self.variable(name), z3.FreshConst(self.domain)
                body = z3.substitute(_signed(inner, operands[0]), (here, there))
                box = z3.ForAll(there, z3.Implies(self._leads(node.relation, here, there), body))
                return _signed(outer, box)
        if type(node) not in _CONNECTIVES:
            raise _beyond_first_order()
        return _CONNECTIVES[type(node)](*operands)

    def _leads(self, relation: Relation, source: z3.ExprRef, target: z3.ExprRef) -> z3.BoolRef:
        parts: Sequence[Relation]
        match relation:
            case None | str():
                return self.relations[relation](source, target)
            case Scope.ALL_WORLDS | Variable():
                return z3.BoolVal(True, self.domain.ctx)
            case Converse():
                return self._leads(relation.of, target, source)
            case Composition():
                between = z3.FreshConst(self.domain)
                first = self._leads(relation.first, source, between)
                return z3.Exists(
                    between, z3.And(first, self._leads(relation.second, between, target))
                )
            case Scope.ANY_EDGE:
                parts = list(self.relations)
            case Other():
                parts = [name for name in self.relations if name not in relation.names]
            case Union():
                parts = relation.parts
            case _:
                raise _beyond_first_order()
        return z3.Or(*(self._leads(part, source, target) for part in parts), self.domain.ctx)


def _signed(sign: int, claim: z3.BoolRef) -> z3.BoolRef:
    return claim if sign > 0 else z3.Not(claim)


def _beyond_first_order() -> UndecidedError:
    return UndecidedError("unknown: the formula has variables, and is not first-order")
