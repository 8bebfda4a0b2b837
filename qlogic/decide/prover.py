"""Decides whether a formula has a model."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

from qlogic.decide.counts import Counts, Group, Kind
from qlogic.decide.frames import FrameClass
from qlogic.errors import SelfCheckError, UndecidedError
from qlogic.logic import SOME, And, Box, Constant, Formula, Iff, Implies, Modality, Not, Or, Prop
from qlogic.model import Pointed
from qlogic.progress import checkpoint
from qlogic.recursion import drive
from qlogic.semantics import holds

__all__ = ["Satisfied", "decide"]


@dataclass(frozen=True)
class Satisfied:
    """A model of a formula. `model` is None when it is too large to write out."""

    model: Pointed | None
    counts: Counts


def decide(formula: Formula, frame: FrameClass) -> Satisfied | None:
    """A model of the formula in the class, or None if it has no finite one."""
    from pysat.solvers import Solver

    nodes = formula.subformulas()
    relations = formula.relations
    if (
        frame != FrameClass()
        or formula.quantifiers - {SOME}
        or not (relations <= {None} or all(isinstance(r, str) for r in relations))
    ):
        raise UndecidedError("unknown: the prover decides only basic modal logic over K")
    solver, literal, modal = Solver(name="minisat22"), {}, []
    for x, node in enumerate(nodes, 1):
        literal[node] = x
        a, b, *_ = [literal[child] for child in node.children] + [0, 0]
        match node:
            case Constant():
                solver.add_clause([x if node.value else -x])
            case Prop():
                solver.add_clause([x, -x])
            case Not():
                solver.append_formula([[x, a], [-x, -a]])
            case And():
                solver.append_formula([[-x, a], [-x, b], [x, -a, -b]])
            case Or():
                solver.append_formula([[x, -a], [x, -b], [-x, a, b]])
            case Implies():
                solver.append_formula([[x, a], [x, -b], [-x, -a, b]])
            case Iff():
                solver.append_formula([[-x, -a, b], [-x, a, -b], [x, a, b], [x, -a, -b]])
            case Modality():
                solver.add_clause([x, -x])
                sign = -1 if isinstance(node, Box) else 1
                modal.append((sign * x, node.relation, sign * a, node.depth))
            case _:
                raise UndecidedError("unknown: the prover decides only basic modal logic over K")
    kinds: list[Kind] = []

    def satisfy(goal: tuple[frozenset[int], int]) -> Generator[Any, Any, Any]:
        while solver.solve(list(goal[0])):
            checkpoint()
            true, groups = set(solver.get_model()), []
            near = [m for m in modal if m[3] <= goal[1]]
            for x, relation, a, _ in (m for m in near if m[0] in true):
                boxes = {-b: y for y, r, b, _ in near if -y in true and r == relation}
                found = yield frozenset([a, *boxes]), goal[1] - 1
                if isinstance(found, list):
                    solver.add_clause([-x, *(boxes[b] for b in found if b in boxes)])
                    break
                groups.append(Group(frozenset([relation]), found, 1))
            else:
                names = (n.name for n in nodes if isinstance(n, Prop) and literal[n] in true)
                kinds.append(Kind(frozenset(names), tuple(groups)))
                return len(kinds) - 1
        return list(solver.get_core() or [])

    if isinstance(drive(satisfy((frozenset([len(nodes)]), formula.depth)), satisfy, {}), list):
        return None
    last = len(kinds) - 1
    flipped = [
        k._replace(groups=tuple(g._replace(kind=last - g.kind) for g in k.groups)) for k in kinds
    ]
    counts = Counts(tuple(reversed(flipped)))
    if not holds(point := counts.model().at(), formula):
        raise SelfCheckError(f"the model checker rejected the model found for {formula!r}")
    return Satisfied(point, counts)
