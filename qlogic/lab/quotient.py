"""The worlds that matter to a formula on given examples, and formulas' extensions on them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.logic import FALSE, TRUE, Box, Diamond, Formula, Modality, Prop, Quantifier, Relation
from qlogic.model.arrays import Ints, offsets_of
from qlogic.progress import checkpoint
from qlogic.semantics.counting import answers_for, venn_cells
from qlogic.semantics.structure import CONNECTIVES
from qlogic.wl import Refinement

__all__ = ["Operator", "Quotient", "Truth"]

# A truth value for each world, along the last axis. With two axes, each row is an extension.
Truth = NDArray[np.bool_]
# Each successor of a world, and how many worlds it stands for.
Weights = tuple[tuple[int, int], ...]


class Operator(NamedTuple):
    """A modality without its arguments."""

    kind: type[Modality]
    quantifier: Quantifier
    relation: Relation

    @classmethod
    def of(cls, node: Modality) -> "Operator":
        return cls(type(node), node.quantifier, node.relation)

    def __call__(self, *arguments: Formula) -> Formula:
        return self.kind(self.quantifier, *arguments, relation=self.relation)


class Quotient:
    """One world of each color within `radius` steps of an example, numbered from 0.

    No formula of the logic tells worlds of one color apart, so one of depth up to `radius` has the
    same value at an example here as in the model. Past the radius `least`, it stops growing once it
    has `enough` worlds.
    """

    def __init__(
        self,
        refinement: Refinement,
        examples: tuple[Sequence[int], Sequence[int]],
        radius: int,
        least: int,
        enough: int,
    ) -> None:
        model, color = refinement.model, refinement.colors().tolist()
        self._logic, self.radius = refinement.logic, radius
        self.distances: list[int] = []
        number: dict[int, int] = {}
        members: list[int] = []
        layer = [*examples[0], *examples[1]]
        for distance in range(radius + 1):
            known = len(members)
            for world in layer:
                if number.setdefault(color[world], len(members)) == len(members):
                    members.append(world)
            self.distances += [distance] * (len(members) - known)
            if len(members) >= enough and distance >= least:
                self.radius = distance
                break
            checkpoint()
            near = map(model.neighborhood_at, members[known:])
            if not (layer := [v for of in near for targets in of.values() for v in targets]):
                break
        self.members, self.size = members, len(members)
        self.positives, self.negatives = (
            sorted({number[color[world]] for world in side}) for side in examples
        )
        self._weights: dict[Relation, dict[int, Weights]] = {}
        where: dict[str, list[int]] = {}
        for here, world in enumerate(members):
            checkpoint()
            for name in model.propositions_at(world):
                where.setdefault(name, []).append(here)
            for relation, targets in model.neighborhood_at(world).items():
                # What lies past the radius does not matter, so the world itself stands in for it.
                counts = Counter(number.get(color[target], here) for target in targets)
                self._weights.setdefault(relation, {})[here] = tuple(sorted(counts.items()))
        # The worlds where each atom holds.
        self.atoms: dict[Formula, list[int]] = {TRUE: list(range(self.size)), FALSE: []}
        self.atoms |= {Prop(name): where[name] for name in sorted(where)}
        self._counters: dict[Relation, _Counter] = {}

    def successors(self, world: int, relation: Relation) -> Weights:
        return self._weights.get(relation, {}).get(world, ())

    def operators(self) -> Iterator[Operator]:
        """The logic's modalities, simplest first."""
        everywhere = (weights for of in self._weights.values() for weights in of.values())
        degree = max((sum(count for _, count in weights) for weights in everywhere), default=0)
        quantifiers = self._logic.representation(degree)
        for relation in sorted(self._weights, key=str):
            yield from (Operator(Diamond, q, relation) for q in quantifiers)
            yield from (Operator(Box, q, relation) for q in quantifiers if q.width == 1)

    def truth(self, worlds: Sequence[int]) -> Truth:
        """True at exactly these worlds."""
        truth = np.zeros(self.size, dtype=bool)
        truth[worlds] = True
        return truth

    def evaluate(self, node: Formula, operands: Sequence[Truth]) -> Truth:
        """The extension of a formula, from those of its children."""
        if isinstance(node, Modality):
            return self.counter(node.relation).apply(Operator.of(node), operands)
        if operands:
            return np.asarray(CONNECTIVES[type(node)](*operands))
        return self.truth(self.atoms.get(node, []))

    def counter(self, relation: Relation) -> "_Counter":
        if relation not in self._counters:
            self._counters[relation] = _Counter(self._weights.get(relation, {}), self.size)
        return self._counters[relation]


class _Counter:
    """Counts successors in one relation, for many extensions at once."""

    def __init__(self, weights: dict[int, Weights], size: int) -> None:
        edges = np.array([edge for of in weights.values() for edge in of], np.int32).reshape(-1, 2)
        self._targets, self._weights = edges.T
        self._sources, self._starts = list(weights), offsets_of([*map(len, weights.values())])[:-1]
        self.edge_count = len(edges)
        self.degrees = self.count(np.ones(size, dtype=bool))
        # A table lists the answers for k = 0..n, for each out-degree n that occurs.
        degrees, rank = np.unique(self.degrees, return_inverse=True)
        offsets = offsets_of(degrees + 1)
        self.places: Ints = offsets[rank]  # where each world's part of a table starts
        self._k = np.arange(offsets[-1]) - np.repeat(offsets[:-1], degrees + 1)
        self._n = np.repeat(degrees, degrees + 1)
        self.table_size = len(self._n)
        self._tables: dict[Operator, Truth] = {}

    def count(self, truth: Truth) -> Ints:
        """How many of each world's successors are in the extension."""
        counts = np.zeros(truth.shape, dtype=np.int32)
        if self.edge_count:
            weighted = truth[..., self._targets] * self._weights
            counts[..., self._sources] = np.add.reduceat(weighted, self._starts, axis=-1)
        return counts

    def table(self, operator: Operator) -> Truth:
        """The answers of an operator of width 1. A world's is at its place plus its count."""
        if operator not in self._tables:
            self._tables[operator] = _answers(operator, [self._n - self._k, self._k])
        return self._tables[operator]

    def apply(self, operator: Operator, operands: Sequence[Truth]) -> Truth:
        if len(operands) == 1:
            return self.table(operator).take(self.places + self.count(operands[0]))
        return _answers(operator, [self.count(cell) for cell in venn_cells(list(operands))])


def _answers(operator: Operator, cells: list[Ints]) -> Truth:
    """The operator's value wherever the Venn cells have these sizes."""
    dual = operator.kind is Box
    sizes = [cell.ravel() for cell in (cells[::-1] if dual else cells)]
    truth: Truth = answers_for(operator.quantifier, sizes).reshape(cells[0].shape) != dual
    return truth
