"""Asks clingo for a formula of a given size that fits examples."""

from collections.abc import Iterator

from qlogic import asp
from qlogic.errors import LimitError
from qlogic.lab.decisions import NO, YES, Decisions
from qlogic.lab.quotient import Operator, Quotient
from qlogic.logic import FALSE, TRUE, And, Box, Formula, Not, Or

__all__ = ["MAX_GROUND", "MAX_SIZE", "FormulaSearch"]

MAX_SIZE = 100
MAX_GROUND = 2_000_000

_CONNECTIVES = {"neg": (Not, 1), "and": (And, 2), "or": (Or, 2)}


class FormulaSearch:
    """The examples and the logic's operators, as facts for shortest.lp."""

    def __init__(self, quotient: Quotient) -> None:
        self._quotient = quotient
        self._atoms: list[Formula] = []
        self._modalities: list[Operator] = []
        self._facts: list[asp.Fact] = [
            *(("positive", world) for world in quotient.positives),
            *(("negative", world) for world in quotient.negatives),
            *(("world", *placed) for placed in enumerate(quotient.distances)),
            *self._atom_facts(),
            *self._modality_facts(),
        ]

    def of_size(self, size: int, max_depth: int | None) -> Formula | None:
        """A fitting formula of this size, if there is one and there is no smaller one."""
        if size > MAX_SIZE or size * len(self._facts) > MAX_GROUND:
            raise LimitError(
                f"a search at size {size:,} over {len(self._facts):,} facts is past the limit of "
                f"size {MAX_SIZE}, or of {MAX_GROUND:,} for their product"
            )
        bounds = [("size", size)] + ([] if max_depth is None else [("max_depth", max_depth)])
        answer = asp.solve(asp.encoding("qlogic.lab", "shortest.lp"), self._facts + bounds)
        if answer is None:
            return None
        operands: list[Formula] = []
        for _, operator in reversed(answer["op"]):
            operands.append(self._apply(operator, operands))
        return operands[0]

    def _apply(self, operator: str | tuple[str, int], stack: list[Formula]) -> Formula:
        if isinstance(operator, str):
            connective, arity = _CONNECTIVES[operator]
            formula: Formula = connective(*(stack.pop() for _ in range(arity)))
            return formula
        if operator[0] == "atom":
            return self._atoms[operator[1]]
        modality = self._modalities[operator[1]]
        return modality(*(stack.pop() for _ in range(modality.quantifier.width)))

    def _atom_facts(self) -> Iterator[asp.Fact]:
        atoms: dict[tuple[int, ...], Formula] = {}
        for atom, worlds in self._quotient.atoms.items():
            atoms.setdefault(tuple(worlds), atom)
        self._atoms += atoms.values()
        for number, (where, atom) in enumerate(atoms.items()):
            yield "atom", number
            yield from (("label", number, world) for world in where)
            if atom in (TRUE, FALSE):
                yield "constant", number

    def _modality_facts(self) -> Iterator[asp.Fact]:
        """Of modalities that do the same at all these worlds, only the first is offered."""
        decisions, worlds = Decisions(), range(self._quotient.size)
        offered = {(1, (constant,) * len(worlds)) for constant in (NO, YES)}
        for modality in self._quotient.operators():
            weights = [self._quotient.successors(world, modality.relation) for world in worlds]
            quantifier, dual = modality.quantifier, modality.kind is Box
            root = {w: decisions.add(quantifier, w, dual=dual) for w in dict.fromkeys(weights)}
            behavior = (quantifier.width, tuple(root[w] for w in weights))
            if behavior not in offered:
                offered.add(behavior)
                number = len(self._modalities)
                self._modalities.append(modality)
                yield "modality", number, quantifier.width
                yield from (("entry", number, *entry) for entry in enumerate(behavior[1]))
            if len(decisions) + len(offered) * len(worlds) > MAX_GROUND:
                raise LimitError(f"the examples are past the limit of {MAX_GROUND:,} facts")
        yield from decisions.facts()
