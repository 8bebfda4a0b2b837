"""Asks clingo for a formula of a given size that fits examples."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qlogic import asp
from qlogic.errors import LimitError
from qlogic.lab.decisions import NO, YES, Decisions
from qlogic.logic import FALSE, TRUE, And, Box, Diamond, Formula, Not, Or, Prop, Quantifier
from qlogic.progress import checkpoint
from qlogic.wl import Refinement

__all__ = ["FormulaSearch"]

MAX_SIZE = 100
MAX_GROUND = 2_000_000

_CONNECTIVES = {"neg": (Not, 1), "and": (And, 2), "or": (Or, 2)}


class _Modality(NamedTuple):
    kind: type[Diamond] | type[Box]
    quantifier: Quantifier
    relation: str | None


class FormulaSearch:
    """The examples and the logic's operators, as facts for shortest.lp.

    No formula of the logic tells worlds of one color apart, so the solver sees one world of each,
    under its color, and only the colors that are within `radius` steps of an example.
    """

    def __init__(
        self,
        refinement: Refinement,
        positives: Sequence[int],
        negatives: Sequence[int],
        radius: int,
    ) -> None:
        self._model, self._logic = refinement.model, refinement.logic
        self._color: list[int] = refinement.colors().tolist()
        self._member: dict[int, int] = {}
        self._facts = [
            *(("positive", self._color[world]) for world in positives),
            *(("negative", self._color[world]) for world in negatives),
            *self._explore([*positives, *negatives], radius),
        ]
        self._atoms: list[Formula] = []
        self._modalities: list[_Modality] = []
        self._facts += [*self._atom_facts(), *self._modality_facts()]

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
        kind, quantifier, relation = self._modalities[operator[1]]
        return kind(quantifier, *(stack.pop() for _ in range(quantifier.width)), relation=relation)

    def _explore(self, layer: list[int], radius: int) -> Iterator[asp.Fact]:
        for distance in range(radius + 1):
            following: list[int] = []
            for world in layer:
                checkpoint()
                if self._color[world] not in self._member:
                    self._member[self._color[world]] = world
                    yield "world", self._color[world], distance
                    for targets in self._model.neighborhood_at(world).values():
                        following += targets
            layer = following

    def _atom_facts(self) -> Iterator[asp.Fact]:
        where: dict[str, list[int]] = {}
        for color, world in self._member.items():
            for name in self._model.propositions_at(world):
                where.setdefault(name, []).append(color)
        atoms: dict[tuple[int, ...], Formula] = {tuple(self._member): TRUE, (): FALSE}
        for name in sorted(where):
            atoms.setdefault(tuple(where[name]), Prop(name))
        self._atoms += atoms.values()
        for number, (colors, atom) in enumerate(atoms.items()):
            yield "atom", number
            yield from (("label", number, color) for color in colors)
            if atom in (TRUE, FALSE):
                yield "constant", number

    def _modality_facts(self) -> Iterator[asp.Fact]:
        """Of modalities that do the same at all these worlds, only the first is offered."""
        decisions = Decisions()
        offered = {(1, (constant,) * len(self._member)) for constant in (NO, YES)}
        near = [self._model.neighborhood_at(world) for world in self._member.values()]
        degree = max((len(targets) for of in near for targets in of.values()), default=0)
        for relation in sorted({relation for of in near for relation in of}, key=str):
            weights = [self._weights(of.get(relation, [])) for of in near]
            for modality in self._candidates(relation, degree):
                quantifier, dual = modality.quantifier, modality.kind is Box
                root = {w: decisions.add(quantifier, w, dual=dual) for w in dict.fromkeys(weights)}
                behavior = (quantifier.width, tuple(root[w] for w in weights))
                if behavior not in offered:
                    offered.add(behavior)
                    number = len(self._modalities)
                    self._modalities.append(modality)
                    yield "modality", number, quantifier.width
                    for color, entry in zip(self._member, behavior[1], strict=True):
                        yield "entry", number, color, entry
                if len(decisions) + len(offered) * len(near) > MAX_GROUND:
                    raise LimitError(f"the examples are past the limit of {MAX_GROUND:,} facts")
        yield from decisions.facts()

    def _candidates(self, relation: str | None, degree: int) -> Iterator[_Modality]:
        quantifiers = self._logic.representation(degree)
        yield from (_Modality(Diamond, q, relation) for q in quantifiers)
        yield from (_Modality(Box, q, relation) for q in quantifiers if q.width == 1)

    def _weights(self, successors: list[int]) -> tuple[tuple[int, int], ...]:
        return tuple(sorted(Counter(self._color[world] for world in successors).items()))
